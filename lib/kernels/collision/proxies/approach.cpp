#include "kernels/collision/proxies/approach.hpp"

#include "kernels/geometry/mesh/closest.hpp"

namespace sim::collision {
namespace {

/// A pair that is still undecided after this many advances counts as meeting.
constexpr int most_meeting_advances = 40;

/// How far any point of the first feature moves toward any of the second, along the normal.
double closing_along(const Vec3& normal, bool is_edges, const PairPoints& move) {
    const double a = dot(normal, move[0]), b = dot(normal, move[1]);
    const double highest = max(dot(normal, move[2]), dot(normal, move[3]));
    return is_edges ? highest - min(a, b) : max(highest, b) - a;
}

}  // namespace

Approach approach_at(bool is_edges, const PairPoints& start, const PairPoints& move, double time) {
    const auto from_first = [&](int k) { return start[k] - start[0] + (move[k] - move[0]) * time; };
    const Vec3 b = from_first(1), c = from_first(2), d = from_first(3);
    Approach approach;
    Vec3 way;
    if (is_edges) {
        const auto [s, t] = closest_between_segments({}, b, c, d);
        way = b * s - mix(c, d, t);
        approach = {.weights = {1 - s, s, t - 1, -t}, .is_interior = s > 0 && s < 1 && t > 0 && t < 1};
    } else {
        const TrianglePoint nearest = closest_on_triangle({}, b, c, d);
        way = -nearest.position;
        approach = {.weights = {1, -nearest.weights.x, -nearest.weights.y, -nearest.weights.z},
                    .is_interior = nearest.is_interior()};
    }
    approach.distance = length(way);
    if (approach.distance > 0) approach.normal = way * (1 / approach.distance);
    return approach;
}

std::optional<Approach> find_meeting(bool is_edges, const PairPoints& start, const PairPoints& move,
                                     double closest) {
    double time = 0;
    for (int advance = 0;; ++advance) {
        const Approach now = approach_at(is_edges, start, move, time);
        // What begins nearer than that may stay so.
        if (advance == 0) closest = min(closest, 0.9 * now.distance);
        const double closing = closing_along(now.normal, is_edges, move);
        if (now.distance < closest || advance == most_meeting_advances) return now;
        if (now.distance - closing * (1 - time) >= closest) return std::nullopt;
        time = min(1.0, time + (now.distance - closest / 2) / closing);
    }
}

}  // namespace sim::collision
