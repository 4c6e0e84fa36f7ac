// What is measured of a crowd.
#pragma once

#include "kernels/crowd/model.hpp"
#include "kernels/crowd/state.hpp"

namespace sim::crowd {

std::size_t count_of(const State& state, Status status);

/// People who have crossed a counting line, either way and however often.
std::size_t crossings(const Model& model, const State& state, std::size_t line);

/// The speed is in m/s, and 0 for an empty floor.
double mean_speed(const State& state);

/// The deepest overlap of two people, in metres.
double max_overlap(const Model& model, const State& state);

struct AreaMeasure {
    double density = 0;                ///< people whose centre is inside, per m²
    std::optional<double> mean_speed;  ///< m/s; none if there is nobody
};

AreaMeasure measure_area(const State& state, const Polygon& area);

}  // namespace sim::crowd
