#include "kernels/collision/shapes/carrier.hpp"

#include <cassert>
#include <utility>

#include "kernels/math/functions.hpp"

namespace sim::collision {
namespace {

/// Directions that differ by less than this sine are the same.
constexpr double same_direction_sine = 1e-9;
/// Planes that differ by less than this sine make no edge.
constexpr double least_crease_sine = 1e-5;
/// An ellipse or a quartic is traced along this many lines of a cylinder. Its pieces are halved until none
/// turns past this cosine (20°), so that Newton's method finds the curve from any point of a chord.
constexpr int cut_lines = 24, most_cut_halvings = 6;
constexpr double straight_cut_cosine = 0.94;

class CurveFinder {
public:
    CurveFinder(const CarrierPair& sides, const Bounds& region) : sides_(sides), region_(region) {}

    /// The two come in the order of their cores: spheres, then cylinders, then planes.
    std::vector<IntersectionCurve> find(const Carrier& first, const Carrier& second) {
        if (first.core == Core::plane) {
            meet_planes(first, second);
        } else if (first.core == Core::point) {
            meet_sphere(first, second);
        } else {
            meet_cylinder(first, second);
        }
        return std::move(curves_);
    }

private:
    void meet_planes(const Carrier& first, const Carrier& second) {
        const Vec3 along = cross(first.axis, second.axis);
        if (length(along) < least_crease_sine) return;
        const Vec3 point = cross(second.axis, along) * dot(first.origin, first.axis) +
                           cross(along, first.axis) * dot(second.origin, second.axis);
        add_line(point / squared_length(along), normalized(along));
    }

    /// Returns how far from the first centre two spheres meet, if their centres are `apart`.
    static double meeting_height(double apart, double first_radius, double second_radius) {
        return (square(apart) + square(first_radius) - square(second_radius)) / (2 * apart);
    }

    void meet_sphere(const Carrier& sphere, const Carrier& other) {
        const Vec3 offset = other.offset_of(sphere.origin);
        const double apart = length(offset);
        if (other.core == Core::plane) {
            add_circle(sphere.origin - offset, other.axis, square(sphere.radius) - square(apart));
        } else if (other.core == Core::point) {
            if (apart == 0) return;
            const double height = meeting_height(apart, sphere.radius, other.radius);
            add_circle(sphere.origin - offset * (height / apart), offset / apart,
                       square(sphere.radius) - square(height));
        } else if (apart > same_direction_sine * abs(other.radius)) {
            trace(other, sphere);
        } else if (abs(sphere.radius) > abs(other.radius)) {
            const double height = sqrt(square(sphere.radius) - square(other.radius));
            for (const double side : {-height, height})
                add_circle(sphere.origin + other.axis * side, other.axis, square(other.radius));
        }
    }

    void meet_cylinder(const Carrier& cylinder, const Carrier& other) {
        const bool is_plane = other.core == Core::plane;
        const bool share_an_axis = length(cross(cylinder.axis, other.axis)) < same_direction_sine;
        const Vec3 offset = other.offset_of(cylinder.origin);
        const double apart = length(offset);
        if (is_plane && share_an_axis) {
            add_circle(cylinder.origin - offset, other.axis, square(cylinder.radius));
        } else if (is_plane && abs(dot(cylinder.axis, other.axis)) < same_direction_sine) {
            add_two_lines(cylinder, other.axis, -dot(offset, other.axis));
        } else if (share_an_axis) {
            if (apart > 0)
                add_two_lines(cylinder, offset / -apart,
                              meeting_height(apart, cylinder.radius, other.radius));
        } else if (is_plane || abs(cylinder.radius) <= abs(other.radius)) {
            trace(cylinder, other);
        } else {
            trace(other, cylinder);
        }
    }

    /// Adds the two lines of a cylinder that lie at `height` from its axis along `toward`.
    void add_two_lines(const Carrier& cylinder, const Vec3& toward, double height) {
        if (abs(height) >= abs(cylinder.radius)) return;
        const Vec3 aside = cross(cylinder.axis, toward) * sqrt(square(cylinder.radius) - square(height));
        for (const Vec3& side : {aside, -aside})
            add_line(cylinder.origin + toward * height + side, cylinder.axis);
    }

    void add_line(const Vec3& point, const Vec3& along) {
        double low = -infinity, high = infinity;
        for (int axis = 0; axis < 3; ++axis) {
            const double below = region_.low[axis] - point[axis], above = region_.high[axis] - point[axis];
            if (along[axis] == 0) {
                if (below > 0 || above < 0) return;
                continue;
            }
            low = max(low, min(below / along[axis], above / along[axis]));
            high = min(high, max(below / along[axis], above / along[axis]));
        }
        if (low < high)
            curves_.push_back({IntersectionCurve::Kind::line, sides_, point, along, 0, low, high});
    }

    void add_circle(const Vec3& center, const Vec3& axis, double squared_radius) {
        if (squared_radius > 0)
            curves_.push_back(
                {IntersectionCurve::Kind::circle, sides_, center, axis, sqrt(squared_radius), 0, 2 * pi});
    }

