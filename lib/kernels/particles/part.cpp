#include "kernels/particles/part.hpp"

#include <cassert>

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/primitive_distance.hpp"
#include "kernels/particles/mesh_sweep.hpp"

namespace sim::particles {
namespace {

using Kind = Part::Kind;

Part half_space(const Plane& plane, const Pose& pose) {
    const Vec3 normal = rotate(pose.rotation, plane.normal);
    return {.plane = {normal, plane.offset + dot(normal, pose.position)}};
}

Part group(Kind kind, std::vector<Part> parts) {
    return {.kind = kind, .parts = std::make_shared<const std::vector<Part>>(std::move(parts))};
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
            if (reach <= apart / 2 + touch_tolerance) continue;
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
    const Shape first = placed(parts_of(shape).front(), shape.pose);
    std::vector<Part> parts{take_apart(first, stock, open)};
    for (const Shape& part : parts_of(shape).subspan(1)) {
        parts.push_back(
            std::holds_alternative<Difference>(shape.form)
                ? take_apart(placed(part, shape.pose), stock != nullptr ? nullptr : &first, OpenMesh::capped)
                : take_apart(placed(part, shape.pose), stock, open));
    }
    const bool is_union = std::holds_alternative<Union>(shape.form);
    return group(is_union == (stock == nullptr) ? Kind::any_of : Kind::all_of, std::move(parts));
}

SurfaceDistance distance_in_hollow(const Part& part, const Vec3& point) {
    const SurfaceDistance found = part.solid->distance_to(point);
    return {-found.distance, -found.normal};
}

std::optional<Touch> touch_half_space(const Part& part, const Sweep& sweep, double fraction) {
    const SurfaceDistance found = distance_to(part.plane, sweep.at(fraction));
    const double gap = found.distance - sweep.radius, approach = -dot(found.normal, sweep.path);
    if (gap <= touch_tolerance) return Touch{fraction, found, {&part}};
    if (!(approach * (1 - fraction) > gap)) return std::nullopt;
    return Touch{fraction + gap / approach, {sweep.radius, found.normal}, {&part}};
}

/// The free space is convex, so a path leaves it once, and Newton's method finds where from the far end.
std::optional<Touch> touch_hollow(const Part& part, const Sweep& sweep, double first) {
    constexpr int most_leaps = 100;
    SurfaceDistance found = distance_in_hollow(part, sweep.at(first));
    if (found.distance - sweep.radius <= touch_tolerance) return Touch{first, found, {&part}};
    double fraction = 1;
    for (int leap = 1;; ++leap) {
        found = distance_in_hollow(part, sweep.at(fraction));
        const double gap = found.distance - sweep.radius;
        if (leap == 1 && gap >= 0) return std::nullopt;
        if (gap >= -touch_tolerance || leap == most_leaps) return Touch{fraction, found, {&part}};
        fraction -= gap / dot(found.normal, sweep.path);
    }
}

std::optional<Touch> touch_any(const std::vector<Part>& parts, const Sweep& sweep, double fraction) {
    const Vec3 from = sweep.at(fraction), to = sweep.at(1);
    const Bounds region = Bounds{min(from, to), max(from, to)}.grown(sweep.radius + touch_tolerance);
    std::optional<Touch> first;
    for (const Part& part : parts) {
        if (part.kind == Kind::convex && !part.solid->bounds().overlaps(region)) continue;
        const std::optional<Touch> touch = first_touch(part, sweep, fraction);
        if (touch && (!first || std::pair(touch->fraction, touch->surface.distance) <
                                    std::pair(first->fraction, first->surface.distance))) {
            first = touch;
        }
    }
    return first;
}

/// The ball is free for as long as it is free of any one part, so it advances until none lets it.
std::optional<Touch> touch_all(const std::vector<Part>& parts, const Sweep& sweep, double fraction) {
    std::optional<Touch> last;
    for (std::size_t index = 0, agreed = 0; agreed < parts.size(); index = (index + 1) % parts.size()) {
        const std::optional<Touch> touch = first_touch(parts[index], sweep, fraction);
        if (!touch) return std::nullopt;
        const bool advances = touch->fraction > fraction;
        if (!last || advances || touch->surface.distance > last->surface.distance) last = touch;
        agreed = advances ? 1 : agreed + 1;
        fraction = max(fraction, touch->fraction);
    }
    return last;
}

}  // namespace

Part PartCache::part_for(const std::shared_ptr<const Solid>& solid) {
    if (parts_of(solid->shape()).empty()) return whole(solid);
    const auto [entry, is_new] = combined_.try_emplace(solid);
    if (is_new) entry->second = take_apart(solid->shape(), nullptr, OpenMesh::shell);
    return entry->second;
}

std::optional<Touch> first_touch(const Part& part, const Sweep& sweep, double fraction) {
    switch (part.kind) {
        case Kind::half_space: return touch_half_space(part, sweep, fraction);
        case Kind::convex:
            return touch_convex({&part}, sweep, fraction,
                                [&](const Vec3& point) { return part.solid->distance_to(point); });
        case Kind::hollow: return touch_hollow(part, sweep, fraction);
        case Kind::mesh:
        case Kind::cavity: return touch_mesh(part, sweep, fraction);
        case Kind::any_of: return touch_any(*part.parts, sweep, fraction);
        case Kind::all_of: return touch_all(*part.parts, sweep, fraction);
    }
    return std::nullopt;
}

SurfaceDistance distance_to(const Feature& feature, const Sweep& sweep) {
    const Part& part = *feature.part;
    assert(!part.parts);
    if (part.kind == Kind::half_space) return distance_to(part.plane, sweep.from);
    if (part.kind == Kind::convex) return part.solid->distance_to(sweep.from);
    if (part.kind == Kind::hollow) return distance_in_hollow(part, sweep.from);
    return distance_to_triangle(sweep.from, corners_of(feature, sweep.deformed, sweep.first_blend));
}

}  // namespace sim::particles
