#include "kernels/particles/mesh_sweep.hpp"

#include "kernels/core/errors.hpp"

namespace sim::particles {
namespace {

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
    /// so a ball that skims it need not creep along in strides of its gap.
    double time_off_plane(double radius) const {
        const Vec3 u = corners[1] - corners[0], v = corners[2] - corners[0];
        const Vec3 du = velocities[1] - velocities[0], dv = velocities[2] - velocities[0];
        const Vec3 n0 = cross(u, v), n1 = cross(u, dv) + cross(du, v), n2 = cross(du, dv);
        const double area = length(n0), side = dot(n0, corners[0]) > 0 ? 1 : -1;
        if (area == 0) return 0;
        // The gap times |n| is at least p · n − radius (|n|² + |n0|²) / (2 |n0|), a quartic in the time.
        const Vec3 p = corners[0] * side, dp = velocities[0] * side;
        const double weight = radius / area;
        const double gap = dot(p, n0) - radius * area;
        const double slope = dot(p, n1) + dot(dp, n0) - weight * dot(n0, n1);
        const double second = dot(p, n2) + dot(dp, n1) - weight * (dot(n0, n2) + dot(n1, n1) / 2);
        const double third = dot(dp, n2) - weight * dot(n1, n2);
        const double bend = max(-second, 0.0) + max(-third, 0.0) + weight * dot(n2, n2) / 2;
        if (gap <= 0) return 0;
        if (gap + slope >= bend) return 1;
        return 2 * gap / (sqrt(square(slope) + 4 * bend * gap) - slope);
    }
};

/// Conservative advancement (Mirtich 1996), by the longer of two safe strides.
std::optional<Touch> touch_deforming(const Feature& feature, const Sweep& sweep, double fraction,
                                     double last) {
    // A ball that rests on an edge advances by its gap of half a micrometre, so this allows metres of motion.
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
        if (found.distance - sweep.radius <= touch_tolerance) return Touch{fraction, found, feature};
        const double fastest =
            sqrt(max(squared_length(seen.velocities[0]),
                     max(squared_length(seen.velocities[1]), squared_length(seen.velocities[2]))));
        fraction += max((found.distance - sweep.radius) / fastest,
                        max(seen.time_behind(found.normal, sweep.radius), seen.time_off_plane(sweep.radius)));
        if (!(fraction < last)) return std::nullopt;
    }
    throw Divergence("a mesh deforms too fast to tell whether a particle touches it");
}

std::optional<Touch> touch_still(const Feature& feature, const Sweep& sweep, double fraction) {
    const MeshSurface& mesh = *feature.part->solid->surface();
    const Corners corners = mesh.corners(feature.triangle);
    const double first_height = dot(sweep.at(fraction) - corners[0], mesh.normal(feature.triangle));
    const double last_height = dot(sweep.at(1) - corners[0], mesh.normal(feature.triangle));
    const double reach = sweep.radius + touch_tolerance;
    if (min(first_height, last_height) > reach || max(first_height, last_height) < -reach)
        return std::nullopt;
    return touch_convex(feature, sweep, fraction,
                        [&](const Vec3& point) { return distance_to_triangle(point, corners); });
}

/// The touch of a ball that overlaps the mesh at `fraction`, or is inside it.
std::optional<Touch> overlap_with(const Part& part, const Sweep& sweep, double fraction) {
    const MeshSurface& mesh = *part.solid->surface();
    const Vec3 point = sweep.at(fraction);
    const double reach = sweep.radius + touch_tolerance;
    const auto overlap = [&](const auto& surface) -> std::optional<Touch> {
        SurfaceDistance found =
            surface.distance_to(point, part.kind == Part::Kind::cavity ? infinity : reach);
        if (part.kind == Part::Kind::cavity) found = {-found.distance, -found.normal};
        if (found.distance > reach) return std::nullopt;
        const std::optional<SurfacePoint> nearest = surface.nearest(point);
        if (!nearest) return std::nullopt;
        return Touch{fraction, found, {&part, nearest->triangle}};
    };
    if (sweep.deformed == nullptr) return overlap(mesh);
    return overlap(BlendedSurface{mesh, *sweep.deformed, sweep.blend_at(fraction)});
}

}  // namespace

Corners corners_of(const Feature& feature, const MeshSurface* deformed, double blend) {
    const Corners corners = feature.part->solid->surface()->corners(feature.triangle);
    if (deformed == nullptr) return corners;
    const Corners later = deformed->corners(feature.triangle);
    return {mix(corners[0], later[0], blend), mix(corners[1], later[1], blend),
            mix(corners[2], later[2], blend)};
}

SurfaceDistance distance_to_triangle(const Vec3& point, const Corners& corners) {
    const auto& [a, b, c] = corners;
    const TrianglePoint nearest = closest_on_triangle(point, a, b, c);
    const Vec3 offset = point - nearest.position;
    if (!nearest.is_interior()) return {length(offset), normalized(offset)};
    const Vec3 facing = normalized(cross(b - a, c - a));  // has less rounding than so short an offset
    const double height = dot(offset, facing);
    return {abs(height), height < 0 ? -facing : facing};
}

std::optional<Touch> touch_mesh(const Part& part, const Sweep& sweep, double fraction) {
    if (const std::optional<Touch> overlap = overlap_with(part, sweep, fraction)) return overlap;
    const Bvh& tree = part.solid->surface()->bvh();
    const auto region_until = [&](double last) {
        const Vec3 from = sweep.at(fraction), to = sweep.at(last);
        return Bounds{min(from, to), max(from, to)}.grown(sweep.radius + touch_tolerance);
    };
    const auto bounds_of_node = [&](std::uint32_t node) {
        Bounds bounds = tree.nodes()[node].bounds;
        if (sweep.deformed != nullptr) bounds.add(sweep.deformed->bvh().nodes()[node].bounds);
        return bounds;
    };
    std::optional<Touch> first;
    Bounds region = region_until(1);
    const auto is_in_region = [&](const Bounds& bounds) { return bounds.overlaps(region); };
    tree.traverse(bounds_of_node, is_in_region, [&](std::uint32_t triangle) {
        const std::optional<Touch> touch =
            sweep.deformed != nullptr
                ? touch_deforming({&part, triangle}, sweep, fraction, first ? first->fraction : 1)
                : touch_still({&part, triangle}, sweep, fraction);
        if (!touch || (first && touch->fraction >= first->fraction)) return;
        first = touch;
        region = region_until(touch->fraction);
    });
    return first;
}

}  // namespace sim::particles
