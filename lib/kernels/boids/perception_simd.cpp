// Up to eight boids that are close together make a packet, one boid to a lane. The boids in the cells around
// it are culled against its box, eight at a time, and those left are shown to all its lanes at once. So no
// sum crosses lanes. Positions become single precision only as offsets from the packet, which keeps their
// precision anywhere in the world.
#include <bit>
#include <cstring>

#include "kernels/boids/perception.hpp"

#define HWY_TARGET_INCLUDE "kernels/boids/perception_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::boids::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

using Vectors = Vector3<Floats>;

/// In perception radii. A longer packet would meet mostly candidates that only one of its boids can see.
constexpr double longest_packet = 6;
/// In separation radii. Closer than this, single precision cannot tell in which direction a neighbour is.
constexpr double same_spot = 1e-5;
/// Candidates held at once, so that a byte can name each.
constexpr std::size_t batch_size = 256;

/// For each set of lanes, their numbers in rising order.
constexpr auto lanes_in_set = [] {
    std::array<std::array<std::uint8_t, lane_count>, 1U << lane_count> table{};
    for (unsigned set = 0; set < table.size(); ++set) {
        for (std::uint8_t lane = 0, size = 0; lane < lane_count; ++lane) {
            if ((set >> lane & 1) != 0) table[set][size++] = lane;
        }
    }
    return table;
}();

/// Some of the candidates of a batch. They are noted as sets of lanes and listed later, because a store whose
/// address waits for a comparison holds up the loads behind it.
class Shortlist {
public:
    void note(std::size_t first, unsigned set) { sets_[first / lane_count] = set; }

    /// Those noted among the first `count` candidates.
    std::span<const std::uint8_t> list(std::size_t count) {
        constexpr std::uint64_t every_byte = 0x0101010101010101;
        std::size_t size = 0;
        for (std::size_t first = 0; first < count; first += lane_count) {
            const unsigned set = sets_[first / lane_count];
            const std::uint64_t eight = std::bit_cast<std::uint64_t>(lanes_in_set[set]) + first * every_byte;
            std::memcpy(&entries_[size], &eight, sizeof eight);
            size += std::popcount(set);
        }
        return {entries_, size};
    }

private:
    unsigned sets_[batch_size / lane_count];
    std::uint8_t entries_[batch_size];
};

template <class Column>
inline void store(const Vectors& eight, Vector3<Column>& columns, std::size_t first) {
    eight.x.store(&columns.x[first]);
    eight.y.store(&columns.y[first]);
    eight.z.store(&columns.z[first]);
}

template <class Column>
inline Vectors in_every_lane(const Vector3<Column>& columns, std::size_t index) {
    return {Floats(columns.x[index]), Floats(columns.y[index]), Floats(columns.z[index])};
}

inline Vectors masked(const LaneMask<float>& condition, const Vectors& value) {
    return {only_where(condition, value.x), only_where(condition, value.y), only_where(condition, value.z)};
}

class Packet {
public:
    explicit Packet(const SortedFlock& flock)
        : flock_(flock),
          has_blind_spot_(flock.senses.view_cosine > -1),
          folds_(flock.short_period != Vec3{}),
          squared_radius_(square(flock.senses.radius)),
          squared_separation_(square(flock.senses.separation_radius)),
          period_(flock.short_period.as<Floats>()) {}

    /// Perceives for up to `most` boids from `first_slot` on, and returns for how many.
    std::size_t perceive(std::size_t first_slot, std::size_t most) {
        Bounds box;
        const std::size_t size = choose_members(first_slot, min(most, lane_count), box);
        start(first_slot, box);
        const Vec3 reach = max(flock_.short_period, Vec3{1, 1, 1} * flock_.senses.radius);
        flock_.grid.for_each_run(
            {box.low - reach, box.high + reach},
            [this](NeighborGrid::Run run, const Vec3& shift) { add_candidates(run, shift); });
        sum_batch();
        return size;
    }

    /// Each boid has met itself among the candidates, and is taken out here.
    void report(std::size_t first_slot, std::size_t index, Neighborhoods& seen) const {
        (count_ - Floats(1)).store(&seen.count[index]);
        (coincident_ - Floats(1)).store(&seen.coincident[index]);
        store(offset_, seen.offset, index);
        store(velocity_ - velocities_from(first_slot), seen.velocity, index);
        store(crowding_, seen.crowding, index);
    }

private:
    std::size_t choose_members(std::size_t first_slot, std::size_t most, Bounds& box) const {
        const Vec3 largest = Vec3{longest_packet, 1, 1} * flock_.senses.radius;
        for (std::size_t size = 0; size < most; ++size) {
            Bounds wider = box;
            wider.add(flock_.position_at(first_slot + size));
            const Vec3 extent = wider.size();
            if (size > 0 && (extent.x > largest.x || extent.y > largest.y || extent.z > largest.z))
                return size;
            box = wider;
        }
        return most;
    }

    void start(std::size_t first_slot, const Bounds& box) {
        origin_ = box.low;
        own_position_ = positions_from(first_slot, origin_);
        low_ = (-flock_.short_period).as<Floats>();
        high_ = (box.size() + flock_.short_period).as<Floats>();
        if (has_blind_spot_) {
            heading_ = normalized(velocities_from(first_slot));
            const Floats cosine(flock_.senses.view_cosine);
            view_limit_ = only_where(squared_length(heading_) > Floats(0), cosine * abs(cosine));
        }
        count_ = coincident_ = Floats(0);
        offset_ = velocity_ = crowding_ = {count_, count_, count_};
    }

