// The grid of square cells that shallow water lies in, and the water in it.
//
// The solver's heights are potentials: y plus the basin's `lean`, so that still water has one level even if
// gravity is not along −y.
#pragma once

#include "kernels/core/state.hpp"
#include "kernels/waves/settings.hpp"

namespace sim::waves {

/// Counts along x and z, which are the axes 0 and 1.
using Place = std::array<int, 2>;

inline Vec2 on_ground(const Vec3& point) { return {point.x, point.z}; }

struct Basin {
    /// Throws InvalidSetting. `free_fall` must point down.
    Basin(const Settings& settings, const Vec3& free_fall, std::vector<std::string>& notices);

    Place counts{};
    std::size_t stride = 0;  ///< from row to row, which is whole lanes; the cells beyond a row's end are dry
    Vec2 origin;             ///< m: the low corner
    Vec2 domain_size;        ///< m, as given, over which Heights are stretched
    double cell_size = 0;    ///< m
    double gravity = 0;      ///< m/s² along −y
    Vec2 slope;              ///< of the lean
    double dry_depth = 0;    ///< m; water no deeper than this stays where it is
    std::array<bool, 2> wraps{};

    std::size_t size() const { return stride * counts[1]; }
    double cell_area() const { return square(cell_size); }
    std::size_t index(const Place& place) const { return place[1] * stride + place[0]; }
    Place place(std::size_t cell) const {
        return {static_cast<int>(cell % stride), static_cast<int>(cell / stride)};
    }
    Vec2 extent() const { return Vec2{1.0 * counts[0], 1.0 * counts[1]} * cell_size; }
    Vec2 center(const Place& place) const {
        return origin + Vec2{place[0] + 0.5, place[1] + 0.5} * cell_size;
    }
    Vec2 in_cells(const Vec2& point) const { return (point - origin) / cell_size; }
    /// The cell that holds the point, or the nearest.
    Place place_of(const Vec2& point) const;
    /// The cell beside `place`, a `step` of ±1 along `axis`. None beyond a side that is not periodic.
    std::optional<Place> beside(Place place, int axis, int step) const;

    double lean(const Vec2& point) const { return dot(slope, point - origin); }
    double height(const Vec3& point) const { return point.y + lean(on_ground(point)); }
    /// The gradient of `height`.
    Vec3 up() const { return {slope.x, 1, slope.y}; }
    double sample(const Heights& heights, const Vec2& point) const {
        return heights.at({(point.x - origin.x) / domain_size.x, (point.y - origin.y) / domain_size.y});
    }
};

/// By cell.
struct Water {
    std::vector<double> depth;                     ///< m of water alone
    std::array<std::vector<double>, 2> discharge;  ///< m²/s along x and z; none where it is dry

    void make_dry(std::size_t cells) {
        for (std::vector<double>* field : {&depth, &discharge.front(), &discharge.back()})
            field->assign(cells, 0);
    }
    Vec2 velocity(std::size_t cell) const {
        return depth[cell] > 0 ? Vec2{discharge[0][cell], discharge[1][cell]} / depth[cell] : Vec2{};
    }
    void list_fields(const StateVisitor& visit) {
        visit("depth", depth);
        visit("discharge along x", discharge[0]);
        visit("discharge along z", discharge[1]);
    }
};

inline constexpr double no_sill = -1e300;

/// What the water runs over, by cell.
struct Relief {
    /// The ground, plus the thickness of the solids in the water. The level is this plus the depth.
    std::vector<double> floor;
    /// By axis: the top of a thin wall between a cell and the next. Empty until there is one.
    std::array<std::vector<double>, 2> sills;

    double sill(int axis, std::size_t cell) const {
        return sills[axis].empty() ? no_sill : sills[axis][cell];
    }
    void set_sill(int axis, std::size_t cell, double top) {
        sills[axis].resize(floor.size(), no_sill);
        sills[axis][cell] = top;
    }
};

}  // namespace sim::waves
