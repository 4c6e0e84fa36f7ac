// One move of everybody, as the solvers see it.
#pragma once

#include "kernels/core/errors.hpp"
#include "kernels/crowd/model.hpp"
#include "kernels/crowd/neighbors.hpp"
#include "kernels/crowd/state.hpp"

namespace sim::crowd {

struct Stride {
    const Model& model;
    State& state;
    double start_time;       ///< s
    double duration;         ///< s
    std::span<Vec2> wishes;  ///< m/s by index: the velocity that each would take if alone
    Neighbors& neighbors;

    const Person& person_at(std::size_t index) const { return model.person(state.id[index]); }

    /// Moves somebody by `velocity` for `time`, as far as the walls allow, and stores the velocity that
    /// results. The centre stays `share` of the radius away from them.
    void walk(std::size_t index, Vec2 velocity, double time, double share) const {
        Vec2 move = velocity * time;
        state.velocity[index] = velocity;
        if (!model.plan.walls().empty()) {
            const Vec2 allowed =
                model.plan.allowed_move(state.position[index], move, share * person_at(index).radius);
            if (allowed != move) state.velocity[index] = allowed / time;
            move = allowed;
        }
        state.position[index] += move;
    }
};

/// For solvers that keep people off the walls themselves: no push presses a centre nearer than this many
/// radii.
inline constexpr double deepest_press = 0.5;

/// Into how many equal parts a time has to be cut for none to be longer than `longest`.
inline int parts_of(double time, double longest) {
    constexpr double rounding = 1e-9, most_parts = 1e6;
    const double parts = max(std::ceil(time / longest - rounding), 1.0);
    if (parts > most_parts) throw Divergence("a step would take more than a million substeps");
    return static_cast<int>(parts);
}

}  // namespace sim::crowd
