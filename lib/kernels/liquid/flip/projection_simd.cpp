#include "kernels/liquid/flip/projection.hpp"

#define HWY_TARGET_INCLUDE "kernels/liquid/flip/projection_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
//
#include "kernels/fields/grid_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::liquid::projection::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Cells. A surface that is nearer to a centre would swamp that cell's equation in single precision.
constexpr float nearest_surface = 0.004F;
/// A cell is corrected by no more, since the equations know only small moves.
constexpr float most_excess = 0.5F;

void find_open(const TileSet& region, const FaceFields& closed, FaceFields& open) {
    each_strip(region.nodes(), [&](const Strip& strip) {
        each_axis([&](int axis) {
            const NodeIndex ends = region.grid().counts() + unit_step(axis);
            if (strip.cell.y < ends.y && strip.cell.z < ends.z)
                store(only_where(before(strip, ends.x), Floats(1) - load(closed[axis], strip.index)),
                      open[axis], strip.index);
        });
    });
}

void find_reach(const TileSet& region, const Field& distance, const FaceFields& open, FaceFields& reach,
                FaceFields& is_wet) {
    each_strip(region.nodes(), [&](const Strip& strip) {
        const Floats high = load(distance, strip.index);
        each_axis([&](int axis) {
            const Floats low = load(distance, strip.index - region.grid().strides()[axis]);
            const Floats inner = min(low, high), outer = max(low, high);
            const auto wet = inner < Floats(0) && load(open[axis], strip.index) > Floats(0);
            const Floats to_surface = min((inner - outer) / inner, Floats(1 / nearest_surface));
            store(only_where(wet, select(outer < Floats(0), Floats(1), to_surface)), reach[axis],
                  strip.index);
            store(only_where(wet && load(open[axis], strip.index) > Floats(least_telling_opening), Floats(1)),
                  is_wet[axis], strip.index);
        });
    });
}

void fill_equations(const Field& distance, const FaceFields& open, const FaceFields& reach,
                    PoissonLevel& equations) {
    const CellGrid& grid = equations.grid;
    each_strip(equations.strips, [&](const Strip& strip) {
        const int at = strip.index;
        const auto is_liquid = load(distance, at) < Floats(0) && before(strip, grid.counts().x);
        Floats anchor(0);
        each_axis([&](int axis) {
            const int low = at - grid.strides()[axis], high = at + grid.strides()[axis];
            const auto has_low = load(distance, low) < Floats(0);
            anchor += only_where(!has_low, load(open[axis], at) * load(reach[axis], at)) +
                      only_where(load(distance, high) >= Floats(0),
                                 load(open[axis], high) * load(reach[axis], high));
            if (grid.counts()[axis] > 1)
                store(only_where(is_liquid && has_low, load(open[axis], at)), equations.coupling[axis], at);
        });
        store(only_where(is_liquid, anchor), equations.anchor, at);
    });
}

void find_inflow(const PoissonLevel& equations, const FaceFields& open, const FaceFields& velocity,
                 Field& inflow) {
    each_strip(equations.strips, [&](const Strip& strip) {
        Floats total(0);
        each_axis([&](int axis) {
            const int high = strip.index + equations.grid.strides()[axis];
            total += load(open[axis], strip.index) * load(velocity[axis], strip.index) -
                     load(open[axis], high) * load(velocity[axis], high);
        });
        store(only_where(load(equations.diagonal, strip.index) > Floats(0), total), inflow, strip.index);
    });
}

void find_excess(const PoissonLevel& equations, const LevelSet& level_set, const FaceFields& open,
                 Field& excess) {
    each_strip(equations.strips, [&](const Strip& strip) {
        const int at = strip.index;
        Floats openings(0), nearest_air(-1);
        each_axis([&](int axis) {
            const int stride = equations.grid.strides()[axis];
            openings += load(open[axis], at) + load(open[axis], at + stride);
            nearest_air = max(nearest_air, max(load(level_set.distance(), at - stride),
                                               load(level_set.distance(), at + stride)));
        });
        // Beside the air, a lack of particles is only the surface. A sliver of a cell has no room for much.
        const Floats least = only_where(nearest_air < Floats(0), Floats(-most_excess));
        const Floats own = load(level_set.filled(), at) + load(level_set.cuts().share(), at) - Floats(1);
        const Floats room = min(Floats(1), (Floats(1) - load(level_set.cuts().share(), at)) * Floats(4)) *
                            min(openings, Floats(1));
        store(only_where(load(equations.diagonal, at) > Floats(0),
                         clamp(own, least, Floats(most_excess)) * room),
              excess, at);
    });
}

void subtract_gradient(const TileSet& region, const Field& unknowns, const FaceFields& reach, float multiple,
                       float most, FaceFields& from) {
    each_strip(region.nodes(), [&](const Strip& strip) {
        const int at = strip.index;
        each_axis([&](int axis) {
            const Floats gradient =
                (load(unknowns, at) - load(unknowns, at - region.grid().strides()[axis])) *
                load(reach[axis], at);
            store(load(from[axis], at) - clamp(gradient * Floats(multiple), Floats(-most), Floats(most)),
                  from[axis], at);
        });
    });
}

}  // namespace sim::liquid::projection::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::liquid::projection {

void find_open(const TileSet& region, const FaceFields& closed, FaceFields& open) {
    SIM_ON_VECTOR_PATH(find_open)(region, closed, open);
}
void find_reach(const TileSet& region, const Field& distance, const FaceFields& open, FaceFields& reach,
                FaceFields& is_wet) {
    SIM_ON_VECTOR_PATH(find_reach)(region, distance, open, reach, is_wet);
}
void fill_equations(const Field& distance, const FaceFields& open, const FaceFields& reach,
                    PoissonLevel& equations) {
    SIM_ON_VECTOR_PATH(fill_equations)(distance, open, reach, equations);
}
void find_inflow(const PoissonLevel& equations, const FaceFields& open, const FaceFields& velocity,
                 Field& inflow) {
    SIM_ON_VECTOR_PATH(find_inflow)(equations, open, velocity, inflow);
}
void find_excess(const PoissonLevel& equations, const LevelSet& level_set, const FaceFields& open,
                 Field& excess) {
    SIM_ON_VECTOR_PATH(find_excess)(equations, level_set, open, excess);
}
void subtract_gradient(const TileSet& region, const Field& unknowns, const FaceFields& reach, float multiple,
                       float most, FaceFields& from) {
    SIM_ON_VECTOR_PATH(subtract_gradient)(region, unknowns, reach, multiple, most, from);
}

}  // namespace sim::liquid::projection
#endif
