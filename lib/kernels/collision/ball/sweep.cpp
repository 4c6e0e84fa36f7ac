#include "kernels/collision/ball/sweep.hpp"

#include <algorithm>
#include <cassert>
#include <tuple>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/search/nearby_items.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/primitive_distance.hpp"

namespace sim::collision::ball {

/// The parts of an any_of or an all_of.
struct Members {
    std::vector<Part> parts;
    /// Where each can decide the answer: a ball touches no part of an any_of outside its bounds, and is
    /// free of no part of an all_of outside its hole.
    NearbyItems nearby;
};

namespace {

using Kind = Part::Kind;

Part half_space(const Plane& plane, const Pose& pose) {
    const Vec3 normal = rotate(pose.rotation, plane.normal);
    return {.plane = {normal, plane.offset + dot(normal, pose.position)}};
}

/// A part that has no `bounds` is asked in every sweep.
Part group(Kind kind, std::vector<Part> parts, std::vector<Bounds> bounds = {}) {
    bounds.resize(parts.size(), Bounds::everything());
    return {.kind = kind,
            .members = std::make_shared<const Members>(Members{std::move(parts), NearbyItems(bounds)})};
}

Part whole(const std::shared_ptr<const Solid>& solid) {
    if (const auto* plane = std::get_if<Plane>(&solid->shape().form))
        return half_space(*plane, solid->shape().pose);
    return {.kind = solid->surface() != nullptr ? Kind::mesh : Kind::convex, .solid = solid};
}

std::shared_ptr<const Solid> solid_of_part(const Shape& shape, OpenMesh open) {
    std::vector<std::string> told_when_the_collider_was_made;
    return make_solid(shape, told_when_the_collider_was_made, open);
}

/// All that is outside a shape that has no parts, as far as it matters within `stock`. Each wall is a piece.
Part complement_of(const Shape& shape, const Shape& stock) {
    if (const auto* plane = std::get_if<Plane>(&shape.form))
        return half_space({-plane->normal, -plane->offset}, shape.pose);
    std::vector<Part> walls;
    const Bounds extent = bounds_of(placed(stock, inverse(shape.pose)));
    const auto add_walls = [&](int axis, double apart) {
        for (const double side : {-1, 1}) {
            // A wall with none of the stock behind it, as at the mouth of a pipe, would be a film.
            const double reach = side > 0 ? extent.high[axis] : -extent.low[axis];
            if (reach <= apart / 2 + contact_tolerance) continue;
            Vec3 inward;
            inward[axis] = -side;
            walls.push_back(half_space({inward, -apart / 2}, shape.pose));
        }
    };
    if (const auto* box = std::get_if<Box>(&shape.form)) {
        for (int axis = 0; axis < 3; ++axis) add_walls(axis, box->size[axis]);
    } else if (const auto* cylinder = std::get_if<Cylinder>(&shape.form)) {
        add_walls(1, cylinder->height);
        const Capsule side{cylinder->radius, cylinder->height + 2 * cylinder->radius};
        walls.push_back(complement_of({side, shape.pose}, stock));
    } else {
        const std::shared_ptr<const Solid> solid = solid_of_part(shape, OpenMesh::capped);
        return {.kind = solid->surface() != nullptr ? Kind::cavity : Kind::hollow, .solid = solid};
    }
    return group(Kind::any_of, std::move(walls));
}

/// The shape, or its complement if there is a `stock` that it is taken from. De Morgan's laws carry that down
/// to the pieces.
Part take_apart(const Shape& shape, const Shape* stock, OpenMesh open) {
    if (parts_of(shape).empty())
        return stock != nullptr ? complement_of(shape, *stock) : whole(solid_of_part(shape, open));
    const bool is_any = std::holds_alternative<Union>(shape.form) == (stock == nullptr);
    const Shape first = placed(parts_of(shape).front(), shape.pose);
    std::vector<Part> parts;
    std::vector<Bounds> bounds;
    for (const Shape& written : parts_of(shape)) {
        const Shape part = placed(written, shape.pose);
        const bool cuts = std::holds_alternative<Difference>(shape.form) && !parts.empty();
        const Shape* const own_stock = !cuts ? stock : stock != nullptr ? nullptr : &first;
        parts.push_back(take_apart(part, own_stock, cuts ? OpenMesh::capped : open));
        bounds.push_back(is_any == (own_stock == nullptr) ? bounds_of(part) : Bounds::everything());
    }
    return group(is_any ? Kind::any_of : Kind::all_of, std::move(parts), std::move(bounds));
}

SurfaceDistance distance_in_hollow(const Part& part, const Vec3& point) {
    const SurfaceDistance found = part.solid->distance_to(point);
    return {-found.distance, -found.normal};
}

/// The first impact of a convex piece whose distance from a point is `distance_from(point)`. The piece lies
/// behind its tangent planes, so the search can leap from each to the next, as in Newton's method.
template <class Distance>
std::optional<Impact> sweep_convex(const Feature& feature, const Sweep& sweep, double fraction,
                                   const Distance& distance_from) {
    constexpr int most_leaps = 100;  // each at least halves the way that is left, until rounding stops it
    for (int leap = 1;; ++leap) {
        const SurfaceDistance found = distance_from(sweep.at(fraction));
        const double separation = found.distance - sweep.radius, approach = -dot(found.normal, sweep.path);
        if (separation <= contact_tolerance || leap == most_leaps) return Impact{fraction, found, feature};
        if (!(approach * (1 - fraction) > separation)) return std::nullopt;
        fraction += separation / approach;
    }
}

std::optional<Impact> sweep_half_space(const Part& part, const Sweep& sweep, double fraction) {
    const SurfaceDistance found = distance_to(part.plane, sweep.at(fraction));
    const double separation = found.distance - sweep.radius, approach = -dot(found.normal, sweep.path);
    if (separation <= contact_tolerance) return Impact{fraction, found, {&part}};
    if (!(approach * (1 - fraction) > separation)) return std::nullopt;
    return Impact{fraction + separation / approach, {sweep.radius, found.normal}, {&part}};
}

/// The free space is convex, so a path leaves it once, and Newton's method finds where from the far end.
std::optional<Impact> sweep_hollow(const Part& part, const Sweep& sweep, double first) {
    constexpr int most_leaps = 100;
    SurfaceDistance found = distance_in_hollow(part, sweep.at(first));
    if (found.distance - sweep.radius <= contact_tolerance) return Impact{first, found, {&part}};
    double fraction = 1;
    for (int leap = 1;; ++leap) {
        found = distance_in_hollow(part, sweep.at(fraction));
        const double separation = found.distance - sweep.radius;
        if (leap == 1 && separation >= 0) return std::nullopt;
        if (separation >= -contact_tolerance || leap == most_leaps) return Impact{fraction, found, {&part}};
        fraction -= separation / dot(found.normal, sweep.path);
    }
}

/// Never negative: the normal faces the point.
SurfaceDistance distance_to_triangle(const Vec3& point, const Corners& corners) {
    const auto& [a, b, c] = corners;
    const TrianglePoint nearest = closest_on_triangle(point, a, b, c);
    const Vec3 offset = point - nearest.position;
    if (!nearest.is_interior()) return {length(offset), normalized(offset)};
    const Vec3 facing = normalized(cross(b - a, c - a));  // has less rounding than so short an offset
    const double height = dot(offset, facing);
    return {abs(height), height < 0 ? -facing : facing};
}

/// A triangle's corners as seen from the ball's centre, and their velocities for each unit of the path.
struct MovingTriangle {
    Corners corners, velocities;

