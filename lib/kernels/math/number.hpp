// What arithmetic written over a number type may call. kernels/parallel/lanes.hpp gives the same names, with
// the same bits, for eight numbers at a time.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>

/// Marks a function template that is also used with lanes: it must be compiled as part of its caller, for the
/// caller's vector path.
#define SIM_INLINE [[gnu::always_inline]] inline

namespace sim {

inline constexpr double pi = std::numbers::pi;
inline constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr double radians(double degrees) { return degrees * (pi / 180); }

using std::abs;
using std::floor;
using std::sqrt;

template <class T>
concept Arithmetic = std::integral<T> || std::floating_point<T>;

template <Arithmetic T>
constexpr T select(bool condition, T yes, T no) {
    return condition ? yes : no;
}
template <Arithmetic T>
constexpr T min(T a, T b) {
    return a < b ? a : b;
}
template <Arithmetic T>
constexpr T max(T a, T b) {
    return a > b ? a : b;
}
template <class T>
SIM_INLINE constexpr T clamp(const T& value, const T& low, const T& high) {
    return min(max(value, low), high);
}
template <class T>
SIM_INLINE constexpr T square(const T& value) {
    return value * value;
}

}  // namespace sim
