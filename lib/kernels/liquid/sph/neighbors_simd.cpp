#include <bit>

#include "kernels/liquid/sph/mirrors.hpp"
#include "kernels/liquid/sph/neighbors.hpp"

#define HWY_TARGET_INCLUDE "kernels/liquid/sph/neighbors_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
// After the vector paths are set up.
#include "kernels/liquid/sph/slot_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::liquid::sph::HWY_NAMESPACE {

/// For each byte, the places of its set bits.
constexpr auto set_bits = [] {
    std::array<Lane<std::uint32_t>, 256> table{};
    for (unsigned bits = 0; bits < 256; ++bits) {
        for (unsigned bit = 0, count = 0; bit < lane_count; ++bit) {
            if ((bits >> bit & 1U) != 0) table[bits][count++] = bit;
        }
    }
    return table;
}();

/// Beyond this the kernel's gradient is under a thousandth of its peak, and not worth a slot.
constexpr float listed_reach = 0.96F * support;

/// The stretches of the nine lines around a particle that are within its reach along x. They slide on from
/// one particle to the next.
class Windows {
public:
    explicit Windows(const Lines& lines) : lines_(&lines) {}

    /// Returns how many entries they hold.
    std::size_t move_to(const Vec3f& place) {
        const float* const xs = lines_->coordinates[0].data();
        if (const std::uint32_t line = lines_->line_of(place); line != line_) enter(line, place.x);
        std::size_t count = 0;
        for (Window& window : windows_) {
            while (window.begin < window.stop && xs[window.begin] < place.x - support) ++window.begin;
            window.end = sim::max(window.end, window.begin);
            while (window.end < window.stop && xs[window.end] < place.x + support) ++window.end;
            count += window.end - window.begin;
        }
        return count;
    }

    /// Writes the entries within reach, and up to a batch of rubbish after them. Returns their end.
    std::uint32_t* list(const Vec3f& place, std::uint32_t* found) const {
        const Vectors center = place.as<Floats>();
        const float *const xs = lines_->coordinates[0].data(), *const ys = lines_->coordinates[1].data(),
                           *const zs = lines_->coordinates[2].data();
        for (const Window window : windows_) {
            for (std::uint32_t entry = window.begin; entry < window.end; entry += lane_count) {
                const Vectors other{Floats::load(xs + entry), Floats::load(ys + entry),
                                    Floats::load(zs + entry)};
                const unsigned bits = bits_of(squared_length(other - center) < Floats(square(listed_reach))) &
                                      ((1U << sim::min<std::uint32_t>(window.end - entry, lane_count)) - 1);
                (Words::load(set_bits[bits].data()) + Words(entry)).store(found);
                found += std::popcount(bits);
            }
        }
        return found;
    }

private:
    struct Window {
        std::uint32_t begin = 0, end = 0, stop = 0;
    };

    void enter(std::uint32_t line, float x) {
        line_ = line;
        const float* const xs = lines_->coordinates[0].data();
        for (int near = 0; near < 9; ++near) {
            const std::size_t other =
                static_cast<int>(line) + (near / 3 - 1) * lines_->count_y + near % 3 - 1;
            const std::uint32_t stop = lines_->buckets.start(other + 1);
            const auto begin = static_cast<std::uint32_t>(
                std::lower_bound(xs + lines_->buckets.start(other), xs + stop, x - support) - xs);
            windows_[near] = {begin, begin, stop};
        }
    }

    const Lines* lines_;
    std::uint32_t line_ = no_index;
    std::array<Window, 9> windows_;
};

/// Leaves the particle's neighbours at the start of `found`, and returns their count.
std::size_t list_neighbors(const Points& points, std::size_t particle, Windows& windows,
                           LargeArray<std::uint32_t>& found) {
    const Vec3f& place = points.places()[particle].value;
    if (const std::size_t room = windows.move_to(place) + lane_count; room > found.size())
        found.resize(2 * room);
    const std::uint32_t *const end = windows.list(place, found.data()), *const of_entry =
                                                                            points.lines().points.data();
    std::uint32_t* kept = found.data();
    for (const std::uint32_t* entry = found.data(); entry != end; ++entry) {
        *kept = of_entry[*entry];
        kept += *kept != particle ? 1 : 0;
    }
    return kept - found.data();
}

/// The neighbours of eight particles, before they are laid into slots.
struct Batch {
    std::size_t first = 0;
    Lane<LargeArray<std::uint32_t>> neighbors;
    Lane<float> counts{};
    unsigned touching = 0;  ///< a bit for each lane that has mirrors
    Lane<Mirrors> mirrors;
};

