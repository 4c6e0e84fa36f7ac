// Random numbers as a hash of where they are used, so that no order of evaluation can change them.
// The mixing function is SplitMix64 (Steele, Lea and Flood 2014).
#pragma once

#include <cstdint>
#include <string_view>

#include "kernels/math/vector.hpp"

namespace sim {

/// A stream of numbers. Branch one for each use: `object_random.branch(id).branch(step.index).uniform()`.
class Random {
public:
    explicit Random(std::uint64_t seed = 0) : state_(mixed(seed)) {}

    /// An independent stream, which depends on this one and on the label alone.
    Random branch(std::uint64_t label) const { return Random(state_ ^ mixed(label + increment)); }
    Random branch(std::string_view label) const;

    std::uint64_t bits() { return mixed(state_ += increment); }
    /// Draws evenly from [0, 1).
    double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
    double uniform(double low, double high) { return low + (high - low) * uniform(); }
    /// Draws with mean 0 and deviation 1.
    double normal();
    Vec3 in_box(const Vec3& low, const Vec3& high);
    Vec3 in_unit_ball();
    Vec3 direction();

private:
    static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

    static constexpr std::uint64_t mixed(std::uint64_t z) {
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        return z ^ (z >> 31);
    }

    std::uint64_t state_;
};

}  // namespace sim
