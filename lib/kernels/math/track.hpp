// A value that is animated by keys.
#pragma once

#include <vector>

#include "kernels/math/rotation.hpp"

namespace sim {

enum class Interpolation {
    linear,
    step,
    smooth,  ///< slows to a stop at every key
    spline,  ///< passes through the keys with a continuous velocity (Catmull–Rom, for uneven times)
};

/// Defined for double, Vec2, Vec3 and Quat. Rotations follow the shortest arc between keys.
template <class Value>
struct Track {
    struct Key {
        double time = 0;  ///< s
        Value value{};
    };

    std::vector<Key> keys;  ///< at least one, in order of strictly rising time
    Interpolation interpolation = Interpolation::linear;

    Track(const Value& constant = {}) : keys{{0, constant}} {}

    bool is_constant() const { return keys.size() == 1; }

    /// Holds its end values before the first key and after the last.
    Value at(double time) const;
};

}  // namespace sim
