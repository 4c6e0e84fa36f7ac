// A particle system and its colliders, ready to be stepped.
#pragma once

#include "kernels/particles/system.hpp"

namespace sim::particles {

inline constexpr double fall = 9.81;  ///< m/s², as in a default Step

struct TestSpray {
    explicit TestSpray(const Settings& settings, double step_duration = 1.0 / 60)
        : model(settings, Random(1), notices), clock{.duration = step_duration, .end_time = step_duration} {}

    Collider& add(const Shape& shape, const Surface& surface = {}) {
        return colliders.emplace_back(Collider{make_solid(shape, notices), surface});
    }

    /// Adds a particle that lives for ever, beside any that the emitter gives.
    void launch(const Vec3& position, const Vec3& velocity) {
        Population& living = state.particles;
        living.id.push_back(state.born++);
        living.position.push_back(position);
        living.velocity.push_back(velocity);
        living.age.push_back(0);
        living.lifetime.push_back(1e9);
    }

    const Population& run(double seconds) {
        for (double done = clock.duration / 2; done < seconds; done += clock.duration) {
            step(model, state, scratch, {colliders, clock.duration, parts}, clock);
            for (Collider& collider : colliders) collider = collider.after(clock.duration);
            clock = clock.next();
        }
        alive = state.particles;
        alive.remove_dead();
        return alive;
    }

    /// Takes one step, in which the vertices of the first collider's mesh move to these places.
    const Population& deform_to(std::span<const Vec3> vertices) {
        const Collider before = colliders[0];
        const std::shared_ptr<const Solid> next = refitted(*before.solid, vertices);
        colliders[0].deformation = std::make_shared<Deformation>(before.solid, next, clock.duration);
        run(clock.duration);
        colliders[0] = {next, before.surface};
        return alive;
    }

    std::vector<std::string> notices;
    Model model;
    State state;
    Population alive;  ///< as the last run left them
    Scratch scratch;
    collision::ball::PartCache parts;
    Step clock;
    std::vector<Collider> colliders;
};

}  // namespace sim::particles
