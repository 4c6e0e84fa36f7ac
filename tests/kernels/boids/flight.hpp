// A flock and its surroundings, ready to be stepped.
#pragma once

#include "kernels/boids/flock.hpp"

namespace sim::boids {

/// Tests of one rule or behaviour want a boid to cruise only if they say so.
inline Settings coasting(Settings settings) {
    settings.cruise_speed = settings.cruise_speed.value_or(0);
    return settings;
}

struct TestFlight {
    TestFlight(const Settings& settings, std::vector<Vec3> positions, std::vector<Vec3> velocities = {})
        : model(coasting(settings), Random(1)) {
        velocities.resize(positions.size());
        state = initial_state(model, std::move(positions), std::move(velocities));
    }

    /// Calls `after_each()` after every step.
    template <class Observer = void (*)()>
    void fly(
        double seconds, const Observer& after_each = [] {}) {
        for (double flown = clock.duration / 2; flown < seconds; flown += clock.duration) {
            if (target) targets.assign(model.settings.behaviors.size(), Target({*target}));
            step(model, state, scratch, {{colliders, clock.duration, parts}, targets}, clock);
            clock = clock.next();
            if (target) target->position += target->velocity * clock.duration;
            for (Collider& collider : colliders) collider = collider.after(clock.duration);
            after_each();
        }
    }

    Vec3 position(std::size_t id = 0) const { return state.by_id(state.position)[id]; }
    Vec3 velocity(std::size_t id = 0) const { return state.by_id(state.velocity)[id]; }

    Model model;
    State state;
    Scratch scratch;
    collision::ball::PartCache parts;
    Step clock{.end_time = 1.0 / 60};
    std::vector<Collider> colliders;
    std::optional<Target::Member> target;  ///< the target of every behaviour; it flies straight
    std::vector<Target> targets;
};

inline Collider collider_of(const Shape& shape) {
    std::vector<std::string> notices;
    return {make_solid(shape, notices)};
}

inline std::vector<Vec3> scattered(std::size_t count, const Vec3& low, const Vec3& high,
                                   std::uint64_t seed = 1) {
    Random random(seed);
    std::vector<Vec3> points(count);
    for (Vec3& point : points) point = random.in_box(low, high);
    return points;
}

}  // namespace sim::boids
