// The forces between people, for eight at a time.
#include "kernels/crowd/social_force.hpp"
#include "kernels/parallel/parallel.hpp"

#define HWY_TARGET_INCLUDE "kernels/crowd/social_force_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
// after the line above
#include "kernels/crowd/body_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::crowd::HWY_NAMESPACE {

/// In a packed crowd the repulsion from ahead outweighs the drive, and all would walk backwards. So it fades
/// for somebody who does, and has ended at this many m/s.
constexpr double fastest_retreat = 0.15;

/// Stores the force on each of these slots from the other people.
SIM_VECTOR_ENTRY void push_by_people(const ForceLaw& law, double rear_weight, const Neighbors& neighbors,
                                     std::span<const Vec2> urges, std::span<Vec2> pushes, std::size_t begin,
                                     std::size_t end) {
    for (std::size_t first = begin; first < end; first += lane_count) {
        const Batch batch(neighbors, first, end);
        StoredVectors stored;
        for (std::size_t lane = 0; lane < lane_count; ++lane) stored.set(lane, urges[batch.slot(lane)]);
        const Bodies own = batch.bodies();
        const Floats retreat = -dot(own.velocity, stored.load()) * Floats(1 / fastest_retreat);
        const Vectors urge = stored.load() * clamp(Floats(1) - retreat, Floats(0), Floats(1));
        const Floats mean_weight = length(urge) * Floats((1 + rear_weight) / 2);

        Vectors total;
        for (std::size_t rank = 0; rank < batch.neighbors.ranks; ++rank) {
            const Bodies other = batch.neighbors_of_rank(rank);
            const Mask is_somebody = other.slot != own.slot;
            if (!any(is_somebody)) break;
            const Vectors offset = own.offset_to(other);
            const Floats apart = length(offset);
            const Vectors away =
                select(apart > Floats(0), offset * (Floats(-1) / apart), own.away_by_slot(other));
            const Floats weight = mean_weight - dot(urge, away) * Floats((1 - rear_weight) / 2);
            const Vectors force =
                law.force(away, own.radius + other.radius - apart, other.velocity - own.velocity, weight);
            total += select(is_somebody, force, Vectors{});
        }
        stored.store(total);
        for (std::size_t lane = 0; lane < batch.count; ++lane) pushes[first + lane] = stored.get(lane);
    }
}

}  // namespace sim::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::crowd {

void push_by_people(const ForceLaw& law, double rear_weight, const Neighbors& neighbors,
                    std::span<const Vec2> urges, std::span<Vec2> pushes) {
    parallel_blocks(pushes.size(), slot_grain, [&](std::size_t begin, std::size_t end) {
        SIM_ON_VECTOR_PATH(push_by_people)(law, rear_weight, neighbors, urges, pushes, begin, end);
    });
}

}  // namespace sim::crowd
#endif
