// The control points of each form of lattice, and the inverse of a cell.
#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/deform/effd.hpp"
#include "kernels/math/functions.hpp"

namespace sim::deform {
namespace {

/// `point(shares, k)` gets how far along each axis a point is, from 0 to 1, and its last index.
template <class Point>
ControlGrid grid_of_cells(const LatticeSize& cells, const Point& point) {
    ControlGrid grid{{3 * cells[0] + 1, 3 * cells[1] + 1, 3 * cells[2] + 1}};
    const auto [across, up, round] = grid.size;
    if (1.0 * across * up * round > limits::most_lattice_points)
        throw InvalidSetting(
            "cells", "a lattice has at most " + std::to_string(limits::most_lattice_points) + " points");
    for (std::uint32_t k = 0; k < round; ++k) {
        for (std::uint32_t j = 0; j < up; ++j) {
            for (std::uint32_t i = 0; i < across; ++i)
                grid.points.push_back(point(Vec3{i / (across - 1.0), j / (up - 1.0), k / (round - 1.0)}, k));
        }
    }
    return grid;
}

ControlGrid grid_of(const BoxLattice& box) {
    if (!(box.min.x < box.max.x && box.min.y < box.max.y && box.min.z < box.max.z))
        throw InvalidSetting("max", "must be above `min` along every axis");
    return grid_of_cells(box.cells, [&](const Vec3& shares, std::uint32_t /*k*/) {
        return box.min + scaled(box.max - box.min, shares);
    });
}

ControlGrid grid_of(const CylinderLattice& cylinder) {
    if (cylinder.inner_radius >= cylinder.radius)
        throw InvalidSetting("inner_radius", "must be below `radius`");
    if (cylinder.cells[2] < 3) throw InvalidSetting("cells.2", "a cylinder needs at least 3 cells round");
    // The cubic that touches an arc at both ends and meets it in the middle.
    const double arc = 2 * pi / cylinder.cells[2], handle = 4 * math::tan(arc / 4) / 3;
    return grid_of_cells(cylinder.cells, [&](const Vec3& shares, std::uint32_t k) {
        const std::uint32_t joint = (k + 1) / 3;
        const double angle = arc * (joint % cylinder.cells[2]), aside = handle * (1.0 * k - 3 * joint);
        const Vec2 outward{math::cos(angle), math::sin(angle)};
        const Vec2 flat = (outward + perpendicular(outward) * aside) *
                          mix(cylinder.inner_radius, cylinder.radius, shares.x);
        return Vec3{flat.x, (shares.y - 0.5) * cylinder.height, flat.y};
    });
}

ControlGrid grid_of(const PointLattice& listed) {
    ControlGrid grid =
        grid_of_cells(listed.cells, [](const Vec3& shares, std::uint32_t /*k*/) { return shares; });
    if (listed.points.size() != grid.points.size()) {
        throw InvalidSetting("points", "these cells need " + std::to_string(grid.points.size()) +
                                           " points, not " + std::to_string(listed.points.size()));
    }
    grid.points = listed.points;
    return grid;
}

/// Away from the faces, where a cell may be pinched to a line.
Vec3 seed_place(std::size_t seed) {
    const auto share = [&](unsigned shift) { return (static_cast<double>(seed >> shift & 3U) + 0.5) / 4; };
    return {share(0), share(2), share(4)};
}

}  // namespace

ControlGrid control_grid(const Lattice& lattice) {
    ControlGrid grid = std::visit([](const auto& form) { return grid_of(form); }, lattice.form);
    for (Vec3& point : grid.points) point = lattice.pose.to_world(point);
    return grid;
}

Cell::Cell(const BezierVolume& volume) : volume_(volume) {
    for (std::uint32_t point = 0; point < seeds_.size(); ++point) {
        bounds_.add(volume.first[(point / 16 * volume.size[1] + point / 4 % 4) * volume.size[0] + point % 4]);
        seeds_[point] = volume.at(seed_place(point));
    }
    bounds_ = bounds_.grown(1e-9 * length(bounds_.size()));
}

std::optional<Vec3> Cell::coordinates_of(const Vec3& point) const {
    if (!bounds_.contains(point)) return std::nullopt;
    std::array<double, 64> gaps{};
    for (std::size_t seed = 0; seed < gaps.size(); ++seed) gaps[seed] = squared_length(seeds_[seed] - point);
    for (int attempt = 0; attempt < 3; ++attempt) {
        const auto nearest = std::ranges::min_element(gaps);
        if (const std::optional<Vec3> place = newton(point, seed_place(nearest - gaps.begin()))) return place;
        *nearest = infinity;
    }
    return std::nullopt;
}

std::optional<Vec3> Cell::newton(const Vec3& point, Vec3 place) const {
    constexpr int most_steps = 40;
    const double size = length(bounds_.size());
    for (int step = 0; step < most_steps; ++step) {
        double values[3][4], slopes[3][4];
        for (int axis = 0; axis < 3; ++axis) {
            double lower[5] = {};
            bernstein(place[axis], 4, values[axis]);
            bernstein(place[axis], 3, lower + 1);
            for (int i = 0; i < 4; ++i) slopes[axis][i] = 3 * (lower[i] - lower[i + 1]);
        }
        const Vec3 error = point - volume_.sum(values[0], values[1], values[2]);
        if (length(error) <= 1e-9 * size) return place;
        const Mat3 tangents{volume_.sum(slopes[0], values[1], values[2]),
                            volume_.sum(values[0], slopes[1], values[2]),
                            volume_.sum(values[0], values[1], slopes[2])};
        // The damping, which vanishes with the error, keeps the step finite on a cylinder's axis.
        const double damping = 0.01 * squared_length(error) + 1e-15 * square(size);
        const Vec3 change =
            inverse(tangents * transpose(tangents) + Mat3::identity() * damping) * (tangents * error);
        const Vec3 next = clamp(place + change, Vec3{}, Vec3{1, 1, 1});
        if (!(distance(next, place) > 1e-4 * length(change))) break;  // it presses on a face from outside
        place = next;
    }
    return std::nullopt;
}

}  // namespace sim::deform
