#include "kernels/rigid/collision/form.hpp"

#include <algorithm>

#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/rigid/collision/boundary.hpp"
#include "kernels/rigid/collision/mesh_features.hpp"

namespace sim::rigid {
namespace {

/// m: the tree of parts takes one that has no end to be this large.
constexpr double endless_part_reach = 1e100;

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

Form form_of(const std::shared_ptr<const Solid>& solid, OpenMesh open) {
    Form form{.bounds = solid->bounds()};
    add_parts(solid, open, form.parts);
    if (form.parts.size() < 2) return form;
    std::vector<Bounds> bounds;
    for (const Part& part : form.parts)
        bounds.push_back(part.solid->bounds().shared_with(Bounds{{}, {}}.grown(endless_part_reach)));
    form.tree = Bvh(bounds);
    return form;
}

/// To the farthest point of a feature, or a little more; nothing for one that is farthest at its ends.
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
    // A sphere about the centre itself is as far everywhere.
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

SurfaceDistance Form::distance_to(const Vec3& point, double within, const Part* left_out) const {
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

std::vector<Form> make_forms(const Bodies& bodies) {
    std::vector<Form> forms;
    for (const BodyKind& kind : bodies.kinds) {
        Form& form = forms.emplace_back(form_of(kind.solid, OpenMesh::capped));
        form.size = kind.size;
        form.thickness = kind.thickness;
        for (const Part& part : form.parts) form.reach = max(form.reach, reach_of(part, kind.center));
        form.swing = form.is_ball() ? 0 : form.reach;
    }
    return forms;
}

const Form& ColliderForm::update(const Collider& collider, bool is_near_a_body) {
    if (is_lasting_ && !collider.deformation && collider.solid == solid_) return form_;
    is_lasting_ = !collider.deformation;
    solid_ = collider.solid_now();
    if (is_lasting_) {
        last_mesh_ = nullptr;
        return form_ = form_of(solid_, OpenMesh::shell);
    }
    form_ = {.bounds = solid_->bounds()};
    if (!is_near_a_body) return form_;
    last_mesh_ = std::make_shared<const MeshFeatures>(*solid_->surface(), last_mesh_.get());
    form_.parts.push_back({.solid = solid_, .mesh = last_mesh_});
    return form_;
}

}  // namespace sim::rigid