    void add_candidates(NeighborGrid::Run run, const Vec3& shift) {
        const Vec3 origin = origin_ - shift;
        for (std::size_t slot = run.begin; slot < run.end; slot += lane_count) {
            if (filled_ == batch_size) sum_batch();
            const Vectors position = positions_from(slot, origin);
            store(position, positions_, filled_);
            store(velocities_from(slot), velocities_, filled_);
            const Floats squared_gap = squared_length(position - clamp(position, low_, high_));
            const unsigned in_run = (1U << min(run.end - slot, lane_count)) - 1;
            in_sight_.note(filled_, bits_of(squared_gap < squared_radius_) & in_run);
            too_close_.note(filled_, bits_of(squared_gap < squared_separation_) & in_run);
            filled_ += lane_count;
        }
    }

    Vectors positions_from(std::size_t slot, const Vec3& origin) const {
        const auto along = [&](int axis) {
            return to_floats(Doubles::load(&flock_.position[axis][slot]) - Doubles(origin[axis]));
        };
        return {along(0), along(1), along(2)};
    }

    Vectors velocities_from(std::size_t slot) const {
        const auto& [x, y, z] = flock_.velocity;
        return {Floats::load(&x[slot]), Floats::load(&y[slot]), Floats::load(&z[slot])};
    }

    static Floats folded(const Floats& offset, const Floats& period) {
        return offset - only_where(offset + offset > period, period) +
               only_where(offset + offset < -period, period);
    }

    template <bool Plain>
    Vectors offset_to(std::size_t candidate) const {
        const Vectors offset = in_every_lane(positions_, candidate) - own_position_;
        if (Plain || !folds_) return offset;
        return {folded(offset.x, period_.x), folded(offset.y, period_.y), folded(offset.z, period_.z)};
    }

    /// A boid at rest has no heading and a limit of zero, and so sees all around.
    template <bool Plain>
    LaneMask<float> sees(const Vectors& offset, const Floats& squared_distance,
                         const Floats& squared_reach) const {
        const LaneMask<float> within_reach = squared_distance < squared_reach;
        if (Plain || !has_blind_spot_) return within_reach;
        const Floats ahead = dot(offset, heading_);
        return within_reach && ahead * abs(ahead) >= view_limit_ * squared_distance;
    }

    /// The commonest flocks, which need no fold and see all around, get loops without those tests.
    [[gnu::flatten]] void sum_batch() {
        if (folds_ || has_blind_spot_) {
            sum_neighbors<false>();
            sum_crowding<false>();
        } else {
            sum_neighbors<true>();
            sum_crowding<true>();
        }
        filled_ = 0;
    }

    template <bool Plain>
    void sum_neighbors() {
        Floats count = count_;
        Vectors offsets = offset_, velocities = velocity_;
        for (const std::uint8_t candidate : in_sight_.list(filled_)) {
            const Vectors offset = offset_to<Plain>(candidate);
            const LaneMask<float> is_seen = sees<Plain>(offset, squared_length(offset), squared_radius_);
            count += only_where(is_seen, Floats(1));
            offsets += masked(is_seen, offset);
            velocities += masked(is_seen, in_every_lane(velocities_, candidate));
        }
        count_ = count;
        offset_ = offsets;
        velocity_ = velocities;
    }

    template <bool Plain>
    void sum_crowding() {
        const Floats at_edge = Floats(1) / squared_separation_;
        const Floats squared_spot = squared_separation_ * Floats(square(same_spot));
        Floats coincident = coincident_;
        Vectors crowding = crowding_;
        for (const std::uint8_t candidate : too_close_.list(filled_)) {
            const Vectors offset = offset_to<Plain>(candidate);
            const Floats squared_distance = squared_length(offset);
            const LaneMask<float> is_apart = squared_distance > squared_spot;
            const LaneMask<float> pushes =
                is_apart && sees<Plain>(offset, squared_distance, squared_separation_);
            coincident += only_where(!is_apart, Floats(1));
            crowding += offset * only_where(pushes, Floats(1) / squared_distance - at_edge);
        }
        coincident_ = coincident;
        crowding_ = crowding;
    }

    const SortedFlock& flock_;
    const bool has_blind_spot_, folds_;
    const Floats squared_radius_, squared_separation_;
    const Vectors period_;

    Vec3 origin_;
    Vectors own_position_, heading_;
    Floats view_limit_{0};  ///< the view's cosine, squared but with its sign
    Vectors low_, high_;    ///< the box of the packet, which spans any short period

    alignas(32) Vector3<std::array<float, batch_size>> positions_, velocities_;
    std::size_t filled_ = 0;
    Shortlist in_sight_, too_close_;

    Floats count_{0}, coincident_{0};
    Vectors offset_, velocity_, crowding_;
};

SIM_VECTOR_ENTRY void perceive(const SortedFlock& flock, std::size_t begin, std::size_t end,
                               Neighborhoods& seen) {
    Packet packet(flock);
    for (std::size_t slot = begin; slot < end;) {
        const std::size_t size = packet.perceive(slot, end - slot);
        packet.report(slot, slot - begin, seen);
        slot += size;
    }
}

}  // namespace sim::boids::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::boids {

void perceive(const SortedFlock& flock, std::size_t begin, std::size_t end, Neighborhoods& seen) {
    SIM_ON_VECTOR_PATH(perceive)(flock, begin, end, seen);
}

}  // namespace sim::boids
#endif
