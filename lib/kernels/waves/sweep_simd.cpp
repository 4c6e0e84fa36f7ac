// The water is kept, and its fluxes are summed, in double precision. The fluxes themselves are found in
// single precision, from differences of the level, so neither depth nor altitude costs a small wave its
// digits.
#include <algorithm>

#include "kernels/parallel/prefetch.hpp"
#include "kernels/waves/sweep.hpp"

#define HWY_TARGET_INCLUDE "kernels/waves/sweep_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::waves::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;
namespace {

constexpr int lanes = lane_count;

/// m/s. The square of a slower speed would be a subnormal number, which some processors take long over.
constexpr float least_speed = 1e-15F;
/// m: the most that a level counts as being over a sill, which single precision must hold.
constexpr double most_clearance = 1e30;

/// A number for each cell of a tile's row, and for a lane of cells before it and two after.
template <class T>
struct LineOf {
    alignas(64) T numbers[2 * tile_width + 3 * lanes];

    T& operator[](int cell) { return numbers[lanes + cell]; }
    T operator[](int cell) const { return numbers[lanes + cell]; }
    Lanes<T> load(int cell) const { return Lanes<T>::load(numbers + lanes + cell); }
    void store(int cell, const Lanes<T>& values) { values.store(numbers + lanes + cell); }
};
using Line = LineOf<float>;

/// The water at the cells' centres, or at one of their faces.
struct Row {
    Line depth, velocity[2];
};

/// From each cell to the next along an axis.
struct Links {
    Line rise;       ///< of the level
    Line clearance;  ///< of the cell's level over the sill
    Line is_open;    ///< 1 unless a wall or a dry bank is between them
};

struct CellRow : Row {
    LineOf<double> level, sill[2];
    Links to_next_row;
};

struct Edges {
    Row low, high;
    Line half_rise;  ///< of the level, from the centre to the high edge
};

/// Through the face before each cell. Each side has its own flux of momentum, less its hydrostatic thrust.
struct Fluxes {
    Line volume, along_before, along_after, across;
};

/// Along x a cell's neighbours are in its own row, one place on. Along z they are at its place in another.
template <int Axis>
constexpr int shift = Axis == 0 ? 1 : 0;

template <int Axis>
void link(const CellRow& cells, const CellRow& next, int first, int end, Links& links) {
    const Floats zero(0);
    for (int cell = first; cell < end; cell += lanes) {
        const Doubles level = cells.level.load(cell);
        const Floats rise = to_floats(next.level.load(cell + shift<Axis>) - level);
        const Floats clearance = to_floats(min(level - cells.sill[Axis].load(cell), Doubles(most_clearance)));
        const Floats upper_depth =
            select(rise > zero, next.depth.load(cell + shift<Axis>), cells.depth.load(cell));
        links.rise.store(cell, rise);
        links.clearance.store(cell, clearance);
        links.is_open.store(cell,
                            only_where(min(upper_depth, clearance + min(rise, zero)) > zero, Floats(1)));
    }
}

/// The slopes of the level and the depth imply one of the floor, which must stay between the neighbours'
/// floors. Otherwise the last cell before a drop would raise a lip that dams the water.
Floats limited_half_rise(const Floats& behind, const Floats& ahead, const Floats& before, const Floats& depth,
                         const Floats& after) {
    const Floats half_depth = limited_half_slope(depth - before, after - depth), zero(0);
    const Floats floor_behind = behind - (depth - before), floor_ahead = ahead - (after - depth);
    const Floats rounding = depth * Floats(8 * std::numeric_limits<float>::epsilon());
    return clamp(limited_half_slope(behind, ahead),
                 half_depth + min(max(floor_behind, floor_ahead), zero) - rounding,
                 half_depth + max(min(floor_behind, floor_ahead), zero) + rounding);
}

/// Fills the edges of the cells from `first` up to `end`. No slope is taken across a wall or a dry bank.
template <int Axis>
void reconstruct(const std::array<const Row*, 3>& rows, const Links& behind, const Links& ahead, int first,
                 int end, Edges& edges) {
    const Row &before = *rows[0], &cells = *rows[1], &after = *rows[2];
    for (int cell = first; cell < end; cell += lanes) {
        const int back = cell - shift<Axis>, on = cell + shift<Axis>;
        const Floats is_open = behind.is_open.load(back) * ahead.is_open.load(cell);
        const auto spread = [&](const Line& previous, const Line& own, const Line& next, Line& low,
                                Line& high) {
            const Floats middle = own.load(cell);
            const Floats half =
                is_open * limited_half_slope(middle - previous.load(back), next.load(on) - middle);
            low.store(cell, middle - half);
            high.store(cell, middle + half);
        };
        spread(before.depth, cells.depth, after.depth, edges.low.depth, edges.high.depth);
        const Floats half_rise =
            limited_half_rise(behind.rise.load(back), ahead.rise.load(cell), before.depth.load(back),
                              cells.depth.load(cell), after.depth.load(on));
        edges.half_rise.store(cell, is_open * half_rise);
#pragma GCC unroll 2
        for (int axis = 0; axis < 2; ++axis)
            spread(before.velocity[axis], cells.velocity[axis], after.velocity[axis],
                   edges.low.velocity[axis], edges.high.velocity[axis]);
    }
}

/// What a step adds to the thrust on water that is too slow to climb it: the pressure of the reflected wave.
/// `toward` is the speed toward the step, and `rise` its height over the water.
Floats rebound(const Floats& depth, const Floats& toward, const Floats& rise, const Floats& gravity) {
    const auto is_stopped = rise * gravity > square(toward) * Floats(0.5);
    return only_where(is_stopped, depth * toward * (sqrt(gravity * depth) + max(toward, Floats(0))));
}

template <int Axis>
void find_fluxes(const Edges& before, const Edges& after, const Links& links, int end, double free_fall,
                 Fluxes& fluxes) {
    const Floats zero(0), gravity(free_fall), half_gravity(free_fall / 2);
    for (int face = 0; face < end; face += lanes) {
        const int back = face - shift<Axis>;
        const Floats whole_l = before.high.depth.load(back), whole_r = after.low.depth.load(face);
        const Floats jump = links.rise.load(back) - before.half_rise.load(back) - after.half_rise.load(face);
        const Floats clearance = links.clearance.load(back) + before.half_rise.load(back);
        const Floats over_l = min(min(whole_l, clearance), whole_r - jump);
        const Floats over_r = min(min(whole_l, clearance) + jump, whole_r);
        const Floats depth_l = max(over_l, zero), depth_r = max(over_r, zero);
        const Floats step = clamp(jump, -depth_l, depth_r);  // their difference, with all its digits

        const Floats speed_l = before.high.velocity[Axis].load(back),
                     speed_r = after.low.velocity[Axis].load(face);
        const Floats wave_l = sqrt(gravity * depth_l), wave_r = sqrt(gravity * depth_r);
        const Floats slowest = min(min(speed_l - wave_l, speed_r - wave_r), zero);
        const Floats fastest = max(max(speed_l + wave_l, speed_r + wave_r), zero);
        const Floats per_span = Floats(1) / max(fastest - slowest, Floats(least_speed));
        const Floats share_l = fastest * per_span, share_r = slowest * per_span;

        const Floats flow_l = depth_l * speed_l, flow_r = depth_r * speed_r;
        const Floats volume = share_l * (flow_l + slowest * step) - share_r * flow_r;
        const Floats carried =
            share_l * (speed_l - slowest) * flow_l + share_r * (fastest - speed_r) * flow_r;
        const Floats thrust_step = half_gravity * step * (depth_l + depth_r);
        Floats along_l = carried - share_r * thrust_step, along_r = carried - share_l * thrust_step;
        if (any(min(over_l * whole_l, over_r * whole_r) < zero)) {
            along_l += rebound(whole_l, speed_l, -over_l, gravity);
            along_r += rebound(whole_r, -speed_r, -over_r, gravity);
        }
        fluxes.volume.store(face, volume);
        fluxes.along_before.store(face, along_l);
        fluxes.along_after.store(face, along_r);
        fluxes.across.store(face, volume * select(volume > zero, before.high.velocity[1 - Axis].load(back),
                                                  after.low.velocity[1 - Axis].load(face)));
    }
}

/// Thirding a number's bits thirds its exponent, and Newton's method does the rest.
Floats inverse_cube_root(const Floats& number) {
    Words third = shifted_right<2>(bits_as<std::uint32_t>(number));
    third += shifted_right<2>(third);
    third += shifted_right<4>(third);
    third += shifted_right<8>(third);
    Floats root = bits_as<float>(Words(0x54a21d2aU) - third);
    const Floats share = number * Floats(1.0 / 3);
#pragma GCC unroll 3
    for (int pass = 0; pass < 3; ++pass) root *= Floats(4.0 / 3) - share * root * square(root);
    return root;
}

/// The share of a discharge that is lost in a backward Euler step of q' = −g n² |q| q / h^(7/3). `resistance`
/// is 4 g n² / h^(7/3), times the step.
Floats lost_to_friction(const Floats& resistance, const Doubles& x, const Doubles& z) {
    const Floats size = sqrt(to_floats(max(square(x) + square(z), Doubles(square(least_speed)))));
    const Floats drag = min(resistance * size, Floats(1e30));
    return drag / square(Floats(1) + sqrt(Floats(1) + drag));
}

Floats speed_of(const Doubles& discharge, const Floats& per_depth) {
    const Floats speed = to_floats(discharge) * per_depth;
    return only_where(abs(speed) > Floats(least_speed), speed);
}

/// It has the bits of the other, so that two tiles agree on the flux between them.
float speed_of(double discharge, float per_depth) {
    const float speed = static_cast<float>(discharge) * per_depth;
    return std::abs(speed) > least_speed ? speed : 0;
}

/// Which cells stand in for a column or a row that may lie beyond a side.
struct Source {
    int own = 0;
    int inner = 0;  ///< the floor is extended along the line from this one through `own`
    double rise = 0;
    float sign = 1;  ///< of the velocity along the axis
};

Source source_of(const Stage& stage, int axis, int position) {
    const int count = stage.basin.counts[axis];
    if (position >= 0 && position < count) return {position, position};
    const Sides::Kind kind = stage.sides.kind(2 * axis + (position < 0 ? 0 : 1));
    if (kind == Sides::Kind::periodic) {
        const int own = (position + 2 * count) % count;
        return {own, own, stage.basin.slope[axis] * stage.basin.cell_size * (position - own)};
    }
    const int own = clamp(position, 0, count - 1);
    if (kind == Sides::Kind::wall) return {own, own, 0, -1};
    return {own, clamp(position < 0 ? 1 : count - 2, 0, count - 1)};
}

/// Goes through a tile row by row, and keeps only the few rows that it needs, so that they stay in the cache.
class TileSweep {
public:
    TileSweep(const Stage& stage, const Tile& tile)
        : stage_(stage), basin_(stage.basin), tile_(tile), width_(tile.high[0] - tile.low[0]) {
        for (int ghost = 0; ghost < 4; ++ghost)
            ghosts_[ghost] = source_of(stage, 0, tile.low[0] + ghost_cell(ghost));
        for (CellRow& row : cells_) {
            for (LineOf<double>& sill : row.sill) std::ranges::fill(sill.numbers, no_sill);
        }
    }

