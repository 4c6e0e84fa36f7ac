// The surface of a combined solid is made of pieces of its parts' surfaces, and can pass from one to another
// only where two of them cross. So each triangle is split along the segments in which the other parts'
// triangles cross its plane, by a clipping plane through each, as in a BSP tree. No other surface then passes
// through a fragment, and two probes, just before and just behind its middle, classify all of it.
#include "kernels/geometry/csg/csg.hpp"

#include <algorithm>
#include <cassert>

namespace sim {
namespace {

/// Surfaces closer than this share of the size of the whole are one surface, so that flush faces leave no
/// slivers.
constexpr double coincidence_share = 1e-9;
/// A fragment is probed this many such widths to each side, which is clear of any surface that coincides with
/// it.
constexpr double probe_widths = 16;

/// A polygon is a convex fragment, or with two corners a segment to cut along.
using Polygon = std::vector<Vec3>;

struct ClippingPlane {
    Vec3 point;
    Vec3 normal;
    double width;

    double height(const Vec3& corner) const {
        const double exact = dot(corner - point, normal);
        return abs(exact) > width ? exact : 0;
    }

    /// Returns the part on the side that the normal points to, by Sutherland and Hodgman's method. It is
    /// empty if nothing is beyond the plane.
    Polygon clip(const Polygon& polygon) const {
        Polygon kept;
        if (std::ranges::none_of(polygon, [&](const Vec3& corner) { return height(corner) > 0; }))
            return kept;
        for (std::size_t i = 0; i < polygon.size(); ++i) {
            const Vec3 &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
            const double before = height(from), after = height(to);
            if (before >= 0) kept.push_back(from);
            const bool way_back = polygon.size() == 2 && i == 1;
            if (before * after < 0 && !way_back) kept.push_back(mix(from, to, before / (before - after)));
        }
        return kept;
    }

    /// Returns the segment in which a triangle meets the plane, if there is one.
    Polygon section(const std::array<Vec3, 3>& corners) const {
        Polygon cut;
        for (int k = 0; k < 3; ++k) {
            const Vec3 &from = corners[k], &to = corners[(k + 1) % 3];
            const double before = height(from), after = height(to);
            if (before == 0) cut.push_back(from);
            if (before * after < 0) cut.push_back(mix(from, to, before / (before - after)));
        }
        return cut.size() == 2 ? cut : Polygon{};
    }
};

struct Fragment {
    Polygon polygon;
    std::vector<Polygon> cuts;  ///< the cuts that are still to be made
};

Fragment clip(const Fragment& fragment, const ClippingPlane& plane) {
    Fragment front{plane.clip(fragment.polygon), {}};
    for (const Polygon& cut : fragment.cuts) {
        Polygon kept = plane.clip(cut);
        if (kept.size() == 2 && distance(kept[0], kept[1]) > plane.width)
            front.cuts.push_back(std::move(kept));
    }
    return front;
}

/// A part without triangles, which has no bounds, stands at the origin.
Bvh tree_over(std::span<const MeshSurface> parts) {
    std::vector<Bounds> bounds;
    for (const MeshSurface& part : parts)
        bounds.push_back(part.bounds().is_empty() ? Bounds{{}, {}} : part.bounds());
    return Bvh(bounds);
}

class Clipper {
public:
    Clipper(std::span<const MeshSurface> parts, Membership is_inside, double width)
        : parts_(parts), tree_(tree_over(parts)), is_inside_(is_inside), width_(width) {}

    void add_part(std::uint32_t part) {
        part_ = part;
        find_parts(parts_[part].bounds().grown(probe_widths * width_), near_parts_);
        for (std::uint32_t triangle = 0; triangle < parts_[part].triangles().size(); ++triangle) {
            normal_ = parts_[part].normal(triangle);
            if (normal_ != Vec3{}) add_triangle(parts_[part].corners(triangle));
        }
    }

    Mesh finish() const {
        const Grouping places = weld(loose_.vertices);
        Mesh mesh;
        for (const std::uint32_t first : places.first_of) mesh.vertices.push_back(loose_.vertices[first]);
        mesh.triangles = welded_triangles(loose_.triangles, places);
        return mesh;
    }

private:
    /// Lists the parts whose bounds overlap the region, in their order.
    void find_parts(const Bounds& region, std::vector<std::uint32_t>& found) const {
        found.clear();
        tree_.for_each_near(region, [&](std::uint32_t other) {
            if (parts_[other].bounds().overlaps(region)) found.push_back(other);
        });
        std::ranges::sort(found);
    }

    /// Returns the clipping plane through a line, square to the triangle. Its front is to the left of the
    /// line.
    ClippingPlane plane_along(const Vec3& from, const Vec3& to) const {
        return {from, normalized(cross(normal_, to - from)), width_};
    }

