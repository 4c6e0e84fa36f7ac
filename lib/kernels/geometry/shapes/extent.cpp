#include "kernels/geometry/shapes/extent.hpp"

namespace sim {
namespace {

/// A plane that faces along an axis is bounded on that one side.
Bounds half_space_bounds(const Plane& plane, const Pose& pose) {
    const Vec3 normal = rotate(pose.rotation, plane.normal);
    const int axis = largest_axis(abs(normal));
    Bounds bounds = Bounds::everything();
    if (normal[(axis + 1) % 3] != 0 || normal[(axis + 2) % 3] != 0) return bounds;
    (normal[axis] > 0 ? bounds.high : bounds.low)[axis] = pose.to_world(plane.normal * plane.offset)[axis];
    return bounds;
}

Bounds bounds_at(const Shape& shape, const Pose& outer) {
    const Pose pose = outer * shape.pose;
    const auto about = [&](const Vec3& reach) {
        return Bounds{pose.position - reach, pose.position + reach};
    };
    const auto of_box = [&](const Vec3& size) { return Bounds{size * -0.5, size * 0.5}.placed(pose); };
    const Vec3 up = abs(rotate(pose.rotation, Vec3{0, 1, 0}));
    return std::visit(
        FormCases{
            [&](const Plane& plane) { return half_space_bounds(plane, pose); },
            [&](const Sphere& sphere) { return about({}).grown(sphere.radius); },
            [&](const Box& box) { return of_box(box.size); },
            [&](const Grid& grid) {
                return of_box({grid.size.x, 0, grid.size.y});
            },
            [&](const Capsule& capsule) { return about(up * (capsule.length / 2)).grown(capsule.radius); },
            [&](const Cylinder& cylinder) {
                const Vec3 disc{length(Vec2{up.y, up.z}), length(Vec2{up.z, up.x}), length(Vec2{up.x, up.y})};
                return about(up * (cylinder.height / 2) + disc * cylinder.radius);
            },
            [&](const MeshShape& form) {
                Bounds bounds;
                for (const Triangle& triangle : form.mesh->triangles) {
                    for (const auto vertex : triangle)
                        bounds.add(pose.to_world(form.mesh->vertices[vertex] * form.scale));
                }
                return bounds;
            },
            [&](const Union& form) {
                Bounds bounds;
                for (const Shape& part : form.shapes) bounds.add(bounds_at(part, pose));
                return bounds;
            },
            [&](const Intersection& form) {
                Bounds bounds = Bounds::everything();
                for (const Shape& part : form.shapes) bounds = bounds.shared_with(bounds_at(part, pose));
                return bounds.is_empty() ? Bounds{} : bounds;
            },
            [&](const Difference& form) {
                return form.shapes.empty() ? Bounds{} : bounds_at(form.shapes[0], pose);
            }},
        shape.form);
}

}  // namespace

std::span<const Shape> parts_of(const Shape& shape) {
    if (const auto* form = std::get_if<Union>(&shape.form)) return form->shapes;
    if (const auto* form = std::get_if<Intersection>(&shape.form)) return form->shapes;
    if (const auto* form = std::get_if<Difference>(&shape.form)) return form->shapes;
    return {};
}

Shape placed(Shape shape, const Pose& outer) {
    shape.pose = outer * shape.pose;
    return shape;
}

Bounds bounds_of(const Shape& shape) { return bounds_at(shape, {}); }

Bounds bounds_of(std::span<const Vec3> points) {
    Bounds bounds;
    for (const Vec3& point : points) bounds.add(point);
    return bounds;
}

std::string name_of(const Shape& shape) {
    const auto* mesh = std::get_if<MeshShape>(&shape.form);
    return mesh != nullptr && !mesh->file.empty() ? mesh->file : "the shape";
}

}  // namespace sim