    void run() {
        for (int row = tile_.low[1] - 2; row < tile_.high[1] + 2; ++row) {
            load(row);
            const int middle = row - 1;
            if (row == tile_.low[1] - 2) continue;
            link<1>(cells(middle), cells(row), 0, width_, cells(middle).to_next_row);
            if (row < tile_.low[1]) continue;
            reconstruct<1>({&cells(middle - 1), &cells(middle), &cells(row)}, cells(middle - 1).to_next_row,
                           cells(middle).to_next_row, 0, width_, edges_z(middle));
            if (middle < tile_.low[1]) continue;
            cross_z(middle);
            if (middle == tile_.low[1]) continue;
            cross_x(middle - 1);
            update(middle - 1);
        }
    }

private:
    CellRow& cells(int row) { return cells_[row & 3]; }
    Edges& edges_z(int row) { return edges_z_[row & 1]; }
    Fluxes& fluxes_z(int row) { return fluxes_z_[row & 1]; }
    int ghost_cell(int ghost) const { return ghost < 2 ? ghost - 2 : width_ + ghost - 2; }

    void load(int row) {
        const Source source = source_of(stage_, 1, row);
        const std::size_t first = basin_.index({tile_.low[0], source.own});
        const double* const floor = &stage_.relief.floor[first];
        const double* const inner = &stage_.relief.floor[basin_.index({tile_.low[0], source.inner})];
        const Water& from = stage_.from;
        const std::size_t later = basin_.index({tile_.low[0], sim::clamp(row + 2, 0, basin_.counts[1] - 1)});
        const Doubles dry(basin_.dry_depth);
        CellRow& to = cells(row);
        for (int cell = 0; cell < width_; cell += lanes) {
#pragma GCC unroll 4
            for (const auto* field :
                 {&from.depth, &from.discharge.front(), &from.discharge.back(), &stage_.relief.floor})
                prefetch<cache_line_bytes>(field->data() + later + cell);
            const Doubles given = Doubles::load(&from.depth[first + cell]), own = Doubles::load(floor + cell);
            const Doubles depth = only_where(given > dry, given);
            const Floats per_depth = Floats(1) / to_floats(max(given, dry));
            to.depth.store(cell, to_floats(depth));
            to.level.store(cell, own + (own - Doubles::load(inner + cell) + Doubles(source.rise)) + depth);
            to.velocity[0].store(cell, speed_of(Doubles::load(&from.discharge[0][first + cell]), per_depth));
            to.velocity[1].store(cell, speed_of(Doubles::load(&from.discharge[1][first + cell]),
                                                per_depth * Floats(source.sign)));
        }
        for (int axis = 0; axis < 2; ++axis) {
            if (const std::vector<double>& sills = stage_.relief.sills[axis]; !sills.empty())
                std::copy_n(&sills[first], width_, &to.sill[axis][0]);
        }
        if (row >= tile_.low[1] && row < tile_.high[1]) load_ghosts(row, to);
    }

