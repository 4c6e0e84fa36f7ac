#include "kernels/rigid/heap/slabs.hpp"

#include <array>

#include "kernels/parallel/parallel.hpp"

namespace sim::rigid {
namespace {

/// Fewer would leave many lanes empty.
constexpr double fewest_bodies_in_slab = 150;
constexpr double most_slabs = 128;
/// Slabs come in fours, which two threads share evenly.
constexpr std::uint32_t slab_multiple = 4;
/// Cuts fall between this many bins along the axis.
constexpr std::uint32_t cut_bins = 1024;
/// An axis is taken over x only if it is longer by this factor, so that rounding does not pick between them.
constexpr double longer_side = 1.1;

struct Spread {
    Bounds centers;
    double reach = 0;  ///< m, summed
};

Spread spread_of(std::span<const std::uint32_t> bodies, std::span<const SweptBody> swept_bodies) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Spread spread;
        for (const std::uint32_t body : bodies.subspan(begin, end - begin)) {
            spread.centers.add(swept_bodies[body].center);
            spread.reach += swept_bodies[body].shape->reach;
        }
        return spread;
    };
    return parallel_reduce(bodies.size(), 256, Spread{}, of_block, [](Spread sum, const Spread& more) {
        sum.centers.add(more.centers);
        sum.reach += more.reach;
        return sum;
    });
}

}  // namespace

std::uint32_t cut_into_slabs(std::span<const std::uint32_t> bodies, std::span<const SweptBody> swept_bodies,
                             std::uint32_t first_slab, std::span<std::uint32_t> slab_of) {
    const Spread spread = spread_of(bodies, swept_bodies);
    const Vec3 sides = spread.centers.size();
    const int axis = largest_axis({sides.x * square(longer_side), sides.y, sides.z * longer_side});
    const double count = static_cast<double>(bodies.size()), width = 2 * spread.reach / count;
    const double wanted = min(min(sides[axis] / width, count / fewest_bodies_in_slab), most_slabs);
    const std::uint32_t slabs = slab_multiple * max(static_cast<std::uint32_t>(wanted) / slab_multiple, 1U);

    const double low = spread.centers.low[axis], per_length = (cut_bins - 1) / (sides[axis] + width);
    parallel_for(bodies.size(), 256, [&](std::size_t index) {
        const std::uint32_t body = bodies[index];
        slab_of[body] = static_cast<std::uint32_t>((swept_bodies[body].center[axis] - low) * per_length);
    });
    std::array<std::uint32_t, cut_bins> bins{};
    for (const std::uint32_t body : bodies) ++bins[slab_of[body]];
    std::size_t before = 0;
    for (std::uint32_t& bin : bins) {  // from a count to a slab
        const std::size_t middle = before + bin / 2;
        before += bin;
        if (bin > 0) bin = first_slab + static_cast<std::uint32_t>(middle * slabs / bodies.size());
    }
    parallel_for(bodies.size(), 256,
                 [&](std::size_t index) { slab_of[bodies[index]] = bins[slab_of[bodies[index]]]; });
    return slabs;
}

}  // namespace sim::rigid
