// The planes, spheres and cylinders that faces lie on, and the curves in which two of them meet.
#pragma once

#include <array>

#include "kernels/geometry/shapes/solid.hpp"

namespace sim::collision {

enum class Core : std::uint8_t { point, line, curve, plane };

/// The points at `radius` from a core that has no end.
struct Carrier {
    Core core = Core::point;
    Vec3 origin;
    Vec3 axis;          ///< of unit length: along a line, or out of a plane
    double radius = 0;  ///< m; negative for the wall of a hollow

    /// To `point` from the nearest point of the core, which is not a curve.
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

    /// How far from `from` along the unit vector `along` a line passes through, in rising order.
    struct Passages {
        std::array<double, 2> at{};
        std::size_t count = 0;

        const double* begin() const { return at.data(); }
        const double* end() const { return at.data() + count; }
    };
    Passages passages(const Vec3& from, const Vec3& along) const;
};

using CarrierPair = std::array<Carrier, 2>;

struct CurvePoint {
    Vec3 position;
    Vec3 tangent;  ///< of unit length
};

/// The point on both carriers that is near `point`, by Newton's method.
CurvePoint snap_to_both(const CarrierPair& sides, Vec3 point);

/// For each carrier, the direction along it that leads from their common `point` to behind the other.
std::array<Vec3, 2> ways_behind(const CarrierPair& sides, const Vec3& point);

/// A stretch of the curve in which two carriers meet.
struct Path {
    enum class Kind { line, circle, cut };  // cut: a short piece of an ellipse or of a quartic

    Kind kind = Kind::line;
    CarrierPair sides;
    Vec3 origin;        ///< on a line, amid a circle, or at the start of a cut
    Vec3 axis;          ///< along a line, out of a circle, or a cut's chord
    double radius = 0;  ///< m, of a circle
    double low = 0, high = 0;

    /// `place` is a length, an angle or a fraction, from `low` to `high`.
    Vec3 at(double place) const;
};

/// Where two carriers cross within the finite `region`, and perhaps a little beyond it.
std::vector<Path> find_paths(CarrierPair sides, const Bounds& region);

}  // namespace sim::collision
