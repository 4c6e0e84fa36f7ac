// Closest points between points, segments and triangles. Degenerate segments and triangles are allowed.
#pragma once

#include <optional>

#include "kernels/math/vector.hpp"

namespace sim {

/// Where a point stands to a surface; the nearest point of the surface is `point - normal * distance`.
struct SurfaceDistance {
    double distance = infinity;  ///< m; negative inside
    Vec3 normal{0, 1, 0};        ///< of unit length, the way in which the distance grows
};

/// How far along the segment from `a` to `b` its closest point to `point` is, from 0 to 1.
template <class Vector>
double closest_on_segment(const Vector& point, const Vector& a, const Vector& b) {
    const double along = dot(point - a, b - a);
    const double whole = squared_length(b - a);
    return along <= 0 ? 0 : along >= whole ? 1 : along / whole;
}

struct TrianglePoint {
    Vec3 position;
    Vec3 weights;  ///< of the three corners; they sum to 1, and those off an edge or a corner are exactly 0

    bool is_interior() const { return weights.x > 0 && weights.y > 0 && weights.z > 0; }
};

/// Projects onto the plane; from outside the triangle, only an edge that faces the point can be closest.
inline TrianglePoint closest_on_triangle(const Vec3& point, const Vec3& a, const Vec3& b, const Vec3& c) {
    const Vec3 ab = b - a, ac = c - a, offset = point - a;
    const Vec3 normal = cross(ab, ac);
    const Vec3 sideways = cross(normal, offset);
    const double whole = squared_length(normal), of_b = dot(sideways, ac), of_c = -dot(sideways, ab);
    const double of_a = whole - of_b - of_c;
    if (of_a > 0 && of_b > 0 && of_c > 0) {
        const Vec3 weights = Vec3{of_a, of_b, of_c} * (1 / whole);
        return {a + ab * weights.y + ac * weights.z, weights};
    }
    TrianglePoint best{a, {1, 0, 0}};
    double least = infinity;
    const auto try_edge = [&](const Vec3& from, const Vec3& to, const Vec3& from_weights,
                              const Vec3& to_weights) {
        const double fraction = closest_on_segment(point, from, to);
        const Vec3 position = mix(from, to, fraction);
        const double squared = squared_length(point - position);
        if (squared >= least) return;
        least = squared;
        best = {position, mix(from_weights, to_weights, fraction)};
    };
    if (of_c <= 0) try_edge(a, b, {1, 0, 0}, {0, 1, 0});
    if (of_a <= 0) try_edge(b, c, {0, 1, 0}, {0, 0, 1});
    if (of_b <= 0) try_edge(c, a, {0, 0, 1}, {1, 0, 0});
    return best;
}

/// How far along each of two segments, from 0 to 1.
struct SegmentFractions {
    double first = 0;
    double second = 0;
};

/// The closest points of the segments from `a` to `b` and from `c` to `d`; of parallel ones, some closest
/// pair.
inline SegmentFractions closest_between_segments(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
    const Vec3 normal = cross(b - a, d - c);
    const double whole = squared_length(normal);
    const double on_line = whole > 0 ? clamp(dot(cross(c - a, d - c), normal) / whole, 0.0, 1.0) : 0.0;
    const double second = closest_on_segment(mix(a, b, on_line), c, d);
    return {closest_on_segment(mix(c, d, second), a, b), second};
}

struct Crossing {
    double fraction = 0;  ///< along the segment
    Vec3 weights;         ///< of the triangle's corners
};

/// Where the segment meets the triangle, from either side, edges and ends included. A segment in the
/// triangle's plane does not meet it.
inline std::optional<Crossing> segment_crosses_triangle(const Vec3& from, const Vec3& to, const Vec3& a,
                                                        const Vec3& b, const Vec3& c) {
    const Vec3 normal = cross(b - a, c - a);
    const double before = dot(from - a, normal), after = dot(to - a, normal);
    if (before == after || min(before, after) > 0 || max(before, after) < 0) return std::nullopt;
    // Two triangles get the same number for the edge that they share, so no segment slips between them.
    const Vec3 way = to - from, p = a - from, q = b - from, r = c - from;
    const Vec3 sides{dot(way, cross(q, r)), dot(way, cross(r, p)), dot(way, cross(p, q))};
    const bool any_positive = sides.x > 0 || sides.y > 0 || sides.z > 0;
    const bool any_negative = sides.x < 0 || sides.y < 0 || sides.z < 0;
    if (any_positive == any_negative) return std::nullopt;
    return Crossing{before / (before - after), sides / (sides.x + sides.y + sides.z)};
}

/// 1 if the ray from `point` along +x leaves through the triangle's front, −1 if it enters there, else 0.
/// Over a closed mesh the sum is the winding number: a ray through an edge or a corner counts for one
/// triangle only, as if it were moved aside by a little (Edelsbrunner and Mücke 1990).
inline int ray_winding(const Vec3& point, const Vec3& a, const Vec3& b, const Vec3& c) {
    const Vec3 p = a - point, q = b - point, r = c - point;
    const auto area = [](const Vec3& from, const Vec3& to) { return from.y * to.z - from.z * to.y; };
    const auto side = [&](const Vec3& from, const Vec3& to) {
        double lean = area(from, to);
        if (lean == 0) lean = from.z != to.z ? from.z - to.z : to.y - from.y;
        return int{lean > 0} - int{lean < 0};
    };
    const int facing = side(p, q);
    if (side(q, r) != facing || side(r, p) != facing) return 0;
    const double ahead = area(q, r) * p.x + area(r, p) * q.x + area(p, q) * r.x;
    return ahead * facing > 0 ? facing : 0;
}

}  // namespace sim
