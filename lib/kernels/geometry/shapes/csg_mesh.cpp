// From a CSG tree of shapes to the surfaces and the membership that csg_surface clips.
#include <algorithm>

#include "kernels/geometry/csg/csg.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"

namespace sim {
namespace {

/// Returns the region worth showing of an unbounded shape: its finite parts, and a point of each plane.
Bounds landmarks(const Shape& shape) {
    if (const auto* plane = std::get_if<Plane>(&shape.form)) {
        const Vec3 point = shape.pose.to_world(plane->normal * plane->offset);
        return {point, point};
    }
    Bounds bounds = parts_of(shape).empty() ? bounds_of(shape) : Bounds{};
    for (const Shape& part : parts_of(shape)) bounds.add(landmarks(placed(part, shape.pose)));
    return bounds;
}

/// Returns a box that is the same as the half-space within `region`.
Shape box_for_half_space(const Plane& plane, const Pose& pose, const Bounds& region) {
    const Vec3 normal = rotate(pose.rotation, plane.normal), sideways = any_perpendicular(normal);
    const double height = dot(region.center() - pose.position, normal) - plane.offset;
    const double width = 2 * length(region.size()), depth = width + abs(height);
    const Quat rotation = from_matrix(transpose(Mat3{sideways, normal, cross(sideways, normal)}));
    return {Box{{width, depth, width}}, {region.center() - normal * (height + depth / 2), rotation}};
}

/// Collects the surfaces of a shape's primitives, in the order in which they are written.
struct PartCollector {
    Bounds region;
    int detail;
    std::vector<std::string>& notices;
    bool keep_sheets;
    std::vector<MeshSurface> parts;

    void add(const Shape& shape, OpenMesh open) {
        const std::span<const Shape> inner = parts_of(shape);
        for (const Shape& part : inner) {
            const bool cuts = std::holds_alternative<Difference>(shape.form) && &part != inner.data();
            add(placed(part, shape.pose), cuts ? OpenMesh::capped : open);
        }
        if (!inner.empty()) return;
        const auto* plane = std::get_if<Plane>(&shape.form);
        const Mesh mesh =
            tessellate(plane != nullptr ? box_for_half_space(*plane, shape.pose, region) : shape, detail);
        RepairedMesh repaired = repair(mesh, open, name_of(shape), notices);
        if (!keep_sheets) repaired.triangles.resize(repaired.closed_count);
        parts.emplace_back(std::move(repaired));
    }
};

/// Evaluates the CSG tree for a point. `containing` lists the primitives that hold it, and `next` counts
/// through them.
bool holds_point(const Shape& shape, std::span<const std::uint32_t> containing, std::uint32_t& next) {
    const std::span<const Shape> parts = parts_of(shape);
    if (parts.empty()) return std::ranges::binary_search(containing, next++);
    const bool in_first = holds_point(parts.front(), containing, next);
    std::size_t in_others = 0;
    for (const Shape& part : parts.subspan(1)) in_others += holds_point(part, containing, next) ? 1 : 0;
    if (std::holds_alternative<Union>(shape.form)) return in_first || in_others > 0;
    return in_first && in_others == (std::holds_alternative<Difference>(shape.form) ? 0 : parts.size() - 1);
}

}  // namespace

Mesh csg_mesh(const Shape& shape, int detail, OpenMesh open, std::vector<std::string>& notices) {
    Bounds region = bounds_of(shape);
    if (region.is_empty()) return {};
    const bool is_unbounded = !region.is_finite();
    if (is_unbounded) region = landmarks(shape).grown(shown_plane_size / 2);

    PartCollector collector{region, detail, notices, open == OpenMesh::shell, {}};
    collector.add(shape, open);
    const std::size_t drawn_count = collector.parts.size();
    if (is_unbounded) collector.add({Box{region.size()}, {region.center(), {}}}, open);
    return csg_surface(collector.parts, drawn_count, [&](std::span<const std::uint32_t> containing) {
        std::uint32_t next = 0;
        return holds_point(shape, containing, next) && (!is_unbounded || containing.back() == drawn_count);
    });
}

}  // namespace sim
