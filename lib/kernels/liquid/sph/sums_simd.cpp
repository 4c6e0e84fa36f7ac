#include "kernels/liquid/sph/neighbors.hpp"

#define HWY_TARGET_INCLUDE "kernels/liquid/sph/sums_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
// After the vector paths are set up.
#include "kernels/liquid/sph/slot_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::liquid::sph::HWY_NAMESPACE {

SIM_VECTOR_ENTRY void pressure_forces_of(const Neighbors& neighbors, const Scalars& pressures, Rows& changes,
                                         std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += lane_count) {
        Vectors sum = zero_vectors();
        for (const Slot& slot : slots_of(neighbors, first))
            sum += gradient_of(slot) * scalars_at(pressures.data(), slot);
        const Floats own = Floats::load(&pressures[first]);
        store_batch({sum * Floats(-gradient_unit) - batch_of(neighbors.gradients, first).value * own, own},
                    changes, first);
    }
}

SIM_VECTOR_ENTRY void compression_of(const Neighbors& neighbors, const Rows& velocities, float smoothing,
                                     Scalars& rates, std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += lane_count) {
        const RowLanes own = batch_of(velocities, first);
        Floats receding(0), excess(0);
        for (const Slot& slot : slots_of(neighbors, first)) {
            const RowLanes other = rows_at(velocities.data(), slot);
            const Vectors gradient = gradient_of(slot);
            receding += dot(gradient, other.value);
            excess += squared_length(gradient) * (own.spare - other.spare);
        }
        (dot(batch_of(neighbors.gradients, first).value, own.value) - receding * Floats(gradient_unit) -
         excess * Floats(smoothing * square(gradient_unit)))
            .store(&rates[first]);
    }
}

SIM_VECTOR_ENTRY void dashpots_of(const Neighbors& neighbors, const Rows& velocities, Rows& accelerations,
                                  std::size_t begin, std::size_t end) {
    const Rows& places = neighbors.points->places();
    const Floats scale(kernel_scales().dashpot);
    for (std::size_t first = begin; first < end; first += lane_count) {
        const Vectors place = batch_of(places, first).value, velocity = batch_of(velocities, first).value;
        Vectors sum = zero_vectors();
        for (const Slot& slot : slots_of(neighbors, first)) {
            const Vectors offset = rows_at(places.data(), slot).value - place;
            sum += offset * (dashpot_weight(squared_length(offset)) *
                             dot(rows_at(velocities.data(), slot).value - velocity, offset));
        }
        store_batch({sum * scale, Floats(0)}, accelerations, first);
    }
}

SIM_VECTOR_ENTRY void blur_of(const Neighbors& neighbors, const Rows& field, Rows& blurred, std::size_t begin,
                              std::size_t end) {
    // All but crowded particles take the same share of a difference, so the sum of the field is kept.
    const Floats usual(1.3F * kernel_scales().squared_gradients);
    for (std::size_t first = begin; first < end; first += lane_count) {
        const RowLanes own = batch_of(field, first);
        RowLanes sum{zero_vectors(), Floats(0)};
        for (const Slot& slot : slots_of(neighbors, first)) {
            const RowLanes other = rows_at(field.data(), slot);
            const Floats weight = squared_length(gradient_of(slot));
            sum.value += (other.value - own.value) * weight;
            sum.spare += (other.spare - own.spare) * weight;
        }
        const Floats share =
            Floats(square(gradient_unit)) / max(batch_of(neighbors.gradients, first).spare, usual);
        store_batch({own.value + sum.value * share, own.spare + sum.spare * share}, blurred, first);
    }
}

// The least-squares slope of the normal along the surface, which needs no neighbours beyond it.
SIM_VECTOR_ENTRY void curvatures_of(const Neighbors& neighbors, const Rows& normals, Rows& curvatures,
                                    std::size_t begin, std::size_t end) {
    const Rows& places = neighbors.points->places();
    for (std::size_t first = begin; first < end; first += lane_count) {
        const Vectors place = batch_of(places, first).value;
        const RowLanes normal = batch_of(normals, first);
        Floats turn(0), spread(0);
        if (any(normal.spare > Floats(0))) {
            for (const Slot& slot : slots_of(neighbors, first)) {
                const Vectors offset = rows_at(places.data(), slot).value - place;
                const RowLanes other = rows_at(normals.data(), slot);
                const Vectors along = offset - normal.value * dot(offset, normal.value);
                const Floats weight = dashpot_weight(squared_length(offset)) * other.spare;
                turn += dot(other.value, along) * weight;
                spread += squared_length(along) * weight;
            }
        }
        store_batch({{turn * normal.spare * Floats(2), spread * normal.spare, Floats(0)}, Floats(0)},
                    curvatures, first);
    }
}

}  // namespace sim::liquid::sph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::liquid::sph {
namespace {

template <class Sum, class... Arguments>
void sum_by_blocks(Sum sum, const Neighbors& neighbors, Arguments&... arguments) {
    parallel_blocks(neighbors.points->particle_count(), block_size,
                    [&](std::size_t begin, std::size_t end) { sum(neighbors, arguments..., begin, end); });
}

}  // namespace

void sum_pressure_forces(const Neighbors& neighbors, const Scalars& pressures, Rows& changes) {
    sum_by_blocks(SIM_ON_VECTOR_PATH(pressure_forces_of), neighbors, pressures, changes);
}

void sum_compression(const Neighbors& neighbors, const Rows& velocities, float smoothing, Scalars& rates) {
    sum_by_blocks(SIM_ON_VECTOR_PATH(compression_of), neighbors, velocities, smoothing, rates);
}

void sum_dashpots(const Neighbors& neighbors, const Rows& velocities, Rows& accelerations) {
    sum_by_blocks(SIM_ON_VECTOR_PATH(dashpots_of), neighbors, velocities, accelerations);
}

void blur(const Neighbors& neighbors, const Rows& field, Rows& blurred) {
    sum_by_blocks(SIM_ON_VECTOR_PATH(blur_of), neighbors, field, blurred);
}

void sum_curvatures(const Neighbors& neighbors, const Rows& normals, Rows& curvatures) {
    sum_by_blocks(SIM_ON_VECTOR_PATH(curvatures_of), neighbors, normals, curvatures);
}

}  // namespace sim::liquid::sph
#endif
