#include "kernels/collision/features/shape_faces.hpp"

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::collision {
namespace {

void add_flat_pair(const Pose& pose, const Vec3& half, int axis, ShapeFaces& all) {
    for (const double side : {-1.0, 1.0}) {
        Vec3 normal;
        normal[axis] = side;
        Bounds bounds{-half, half};
        bounds.low[axis] = bounds.high[axis] = side * half[axis];
        all.faces.push_back({{Core::plane, pose.to_world(normal * half[axis]), rotate(pose.rotation, normal)},
                             bounds.placed(pose)});
    }
    all.least_width = min(all.least_width, 2 * half[axis]);
}

void add_round_face(Core core, const Shape& shape, double height, double radius, ShapeFaces& all) {
    const Vec3 origin = shape.pose.to_world({0, height, 0});
    all.faces.push_back({{core, origin, rotate(shape.pose.rotation, Vec3{0, 1, 0}), radius},
                         core == Core::point ? Bounds{origin, origin}.grown(radius) : bounds_of(shape)});
    all.least_width = min(all.least_width, 2 * radius);
}

void add_triangle_faces(const Shape& shape, OpenMesh open, ShapeFaces& all) {
    std::vector<std::string> repeated;  // making the whole solid has named the same repairs
    const std::shared_ptr<const Solid> solid = make_solid(shape, repeated, open);
    const MeshSurface* surface = solid->surface();
    if (surface == nullptr) return;
    const auto mesh = static_cast<std::uint32_t>(all.faces.size());
    for (std::uint32_t triangle = 0; triangle < surface->triangles().size(); ++triangle) {
        all.has_shell = all.has_shell || surface->is_shell(triangle);
        if (surface->normal(triangle) == Vec3{}) continue;
        const std::array<Vec3, 3> corners = surface->corners(triangle);
        all.faces.push_back({{Core::plane, corners[0], surface->normal(triangle)},
                             bounds_of(corners),
                             mesh,
                             surface->triangles()[triangle]});
    }
    all.least_width = min(all.least_width, length(solid->bounds().size()) / 10);
}

void add_shape_faces(const Shape& shape, OpenMesh open, ShapeFaces& all) {
    const Pose& pose = shape.pose;
    const std::span<const Shape> parts = parts_of(shape);
    for (const Shape& part : parts) {
        const bool cuts = std::holds_alternative<Difference>(shape.form) && &part != parts.data();
        const std::size_t first = all.faces.size();
        add_shape_faces(placed(part, pose), cuts ? OpenMesh::capped : open, all);
        if (!cuts) continue;
        for (ShapeFace& face : std::span(all.faces).subspan(first)) face.carrier = face.carrier.inside_out();
    }
    if (!parts.empty()) return;
    std::visit(
        FormCases{[&](const Plane& plane) {
                      all.faces.push_back({{Core::plane, pose.to_world(plane.normal * plane.offset),
                                            rotate(pose.rotation, plane.normal)},
                                           Bounds::everything()});
                  },
                  [&](const Sphere& sphere) { add_round_face(Core::point, shape, 0, sphere.radius, all); },
                  [&](const Box& box) {
                      for (int axis = 0; axis < 3; ++axis) add_flat_pair(pose, box.size / 2, axis, all);
                  },
                  [&](const Capsule& capsule) {
                      add_round_face(Core::line, shape, 0, capsule.radius, all);
                      for (const double end : {-0.5, 0.5})
                          add_round_face(Core::point, shape, end * capsule.length, capsule.radius, all);
                  },
                  [&](const Cylinder& cylinder) {
                      add_round_face(Core::line, shape, 0, cylinder.radius, all);
                      add_flat_pair(pose, {cylinder.radius, cylinder.height / 2, cylinder.radius}, 1, all);
                  },
                  [&](const auto& /*mesh or grid*/) { add_triangle_faces(shape, open, all); }},
        shape.form);
}

}  // namespace

ShapeFaces faces_of(const Shape& shape, OpenMesh open) {
    ShapeFaces all;
    add_shape_faces(shape, open, all);
    return all;
}

}  // namespace sim::collision