    /// The two cells at each end of a row, which belong to other tiles or lie beyond a side.
    void load_ghosts(int row, CellRow& to) const {
        const std::vector<double>& floor = stage_.relief.floor;
        for (int ghost = 0; ghost < 4; ++ghost) {
            const Source& source = ghosts_[ghost];
            const std::size_t own = basin_.index({source.own, row}),
                              inner = basin_.index({source.inner, row});
            const double given = stage_.from.depth[own], depth = given > basin_.dry_depth ? given : 0;
            const float per_depth = 1 / static_cast<float>(sim::max(given, basin_.dry_depth));
            const int cell = ghost_cell(ghost);
            to.depth[cell] = static_cast<float>(depth);
            to.level[cell] = floor[own] + (floor[own] - floor[inner] + source.rise) + depth;
            to.velocity[0][cell] = speed_of(stage_.from.discharge[0][own], per_depth * source.sign);
            to.velocity[1][cell] = speed_of(stage_.from.discharge[1][own], per_depth);
            to.sill[0][cell] = stage_.relief.sill(0, own);
        }
    }

    bool meets_side(int axis, int face) const {
        return !basin_.wraps[axis] && (face == 0 || face == basin_.counts[axis]);
    }

    void cross_side(int side, int position, const Row& inside, int cell, Fluxes& fluxes, int face) const {
        const int axis = side / 2;
        const FaceFlux flux = stage_.sides.flux(
            side, position,
            {inside.depth[cell], inside.velocity[axis][cell], inside.velocity[1 - axis][cell]});
        fluxes.volume[face] = static_cast<float>(flux.volume);
        fluxes.along_before[face] = fluxes.along_after[face] = static_cast<float>(flux.along);
        fluxes.across[face] = static_cast<float>(flux.across);
    }

