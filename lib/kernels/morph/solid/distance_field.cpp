// A search through a mesh's triangles from far away is slow. So the lattice is refined from a coarse one, an
// axis at a time, and a new node is asked for only where the two beside it do not tell its distance.
#include "kernels/morph/solid/distance_field.hpp"

#include "kernels/parallel/parallel.hpp"

namespace sim::morph {
namespace {

/// In cells: the gap between two nodes times the change of the gradient. The error is an eighth of it at
/// most, at a ridge of the field.
constexpr float largest_bend = 0.5F;

class DistanceSampler {
public:
    DistanceSampler(DistanceQuery distance_to, Lattice& lattice)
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
    Lattice& lattice_;
    std::vector<Vec3f> gradients_;
};

}  // namespace

void sample_distances(DistanceQuery distance_to, Lattice& lattice) {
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

}  // namespace sim::morph
