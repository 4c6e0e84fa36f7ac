#include <algorithm>

#include "kernels/waves/sweep.hpp"

#define HWY_TARGET_INCLUDE "kernels/waves/sweep_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::waves::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;
namespace {

constexpr int lanes = lane_count;

/// A number for each cell of a tile's row, and for a lane of cells before it and two after.
struct Line {
    static constexpr int size = 2 * tile_width + 3 * lanes;
    alignas(64) double numbers[size];

    double& operator[](int cell) { return numbers[lanes + cell]; }
    double operator[](int cell) const { return numbers[lanes + cell]; }
    Doubles load(int cell) const { return Doubles::load(numbers + lanes + cell); }
    void store(int cell, const Doubles& values) { values.store(numbers + lanes + cell); }
};

/// The water at the cells' centres, or at one of their faces.
struct Row {
    Line depth, level, velocity[2];
};

struct CellRow : Row {
    Line sill[2];  ///< toward the next cell
};

struct Edges {
    Row low, high;
};

/// Through the face before each cell. Each side has its own flux of momentum, less its hydrostatic thrust.
struct Fluxes {
    Line volume, along_before, along_after, across;
};

/// A row, seen from some cells along it.
template <class Kind>
struct Shifted {
    const Kind& row;
    int shift;
};

/// Fills the edges of the cells from `first` up to `end`. No slope is taken across a wall or a dry bank.
template <int Axis>
void reconstruct(Shifted<CellRow> before, const CellRow& cells, Shifted<CellRow> after, int first, int end,
                 Edges& edges) {
    for (int cell = first; cell < end; cell += lanes) {
        const int back = cell + before.shift, on = cell + after.shift;
        const Doubles level = cells.level.load(cell), depth = cells.depth.load(cell);
        const auto joins = [&](const CellRow& row, int other, const Doubles& sill) {
            const Doubles other_level = row.level.load(other);
            return select(other_level > level, row.depth.load(other), depth) > Doubles(0) &&
                   min(level, other_level) > sill;
        };
        const auto is_open = joins(before.row, back, before.row.sill[Axis].load(back)) &&
                             joins(after.row, on, cells.sill[Axis].load(cell));
        const auto spread = [&](const Line& previous, const Line& own, const Line& next, Line& low,
                                Line& high) {
            const Doubles middle = own.load(cell);
            const Doubles half =
                only_where(is_open, limited_half_slope(middle - previous.load(back), next.load(on) - middle));
            low.store(cell, middle - half);
            high.store(cell, middle + half);
        };
        spread(before.row.depth, cells.depth, after.row.depth, edges.low.depth, edges.high.depth);
        spread(before.row.level, cells.level, after.row.level, edges.low.level, edges.high.level);
        for (int axis = 0; axis < 2; ++axis)
            spread(before.row.velocity[axis], cells.velocity[axis], after.row.velocity[axis],
                   edges.low.velocity[axis], edges.high.velocity[axis]);
    }
}

/// What a step adds to the thrust on water that is too slow to climb it: the pressure of the reflected wave.
/// `toward` is the speed toward the step, and `rise` its height over the water.
Doubles rebound(const Doubles& depth, const Doubles& toward, const Doubles& rise, const Doubles& gravity) {
    const auto is_stopped = rise * gravity > square(toward) * Doubles(0.5);
    return only_where(is_stopped, depth * toward * (sqrt(gravity * depth) + max(toward, Doubles(0))));
}

template <int Axis>
void find_fluxes(Shifted<Row> before, const Row& after, const Line& sills, int end, double free_fall,
                 Fluxes& fluxes) {
    const Doubles zero(0), gravity(free_fall), half_gravity(free_fall / 2);
    for (int face = 0; face < end; face += lanes) {
        const int back = face + before.shift;
        const Doubles whole_l = before.row.depth.load(back), level_l = before.row.level.load(back);
        const Doubles whole_r = after.depth.load(face), level_r = after.level.load(face);
        const Doubles crest = max(max(level_l - whole_l, level_r - whole_r), sills.load(back));
        const Doubles depth_l = max(min(level_l - crest, whole_l), zero);
        const Doubles depth_r = max(min(level_r - crest, whole_r), zero);
        const Doubles speed_l = before.row.velocity[Axis].load(back),
                      speed_r = after.velocity[Axis].load(face);
        const Doubles wave_l = sqrt(gravity * depth_l), wave_r = sqrt(gravity * depth_r);
        const Doubles slowest = min(min(speed_l - wave_l, speed_r - wave_r), zero);
        const Doubles fastest = max(max(speed_l + wave_l, speed_r + wave_r), zero);
        const Doubles per_span = Doubles(1) / max(fastest - slowest, Doubles(1e-100));

        const Doubles from_l = fastest * (speed_l - slowest) * depth_l * per_span;
        const Doubles from_r = slowest * (fastest - speed_r) * depth_r * per_span;
        const Doubles volume = from_l + from_r, carried = from_l * speed_l + from_r * speed_r;
        const Doubles thrust_step = half_gravity * (depth_l - depth_r) * (depth_l + depth_r) * per_span;
        Doubles along_l = carried + slowest * thrust_step, along_r = carried + fastest * thrust_step;
        if (any((crest > level_l && whole_l > zero) || (crest > level_r && whole_r > zero))) {
            along_l += rebound(whole_l, speed_l, crest - level_l, gravity);
            along_r += rebound(whole_r, -speed_r, crest - level_r, gravity);
        }
        fluxes.volume.store(face, volume);
        fluxes.along_before.store(face, along_l);
        fluxes.along_after.store(face, along_r);
        fluxes.across.store(face, volume * select(volume > zero, before.row.velocity[1 - Axis].load(back),
                                                  after.velocity[1 - Axis].load(face)));
    }
}

/// To nine digits. Thirding a float's bits thirds its exponent, and Newton's method does the rest.
Doubles inverse_cube_root(const Doubles& number) {
    Words third = shifted_right<2>(bits_as<std::uint32_t>(to_floats(number)));
    third += shifted_right<2>(third);
    third += shifted_right<4>(third);
    third += shifted_right<8>(third);
    Doubles root = to_doubles(bits_as<float>(Words(0x54a21d2aU) - third));
    const Doubles share = number * Doubles(1.0 / 3);
#pragma GCC unroll 3
    for (int pass = 0; pass < 3; ++pass) root *= Doubles(4.0 / 3) - share * root * square(root);
    return root;
}

/// The share of a discharge that is left by a backward Euler step of q' = −g n² |q| q / h^(7/3).
Doubles left_by_friction(const Doubles& depth, const Doubles& x, const Doubles& z, double strength) {
    const Doubles root = inverse_cube_root(depth), per_depth = root * square(root);
    const Doubles drag = Doubles(4 * strength) * sqrt(square(x) + square(z)) * square(per_depth) * root;
    return Doubles(2) / (Doubles(1) + sqrt(Doubles(1) + drag));
}

/// Which cells stand in for a column or a row that may lie beyond a side.
struct Source {
    int own = 0;
    int inner = 0;  ///< the floor is extended along the line from this one through `own`
    double rise = 0;
    double sign = 1;  ///< of the velocity along the axis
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
            for (Line& sill : row.sill) std::ranges::fill(sill.numbers, no_sill);
        }
    }

    void run() {
        for (int row = tile_.low[1] - 2; row < tile_.high[1] + 2; ++row) {
            load(row);
            const int middle = row - 1;
            if (row < tile_.low[1]) continue;
            reconstruct<1>({cells(middle - 1), 0}, cells(middle), {cells(row), 0}, 0, width_,
                           edges_z(middle));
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
        const Doubles dry(basin_.dry_depth);
        CellRow& to = cells(row);
        for (int cell = 0; cell < width_; cell += lanes) {
            const Doubles given = Doubles::load(&from.depth[first + cell]), own = Doubles::load(floor + cell);
            const Doubles depth = only_where(given > dry, given), per_depth = Doubles(1) / max(given, dry);
            to.depth.store(cell, depth);
            to.level.store(cell, own + (own - Doubles::load(inner + cell) + Doubles(source.rise)) + depth);
            to.velocity[0].store(cell, Doubles::load(&from.discharge[0][first + cell]) * per_depth);
            to.velocity[1].store(
                cell, Doubles::load(&from.discharge[1][first + cell]) * per_depth * Doubles(source.sign));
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
            const double given = stage_.from.depth[own], per_depth = 1 / sim::max(given, basin_.dry_depth);
            const int cell = ghost_cell(ghost);
            to.depth[cell] = given > basin_.dry_depth ? given : 0;
            to.level[cell] = floor[own] + (floor[own] - floor[inner] + source.rise) + to.depth[cell];
            to.velocity[0][cell] = stage_.from.discharge[0][own] * per_depth * source.sign;
            to.velocity[1][cell] = stage_.from.discharge[1][own] * per_depth;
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
        fluxes.volume[face] = flux.volume;
        fluxes.along_before[face] = fluxes.along_after[face] = flux.along;
        fluxes.across[face] = flux.across;
    }

    /// The faces before a row.
    void cross_z(int row) {
        const Row &before = edges_z(row - 1).high, &after = edges_z(row).low;
        if (!meets_side(1, row))
            return find_fluxes<1>({before, 0}, after, cells(row - 1).sill[1], width_, basin_.gravity,
                                  fluxes_z(row));
        for (int cell = 0; cell < width_; ++cell)
            cross_side(row == 0 ? 2 : 3, tile_.low[0] + cell, row == 0 ? after : before, cell, fluxes_z(row),
                       cell);
    }

    void cross_x(int row) {
        const CellRow& own = cells(row);
        reconstruct<0>({own, -1}, own, {own, 1}, -1, width_ + 1, edges_x_);
        find_fluxes<0>({edges_x_.high, -1}, edges_x_.low, own.sill[0], width_ + 1, basin_.gravity, fluxes_x_);
        if (meets_side(0, tile_.low[0])) cross_side(0, row, edges_x_.low, 0, fluxes_x_, 0);
        if (meets_side(0, tile_.high[0])) cross_side(1, row, edges_x_.high, width_ - 1, fluxes_x_, width_);
    }

    /// The hydrostatic thrusts on a cell's two faces, with the push of the bed between them.
    Doubles downhill(const Edges& edges, int cell) const {
        return Doubles(basin_.gravity / 2) * (edges.low.depth.load(cell) + edges.high.depth.load(cell)) *
               (edges.low.level.load(cell) - edges.high.level.load(cell));
    }

    void update(int row) {
        const Fluxes &sideways = fluxes_x_, &behind = fluxes_z(row), &ahead = fluxes_z(row + 1);
        const Doubles rate(stage_.seconds / basin_.cell_size), dry(basin_.dry_depth);
        const double friction = stage_.seconds * basin_.gravity * square(stage_.manning);
        for (int cell = 0; cell < width_; cell += lanes) {
            const std::size_t index = basin_.index({tile_.low[0] + cell, row});
            const auto advanced = [&](const std::vector<double>& field, const Doubles& by_x,
                                      const Doubles& by_z) {
                return Doubles::load(&field[index]) + rate * (by_x + by_z);
            };
            const Doubles depth =
                advanced(stage_.from.depth, sideways.volume.load(cell) - sideways.volume.load(cell + 1),
                         behind.volume.load(cell) - ahead.volume.load(cell));
            Doubles x = advanced(stage_.from.discharge[0],
                                 sideways.along_after.load(cell) - sideways.along_before.load(cell + 1) +
                                     downhill(edges_x_, cell),
                                 behind.across.load(cell) - ahead.across.load(cell));
            Doubles z = advanced(
                stage_.from.discharge[1], sideways.across.load(cell) - sideways.across.load(cell + 1),
                behind.along_after.load(cell) - ahead.along_before.load(cell) + downhill(edges_z(row), cell));
            if (friction > 0) {
                const Doubles left = left_by_friction(max(depth, dry), x, z, friction);
                x *= left;
                z *= left;
            }
            store(index, Doubles::indices() < Doubles(width_ - cell), depth, x, z);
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
    Edges edges_x_{};
    std::array<Edges, 2> edges_z_{};
    Fluxes fluxes_x_{};
    std::array<Fluxes, 2> fluxes_z_{};
};

}  // namespace

SIM_VECTOR_ENTRY void sweep_tile(const Stage& stage, const Tile& tile) { TileSweep(stage, tile).run(); }

SIM_VECTOR_ENTRY TileSpeeds survey_tile(const Basin& basin, const Water& water, const Tile& tile) {
    const Doubles dry(basin.dry_depth), gravity(basin.gravity);
    Doubles fastest[2] = {Doubles(0), Doubles(0)};
    for (int row = tile.low[1]; row < tile.high[1]; ++row) {
        for (int column = tile.low[0]; column < tile.high[0]; column += lanes) {
            const std::size_t index = basin.index({column, row});
            const Doubles depth = Doubles::load(&water.depth[index]);
            if (!any(depth > dry)) continue;
            const Doubles per_depth = Doubles(1) / max(depth, dry), wave = sqrt(gravity * depth);
            for (int axis = 0; axis < 2; ++axis) {
                const Doubles speed = abs(Doubles::load(&water.discharge[axis][index])) * per_depth + wave;
                fastest[axis] = select(depth > dry && speed > fastest[axis], speed, fastest[axis]);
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