    /// The faces before a row.
    void cross_z(int row) {
        const Edges &before = edges_z(row - 1), &after = edges_z(row);
        if (!meets_side(1, row))
            return find_fluxes<1>(before, after, cells(row - 1).to_next_row, width_, basin_.gravity,
                                  fluxes_z(row));
        for (int cell = 0; cell < width_; ++cell)
            cross_side(row == 0 ? 2 : 3, tile_.low[0] + cell, row == 0 ? after.low : before.high, cell,
                       fluxes_z(row), cell);
    }

    void cross_x(int row) {
        const CellRow& own = cells(row);
        link<0>(own, own, -2, width_ + 1, links_x_);
        reconstruct<0>({&own, &own, &own}, links_x_, links_x_, -1, width_ + 1, edges_x_);
        find_fluxes<0>(edges_x_, edges_x_, links_x_, width_ + 1, basin_.gravity, fluxes_x_);
        if (meets_side(0, tile_.low[0])) cross_side(0, row, edges_x_.low, 0, fluxes_x_, 0);
        if (meets_side(0, tile_.high[0])) cross_side(1, row, edges_x_.high, width_ - 1, fluxes_x_, width_);
    }

    /// The hydrostatic thrusts on a cell's two faces, with the push of the bed between them.
    Floats downhill(const Edges& edges, int cell) const {
        return Floats(-basin_.gravity) * (edges.low.depth.load(cell) + edges.high.depth.load(cell)) *
               edges.half_rise.load(cell);
    }

