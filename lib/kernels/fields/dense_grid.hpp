// Values at the nodes of a cubic lattice.
#pragma once

#include <cassert>
#include <vector>

#include "kernels/math/vector.hpp"

namespace sim {

using NodeIndex = Vector3<int>;

template <class Value>
struct DenseGrid {
    Vec3 origin;  ///< the place of the first node
    double spacing = 1;
    NodeIndex counts;
    std::vector<Value> values;  ///< x changes fastest, then y

    std::size_t size() const { return std::size_t(counts.x) * counts.y * counts.z; }
    std::size_t index(const NodeIndex& node) const {
        assert(min(node, counts - NodeIndex{1, 1, 1}) == node && max(node, NodeIndex{}) == node);
        return (std::size_t(node.z) * counts.y + node.y) * counts.x + node.x;
    }
    Vec3 place(const NodeIndex& node) const { return origin + node.as<double>() * spacing; }

    /// The trilinear blend at a place that is given in cells from the first node. Beyond the grid it is the
    /// value of the nearest place within.
    Value interpolate(const Vec3& in_cells) const {
        assert(values.size() == size());
        std::size_t first = 0, stride = 1;
        Vector3<std::size_t> to_next;  // stays 0 along an axis of one node
        Vec3 fraction;
        for (int axis = 0; axis < 3; stride *= counts[axis], ++axis) {
            const double cells = counts[axis] - 1;
            if (cells == 0) continue;
            const double along = clamp(in_cells[axis], 0.0, cells), cell = min(floor(along), cells - 1);
            first += static_cast<std::size_t>(cell) * stride;
            to_next[axis] = stride;
            fraction[axis] = along - cell;
        }
        const auto on_edge = [&](std::size_t node) {
            return mix(values[node], values[node + to_next.x], fraction.x);
        };
        const auto on_face = [&](std::size_t node) {
            return mix(on_edge(node), on_edge(node + to_next.y), fraction.y);
        };
        return mix(on_face(first), on_face(first + to_next.z), fraction.z);
    }
};

}  // namespace sim
