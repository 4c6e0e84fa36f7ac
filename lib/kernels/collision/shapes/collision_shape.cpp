#include "kernels/collision/shapes/collision_shape.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/collision/shapes/features.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"

namespace sim::collision {
namespace {

/// The tree of parts takes an unbounded part to reach this many metres, because it needs finite centres.
constexpr double unbounded_part_reach = 1e100;

Part primitive_part(const Shape& shape) {
    Part part{.pose = shape.pose};
    if (const auto* sphere = std::get_if<Sphere>(&shape.form)) {
        part.kind = Part::Kind::round;
        part.radius = sphere->radius;
    } else if (const auto* capsule = std::get_if<Capsule>(&shape.form)) {
        part.kind = Part::Kind::round;
        part.radius = capsule->radius;
        part.half.y = capsule->length / 2;
    } else if (const auto* cylinder = std::get_if<Cylinder>(&shape.form)) {
        part.kind = Part::Kind::cylinder;
        part.radius = cylinder->radius;
        part.half.y = cylinder->height / 2;
    } else if (const auto* box = std::get_if<Box>(&shape.form)) {
        part.kind = Part::Kind::box;
        part.half = box->size / 2;
    } else if (const auto* plane = std::get_if<Plane>(&shape.form)) {
        part.kind = Part::Kind::plane;
        const Vec3 across = any_perpendicular(plane->normal);
        const Mat3 axes{across, plane->normal, cross(across, plane->normal)};
        part.pose = shape.pose * Pose{plane->normal * plane->offset, from_matrix(transpose(axes))};
    }
    return part;
}

void add_features(Part& part, OpenMesh open) {
    if (part.kind == Part::Kind::round) {
        part.boundary =
            make_round_boundary(part.pose.to_world(-part.half), part.pose.to_world(part.half), part.radius);
        return;
    }
    if (part.solid->surface() == nullptr) {
        part.boundary = make_boundary(*part.solid, open);
        if (part.boundary) return;
        // What is cut from a shell has no inside by which to tell its faces.
        std::vector<std::string> repeated;
        const Shape cut{MeshShape{std::make_shared<const Mesh>(tessellate(part.solid->shape()))}};
        part.solid = make_solid(cut, repeated, open);
    }
    part.mesh = std::make_shared<const MeshFeatures>(*part.solid->surface());
    part.grid = DistanceGrid::of(part.solid);
}

void add_parts(const std::shared_ptr<const Solid>& solid, OpenMesh open, std::vector<Part>& parts) {
    const Shape& shape = solid->shape();
    if (const auto* members = std::get_if<Union>(&shape.form)) {
        for (Shape member : members->shapes) {
            member.pose = shape.pose * member.pose;
            std::vector<std::string> repeated;  // making the whole solid has named the same repairs
            add_parts(make_solid(member, repeated, open), open, parts);
        }
        return;
    }
    if (solid->bounds().is_empty()) return;
    parts.push_back(primitive_part(shape));
    parts.back().solid = solid;
    add_features(parts.back(), open);
}

CollisionShape collision_shape_of(const std::shared_ptr<const Solid>& solid, OpenMesh open) {
    CollisionShape shape{.bounds = solid->bounds()};
    add_parts(solid, open, shape.parts);
    if (shape.parts.size() < 2) return shape;
    std::vector<Bounds> bounds;
    for (const Part& part : shape.parts)
        bounds.push_back(part.solid->bounds().shared_with(Bounds{{}, {}}.grown(unbounded_part_reach)));
    shape.tree = Bvh(bounds);
    return shape;
}

/// Returns the distance to the farthest point of a feature, or a little more. A feature that is farthest at
/// its ends is left to those, and gives zero.
double reach_of(const Feature& feature, const Part& part, const Vec3& center) {
    const Vec3 offset = feature.origin - center;
    if (feature.role == Feature::Role::corner) return length(offset) + feature.radius;
    if (feature.role == Feature::Role::rim) {
        const double radius = part.boundary->rims[feature.index].radius,
                     rough = distance(feature.center, center) + feature.extent;
        if (radius == 0) return rough;
        return min(rough,
                   length(Vec2{dot(offset, feature.axis), length(cross(offset, feature.axis)) + radius}));
    }
    if (feature.core != Core::point || feature.radius < 0) return 0;
    // A sphere about the centre itself is equally far everywhere.
    const double farthest = length(offset) + feature.radius;
    if (length(offset) < 1e-3 * feature.radius) return farthest;
    const Vec3 way = normalized(offset);
    return part.boundary->has_face_at(*part.solid, feature.origin + way * feature.radius, way) ? farthest : 0;
}

double reach_of(const Part& part, const Vec3& center) {
    double reach = 0;
    if (part.mesh) {
        for (const Vec3& vertex : part.mesh->surface().vertices())
            reach = max(reach, distance(vertex, center));
    } else {
        for (const Feature& feature : part.boundary->features)
            reach = max(reach, reach_of(feature, part, center));
    }
    return reach;
}

}  // namespace

SurfaceDistance CollisionShape::distance_to(const Vec3& point, double within, const Part* left_out) const {
    SurfaceDistance best;
    double squared_within = square(within);
    const auto try_part = [&](std::uint32_t index) {
        const Part& part = parts[index];
        if (&part == left_out || part.solid->bounds().squared_distance_to(point) > squared_within) return;
        const SurfaceDistance found = part.solid->distance_to(point, within);
        if (found.distance >= best.distance) return;
        best = found;
        squared_within = min(squared_within, square(max(found.distance, 0.0)));
    };
    if (parts.size() == 1) try_part(0);
    tree.for_each_within(point, squared_within, try_part);
    return best;
}

void CollisionShape::fit_to_body(const Vec3& center, double body_size) {
    assert(body_size > 0);
    size = body_size;
    reach = 0;
    for (const Part& part : parts) reach = max(reach, reach_of(part, center));
    const bool is_balanced_ball = is_ball() && reach < parts[0].radius * (1 + 1e-9);
    swing = is_balanced_ball ? 0 : reach;
}

CollisionShape make_body_shape(const std::shared_ptr<const Solid>& solid, const Vec3& center, double size) {
    assert(solid->bounds().is_finite());
    CollisionShape shape = collision_shape_of(solid, OpenMesh::capped);
    shape.fit_to_body(center, size);
    return shape;
}

const CollisionShape& ColliderShape::update(const Collider& collider, bool is_near_a_body, Known* known) {
    if (lasting_ && !collider.deformation && collider.solid == solid_) return *lasting_;
    solid_ = collider.solid_now();
    lasting_ = nullptr;
    if (!collider.deformation) {
        last_mesh_ = nullptr;
        deformed_ = {};
        std::shared_ptr<const CollisionShape>& shape = known != nullptr ? (*known)[solid_] : lasting_;
        if (!shape)
            shape = std::make_shared<const CollisionShape>(collision_shape_of(solid_, OpenMesh::shell));
        lasting_ = shape;
        return *lasting_;
    }
    deformed_ = {.bounds = solid_->bounds()};
    if (!is_near_a_body) return deformed_;
    last_mesh_ = std::make_shared<const MeshFeatures>(*solid_->surface(), last_mesh_.get());
    deformed_.parts.push_back({.solid = solid_, .mesh = last_mesh_});
    return deformed_;
}

}  // namespace sim::collision
