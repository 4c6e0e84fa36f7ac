// Numbers as messages give them.
#pragma once

#include <string>

#include "kernels/math/vector.hpp"

namespace sim {

/// `digits` is the most that are significant; nine tell the centimetres of a map coordinate.
std::string text_of(double number, int digits = 9);
std::string text_of(const Vec2& place);
std::string text_of(const Vec3& place, int digits);

}  // namespace sim