    void update(int row) {
        const Fluxes &sideways = fluxes_x_, &behind = fluxes_z(row), &ahead = fluxes_z(row + 1);
        const Doubles rate(stage_.seconds / basin_.cell_size);
        const std::size_t first = basin_.index({tile_.low[0], row});
        const std::size_t later = basin_.index({tile_.low[0], sim::min(row + 2, basin_.counts[1] - 1)});
        const Water &from = stage_.from, &to = stage_.to;
        for (int cell = 0; cell < width_; cell += lanes) {
#pragma GCC unroll 3
            for (const auto* field : {&to.depth, &to.discharge.front(), &to.discharge.back()})
                prefetch<cache_line_bytes>(field->data() + later + cell);
            const Doubles filling =
                (to_doubles(sideways.volume.load(cell)) - to_doubles(sideways.volume.load(cell + 1))) +
                (to_doubles(behind.volume.load(cell)) - to_doubles(ahead.volume.load(cell)));
            const Floats push_x = (sideways.along_after.load(cell) - sideways.along_before.load(cell + 1) +
                                   downhill(edges_x_, cell)) +
                                  (behind.across.load(cell) - ahead.across.load(cell));
            const Floats push_z = (behind.along_after.load(cell) - ahead.along_before.load(cell) +
                                   downhill(edges_z(row), cell)) +
                                  (sideways.across.load(cell) - sideways.across.load(cell + 1));
            next_[0].store(cell, Doubles::load(&from.depth[first + cell]) + rate * filling);
            next_[1].store(cell, Doubles::load(&from.discharge[0][first + cell]) + rate * to_doubles(push_x));
            next_[2].store(cell, Doubles::load(&from.discharge[1][first + cell]) + rate * to_doubles(push_z));
        }
        if (stage_.manning > 0) rub();
        for (int cell = 0; cell < width_; cell += lanes)
            store(first + cell, Doubles::indices() < Doubles(width_ - cell), next_[0].load(cell),
                  next_[1].load(cell), next_[2].load(cell));
    }