void list_batch(const Points& points, const Sides& sides, Contacts& contacts, Windows& windows,
                Batch& batch) {
    batch.counts = {};
    batch.touching = 0;
    for (std::size_t lane = 0; lane < sim::min(lane_count, points.particle_count() - batch.first); ++lane) {
        const std::size_t particle = batch.first + lane;
        std::size_t count = list_neighbors(points, particle, windows, batch.neighbors[lane]);
        if (!contacts.of(particle).empty()) {
            batch.touching |= 1U << lane;
            const Mirrors& mirrors = batch.mirrors[lane] = Mirrors(points, sides, contacts, particle);
            std::uint32_t* const listed = batch.neighbors[lane].data();
            count = std::remove_if(listed, listed + count,
                                   [&](std::uint32_t point) { return mirrors.is_parted_from(point); }) -
                    listed;
        }
        batch.counts[lane] = static_cast<float>(count);
    }
}

void lay_batch(const Batch& batch, std::span<Slot> slots) {
    for (Slot& slot : slots) (Ints::indices() + Ints(batch.first)).store(slot.points.data());
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const std::uint32_t* const listed = batch.neighbors[lane].data();
        for (std::size_t slot = 0, count = static_cast<std::size_t>(batch.counts[lane]); slot < count; ++slot)
            slots[slot].points[lane] = static_cast<std::int32_t>(listed[slot]);
    }
}

/// The mean moment of the bulk is about this near to 1. A correction fades out by twice as far.
constexpr float usual_moment_error = 0.04F;

/// Beside the surface or a solid the moments lack a part, and nothing is corrected.
void store_correction(const Batch& batch, const Vectors& diagonal, const Vectors& mixed,
                      Neighbors& neighbors) {
    Lane<float> halves{};
    for (std::size_t lane = 0; lane < lane_count; ++lane)
        halves[lane] = (batch.touching >> lane & 1U) != 0 ? 0 : 0.5F;
    const Floats mean = (diagonal.x + diagonal.y + diagonal.z) * Floats(1.0F / 3);
    const Floats share =
        Floats::load(halves.data()) *
        clamp(Floats(2) - abs(mean - Floats(1)) * Floats(1 / usual_moment_error), Floats(0), Floats(1));
    store_batch({(Vectors{mean, mean, mean} - diagonal) * share, Floats(0)}, neighbors.stretches,
                batch.first);
    store_batch({mixed * -share, Floats(0)}, neighbors.shears, batch.first);
}

void weigh_batch(Batch& batch, std::span<Slot> slots, Neighbors& neighbors) {
    const Rows& places = neighbors.points->places();
    const Vectors place = batch_of(places, batch.first).value;
    const Floats slope(-kernel_scales().slope / gradient_unit);
    Floats height(1), left = Floats::load(batch.counts.data());
    Vectors diagonal = zero_vectors(), mixed = zero_vectors();
    Lane<float> mirrored_heights{};
    Lane<Vec3f> at_walls{};
    const auto add_images = [&](int lane, std::size_t point) {
        const Mirrored mirrored = batch.mirrors[lane].add_images_of(point);
        mirrored_heights[lane] += mirrored.height;
        at_walls[lane] += mirrored.at_walls;
        return mirrored.slope;
    };
    for (unsigned lanes = batch.touching; lanes != 0; lanes &= lanes - 1)
        add_images(std::countr_zero(lanes), batch.first + std::countr_zero(lanes));
    for (Slot& slot : slots) {
        Lane<float> mirrored_slopes{};
        for (unsigned lanes = batch.touching & bits_of(left > Floats(0)); lanes != 0; lanes &= lanes - 1) {
            const int lane = std::countr_zero(lanes);
            mirrored_slopes[lane] = add_images(lane, slot.points[lane]);
        }
        const Vectors offset = place - rows_at(places.data(), slot).value;
        const Floats apart = length(offset);
        height += only_where(left > Floats(0), kernel_height(apart));
        left -= Floats(1);
        const Vectors exact = offset * ((kernel_slope(apart) + Floats::load(mirrored_slopes.data())) * slope);
        for (int axis = 0; axis < 3; ++axis) store_narrowed(exact[axis], slot.gradient[axis]);
        diagonal += scaled(exact, offset);
        mixed += scaled({exact.y, exact.z, exact.x}, Vectors{offset.z, offset.x, offset.y});
    }
    ((height + Floats::load(mirrored_heights.data())) * Floats(kernel_scales().height))
        .store(&neighbors.densities[batch.first]);
    for (std::size_t lane = 0; lane < lane_count; ++lane)
        neighbors.gradients[batch.first + lane] = {at_walls[lane]};
    store_correction(batch, diagonal * Floats(-gradient_unit), mixed * Floats(-gradient_unit), neighbors);
}