    /// Follows the points at which the lines of `cylinder` pass through `other`.
    void trace(const Carrier& cylinder, const Carrier& other) {
        // The first line is the nearest to the other, so that a small loop is not missed.
        Vec3 first =
            other.core == Core::line ? cross(cylinder.axis, other.axis) : cylinder.offset_of(other.origin);
        if (dot(first, other.origin - cylinder.origin) < 0) first = -first;
        first = other.core == Core::plane ? any_perpendicular(cylinder.axis) : normalized(first);
        const auto line_at = [&](double angle) {
            return cylinder.origin +
                   rotate(from_axis_angle(cylinder.axis, angle), first) * abs(cylinder.radius);
        };
        const auto ray_hits = [&](double angle) { return other.ray_hits(line_at(angle), cylinder.axis); };
        for (int line = 0; line < cut_lines; ++line) {
            double from = 2 * pi * line / cut_lines, to = 2 * pi * (line + 1) / cut_lines;
            if (ray_hits(from).count == 0) std::swap(from, to);
            if (ray_hits(from).count == 0) continue;
            if (ray_hits(to).count == 0) {  // the two branches join on the way
                double missing = std::exchange(to, from);
                for (int count = 0; count < 60; ++count) {
                    const double middle = (to + missing) / 2;
                    (ray_hits(middle).count == 0 ? missing : to) = middle;
                }
            }
            for (std::size_t branch = 0; branch < ray_hits(from).count; ++branch) {
                add_cut(line_at(from) + cylinder.axis * ray_hits(from).at[branch],
                        line_at(to) + cylinder.axis * ray_hits(to).at[branch], 0);
            }
        }
    }

    void add_cut(const Vec3& from, const Vec3& to, int halvings) {
        if (from == to || !Bounds{min(from, to), max(from, to)}.grown(distance(from, to)).overlaps(region_))
            return;
        const double likeness = dot(snap_to_both(sides_, from).tangent, snap_to_both(sides_, to).tangent);
        if (abs(likeness) > straight_cut_cosine || halvings == most_cut_halvings) {
            curves_.push_back({IntersectionCurve::Kind::cut, sides_, from, to - from, 0, 0, 1});
            return;
        }
        const Vec3 middle = snap_to_both(sides_, mix(from, to, 0.5)).position;
        add_cut(from, middle, halvings + 1);
        add_cut(middle, to, halvings + 1);
    }

    CarrierPair sides_;
    Bounds region_;
    std::vector<IntersectionCurve> curves_;
};

}  // namespace

Carrier::RayHits Carrier::ray_hits(const Vec3& from, const Vec3& along) const {
    if (core == Core::plane) {
        const double slope = dot(along, axis);
        if (abs(slope) < same_direction_sine) return {};
        return {{dot(origin - from, axis) / slope}, 1};
    }
    const Vec3 offset = offset_of(from),
               across = core == Core::line ? along - axis * dot(along, axis) : along;
    const double pace = squared_length(across);
    if (pace < square(same_direction_sine)) return {};
    const double nearest = -dot(offset, across) / pace;
    const double room = square(radius) - squared_length(offset + across * nearest);
    if (room < 0) return {};
    const double half = sqrt(room / pace);
    return {{nearest - half, nearest + half}, 2};
}

/// Each step moves to where the two tangent planes meet. With normals n₁ and n₂, distances d₁ and d₂, and t =
/// n₁ × n₂, that is a move by −(d₁ n₂ × t + d₂ t × n₁) / |t|².
CurvePoint snap_to_both(const CarrierPair& sides, Vec3 point) {
    Vec3 along;
    for (int count = 0; count < 8; ++count) {
        const SurfaceDistance first = sides[0].distance_to(point), second = sides[1].distance_to(point);
        along = cross(first.normal, second.normal);
        if (squared_length(along) < square(least_crease_sine)) break;
        const Vec3 error =
            cross(second.normal, along) * first.distance + cross(along, first.normal) * second.distance;
        point -= error / squared_length(along);
        if (length(error) < 1e-12 * (abs(sides[0].radius) + abs(sides[1].radius))) break;
    }
    return {point, normalized(along)};
}

std::array<Vec3, 2> face_directions(const CarrierPair& sides, const Vec3& point) {
    const Vec3 first = sides[0].distance_to(point).normal, second = sides[1].distance_to(point).normal;
    const Vec3 along = normalized(cross(first, second));
    return {cross(first, along), cross(along, second)};
}

Vec3 IntersectionCurve::at(double place) const {
    if (kind == Kind::line) return origin + axis * place;
    if (kind == Kind::cut) return snap_to_both(sides, origin + axis * place).position;
    const Vec3 first = any_perpendicular(axis);
    return origin + (first * math::cos(place) + cross(axis, first) * math::sin(place)) * radius;
}

std::vector<IntersectionCurve> intersect(CarrierPair sides, const Bounds& region) {
    assert(sides[0].core != Core::curve && sides[1].core != Core::curve);
    if (sides[0].core > sides[1].core) std::swap(sides[0], sides[1]);
    return CurveFinder(sides, region).find(sides[0], sides[1]);
}

}  // namespace sim::collision
