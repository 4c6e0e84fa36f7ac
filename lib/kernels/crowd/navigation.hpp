// Where everybody wants to go, before anybody else is considered.
#pragma once

#include "kernels/crowd/stride.hpp"

namespace sim::crowd {

/// Advances each one's course and sets the wishes along it. Somebody near a point goal wishes to be there in
/// `braking_time` seconds.
void follow_routes(const Stride& stride, double braking_time);

/// Turns the wish of whoever makes little progress to the right, by up to `largest_turn` radians. Those who
/// make none for long take turns at giving way.
void break_deadlocks(const Stride& stride, double largest_turn);

}  // namespace sim::crowd
