#include "kernels/liquid/seeding.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/core/text.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::liquid {
namespace {

/// Points along the side of a block, which is judged as a whole where no surface is near.
constexpr int block_side = 8;
/// Cells by which a point may be outside a shape, so that rounding does not scatter a layer in its surface.
constexpr double surface_tolerance = 1e-6;

/// Points at the centres of a box's equal parts, in cells.
struct Lattice {
    Vec3 corner, spacing;
    NodeIndex counts;

    Vec3 at(const Vec3& index) const { return corner + scaled(index + Vec3{0.5, 0.5, 0.5}, spacing); }
};

/// The part of the particles' lattice that lies around some bounds.
Lattice lattice_over(const CellGrid& grid, const Bounds& bounds) {
    const Bounds shared = bounds.shared_with(grid.bounds());
    if (shared.is_empty()) return {};
    const NodeIndex first = (grid.to_cells(shared.low) * 2.0).as<int>();
    const NodeIndex end =
        min((grid.to_cells(shared.high) * 2.0).as<int>() + NodeIndex{1, 1, 1}, grid.counts() * 2);
    return {first.as<double>() / 2.0, {0.5, 0.5, 0.5}, end - first};
}

/// Finds the points of a lattice that are in one shape, and neither in a solid nor in some other shapes.
class Sieve {
public:
    Sieve(const CellGrid& grid, const Lattice& lattice, const Solid& shape,
          const coupling::Boundary& boundary, std::span<const std::shared_ptr<const Solid>> others = {})
        : grid_(grid),
          lattice_(lattice),
          shape_(shape),
          boundary_(boundary),
          tolerance_(surface_tolerance * grid.cell_size()) {
        for (const std::shared_ptr<const Solid>& other : others) {
            if (other->bounds().overlaps(shape.bounds())) others_.push_back(other.get());
        }
    }

    /// Throws InvalidSetting under `key`, before it takes the memory, if they are more than `most`.
    std::vector<Vec3f> points(double most, const std::string& key) const {
        const NodeIndex blocks = (lattice_.counts + NodeIndex{1, 1, 1} * (block_side - 1)) / block_side;
        const auto for_each_block_of = [&](std::size_t row, const auto& visit) {
            for (int x = 0; x < blocks.x; ++x) {
                const NodeIndex first =
                    NodeIndex{x, static_cast<int>(row) % blocks.y, static_cast<int>(row) / blocks.y} *
                    block_side;
                visit(first,
                      min(first + NodeIndex{1, 1, 1} * block_side, lattice_.counts) - NodeIndex{1, 1, 1});
            }
        };
        const std::size_t rows = std::size_t(blocks.y) * blocks.z;
        const auto estimate = [&](std::size_t row, std::size_t) {
            double count = 0;
            for_each_block_of(row, [&](const NodeIndex& first, const NodeIndex& last) {
                const Vec3 size = (last - first + NodeIndex{1, 1, 1}).as<double>();
                if (depth((first + last).as<double>() / 2.0, tolerance_) > 0)
                    count += size.x * size.y * size.z;
            });
            return count;
        };
        if (const double count = parallel_reduce(rows, 1, 0.0, estimate, std::plus()); count > most)
            throw InvalidSetting(key, "it would take about " + text_of(count, 2) +
                                          " particles, which would not fit in memory; the most is " +
                                          text_of(most, 3) + ", so raise cell_size");
        std::vector<Vec3f> all;
        collect(rows, 1, all, [&](std::size_t row, std::vector<Vec3f>& found) {
            for_each_block_of(
                row, [&](const NodeIndex& first, const NodeIndex& last) { sift(first, last, found); });
        });
        return all;
    }

private:
    /// m by which a point is within what is wanted, or without if negative. Beyond `reach` it is only a
    /// bound.
    double depth(const Vec3& index, double reach) const {
        const Vec3 place = grid_.to_world(lattice_.at(index));
        double least = tolerance_ - shape_.distance_to(place, 2 * reach).distance;
        if (least < -reach) return least;
        for (const Solid* other : others_)
            least = min(least, other->distance_to(place, 2 * reach).distance - tolerance_);
        return min(least, boundary_.nearest(place, 2 * reach).distance - tolerance_);
    }

    void sift(const NodeIndex& first, const NodeIndex& last, std::vector<Vec3f>& found) const {
        const double radius =
            length(scaled((last - first).as<double>(), lattice_.spacing)) / 2 * grid_.cell_size() +
            tolerance_;
        const double of_middle = depth((first + last).as<double>() / 2.0, radius);
        if (of_middle < -radius) return;
        for_each_between(first, last, [&](const NodeIndex& index) {
            if (of_middle > radius || depth(index.as<double>(), tolerance_) > 0)
                found.push_back(lattice_.at(index.as<double>()).as<float>());
        });
    }

