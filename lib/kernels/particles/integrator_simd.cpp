
#include <bit>

#include "kernels/particles/integrator.hpp"

#define HWY_TARGET_INCLUDE "kernels/particles/integrator_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::particles::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

inline Vector3<Doubles> load_eight(const Vec3* vectors) {
    Vector3<Doubles> eight;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Registers<double>::count; ++i) {
        hn::LoadInterleaved3(Doubles::Tag(), &vectors[i * Registers<double>::width].x, eight.x.part[i],
                             eight.y.part[i], eight.z.part[i]);
    }
    return eight;
}

inline void store_eight(const Vector3<Doubles>& eight, Vec3* vectors) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Registers<double>::count; ++i) {
        hn::StoreInterleaved3(eight.x.part[i], eight.y.part[i], eight.z.part[i], Doubles::Tag(),
                              &vectors[i * Registers<double>::width].x);
    }
}

/// What differs between eight particles if their size or their mass has a spread.
struct Traits {
    double radius[lane_count], rate[lane_count], once[lane_count], twice[lane_count];

    void draw_radii(const Integrator& integrator, std::size_t first) {
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            radius[lane] = integrator.radius_of(first + lane);
    }

    void draw_damping(const Integrator& integrator, std::size_t first) {
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            const Damping<double> damping =
                damping_over(integrator.duration, integrator.drag_rate_of(first + lane));
            rate[lane] = damping.rate;
            once[lane] = damping.once;
            twice[lane] = damping.twice;
        }
    }
};

/// Returns how many of the eight are alive. The dead stay where they are.
template <bool CanBeStiff>
inline int move_eight(const Integrator& integrator, const Traits& traits, std::size_t first,
                      Supports& supports) {
    Population& particles = integrator.particles;
    const Doubles duration(integrator.duration), age = Doubles::load(&particles.age[first]) + duration;
    age.store(&particles.age[first]);
    const LaneMask<double> is_alive = age < Doubles::load(&particles.lifetime[first]);
    if (!any(is_alive)) return 0;

    const Kinematics<Doubles> start{load_eight(&particles.position[first]),
                                    load_eight(&particles.velocity[first])};
    const Damping<Doubles> damping{Doubles::load(traits.rate), Doubles::load(traits.once),
                                   Doubles::load(traits.twice)};
    Kinematics<Doubles> end;
    LaneMask<double> needs_care = age < duration;
    if constexpr (CanBeStiff) {
        needs_care = needs_care || !integrator.flight.try_after(start, damping, duration, end);
    } else {
        end = integrator.flight.after(start, damping, duration);
    }
    needs_care = needs_care ||
                 integrator.obstacles.may_stop(start.position, end.position, Doubles::load(traits.radius));
    const LaneMask<double> is_done = is_alive && !needs_care;
    if (!any(!is_done)) {
        store_eight(end.position, &particles.position[first]);
        store_eight(end.velocity, &particles.velocity[first]);
        return lane_count;
    }
    store_eight(select(is_done, end.position, start.position), &particles.position[first]);
    store_eight(select(is_done, end.velocity, start.velocity), &particles.velocity[first]);
    for (unsigned left = bits_of(is_alive && needs_care); left != 0; left &= left - 1) {
        integrator.move_one(first + std::countr_zero(left), supports);
    }
    return std::popcount(bits_of(is_alive));
}

SIM_VECTOR_ENTRY std::size_t move_range(const Integrator& integrator, std::size_t begin, std::size_t end) {
    const Settings& settings = integrator.model.settings;
    Traits traits;
    Supports supports(settings.surface);
    std::size_t index = begin, alive = 0;
    for (; index + lane_count <= end; index += lane_count) {
        if (index == begin || settings.size.spread > 0) traits.draw_radii(integrator, index);
        if (index == begin || (settings.mass.spread > 0 && settings.drag > 0))
            traits.draw_damping(integrator, index);
        alive += integrator.flight.can_be_stiff() ? move_eight<true>(integrator, traits, index, supports)
                                                  : move_eight<false>(integrator, traits, index, supports);
    }
    for (; index < end; ++index) {
        integrator.particles.age[index] += integrator.duration;
        if (!integrator.particles.is_alive(index)) continue;
        integrator.move_one(index, supports);
        ++alive;
    }
    return alive;
}

}  // namespace sim::particles::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::particles {

std::size_t Integrator::move(std::size_t begin, std::size_t end) const {
    return SIM_ON_VECTOR_PATH(move_range)(*this, begin, end);
}

}  // namespace sim::particles
#endif
