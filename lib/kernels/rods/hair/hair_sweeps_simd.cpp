#include "kernels/rods/hair/hair_sweeps.hpp"

#define HWY_TARGET_INCLUDE "kernels/rods/hair/hair_sweeps_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::rods::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Returns the impulses by Coulomb's law, for sides that move against each other at `velocity`.
inline Vector3<Floats> impulse_for(const HairBatch& batch, const Vector3<Floats>& impulse,
                                   const Vector3<Floats>& velocity) {
    const Floats zero(0), mass = Floats::load(batch.mass.data());
    const Vector3<Floats> normal{Floats::load(batch.normal[0].data()), Floats::load(batch.normal[1].data()),
                                 Floats::load(batch.normal[2].data())};
    const Vector3<Floats> stuck = impulse - velocity * mass;
    const Floats along = dot(stuck, normal),
                 load = max(along - Floats::load(batch.closing.data()) * mass, zero);
    const Vector3<Floats> friction = stuck - normal * along;
    const Floats limit = load * Floats::load(batch.friction.data()), needed = length(friction);
    return normal * load +
           friction * select(needed > limit, limit / needed, only_where(load > zero, Floats(1)));
}

SIM_VECTOR_ENTRY void sweep_batches(std::span<HairBatch> batches, bool is_first, HairMass* masses) {
    for (HairBatch& batch : batches) {
        const auto row_of = [&](std::size_t k) {
            return [&batch, masses, k](std::size_t lane) {
                return &masses[batch.nodes[k / 2][lane] + k % 2].velocity.x;
            };
        };
        const Floats own = Floats::load(batch.along[0].data()), other = Floats::load(batch.along[1].data()),
                     one(1);
        const std::array<Floats, 4> weights{one - own, own, other - one, -other};
        std::array<Floats, 4> shares;
        Vector3<Floats> velocity;
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            const std::array<Floats, 4> node = load_rows(row_of(k));
            velocity += Vector3<Floats>{node[0], node[1], node[2]} * weights[k];
            shares[k] = node[3] * weights[k];
        }
        Vector3<Floats> change{Floats::load(batch.impulse[0].data()), Floats::load(batch.impulse[1].data()),
                               Floats::load(batch.impulse[2].data())};
        if (!is_first) {
            const Vector3<Floats> impulse = impulse_for(batch, change, velocity);
            for (int axis = 0; axis < 3; ++axis) impulse[axis].store(batch.impulse[axis].data());
            change = impulse - change;
        }
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k)
            add_rows({change.x * shares[k], change.y * shares[k], change.z * shares[k], Floats(0)},
                     row_of(k));
    }
}

}  // namespace sim::rods::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::rods {

void sweep_hair(std::span<HairBatch> batches, bool is_first, HairMass* masses) {
    SIM_ON_VECTOR_PATH(sweep_batches)(batches, is_first, masses);
}

}  // namespace sim::rods
#endif
