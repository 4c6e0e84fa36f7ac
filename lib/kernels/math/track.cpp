#include "kernels/math/track.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/math/cubics.hpp"

namespace sim {
namespace {

// Values are joined by differences, which for rotations are rotation vectors in world axes.
template <class Value>
Value change(const Value& from, const Value& to) {
    return to - from;
}
Vec3 change(const Quat& from, const Quat& to) { return to_rotation_vector(to * inverse(from)); }

template <class Value>
Value moved(const Value& from, const Value& by) {
    return from + by;
}
Quat moved(const Quat& from, const Vec3& by) { return from_rotation_vector(by) * from; }

template <class Value>
Value between(const Value& from, const Value& to, double fraction) {
    return moved(from, change(from, to) * fraction);
}

/// The slope at a key of the parabola through it and its neighbours; at an end, that of the segment.
template <class Key>
auto slope_at(const std::vector<Key>& keys, std::size_t key) {
    const auto span = [&](std::size_t first) { return keys[first + 1].time - keys[first].time; };
    const auto slope = [&](std::size_t first) {
        return change(keys[first].value, keys[first + 1].value) / span(first);
    };
    if (key == 0) return slope(0);
    if (key + 1 == keys.size()) return slope(key - 1);
    return mix(slope(key - 1), slope(key), span(key - 1) / (span(key - 1) + span(key)));
}

/// De Casteljau's construction, which carries over to rotations (Shoemake 1985).
template <class Key>
auto spline_at(const std::vector<Key>& keys, std::size_t first, double fraction) {
    const Key &from = keys[first], &to = keys[first + 1];
    const double third = (to.time - from.time) / 3;
    const auto leaving = moved(from.value, slope_at(keys, first) * third);
    const auto arriving = moved(to.value, slope_at(keys, first + 1) * -third);
    const auto middle = between(leaving, arriving, fraction);
    return between(between(between(from.value, leaving, fraction), middle, fraction),
                   between(middle, between(arriving, to.value, fraction), fraction), fraction);
}

}  // namespace

template <class Value>
Value Track<Value>::at(double time) const {
    if (&current() != this) return current().at(time);
    assert(!keys.empty());
    const auto to = std::upper_bound(keys.begin(), keys.end(), time,
                                     [](double t, const Key& key) { return t < key.time; });
    if (to == keys.begin()) return to->value;
    const auto from = to - 1;
    if (to == keys.end() || time == from->time) return from->value;
    const double t = (time - from->time) / (to->time - from->time);
    switch (interpolation) {
        case Interpolation::step: break;
        case Interpolation::linear: return between(from->value, to->value, t);
        case Interpolation::smooth: return between(from->value, to->value, smooth_step(t));
        case Interpolation::spline: return spline_at(keys, from - keys.begin(), t);
    }
    return from->value;
}

// Between two keys it is at most a cubic, which Gauss's rule of two points integrates.
template <class Value>
static Value mean_of(const Track<Value>& track, double start, double end) {
    const auto& keys = track.current().keys;
    if (keys.size() == 1 || end <= start) return track.at(start);
    const double node = 0.5 - 0.5 / sqrt(3.0);
    auto key = std::ranges::upper_bound(keys, start, {}, &Track<Value>::Key::time);
    Value mean{};
    for (double from = start; from < end;) {
        const double to = key == keys.end() ? end : min((key++)->time, end);
        const Value sum = track.at(mix(from, to, node)) + track.at(mix(from, to, 1 - node));
        mean += sum * ((to - from) / (end - start) / 2);
        from = to;
    }
    return mean;
}

double mean_between(const Track<double>& track, double start, double end) {
    return mean_of(track, start, end);
}
Vec3 mean_between(const Track<Vec3>& track, double start, double end) { return mean_of(track, start, end); }

template struct Track<double>;
template struct Track<Vec2>;
template struct Track<Vec3>;
template struct Track<Quat>;

}  // namespace sim
