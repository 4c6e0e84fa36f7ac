#include "kernels/geometry/mesh/mesh_surface.hpp"

#include <cassert>

namespace sim {
namespace {

// The queries are written over a view, which gives the triangles and, when called, the bounds of a node.
struct StillView {
    const MeshSurface& mesh;

    const Bounds& operator()(std::uint32_t node) const { return mesh.bvh().nodes()[node].bounds; }
    std::array<Vec3, 3> corners(std::uint32_t triangle) const { return mesh.corners(triangle); }
    Vec3 normal(std::uint32_t triangle) const { return mesh.normal(triangle); }
    bool trusts_faces() const { return mesh.is_one_piece(); }
};

struct BlendedView {
    const MeshSurface &mesh, &later;
    double fraction;

    Bounds operator()(std::uint32_t node) const {
        const Bounds &from = mesh.bvh().nodes()[node].bounds, &to = later.bvh().nodes()[node].bounds;
        return {mix(from.low, to.low, fraction), mix(from.high, to.high, fraction)};
    }
    std::array<Vec3, 3> corners(std::uint32_t triangle) const {
        const std::array<Vec3, 3> from = mesh.corners(triangle), to = later.corners(triangle);
        return {mix(from[0], to[0], fraction), mix(from[1], to[1], fraction), mix(from[2], to[2], fraction)};
    }
    Vec3 normal(std::uint32_t triangle) const {
        const auto [a, b, c] = corners(triangle);
        return normalized(cross(b - a, c - a));
    }
    /// A mesh that deforms may pass through itself, as an arm does that is pressed to a body.
    static bool trusts_faces() { return false; }
};

template <class View>
std::optional<SurfacePoint> nearest_in(const View& view, const Vec3& point, double reach) {
    SurfacePoint best;
    double least = square(reach);
    view.mesh.bvh().for_each_within(view, point, least, [&](std::uint32_t triangle) {
        const auto [a, b, c] = view.corners(triangle);
        if (Bounds{min(a, min(b, c)), max(a, max(b, c))}.squared_distance_to(point) > least) return;
        const TrianglePoint found = closest_on_triangle(point, a, b, c);
        const double squared = squared_length(point - found.position);
        if (squared > least || (squared == least && triangle > best.triangle)) return;
        least = squared;
        best = {found, triangle};
    });
    if (best.triangle == no_index) return std::nullopt;
    best.distance = sqrt(least);
    return best;
}

template <class View>
bool is_inside(const View& view, const Vec3& point) {
    if (!view.mesh.is_closed() || !view(0).contains(point)) return false;
    int winding = 0;
    const Bounds ray{point, {infinity, point.y, point.z}};
    const auto meets_ray = [&](const Bounds& bounds) { return bounds.overlaps(ray); };
    view.mesh.bvh().traverse(view, meets_ray, [&](std::uint32_t triangle) {
        const auto [a, b, c] = view.corners(triangle);
        if (!view.mesh.is_shell(triangle)) winding += ray_winding(point, a, b, c);
    });
    return winding > 0;
}

template <class View>
SurfaceDistance signed_distance_in(const View& view, const Vec3& point, const SurfacePoint& found) {
    // Closer than this share of the coordinates, the way from the surface to the point is lost in rounding.
    constexpr double resolution = 1e-11;
    const Vec3 facing = view.normal(found.triangle);
    const Vec3 offset = point - found.position;
    const double side = dot(offset, facing) < 0 ? -1 : 1;
    const double scale = squared_length(point) + squared_length(view.corners(found.triangle)[0]);
    if (square(found.distance) <= square(resolution) * scale) {
        return {0, facing == Vec3{} ? SurfaceDistance{}.normal : facing};
    }
    const Vec3 away = found.is_interior() ? facing * side : offset / found.distance;
    // The side of a face settles it unless another piece may enclose that face.
    const bool face_decides =
        found.is_interior() && !view.mesh.is_shell(found.triangle) && view.trusts_faces();
    const bool inside = face_decides ? side < 0 : is_inside(view, point);
    return inside ? SurfaceDistance{-found.distance, -away} : SurfaceDistance{found.distance, away};
}

template <class View>
SurfaceDistance distance_in(const View& view, const Vec3& point, double reach) {
    if (view.mesh.triangles().empty()) return {};
    // Looking a little farther than asked makes a miss a lower bound that is above `reach`.
    const double searched = max(reach, 0.0) * (1 + 0x1p-20) + std::numeric_limits<float>::min();
    std::optional<SurfacePoint> found = nearest_in(view, point, searched);
    if (!found && is_inside(view, point)) found = nearest_in(view, point, infinity);
    if (found) return signed_distance_in(view, point, *found);
    return {max(searched, sqrt(view(0).squared_distance_to(point)))};
}

}  // namespace

MeshSurface::MeshSurface(RepairedMesh mesh) : mesh_(std::move(mesh)), bvh_(measure_triangles()) {}

void MeshSurface::refit(std::span<const Vec3> source_vertices) {
    for (std::size_t i = 0; i < mesh_.vertices.size(); ++i) {
        assert(mesh_.sources[i] < source_vertices.size());
        mesh_.vertices[i] = source_vertices[mesh_.sources[i]];
    }
    bvh_.refit(measure_triangles());
}

std::vector<Bounds> MeshSurface::measure_triangles() {
    std::vector<Bounds> bounds(mesh_.triangles.size());
    normals_.resize(bounds.size());
    for (std::uint32_t triangle = 0; triangle < bounds.size(); ++triangle) {
        const auto [a, b, c] = corners(triangle);
        bounds[triangle] = {min(a, min(b, c)), max(a, max(b, c))};
        normals_[triangle] = normalized(cross(b - a, c - a));
    }
    return bounds;
}

std::optional<SurfacePoint> MeshSurface::nearest(const Vec3& point, double reach) const {
    return nearest_in(StillView{*this}, point, reach);
}

bool MeshSurface::contains(const Vec3& point) const { return is_inside(StillView{*this}, point); }

SurfaceDistance MeshSurface::distance_to(const Vec3& point, double reach) const {
    return distance_in(StillView{*this}, point, reach);
}

Bounds BlendedSurface::bounds() const {
    return from.triangles().empty() ? Bounds{} : BlendedView{from, to, fraction}(0);
}

std::optional<SurfacePoint> BlendedSurface::nearest(const Vec3& point, double reach) const {
    return nearest_in(BlendedView{from, to, fraction}, point, reach);
}

SurfaceDistance BlendedSurface::distance_to(const Vec3& point, double reach) const {
    return distance_in(BlendedView{from, to, fraction}, point, reach);
}

}  // namespace sim
