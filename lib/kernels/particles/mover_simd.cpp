#include <algorithm>
#include <bit>

#include "kernels/particles/mover.hpp"

#define HWY_TARGET_INCLUDE "kernels/particles/mover_simd.cpp"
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

    void draw_radii(const Mover& mover, std::size_t first) {
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            radius[lane] = mover.radius_of(mover.before.id[first + lane]);
    }

    void draw_damping(const Mover& mover, std::size_t first) {
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            const Damping<double> damping =
                damping_over(mover.duration, mover.drag_rate_of(mover.before.id[first + lane]));
            rate[lane] = damping.rate;
            once[lane] = damping.once;
            twice[lane] = damping.twice;
        }
    }
};

/// Moves eight particles through free flight, and returns the lanes for which that is not the whole story.
inline unsigned fly_eight(const Mover& mover, const Traits& traits, std::size_t from, std::size_t to) {
    const Kinematics<Doubles> start{load_eight(&mover.before.position[from]),
                                    load_eight(&mover.before.velocity[from])};
    const Damping<Doubles> damping{Doubles::load(traits.rate), Doubles::load(traits.once),
                                   Doubles::load(traits.twice)};
    const Kinematics<Doubles> end = mover.flight.after(start, damping, Doubles(mover.duration));
    store_eight(end.position, &mover.after.position[to]);
    store_eight(end.velocity, &mover.after.velocity[to]);

    unsigned unfinished = bits_of(Doubles::load(&mover.before.age[from]) < Doubles(0));
    for (const Obstacle& obstacle : mover.obstacles) {
        unfinished |= bits_of(obstacle.may_stop(start.position, end.position, Doubles::load(traits.radius)));
    }
    return unfinished;
}

SIM_VECTOR_ENTRY void fly_run(const Mover& mover, std::size_t from, std::size_t to, std::size_t count) {
    const Settings& settings = mover.model.settings;
    Traits traits;
    std::size_t done = 0;
    for (; done + lane_count <= count; done += lane_count) {
        if (done == 0 || settings.size.spread > 0) traits.draw_radii(mover, from + done);
        if (done == 0 || (settings.mass.spread > 0 && settings.drag > 0))
            traits.draw_damping(mover, from + done);
        for (unsigned left = fly_eight(mover, traits, from + done, to + done); left != 0; left &= left - 1) {
            const std::size_t index = done + std::countr_zero(left);
            mover.move_one(from + index, to + index);
        }
    }
    for (; done < count; ++done) mover.move_one(from + done, to + done);
}

}  // namespace sim::particles::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::particles {

void Mover::move_run(std::size_t from, std::size_t to, std::size_t count) const {
    SIM_ON_VECTOR_PATH(fly_run)(*this, from, to, count);
    std::copy_n(&before.id[from], count, &after.id[to]);
    std::copy_n(&before.lifetime[from], count, &after.lifetime[to]);
    std::transform(&before.age[from], &before.age[from] + count, &after.age[to],
                   [seconds = duration](double age) { return age + seconds; });
}

}  // namespace sim::particles
#endif
