#include "kernels/rigid/collision/distance_grid.hpp"

#include <atomic>

#include "kernels/geometry/mesh_surface.hpp"

namespace sim::rigid {
namespace {

constexpr std::size_t fewest_triangles_worth_a_grid = 200;
constexpr double cells_along_longest_side = 48;
constexpr double border_cells = 8;

/// Each cell remembers the triangle nearest to its centre, from the first time that it is asked for.
/// Whichever thread asks first finds the same one.
class GriddedSolid final : public Solid {
public:
    explicit GriddedSolid(std::shared_ptr<const Solid> exact)
        : Solid(exact->shape(), exact->bounds()), exact_(std::move(exact)) {
        const Vec3 sides = bounds().size();
        cell_ = max(sides.x, max(sides.y, sides.z)) / cells_along_longest_side;
        region_ = bounds().grown(border_cells * cell_);
        for (int axis = 0; axis < 3; ++axis)
            counts_[axis] = static_cast<std::size_t>(region_.size()[axis] / cell_) + 1;
        nearest_ = std::vector<std::atomic<std::int32_t>>(counts_.x * counts_.y * counts_.z);
    }

    SurfaceDistance distance_to(const Vec3& point, double reach) const override {
        const double to_bounds = bounds().squared_distance_to(point);
        if (reach >= 0 && to_bounds > square(reach)) return {sqrt(to_bounds), {}};
        const Vec3 place = (clamp(point, region_.low, region_.high) - region_.low) / cell_;
        const Vector3<std::size_t> cell =
            min(place.as<std::size_t>(), counts_ - Vector3<std::size_t>{1, 1, 1});
        const std::int32_t entry = entry_of(cell);
        if (entry > 0) {
            const auto [a, b, c] = surface()->corners(static_cast<std::uint32_t>(entry - 1));
            const Vec3 away = point - closest_on_triangle(point, a, b, c).position;
            const double gap = length(away);
            const bool is_in_front = dot(away, surface()->normal(static_cast<std::uint32_t>(entry - 1))) > 0;
            // The cell's triangle is seldom much farther than the nearest one.
            if (is_in_front && gap > min(reach + cell_ / 2, 2 * cell_)) return {gap, away / gap};
        }
        return exact_->distance_to(point, reach);
    }

    const MeshSurface* surface() const override { return exact_->surface(); }

private:
    /// One more than the triangle's index for a cell whose centre is outside, and −1 for any other.
    std::int32_t entry_of(const Vector3<std::size_t>& cell) const {
        std::atomic<std::int32_t>& slot = nearest_[(cell.z * counts_.y + cell.y) * counts_.x + cell.x];
        std::int32_t entry = slot.load(std::memory_order_relaxed);
        if (entry != 0) return entry;
        const Vec3 center = region_.low + (cell.as<double>() + Vec3{0.5, 0.5, 0.5}) * cell_;
        const SurfacePoint found = surface()->nearest(center).value_or(SurfacePoint{});
        const bool is_outside =
            found.triangle != no_index && surface()->signed_distance(center, found).distance > 0;
        entry = is_outside ? static_cast<std::int32_t>(found.triangle) + 1 : -1;
        slot.store(entry, std::memory_order_relaxed);
        return entry;
    }

    std::shared_ptr<const Solid> exact_;
    Bounds region_;
    double cell_ = 0;
    Vector3<std::size_t> counts_;
    mutable std::vector<std::atomic<std::int32_t>> nearest_;
};

}  // namespace

std::shared_ptr<const Solid> with_distance_grid(std::shared_ptr<const Solid> solid) {
    const MeshSurface* surface = solid->surface();
    if (surface == nullptr || surface->triangles().size() < fewest_triangles_worth_a_grid) return solid;
    return std::make_shared<GriddedSolid>(std::move(solid));
}

}  // namespace sim::rigid
