#include "kernels/collision/shapes/distance_grid.hpp"

#include "kernels/geometry/mesh/mesh_surface.hpp"

namespace sim::collision {
namespace {

constexpr std::size_t fewest_triangles_worth_a_grid = 200;
constexpr double cells_along_longest_side = 32;
constexpr double border_cells = 5;

// The fixed-point units, which leave room for any distance within the grid.
constexpr double normal_unit = 1.0 / 32000;
constexpr double distance_unit_in_cells = 1.0 / 256;

}  // namespace

std::shared_ptr<const DistanceGrid> DistanceGrid::of(const std::shared_ptr<const Solid>& solid) {
    const MeshSurface* surface = solid->surface();
    if (surface == nullptr || surface->triangles().size() < fewest_triangles_worth_a_grid) return nullptr;
    return surface->is_closed() ? std::make_shared<const DistanceGrid>(solid) : nullptr;
}

DistanceGrid::DistanceGrid(std::shared_ptr<const Solid> solid) : solid_(std::move(solid)) {
    const Vec3 sides = solid_->bounds().size();
    cell_size_ = max(sides.x, max(sides.y, sides.z)) / cells_along_longest_side;
    const Bounds region = solid_->bounds().grown(border_cells * cell_size_);
    corner_ = region.low;
    counts_ = (region.size() / cell_size_).as<int>() + Vector3<int>{1, 1, 1};
    cells_ =
        std::vector<std::atomic<TangentPlane>>(static_cast<std::size_t>(counts_.x) * counts_.y * counts_.z);
}

DistanceGrid::TangentPlane DistanceGrid::measure(const Vec3& center) const {
    const SurfaceDistance exact = solid_->distance_to(center);
    return {(exact.normal / normal_unit).as<std::int16_t>(),
            static_cast<std::int16_t>(exact.distance / (cell_size_ * distance_unit_in_cells))};
}

SurfaceDistance DistanceGrid::estimate(const Vec3& point) const {
    const Vec3 place = (point - corner_) * (1 / cell_size_);
    const Vector3<int> cell = clamp(place, Vec3{}, counts_.as<double>() - Vec3{1, 1, 1}).as<int>();
    const Vec3 middle = cell.as<double>() + Vec3{0.5, 0.5, 0.5};
    std::atomic<TangentPlane>& slot = cells_[(cell.z * counts_.y + cell.y) * counts_.x + cell.x];
    TangentPlane plane = slot.load(std::memory_order_relaxed);
    if (plane.normal == Vector3<std::int16_t>{}) {
        plane = measure(corner_ + middle * cell_size_);
        slot.store(plane, std::memory_order_relaxed);
    }
    const Vec3 normal = plane.normal.as<double>() * normal_unit;
    return {(plane.distance * distance_unit_in_cells + dot(place - middle, normal)) * cell_size_, normal};
}

}  // namespace sim::collision
