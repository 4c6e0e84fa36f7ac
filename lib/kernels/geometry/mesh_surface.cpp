#include "kernels/geometry/mesh_surface.hpp"

namespace sim {

MeshSurface::MeshSurface(RepairedMesh mesh) : mesh_(std::move(mesh)), bvh_(measure_triangles()) {}

void MeshSurface::refit(std::span<const Vec3> source_vertices) {
    for (std::size_t i = 0; i < mesh_.vertices.size(); ++i)
        mesh_.vertices[i] = source_vertices[mesh_.sources[i]];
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
    SurfacePoint best;
    double least = square(reach);
    bvh_.for_each_within(point, least, [&](std::uint32_t triangle) {
        const auto [a, b, c] = corners(triangle);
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

bool MeshSurface::contains(const Vec3& point) const {
    if (!is_closed() || !bounds().contains(point)) return false;
    int winding = 0;
    bvh_.for_each_near({point, {infinity, point.y, point.z}}, [&](std::uint32_t triangle) {
        const auto [a, b, c] = corners(triangle);
        if (!is_shell(triangle)) winding += ray_winding(point, a, b, c);
    });
    return winding > 0;
}

SurfaceDistance MeshSurface::signed_distance(const Vec3& point, const SurfacePoint& found) const {
    // Closer than this share of the coordinates, the way from the surface to the point is lost in rounding.
    constexpr double resolution = 1e-11;
    const Vec3& facing = normals_[found.triangle];
    const Vec3 offset = point - found.position;
    const double side = dot(offset, facing) < 0 ? -1 : 1;
    const double scale = squared_length(point) + squared_length(corners(found.triangle)[0]);
    if (square(found.distance) <= square(resolution) * scale) {
        return {0, facing == Vec3{} ? SurfaceDistance{}.normal : facing};
    }
    const Vec3 away = found.is_interior() ? facing * side : offset / found.distance;
    // The side of a face settles it unless another piece may enclose that face.
    const bool face_decides =
        found.is_interior() && !is_shell(found.triangle) && mesh_.piece_ends.size() == 1;
    const bool inside = face_decides ? side < 0 : contains(point);
    return inside ? SurfaceDistance{-found.distance, -away} : SurfaceDistance{found.distance, away};
}

SurfaceDistance MeshSurface::distance_to(const Vec3& point, double reach) const {
    // Looking a little farther than asked makes a miss a lower bound that is above `reach`.
    const double searched = max(reach, 0.0) * (1 + 0x1p-20) + std::numeric_limits<float>::min();
    std::optional<SurfacePoint> found = nearest(point, searched);
    if (!found && contains(point)) found = nearest(point);
    if (found) return signed_distance(point, *found);
    return {max(searched, sqrt(bounds().squared_distance_to(point)))};
}

}  // namespace sim