    const CellGrid& grid_;
    Lattice lattice_;
    const Solid& shape_;
    const coupling::Boundary& boundary_;
    double tolerance_;
    std::vector<const Solid*> others_;
};

std::shared_ptr<const Solid> solid_under(const std::string& key, const Shape& shape,
                                         std::vector<std::string>& notices) {
    try {
        return make_solid(shape, notices, OpenMesh::capped);
    } catch (const InvalidSetting& error) {
        throw InvalidSetting(error.key().empty() ? key : key + "." + error.key(), error.what());
    }
}

}  // namespace

double most_particles(Method method) {
    return method == Method::sph ? limits::most_sph_particles : limits::most_liquid_particles;
}

LargeArray<Particle> seed_fill(const Settings& settings, const CellGrid& grid,
                               const coupling::Boundary& boundary, std::vector<std::string>& notices) {
    std::vector<std::shared_ptr<const Solid>> shapes;
    std::vector<Vec3f> places;
    for (const Shape& shape : settings.fill) {
        const std::string key = "fill." + std::to_string(shapes.size());
        const std::shared_ptr<const Solid> solid = solid_under(key, shape, notices);
        const Lattice lattice = lattice_over(grid, solid->bounds());
        const double most = most_particles(settings.solver) - static_cast<double>(places.size());
        const std::vector<Vec3f> own = Sieve(grid, lattice, *solid, boundary, shapes).points(most, key);
        if (own.empty() && Sieve(grid, lattice, *solid, boundary).points(infinity, key).empty())
            throw InvalidSetting(key,
                                 "this fill holds no liquid: it is outside the domain, inside a solid, or "
                                 "thinner than half a cell");
        places.insert(places.end(), own.begin(), own.end());
        shapes.push_back(solid);
    }
    const VelocityField flow(settings.velocity, 0);
    LargeArray<Particle> particles(places.size());
    parallel_for(places.size(), 4096, [&](std::size_t index) {
        const auto velocity_at = [&](const Vec3& offset) {
            return flow.at(grid.to_world(places[index].as<double>() + offset));
        };
        Particle& particle = particles[index] = {places[index]};
        particle.set_velocity(velocity_at({}).as<float>());
        for (int along = 0; along < 3 && settings.solver == Method::flip && !flow.is_uniform(); ++along) {
            const Vec3 step = unit_step(along).as<double>() / 4.0,
                       change = (velocity_at(step) - velocity_at(-step)) * 2.0;
            for (int axis = 0; axis < 3; ++axis)
                particle.motion[axis].gradient[along] = static_cast<float>(change[axis]);
        }
    });
    return particles;
}

Tap::Tap(const LiquidSource& source, const std::string& key, const CellGrid& grid,
         const coupling::Boundary& boundary, std::vector<std::string>& notices)
    : shape_(solid_under(key, source.shape, notices)) {
    // The lattice is fitted to the shape, and is finer than the particles' in one that is small.
    constexpr int fewest_along = 4;
    const Bounds shared = shape_->bounds().shared_with(grid.bounds());
    if (!shared.is_empty()) {
        Lattice lattice{grid.to_cells(shared.low)};
        for (int axis = 0; axis < 3; ++axis) {
            const double size = shared.size()[axis] / grid.cell_size();
            lattice.counts[axis] = size > 0 ? max(fewest_along, static_cast<int>(std::round(2 * size))) : 0;
            lattice.spacing[axis] = spacing_[axis] = size / max(1, lattice.counts[axis]);
        }
        points_ = Sieve(grid, lattice, *shape_, boundary).points(limits::most_liquid_particles, key);
    }
    if (points_.empty())
        throw InvalidSetting(key,
                             "this source has no room: it is flat, outside the domain, or inside a solid");
    stride_ = static_cast<std::uint64_t>(static_cast<double>(points_.size()) / std::numbers::phi) + 1;
    while (std::gcd(stride_, points_.size()) != 1) ++stride_;
    if (source.velocity == Vec3{}) return;
    const Vec3 way = normalized(source.velocity);
    const auto along = [&](const Vec3f& point) { return dot(point.as<double>(), way); };
    const auto [first, last] = std::ranges::minmax(points_, {}, along);
    mean_section_ = volume() / (along(last) - along(first) + dot(abs(way), spacing_));
}

Vec3f Tap::place(std::uint64_t number) const {
    // Each round through the points is shifted, by Roberts's sequence, so that no two particles coincide.
    constexpr Vec3 steps{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    const std::uint64_t round = number / points_.size();
    Vec3 shift;
    for (int axis = 0; axis < 3; ++axis) {
        const double turns = 0.5 + steps[axis] * static_cast<double>(round);
        shift[axis] = (turns - floor(turns) - 0.5) * spacing_[axis] / 2;
    }
    return points_[number % points_.size() * stride_ % points_.size()] + shift.as<float>();
}

Vec3 InflowRows::place(std::size_t row) const {
    const auto number = static_cast<int>(row);
    const NodeIndex index{number % counts_.x, number / counts_.x % counts_.y, number / counts_.x / counts_.y};
    Vec3 place = (index.as<double>() + Vec3{0.5, 0.5, 0.5}) / 2.0;
    place[side_ / 2] = end_;
    return place;
}

}  // namespace sim::liquid