    Fragment with_cuts(const std::array<Vec3, 3>& corners) const {
        Fragment whole{{corners.begin(), corners.end()}, {}};
        Bounds bounds;
        for (const Vec3& corner : corners) bounds.add(corner);
        const ClippingPlane plane{corners[0], normal_, width_};
        for (const std::uint32_t other : near_parts_) {
            if (other == part_) continue;
            parts_[other].bvh().for_each_near(bounds.grown(width_), [&](std::uint32_t triangle) {
                Polygon cut = plane.section(parts_[other].corners(triangle));
                if (!cut.empty()) whole.cuts.push_back(std::move(cut));
            });
        }
        for (int k = 0; k < 3 && !whole.cuts.empty(); ++k) {
            whole.cuts = clip(whole, plane_along(corners[k], corners[(k + 1) % 3])).cuts;
        }
        return whole;
    }

    void add_triangle(const std::array<Vec3, 3>& corners) {
        std::vector<Fragment> pending{with_cuts(corners)};
        while (!pending.empty()) {
            Fragment fragment = std::move(pending.back());
            pending.pop_back();
            if (fragment.polygon.size() < 3) continue;
            if (fragment.cuts.empty()) {
                keep_if_on_surface(std::move(fragment.polygon));
                continue;
            }
            // Neighbours in the list are neighbours in space, so the middle one halves the work.
            const auto middle = fragment.cuts.begin() + std::ssize(fragment.cuts) / 2;
            const ClippingPlane plane = plane_along(middle->front(), middle->back());
            fragment.cuts.erase(middle);
            pending.push_back(clip(fragment, plane));
            pending.push_back(clip(fragment, {plane.point, -plane.normal, width_}));
        }
    }

    void keep_if_on_surface(Polygon polygon) {
        assert(polygon.size() >= 3);
        Vec3 middle;
        for (const Vec3& corner : polygon)
            middle += (corner - polygon[0]) / static_cast<double>(polygon.size());
        middle += polygon[0];
        const Vec3 probe = normal_ * (probe_widths * width_);
        std::vector<std::uint32_t> behind, ahead;
        find_parts(Bounds{middle, middle}.grown(2 * probe_widths * width_), probed_parts_);
        assert(std::ranges::binary_search(probed_parts_, part_));
        for (const std::uint32_t other : probed_parts_) {
            const bool is_behind = other == part_ || parts_[other].contains(middle - probe);
            const bool is_ahead = other != part_ && parts_[other].contains(middle + probe);
            if (other < part_ && is_behind != is_ahead)
                return;  // of surfaces that coincide, the first is drawn
            if (is_behind) behind.push_back(other);
            if (is_ahead) ahead.push_back(other);
        }
        const bool solid_ahead = is_inside_(ahead);
        if (solid_ahead == is_inside_(behind)) return;
        if (solid_ahead) std::ranges::reverse(polygon);
        const auto first = static_cast<std::uint32_t>(loose_.vertices.size());
        loose_.vertices.insert(loose_.vertices.end(), polygon.begin(), polygon.end());
        for (std::uint32_t k = 2; k < polygon.size(); ++k)
            loose_.triangles.push_back({first, first + k - 1, first + k});
    }

    std::span<const MeshSurface> parts_;
    Bvh tree_;  ///< of the parts
    Membership is_inside_;
    double width_;
    Mesh loose_;
    // These describe the triangle that is being clipped.
    std::uint32_t part_ = 0;
    std::vector<std::uint32_t> near_parts_, probed_parts_;
    Vec3 normal_;
};

}  // namespace

Mesh csg_surface(std::span<const MeshSurface> parts, std::size_t drawn_count, Membership is_inside) {
    assert(drawn_count <= parts.size());
    Bounds whole;
    for (const MeshSurface& part : parts) whole.add(part.bounds());
    // Far from the origin the rounding of the coordinates is the coarser limit.
    constexpr double rounding = 1e-14;
    Clipper clipper(parts, is_inside,
                    coincidence_share * length(whole.size()) + rounding * length(whole.center()));
    for (std::uint32_t part = 0; part < drawn_count; ++part) clipper.add_part(part);
    return clipper.finish();
}

Mesh outer_surface(const RepairedMesh& mesh) {
    std::vector<MeshSurface> parts;
    std::vector<int> signs;
    std::size_t start = 0;
    for (const std::size_t end : mesh.piece_ends) {
        const auto piece = std::span(mesh.triangles).subspan(start, end - start);
        start = end;
        double volume = 0;
        for (const auto& [a, b, c] : piece)
            volume += determinant(Mat3{mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]});
        signs.push_back(volume > 0 ? 1 : -1);
        RepairedMesh part{.closed_count = piece.size(), .piece_ends = {piece.size()}};
        for (const auto& [a, b, c] : piece) {
            const auto first = static_cast<std::uint32_t>(part.vertices.size());
            for (const std::uint32_t vertex : signs.back() > 0 ? Triangle{a, b, c} : Triangle{a, c, b})
                part.vertices.push_back(mesh.vertices[vertex]);
            part.triangles.push_back({first, first + 1, first + 2});
        }
        parts.emplace_back(std::move(part));
    }
    return csg_surface(parts, parts.size(), [&](std::span<const std::uint32_t> containing) {
        int winding = 0;
        for (const std::uint32_t part : containing) winding += signs[part];
        return winding > 0;
    });
}

}  // namespace sim
