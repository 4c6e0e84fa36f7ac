// Loops that do nothing but arithmetic, or nothing but read, on the vector path that the solvers take.
#pragma once

#include <span>

namespace sim::machine {

/// Half of them products and half sums, in single precision.
constexpr int operations_per_round = 96;

/// Both return a number that depends on all their work.
float calculate(long rounds, float factor);
float read(std::span<const float> numbers);

}  // namespace sim::machine
