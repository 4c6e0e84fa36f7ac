#include "kernels/collision/solid/placed_part.hpp"

#include <cassert>

namespace sim::collision {
namespace {

/// The ridge of a shell, which has no inside to ask, goes on only this share of the size under the surface.
constexpr double shell_root_share = 2e-3;
/// A mesh that is this many times the smaller body's size is vast: its rounding is as large as the
/// tolerances.
constexpr double vast_share = 1e8;
/// A face is not followed under another from which it differs by less than this sine.
constexpr double least_corner_sine = 0.02;

double lean_of_edge(const std::array<Vec3, 2>& ways, const Vec3& outward, const Vec3& direction) {
    if (faces_away(outward, false, direction)) return infinity;
    return max(0.0, max(dot(ways[0], direction), dot(ways[1], direction)));
}

}  // namespace

PlacedPart::PlacedPart(const Part& part, const Pose& pose, double size)
    : part_(part), pose_(pose), turn_(to_matrix(pose.rotation)), is_moved_(pose != Pose{}) {
    const Bounds& bounds = part.solid->bounds();
    if (!bounds.is_finite()) return;
    center_ = placed(bounds.center());
    extent_ = part.kind == Part::Kind::round      ? part.half.y + part.radius
              : part.kind == Part::Kind::cylinder ? length(Vec2{part.half.y, part.radius})
                                                  : length(bounds.size()) / 2;
    is_vast_ = part.mesh && extent_ > vast_share * size;
}

/// Returns a lower bound on the distance that rounding does not spoil. The nearest point of a vast triangle
/// would be lost in the rounding of its corners.
SurfaceDistance PlacedPart::distance_to_planes(const Vec3& own) const {
    const MeshSurface& surface = part_.mesh->surface();
    SurfaceDistance nearest;
    double squared_reach = infinity;
    surface.bvh().for_each_within(own, squared_reach, [&](std::uint32_t triangle) {
        const auto [a, b, c] = surface.corners(triangle);
        const double height = dot(own - a, surface.normal(triangle));
        const double squared =
            max(square(height), Bounds{min(a, min(b, c)), max(a, max(b, c))}.squared_distance_to(own));
        if (squared >= squared_reach) return;
        squared_reach = squared;
        nearest = {sqrt(squared), surface.normal(triangle) * std::copysign(1.0, height)};
    });
    return surface.contains(own) ? SurfaceDistance{-nearest.distance, -nearest.normal} : nearest;
}

void PlacedPart::place(Feature& feature) const {
    if (!is_moved_) return;
    feature.origin = placed(feature.origin);
    feature.center = feature.role == Feature::Role::corner ? feature.origin : placed(feature.center);
    if (feature.core != Core::point) feature.axis = turn_ * feature.axis;
    if (feature.role != Feature::Role::ridge) return;
    for (Vec3* direction : {&feature.ways[0], &feature.ways[1], &feature.outward})
        *direction = turn_ * *direction;
}

CurvePoint PlacedPart::snap_to_rim(const Feature& feature, const Vec3& point) const {
    assert(feature.role == Feature::Role::rim);
    const Rim& rim = rim_of(feature);
    if (rim.radius == 0) {
        const CurvePoint own = snap_to_both(rim.sides, own_point(point));
        const bool is_backward = dot(own.tangent, rim.stations.back() - rim.stations.front()) < 0;
        return {placed(own.position), turned(is_backward ? -own.tangent : own.tangent)};
    }
    const Vec3 along = cross(feature.axis, point - feature.origin);
    const double away = length(along);
    const Vec3 tangent = away > 1e-12 * rim.radius ? along * (1 / away) : any_perpendicular(feature.axis);
    return {feature.origin + cross(tangent, feature.axis) * rim.radius, tangent};
}

CurvePoint PlacedPart::nearest_on_rim(const Feature& feature, const Vec3& point) const {
    const Rim& rim = rim_of(feature);
    if (rim.radius != 0) return snap_to_rim(feature, point);
    const Vec3 from = placed(rim.stations.front()), to = placed(rim.stations.back());
    CurvePoint nearest = snap_to_rim(feature, mix(from, to, closest_on_segment(point, from, to)));
    for (int count = 0; count < 6; ++count) {
        const double step = dot(point - nearest.position, nearest.tangent);
        if (abs(step) < 1e-12 * feature.extent ||
            distance(nearest.position, feature.center) > 2 * feature.extent)
            break;
        nearest = snap_to_rim(
            feature, nearest.position + nearest.tangent * clamp(step, -feature.extent, feature.extent));
    }
    return nearest;
}

double PlacedPart::lean(const Feature& feature, const Vec3& point, const Vec3& direction,
                        double limit) const {
    if (feature.role == Feature::Role::face) return 0;
    if (feature.role == Feature::Role::ridge) return lean_of_edge(feature.ways, feature.outward, direction);
    const Vec3 own = own_direction(direction);
    if (feature.role == Feature::Role::rim) {
        const std::array<Vec3, 2> ways = face_directions(rim_of(feature).sides, own_point(point));
        return lean_of_edge(ways, -normalized(ways[0] + ways[1]), own);
    }
    if (part_.mesh) return part_.mesh->lean(feature.index, own, limit);
    if (faces_away(feature.outward, feature.is_rooted[0], own)) return infinity;
    double lean = 0;
    for (const Vec3& way : part_.boundary->corner_edges[feature.index]) lean = max(lean, dot(way, own));
    return lean;
}

MeshFeatures::FaceFit PlacedPart::fit(const Feature& feature, const Vec3& point, const Vec3& direction,
                                      const Vec3& other, const SearchLimits& limits) const {
    switch (feature.role) {
        case Feature::Role::corner: return {Fit::on};
        case Feature::Role::ridge: return {fit_on_ridge(feature, point, limits)};
        case Feature::Role::rim: return {fit_on_rim(rim_of(feature), own_point(point), limits)};
        case Feature::Role::face: break;
    }
    if (!part_.mesh) return {fit_on_face(feature, point, direction, limits)};
    const bool is_shell = part_.mesh->surface().is_shell(feature.index / 2);
    const MeshFeatures::FaceFit own = part_.mesh->fit(feature.index, own_point(other), limits.rounding,
                                                      (is_shell ? root_share : shallow_share) * limits.size);
    if (own.next_normal == Vec3{}) return own;
    // The next face may be narrow, with open space beyond it.
    if (!is_shell && !part_.mesh->surface().contains(own_point(point - direction * limits.rounding)))
        return {};
    return {own.fit, turned(own.next_normal)};
}

Fit PlacedPart::fit_on_ridge(const Feature& ridge, const Vec3& point, const SearchLimits& limits) const {
    assert(ridge.role == Feature::Role::ridge);
    const double along = dot(point - ridge.origin, ridge.axis);
    const bool is_high = along - ridge.high > ridge.low - along;
    const double beyond = is_high ? along - ridge.high : ridge.low - along;
    if (!ridge.is_rooted[is_high ? 1 : 0]) return beyond <= limits.rounding ? Fit::on : Fit::off;
    if (beyond <= limits.rounding) return Fit::on;
    if (beyond > root_share * limits.size) return Fit::off;
    if (part_.mesh && part_.mesh->surface().is_shell(ridge.index))
        return beyond < shell_root_share * limits.size ? Fit::cornered : Fit::off;
    const SurfaceDistance at = distance_to(point, 0);
    const bool is_buried =
        at.distance < -limits.rounding && dot(at.normal, ridge.axis) * (is_high ? -1 : 1) > 0.1;
    return is_buried ? Fit::cornered : Fit::off;
}

Fit PlacedPart::fit_on_rim(const Rim& rim, const Vec3& own, const SearchLimits& limits) const {
    if (rim.is_closed) return Fit::on;
    const Vec3 &first = rim.stations.front(), chord = rim.stations.back() - first;
    if (rim.radius == 0) {
        const double along = dot(own - first, chord), slack = limits.rounding * length(chord);
        return along >= -slack && along <= squared_length(chord) + slack ? Fit::on : Fit::off;
    }
    // An arc is all on one side of its chord.
    const Vec3 bulge = normalized(cross(cross(chord, rim.stations[1] - first), chord));
    return dot(own - first, bulge) >= -limits.rounding ? Fit::on : Fit::off;
}

Fit PlacedPart::fit_on_face(const Feature& face, Vec3 point, Vec3 normal, const SearchLimits& limits) const {
    const Boundary& boundary = *part_.boundary;
    const auto is_on_face = [&] {
        return boundary.has_face_at(*part_.solid, own_point(point), own_direction(normal));
    };
    if (is_on_face()) return Fit::on;
    if (part_.is_convex() || limits.size == 0) return Fit::off;
    // The point may be under another face, or two. It is moved along its own face until it comes out.
    const double epsilon = boundary.epsilon_at(own_point(point));
    double left = shallow_share * limits.size;
    for (int wall = 0; wall < 3; ++wall) {
        const SurfaceDistance over = distance_to(point + normal * epsilon, epsilon);
        const Vec3 way = over.normal - normal * dot(over.normal, normal);
        const double sine = length(way),
                     stride = (3 * epsilon - over.distance) / max(sine, least_corner_sine);
        left -= stride;
        if (over.distance > 0.9 * epsilon || sine < least_corner_sine || left < 0) break;
        point = face.foot_of(point + way * (stride / sine));
        normal = face.distance_to(point).normal;
        if (is_on_face()) return Fit::cornered;
    }
    return Fit::off;
}

}  // namespace sim::collision
