// A search through a mesh's triangles from far away is slow. So the lattice is refined from a coarse one, an
// axis at a time, and a new node is asked for only where the two beside it do not tell its distance.
#include "kernels/fields/distance_field.hpp"

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim {
namespace {

/// A node is interpolated only while the cells between its neighbours, times the change of the gradient, are
/// at most this. The error is an eighth of it at most, at a ridge of the field.
constexpr float largest_bend = 0.5F;

/// A search through fewer triangles costs little more than a look into the grid.
constexpr std::size_t fewest_triangles_worth_a_grid = 200;
/// With the border, a grid takes at most 640 kB.
constexpr double cells_along_longest_side = 32;
/// The border holds the points that are near enough to touch.
constexpr double border_cells = 5;

// The fixed-point units, which leave room for any distance within the grid.
constexpr double normal_unit = 1.0 / 32000;
constexpr double distance_unit_in_cells = 1.0 / 256;

class DistanceSampler {
public:
    DistanceSampler(DistanceQuery distance_to, DenseGrid<float>& lattice)
        : distance_to_(distance_to), lattice_(lattice), gradients_(lattice.size()) {}

    /// Visits the nodes from `first` on, in steps of `strides`.
    template <class Visit>
    void for_each_node(const NodeIndex& first, const NodeIndex& strides, const Visit& visit) const {
        const NodeIndex& counts = lattice_.counts;
        parallel_for((counts.z - first.z + strides.z - 1) / strides.z, 1, [&](std::size_t layer) {
            for (int y = first.y; y < counts.y; y += strides.y) {
                for (int x = first.x; x < counts.x; x += strides.x)
                    visit(NodeIndex{x, y, first.z + int(layer) * strides.z});
            }
        });
    }

    void measure(const NodeIndex& node) {
        const SurfaceDistance found = distance_to_(lattice_.place(node));
        lattice_.values[lattice_.index(node)] = float(found.distance / lattice_.spacing);
        gradients_[lattice_.index(node)] = found.normal.as<float>();
    }

    /// The nodes at `half` on either side along the axis are known.
    void fill_between(const NodeIndex& node, int axis, int half) {
        NodeIndex step;
        step[axis] = half;
        const std::size_t before = lattice_.index(node - step), after = lattice_.index(node + step);
        const float first = lattice_.values[before], second = lattice_.values[after], gap = float(2 * half);
        const Vec3f change = gradients_[after] - gradients_[before];
        const bool is_clear = min(first, second) > gap || max(first, second) < -gap;
        if (!is_clear || length(change) * gap > largest_bend) return measure(node);
        // The middle of Hermite's cubic.
        lattice_.values[lattice_.index(node)] = (first + second) / 2 - change[axis] * gap / 8;
        gradients_[lattice_.index(node)] = normalized(gradients_[before] + gradients_[after]);
    }

private:
    DistanceQuery distance_to_;
    DenseGrid<float>& lattice_;
    std::vector<Vec3f> gradients_;
};

}  // namespace

void sample_distances(DistanceQuery distance_to, DenseGrid<float>& lattice) {
    assert(lattice.counts.x % coarsest_stride == 1 && lattice.counts.y % coarsest_stride == 1 &&
           lattice.counts.z % coarsest_stride == 1);
    lattice.values.resize(lattice.size());
    DistanceSampler sampler(distance_to, lattice);
    NodeIndex strides{coarsest_stride, coarsest_stride, coarsest_stride};
    sampler.for_each_node({}, strides, [&](const NodeIndex& node) { sampler.measure(node); });
    for (int half = coarsest_stride / 2; half > 0; half /= 2) {
        for (int axis = 0; axis < 3; ++axis) {
            NodeIndex first;
            first[axis] = half;
            sampler.for_each_node(first, strides,
                                  [&](const NodeIndex& node) { sampler.fill_between(node, axis, half); });
            strides[axis] = half;
        }
    }
}

std::shared_ptr<const DistanceGrid> DistanceGrid::of(const std::shared_ptr<const Solid>& solid) {
    const MeshSurface* surface = solid->surface();
    if (surface == nullptr || surface->triangles().size() < fewest_triangles_worth_a_grid) return nullptr;
    return surface->is_closed() ? std::make_shared<const DistanceGrid>(solid) : nullptr;
}

DistanceGrid::DistanceGrid(std::shared_ptr<const Solid> solid) : solid_(std::move(solid)) {
    const Vec3 sides = solid_->bounds().size();
    cells_.spacing = max(sides.x, max(sides.y, sides.z)) / cells_along_longest_side;
    const Bounds region = solid_->bounds().grown(border_cells * cells_.spacing);
    cells_.origin = region.low;
    cells_.counts = (region.size() / cells_.spacing).as<int>() + NodeIndex{1, 1, 1};
    cells_.values = std::vector<std::atomic<TangentPlane>>(cells_.size());
}

DistanceGrid::TangentPlane DistanceGrid::measure(const Vec3& center) const {
    const SurfaceDistance exact = solid_->distance_to(center);
    return {(exact.normal / normal_unit).as<std::int16_t>(),
            static_cast<std::int16_t>(exact.distance / (cells_.spacing * distance_unit_in_cells))};
}

SurfaceDistance DistanceGrid::estimate(const Vec3& point) const {
    const Vec3 place = (point - cells_.origin) * (1 / cells_.spacing);
    const NodeIndex cell = clamp(place, Vec3{}, cells_.counts.as<double>() - Vec3{1, 1, 1}).as<int>();
    const Vec3 middle = cell.as<double>() + Vec3{0.5, 0.5, 0.5};
    std::atomic<TangentPlane>& slot = cells_.values[cells_.index(cell)];
    TangentPlane plane = slot.load(std::memory_order_relaxed);
    if (plane.normal == Vector3<std::int16_t>{}) {
        plane = measure(cells_.origin + middle * cells_.spacing);
        slot.store(plane, std::memory_order_relaxed);
    }
    const Vec3 normal = plane.normal.as<double>() * normal_unit;
    return {(plane.distance * distance_unit_in_cells + dot(place - middle, normal)) * cells_.spacing, normal};
}

}  // namespace sim
