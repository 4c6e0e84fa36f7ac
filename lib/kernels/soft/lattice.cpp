#include "kernels/soft/lattice.hpp"

#include <algorithm>
#include <cassert>
#include <functional>
#include <set>

namespace sim::soft {
namespace {

/// The order in which each tetrahedron of a cell goes along the axes.
using Axes = std::array<int, 3>;
constexpr std::array<Axes, tetrahedra_in_cell> axis_orders{
    {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}};

/// A face that is narrower than this share of a cell is a detail on which no plane is spent.
constexpr double narrowest_ledge = 0.9;

int index_of(const Axes& axes) {
    return static_cast<int>(std::ranges::find(axis_orders, axes) - axis_orders.begin());
}

std::vector<double> planes_through(const std::set<double>& levels, double cell_size) {
    std::vector<double> planes{*levels.begin()};
    for (auto level = std::next(levels.begin()); level != levels.end(); ++level) {
        const double from = planes.back();
        // The nudge makes a length of one and a half cells two, however it was rounded.
        const int count = max(1, static_cast<int>((*level - from) / cell_size + 0.5 + 1e-6));
        for (int plane = 1; plane < count; ++plane) planes.push_back(from + (*level - from) * plane / count);
        planes.push_back(*level);
    }
    return planes;
}

}  // namespace

std::vector<Ledge> ledges_of(const Mesh& mesh, double tolerance) {
    std::vector<Ledge> faces, ledges;
    for (const auto& [a, b, c] : mesh.triangles) {
        const Vec3 &p = mesh.vertices[a], &q = mesh.vertices[b], &r = mesh.vertices[c];
        const Vec3 extent = max(p, max(q, r)) - min(p, min(q, r));
        for (int axis = 0; axis < 3; ++axis) {
            if (extent[axis] <= tolerance)
                faces.push_back({axis, p[axis], abs(cross(q - p, r - p)[axis]) / 2});
        }
    }
    std::ranges::stable_sort(faces, {}, [](const Ledge& face) { return std::pair(face.axis, face.level); });
    for (const Ledge& face : faces) {
        if (ledges.empty() || ledges.back().axis != face.axis || face.level - ledges.back().level > tolerance)
            ledges.push_back({face.axis, face.level});
        ledges.back().area += face.area;
    }
    std::ranges::stable_sort(ledges, std::greater(), &Ledge::area);
    return ledges;
}

Lattice::Lattice(const Bounds& bounds, double cell_size, std::span<const Ledge> ledges) {
    for (int axis = 0; axis < 3; ++axis) {
        assert(bounds.low[axis] < bounds.high[axis]);
        std::set levels{bounds.low[axis], bounds.high[axis]};
        for (const Ledge& ledge : ledges) {
            if (ledge.axis != axis || ledge.area < square(narrowest_ledge * cell_size)) continue;
            const auto above = levels.lower_bound(ledge.level);
            if (above == levels.begin() || above == levels.end()) continue;
            if (min(*above - ledge.level, ledge.level - *std::prev(above)) >= thinnest_cell * cell_size)
                levels.insert(ledge.level);
        }
        planes_[axis] = planes_through(levels, cell_size);
    }
}

Vec3 Lattice::mean_cell_size() const {
    const auto along = [&](int axis) {
        return (planes_[axis].back() - planes_[axis].front()) / cell_count(axis);
    };
    return {along(0), along(1), along(2)};
}

Cell Lattice::cell_at(const Vec3& point) const {
    Cell cell{};
    for (int axis = 0; axis < 3; ++axis) {
        const auto below = std::ranges::upper_bound(planes_[axis], point[axis]) - planes_[axis].begin() - 1;
        cell[axis] = clamp(static_cast<int>(below), 0, cell_count(axis) - 1);
    }
    return cell;
}

std::array<Vec3, 2> Lattice::diagonal_of(const Cell& cell) const {
    std::array<Vec3, 2> ends;
    for (int axis = 0; axis < 3; ++axis) {
        ends[cell[axis] % 2][axis] = planes_[axis][cell[axis]];
        ends[1 - cell[axis] % 2][axis] = planes_[axis][cell[axis] + 1];
    }
    return ends;
}

LatticeTetrahedron Lattice::tetrahedron_at(const Vec3& point) const {
    const Cell cell = cell_at(point);
    const std::array<Vec3, 2> ends = diagonal_of(cell);
    Axes axes{0, 1, 2};
    std::ranges::sort(axes, {}, [&](int axis) {
        return std::pair((ends[0][axis] - point[axis]) / (ends[1][axis] - ends[0][axis]), axis);
    });
    return {cell, index_of(axes)};
}

std::array<Vec3, 4> Lattice::corners_of(const LatticeTetrahedron& tetrahedron) const {
    const auto [from, to] = diagonal_of(tetrahedron.cell);
    std::array<Vec3, 4> corners{from};
    for (int edge = 0; edge < 3; ++edge) {
        const int axis = axis_orders[tetrahedron.index][edge];
        corners[edge + 1] = corners[edge];
        corners[edge + 1][axis] = to[axis];
    }
    return corners;
}

LatticeTetrahedron Lattice::neighbor_of(LatticeTetrahedron tetrahedron, int corner) {
    Axes axes = axis_orders[tetrahedron.index];
    if (corner == 1 || corner == 2) {
        std::swap(axes[corner - 1], axes[corner]);
        return {tetrahedron.cell, index_of(axes)};
    }
    int& along = tetrahedron.cell[corner == 0 ? axes[0] : axes[2]];
    along += (along % 2 == 0) == (corner == 0) ? 1 : -1;
    return tetrahedron;
}

}  // namespace sim::soft