SIM_VECTOR_ENTRY void find_in_block(const Sides& sides, Contacts& contacts, Neighbors& neighbors,
                                    std::size_t begin, std::size_t end) {
    const Points& points = *neighbors.points;
    Block& block = neighbors.blocks[begin / block_size];
    block.slots.clear();
    Windows windows(points.lines());
    Batch batch;
    for (batch.first = begin; batch.first < end; batch.first += lane_count) {
        list_batch(points, sides, contacts, windows, batch);
        const std::size_t start = block.slots.size(),
                          most = static_cast<std::size_t>(*std::ranges::max_element(batch.counts));
        // The slots are most of the memory, so they do not grow by doubling.
        if (start + most > block.slots.capacity()) block.slots.reserve(start + 8 * most);
        block.slots.resize(start + most);
        block.starts[(batch.first - begin) / lane_count + 1] = static_cast<std::uint32_t>(start + most);
        lay_batch(batch, {block.slots.data() + start, most});
        weigh_batch(batch, {block.slots.data() + start, most}, neighbors);
    }
}

// Sheared particles give gradients that are too steep one way and too flat the other. Under pressure that
// makes the liquid a little elastic, which quickens and damps waves. So each pair's gradient is corrected by
// the mean of their inverse moments, to first order. It stays opposite for the two, and so keeps momentum.
SIM_VECTOR_ENTRY void correct_in_block(Neighbors& neighbors, std::size_t begin, std::size_t end) {
    Block& block = neighbors.blocks[begin / block_size];
    Slot* slot = block.slots.data();
    for (std::size_t first = begin; first < end; first += lane_count) {
        const Vectors own_stretch = batch_of(neighbors.stretches, first).value,
                      own_shear = batch_of(neighbors.shears, first).value;
        Vectors sum = zero_vectors();
        Floats squares(0);
        for (const Slot* const last = slot + slots_of(neighbors, first).size(); slot != last; ++slot) {
            const Vectors stretch = own_stretch + rows_at(neighbors.stretches.data(), *slot).value;
            const Vectors shear = own_shear + rows_at(neighbors.shears.data(), *slot).value,
                          raw = gradient_of(*slot);
            const Vectors exact =
                raw + scaled(stretch, raw) +
                Vectors{shear.z * raw.y + shear.y * raw.z, shear.z * raw.x + shear.x * raw.z,
                        shear.y * raw.x + shear.x * raw.y};
            for (int axis = 0; axis < 3; ++axis) store_narrowed(exact[axis], slot->gradient[axis]);
            const Vectors gradient = gradient_of(*slot);
            sum += gradient;
            squares += squared_length(gradient);
        }
        store_batch({batch_of(neighbors.gradients, first).value + sum * Floats(gradient_unit),
                     squares * Floats(square(gradient_unit))},
                    neighbors.gradients, first);
    }
}

}  // namespace sim::liquid::sph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::liquid::sph {

void find_neighbors(const Points& points, const Sides& sides, Contacts& contacts, Neighbors& neighbors) {
    neighbors.points = &points;
    neighbors.blocks.resize((points.particle_count() + block_size - 1) / block_size);
    points.fit(neighbors.densities);
    for (Rows* field : {&neighbors.gradients, &neighbors.stretches, &neighbors.shears}) points.fit(*field);
    parallel_blocks(points.particle_count(), block_size, [&](std::size_t begin, std::size_t end) {
        SIM_ON_VECTOR_PATH(find_in_block)(sides, contacts, neighbors, begin, end);
    });
    parallel_for(points.size() - points.first_image(), light_grain, [&](std::size_t index) {
        const std::size_t point = points.first_image() + index;
        const Image& image = *points.image(point);
        const Vec3f& signs = image.sliding.signs;
        neighbors.stretches[point] = neighbors.stretches[image.particle];
        neighbors.shears[point] = {scaled(neighbors.shears[image.particle].value, signs) *
                                   (signs.x * signs.y * signs.z)};
    });
    parallel_blocks(points.particle_count(), block_size, [&](std::size_t begin, std::size_t end) {
        SIM_ON_VECTOR_PATH(correct_in_block)(neighbors, begin, end);
    });
    for (const Contact& contact : contacts.all())
        neighbors.gradients[contact.particle].value += contact.gradient();
}

}  // namespace sim::liquid::sph
#endif
