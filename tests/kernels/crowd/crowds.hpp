// Small crowds for the tests.
#pragma once

#include "kernels/crowd/crowd.hpp"
#include "kernels/crowd/measures.hpp"
#include "support/catch.hpp"

namespace sim::crowd {

inline Polygon rectangle(double left, double bottom, double right, double top) {
    return {{left, bottom}, {right, bottom}, {right, top}, {left, top}};
}

inline FloorPlan plan_of(const Polygon& outline, const std::vector<Polygon>& obstacles = {}) {
    return {outline.empty() ? std::vector<Region>() : std::vector<Region>{{outline}}, obstacles};
}

/// People in rows 0.6 m apart, from a corner.
inline std::vector<Person> block_of(int columns, int rows, const Vec2& corner) {
    std::vector<Person> people;
    people.reserve(columns * rows);
    for (int i = 0; i < columns * rows; ++i) {
        people.push_back(
            {.position = corner + Vector2<int>{i % columns, i / columns}.as<double>() * 0.6, .radius = 0.2});
    }
    return people;
}

inline Solver each_solver() { return GENERATE(as<Solver>(), Orca(), Rvo(), SocialForce(), Continuum()); }

struct Walk {
    explicit Walk(Settings settings, double step_duration = 0.1)
        : model(std::move(settings)),
          state(initial_state(model)),
          next{.duration = step_duration, .end_time = step_duration} {}

    Walk& steps(int count) {
        for (int i = 0; i < count; ++i, next = next.next()) step(model, state, scratch, next);
        return *this;
    }

    Model model;
    State state;
    Scratch scratch;
    Step next;
};

}  // namespace sim::crowd