    /// For how long all three corners, and so the triangle, stay behind the plane that faces `normal`.
    double time_behind(const Vec3& normal, double radius) const {
        double time = infinity;
        for (int corner = 0; corner < 3; ++corner) {
            const double approach = dot(velocities[corner], normal);
            if (approach > 0) time = min(time, (-dot(corners[corner], normal) - radius) / approach);
        }
        return time;
    }

    /// For how long, up to 1, the ball stays clear of the triangle's own plane. That turns with the triangle,
    /// so a ball that skims it need not creep along in strides of its separation.
    double time_off_plane(double radius) const {
        const Vec3 u = corners[1] - corners[0], v = corners[2] - corners[0];
        const Vec3 du = velocities[1] - velocities[0], dv = velocities[2] - velocities[0];
        const Vec3 n0 = cross(u, v), n1 = cross(u, dv) + cross(du, v), n2 = cross(du, dv);
        const double area = length(n0), side = dot(n0, corners[0]) > 0 ? 1 : -1;
        if (area == 0) return 0;
        // The separation times |n| is at least p · n − radius (|n|² + |n0|²) / (2 |n0|), a quartic in the
        // time.
        const Vec3 p = corners[0] * side, dp = velocities[0] * side;
        const double weight = radius / area;
        const double separation = dot(p, n0) - radius * area;
        const double slope = dot(p, n1) + dot(dp, n0) - weight * dot(n0, n1);
        const double second = dot(p, n2) + dot(dp, n1) - weight * (dot(n0, n2) + dot(n1, n1) / 2);
        const double third = dot(dp, n2) - weight * dot(n1, n2);
        const double bend = max(-second, 0.0) + max(-third, 0.0) + weight * dot(n2, n2) / 2;
        if (separation <= 0) return 0;
        if (separation + slope >= bend) return 1;
        return 2 * separation / (sqrt(square(slope) + 4 * bend * separation) - slope);
    }
};

/// Conservative advancement (Mirtich 1996), by the longer of two safe strides.
std::optional<Impact> sweep_deforming(const Feature& feature, const Sweep& sweep, double fraction,
                                      double last) {
    // A ball that rests on an edge advances by its separation of half a micrometre, so this allows metres of
    // motion.
    constexpr int most_strides = 10'000'000;
    const Corners before = corners_of(feature, sweep.deformed, sweep.first_blend);
    const Corners after = corners_of(feature, sweep.deformed, sweep.last_blend);
    MovingTriangle seen;
    for (int corner = 0; corner < 3; ++corner)
        seen.velocities[corner] = after[corner] - before[corner] - sweep.path;
    for (int stride = 0; stride < most_strides; ++stride) {
        for (int corner = 0; corner < 3; ++corner)
            seen.corners[corner] = before[corner] - sweep.from + seen.velocities[corner] * fraction;
        const SurfaceDistance found = distance_to_triangle({}, seen.corners);
        if (found.distance - sweep.radius <= contact_tolerance) return Impact{fraction, found, feature};
        const double fastest =
            sqrt(max(squared_length(seen.velocities[0]),
                     max(squared_length(seen.velocities[1]), squared_length(seen.velocities[2]))));
        fraction += max((found.distance - sweep.radius) / fastest,
                        max(seen.time_behind(found.normal, sweep.radius), seen.time_off_plane(sweep.radius)));
        if (!(fraction < last)) return std::nullopt;
    }
    throw Divergence("a mesh deforms too fast to tell whether a particle or a boid hits it");
}

std::optional<Impact> sweep_still(const Feature& feature, const Sweep& sweep, double fraction) {
    const MeshSurface& mesh = *feature.part->solid->surface();
    const Corners corners = mesh.corners(feature.triangle);
    const double first_height = dot(sweep.at(fraction) - corners[0], mesh.normal(feature.triangle));
    const double last_height = dot(sweep.at(1) - corners[0], mesh.normal(feature.triangle));
    const double reach = sweep.radius + contact_tolerance;
    if (min(first_height, last_height) > reach || max(first_height, last_height) < -reach)
        return std::nullopt;
    return sweep_convex(feature, sweep, fraction,
                        [&](const Vec3& point) { return distance_to_triangle(point, corners); });
}

/// The impact of a ball that overlaps the mesh at `fraction`, or is inside it.
std::optional<Impact> overlap_with(const Part& part, const Sweep& sweep, double fraction) {
    const MeshSurface& mesh = *part.solid->surface();
    const Vec3 point = sweep.at(fraction);
    const double reach = sweep.radius + contact_tolerance;
    const auto overlap = [&](const auto& surface) -> std::optional<Impact> {
        SurfaceDistance found =
            surface.distance_to(point, part.kind == Part::Kind::cavity ? infinity : reach);
        if (part.kind == Part::Kind::cavity) found = {-found.distance, -found.normal};
        if (found.distance > reach) return std::nullopt;
        const std::optional<SurfacePoint> nearest = surface.nearest(point);
        if (!nearest) return std::nullopt;
        return Impact{fraction, found, {&part, nearest->triangle}};
    };
    if (sweep.deformed == nullptr) return overlap(mesh);
    return overlap(BlendedSurface{mesh, *sweep.deformed, sweep.blend_at(fraction)});
}

/// Nearer leaves come first, so that the first impact that is found spares most of the others.
std::optional<Impact> sweep_mesh(const Part& part, const Sweep& sweep, double fraction) {
    if (const std::optional<Impact> overlap = overlap_with(part, sweep, fraction)) return overlap;
    const MeshSurface& mesh = *part.solid->surface();
    const auto bounds_of_node = [&](std::uint32_t node) {
        Bounds bounds = mesh.bvh().nodes()[node].bounds;
        if (sweep.deformed != nullptr) bounds.add(sweep.deformed->bvh().nodes()[node].bounds);
        return bounds;
    };
    std::optional<Impact> first;
    const BallPath ball{sweep.from, sweep.path, sweep.radius + 2 * contact_tolerance};
    double last = 1;
    mesh.bvh().for_each_along(bounds_of_node, ball, fraction, last, [&](std::uint32_t triangle) {
        const std::optional<Impact> impact = sweep.deformed != nullptr
                                                 ? sweep_deforming({&part, triangle}, sweep, fraction, last)
                                                 : sweep_still({&part, triangle}, sweep, fraction);
        if (!impact || (first && impact->fraction >= last)) return;
        first = impact;
        last = impact->fraction;
    });
    return first;
}

/// Bounds the ball on the rest of its path.
Bounds region_of(const Sweep& sweep, double fraction) {
    const Vec3 from = sweep.at(fraction), to = sweep.at(1);
    return Bounds{min(from, to), max(from, to)}.grown(sweep.radius + contact_tolerance);
}

/// The earliest impact counts; of those the deepest, and then that of the first part.
std::optional<Impact> sweep_any(const Members& members, const Sweep& sweep, double fraction) {
    const Bounds region = region_of(sweep, fraction);
    std::optional<Impact> first;
    std::uint32_t first_index = 0;
    members.nearby.for_each_near(region, [&](std::uint32_t index) {
        const Part& part = members.parts[index];
        if (part.kind == Kind::convex && !part.solid->bounds().overlaps(region)) return;
        const std::optional<Impact> impact = first_impact(part, sweep, fraction);
        if (impact && (!first || std::tie(impact->fraction, impact->surface.distance, index) <
                                     std::tie(first->fraction, first->surface.distance, first_index))) {
            first = impact;
            first_index = index;
        }
    });
    return first;
}

/// The ball is free for as long as it is free of any one part, so it advances until none lets it.
std::optional<Impact> sweep_all(const std::vector<Part>& parts, std::span<const std::uint32_t> asked,
                                const Sweep& sweep, double fraction) {
    std::optional<Impact> last;
    for (std::size_t place = 0, agreed = 0; agreed < asked.size(); place = (place + 1) % asked.size()) {
        const std::optional<Impact> impact = first_impact(parts[asked[place]], sweep, fraction);
        if (!impact) return std::nullopt;
        const bool advances = impact->fraction > fraction;
        if (!last || advances || impact->surface.distance > last->surface.distance) last = impact;
        agreed = advances ? 1 : agreed + 1;
        fraction = max(fraction, impact->fraction);
    }
    return last;
}

/// Only the holes along its path can let the ball on. But if it is inside the solid, any other may be its
/// nearest way out.
std::optional<Impact> sweep_all(const Members& members, const Sweep& sweep, double fraction) {
    if (members.nearby.listed().size() == members.parts.size())
        return sweep_all(members.parts, members.nearby.listed(), sweep, fraction);
    const std::vector<std::uint32_t> asked = members.nearby.in_order_near(region_of(sweep, fraction));
    std::optional<Impact> last = sweep_all(members.parts, asked, sweep, fraction);
    if (!last && !asked.empty()) return std::nullopt;
    if (last) fraction = last->fraction;
    // A box's walls are measured one by one, which makes it up to √3 times nearer than it is.
    const auto squared_depth = [&] { return last ? 3 * square(min(last->surface.distance, 0.0)) : infinity; };
    double squared_reach = squared_depth();
    members.nearby.for_each_within(sweep.at(fraction), squared_reach, [&](std::uint32_t index) {
        if (std::ranges::binary_search(asked, index)) return;
        const std::optional<Impact> impact = first_impact(members.parts[index], sweep, fraction);
        if (!impact || impact->fraction > fraction) return;
        if (!last || impact->surface.distance > last->surface.distance) last = impact;
        squared_reach = squared_depth();
    });
    return last;
}

}  // namespace

Corners corners_of(const Feature& feature, const MeshSurface* deformed, double blend) {
    const Corners corners = feature.part->solid->surface()->corners(feature.triangle);
    if (deformed == nullptr) return corners;
    const Corners later = deformed->corners(feature.triangle);
    return {mix(corners[0], later[0], blend), mix(corners[1], later[1], blend),
            mix(corners[2], later[2], blend)};
}

Part PartCache::part_for(const std::shared_ptr<const Solid>& solid) {
    if (parts_of(solid->shape()).empty()) return whole(solid);
    const auto [entry, is_new] = combined_.try_emplace(solid);
    if (is_new) entry->second = take_apart(solid->shape(), nullptr, OpenMesh::shell);
    return entry->second;
}

std::optional<Impact> first_impact(const Part& part, const Sweep& sweep, double fraction) {
    switch (part.kind) {
        case Kind::half_space: return sweep_half_space(part, sweep, fraction);
        case Kind::convex:
            return sweep_convex({&part}, sweep, fraction,
                                [&](const Vec3& point) { return part.solid->distance_to(point); });
        case Kind::hollow: return sweep_hollow(part, sweep, fraction);
        case Kind::mesh:
        case Kind::cavity: return sweep_mesh(part, sweep, fraction);
        case Kind::any_of: return sweep_any(*part.members, sweep, fraction);
        case Kind::all_of: return sweep_all(*part.members, sweep, fraction);
    }
    return std::nullopt;
}

SurfaceDistance distance_to(const Feature& feature, const Sweep& sweep) {
    const Part& part = *feature.part;
    assert(!part.members);
    if (part.kind == Kind::half_space) return distance_to(part.plane, sweep.from);
    if (part.kind == Kind::convex) return part.solid->distance_to(sweep.from);
    if (part.kind == Kind::hollow) return distance_in_hollow(part, sweep.from);
    return distance_to_triangle(sweep.from, corners_of(feature, sweep.deformed, sweep.first_blend));
}

}  // namespace sim::collision::ball
