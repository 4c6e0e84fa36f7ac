// A carrier is the whole plane, sphere or cylinder that a face lies on. This file has them, and the curves in
// which two of them meet.
#pragma once

#include <array>

#include "kernels/geometry/shapes/solid.hpp"

namespace sim::collision {

enum class Core : std::uint8_t { point, line, curve, plane };

/// A carrier is the set of points at `radius` from an unbounded core: a point, a line or a plane.
struct Carrier {
    Core core = Core::point;
    Vec3 origin;
    Vec3 axis;          ///< a unit vector along a line, or out of a plane
    double radius = 0;  ///< m; it is negative for a concave wall, such as a bore's

    /// Returns the vector to `point` from the nearest point of the core, which must not be a curve.
    Vec3 offset_of(const Vec3& point) const {
        const Vec3 offset = point - origin;
        if (core == Core::point) return offset;
        const Vec3 along = axis * dot(offset, axis);
        return core == Core::plane ? along : offset - along;
    }

    SurfaceDistance distance_to(const Vec3& point) const {
        if (core == Core::plane) return {dot(point - origin, axis), axis};
        const Vec3 offset = offset_of(point);
        const double away = length(offset), side = radius < 0 ? -1 : 1;
        return {side * away - radius, away > 0 ? offset * (side / away) : Vec3{}};
    }

    Vec3 foot_of(const Vec3& point) const {
        const SurfaceDistance at = distance_to(point);
        return point - at.normal * at.distance;
    }

    Carrier inside_out() const { return {core, origin, core == Core::plane ? -axis : axis, -radius}; }

    /// The distances along a ray at which it passes through a carrier, in rising order.
    struct RayHits {
        std::array<double, 2> at{};
        std::size_t count = 0;

        const double* begin() const { return at.data(); }
        const double* end() const { return at.data() + count; }
    };
    RayHits ray_hits(const Vec3& from, const Vec3& along) const;
};

using CarrierPair = std::array<Carrier, 2>;

struct CurvePoint {
    Vec3 position;
    Vec3 tangent;  ///< a unit vector
};

/// Returns the point near `point` that is on both carriers, by Newton's method.
CurvePoint snap_to_both(const CarrierPair& sides, Vec3 point);

/// Returns for each carrier the direction along it that leads from their common `point` to behind the other.
std::array<Vec3, 2> face_directions(const CarrierPair& sides, const Vec3& point);

/// A stretch of the curve in which two carriers meet.
struct IntersectionCurve {
    enum class Kind { line, circle, cut };  // a cut is a short piece of an ellipse or of a quartic

    Kind kind = Kind::line;
    CarrierPair sides;
    Vec3 origin;        ///< a point of a line, the centre of a circle, or the start of a cut
    Vec3 axis;          ///< the direction of a line, the normal of a circle, or the chord of a cut
    double radius = 0;  ///< m: a circle's radius
    double low = 0, high = 0;

    /// `place` is a length, an angle or a fraction, from `low` to `high`.
    Vec3 at(double place) const;
};

/// Returns the curves in which two carriers cross within the finite `region`. They may reach a little beyond
/// it.
std::vector<IntersectionCurve> intersect(CarrierPair sides, const Bounds& region);

}  // namespace sim::collision
