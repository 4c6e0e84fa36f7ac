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

/// A CSG tree whose primitives are numbered in the order in which they are written.
class CsgNode {
public:
    CsgNode(const Shape& shape, std::uint32_t first) : shape_(&shape), end_(first) {
        for (const Shape& part : parts_of(shape)) end_ = parts_.emplace_back(part, end_).end_;
        if (parts_.empty()) ++end_;
    }

    /// Whether it holds a point that just these of its primitives hold. Only the parts with any are visited.
    bool holds(std::span<const std::uint32_t> containing) const {
        if (parts_.empty()) return !containing.empty();
        bool in_first = false;
        std::size_t holding = 0;
        while (!containing.empty()) {
            const auto part = std::ranges::upper_bound(parts_, containing.front(), {}, &CsgNode::end_);
            const auto after = std::ranges::lower_bound(containing, part->end_);
            if (part->holds({containing.begin(), after})) {
                ++holding;
                in_first = in_first || part == parts_.begin();
            }
            containing = {after, containing.end()};
        }
        if (std::holds_alternative<Union>(shape_->form)) return holding > 0;
        return in_first && holding == (std::holds_alternative<Difference>(shape_->form) ? 1 : parts_.size());
    }

private:
    const Shape* shape_;
    std::uint32_t end_;  ///< of its primitives' numbers
    std::vector<CsgNode> parts_;
};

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
    const CsgNode tree(shape, 0);
    return csg_surface(collector.parts, drawn_count, [&](std::span<const std::uint32_t> containing) {
        if (!is_unbounded) return tree.holds(containing);
        return !containing.empty() && containing.back() == drawn_count &&
               tree.holds(containing.first(containing.size() - 1));
    });
}

}  // namespace sim