    /// Two short loops keep more cells in flight than one long chain of roots would.
    void rub() {
        const Floats strength(4 * stage_.seconds * basin_.gravity * square(stage_.manning));
        for (int cell = 0; cell < width_; cell += lanes) {
            const Floats root =
                inverse_cube_root(to_floats(max(next_[0].load(cell), Doubles(basin_.dry_depth))));
            resistance_.store(cell, strength * root * square(root * square(root)));
        }
        for (int cell = 0; cell < width_; cell += lanes) {
            const Doubles x = next_[1].load(cell), z = next_[2].load(cell);
            const Doubles lost = to_doubles(min(lost_to_friction(resistance_.load(cell), x, z), Floats(1)));
            next_[1].store(cell, x - x * lost);
            next_[2].store(cell, z - z * lost);
        }
    }

    void store(std::size_t index, const LaneMask<double>& is_cell, Doubles depth, Doubles x,
               Doubles z) const {
        Water& to = stage_.to;
        if (stage_.averages) {
            depth = (depth + Doubles::load(&to.depth[index])) * Doubles(0.5);
            x = (x + Doubles::load(&to.discharge[0][index])) * Doubles(0.5);
            z = (z + Doubles::load(&to.discharge[1][index])) * Doubles(0.5);
        }
        // Only rounding takes a depth under zero. A NaN stays, for the world to find.
        const auto is_wet = is_cell && depth > Doubles(basin_.dry_depth);
        only_where(is_cell && !(depth <= Doubles(0)), depth).store(&to.depth[index]);
        only_where(is_wet, x).store(&to.discharge[0][index]);
        only_where(is_wet, z).store(&to.discharge[1][index]);
    }

    const Stage& stage_;
    const Basin& basin_;
    const Tile tile_;
    const int width_;
    std::array<Source, 4> ghosts_;
    std::array<CellRow, 4> cells_{};
    Links links_x_{};
    Edges edges_x_{};
    std::array<Edges, 2> edges_z_{};
    Fluxes fluxes_x_{};
    std::array<Fluxes, 2> fluxes_z_{};
    std::array<LineOf<double>, 3> next_{};  ///< a row's depths and discharges after the stage
    Line resistance_{};
};

}  // namespace

SIM_VECTOR_ENTRY void sweep_tile(const Stage& stage, const Tile& tile) { TileSweep(stage, tile).run(); }

SIM_VECTOR_ENTRY TileSpeeds survey_tile(const Basin& basin, const Water& water, const Tile& tile) {
    const Doubles dry(basin.dry_depth);
    Floats fastest[2] = {Floats(0), Floats(0)};
    for (int row = tile.low[1]; row < tile.high[1]; ++row) {
        for (int column = tile.low[0]; column < tile.high[0]; column += lanes) {
            const std::size_t index = basin.index({column, row});
            const Doubles depth = Doubles::load(&water.depth[index]);
            const Floats per_depth = Floats(1) / to_floats(max(depth, dry));
            const Floats wave = sqrt(Floats(basin.gravity) * to_floats(only_where(depth > dry, depth)));
#pragma GCC unroll 2
            for (int axis = 0; axis < 2; ++axis) {
                const Floats speed =
                    abs(to_floats(Doubles::load(&water.discharge[axis][index]))) * per_depth + wave;
                fastest[axis] = select(speed > fastest[axis], speed, fastest[axis]);
            }
        }
    }
    return {greatest(fastest[0]), greatest(fastest[1])};
}

}  // namespace sim::waves::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::waves {

void sweep_tile(const Stage& stage, const Tile& tile) { SIM_ON_VECTOR_PATH(sweep_tile)(stage, tile); }

TileSpeeds survey_tile(const Basin& basin, const Water& water, const Tile& tile) {
    return SIM_ON_VECTOR_PATH(survey_tile)(basin, water, tile);
}

}  // namespace sim::waves
#endif
