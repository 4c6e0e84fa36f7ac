// A value that is animated by keys.
#pragma once

#include <memory>
#include <optional>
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

    /// Shared by all copies of a track that a program may set between steps; otherwise null.
    struct Replacement;
    std::shared_ptr<const Replacement> replacement;

    Track(const Value& constant = {}) : keys{{0, constant}} {}

    bool is_constant() const { return keys.size() == 1; }

    /// This track, or the one that has been set in its place. Solvers read keys only through this.
    const Track& current() const { return replacement && replacement->track ? *replacement->track : *this; }

    /// The value of the current track, which holds its end values before the first key and after the last.
    Value at(double time) const;
};

template <class Value>
struct Track<Value>::Replacement {
    std::optional<Track> track;
};

/// The exact mean of the current track between two times.
double mean_between(const Track<double>& track, double start, double end);
Vec3 mean_between(const Track<Vec3>& track, double start, double end);

}  // namespace sim
