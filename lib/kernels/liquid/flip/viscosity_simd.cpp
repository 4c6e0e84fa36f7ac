#include "kernels/liquid/flip/viscosity.hpp"

#define HWY_TARGET_INCLUDE "kernels/liquid/flip/viscosity_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
//
#include "kernels/fields/grid_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::liquid::viscosity::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Less liquid than this in a cell is spray, which has no stress.
constexpr float least_stressed_fraction = 0.03F;
/// Of a face in the air that a strain depends on. It moves as the strain wants.
constexpr float least_mass = 1e-3F;
/// Cells. A wall that is nearer to a velocity would swamp the equations.
constexpr float nearest_wall = 0.15F;

Floats liquid_in(const LevelSet& level_set, int cell) {
    const Floats fraction = load(level_set.fraction(), cell);
    return only_where(fraction > Floats(least_stressed_fraction), fraction);
}

/// For a strain at this distance from a solid, whose free velocity is half a cell farther.
Floats wall_factor(const Floats& distance) {
    return only_where(distance > Floats(-0.5),
                      Floats(1) / clamp(distance + Floats(0.5), Floats(nearest_wall), Floats(1)));
}

void find_weights(std::span<const Strip> strips, const LevelSet& level_set, float number, float bulk_ratio,
                  StrainWeights& weights) {
    const NodeIndex strides = level_set.grid().strides(), counts = level_set.grid().counts();
    const Field& depth = level_set.cuts().depth();
    const Floats band(coupling::CutCells::band);
    each_strip(strips, [&](const Strip& strip) {
        const int at = strip.index;
        const auto on_edge = [&](int node, int axis) {
            return load(depth, node) + load(depth, node + strides[axis]);
        };
        if (strip.cell.y < counts.y && strip.cell.z < counts.z) {
            const Floats distance =
                band - (on_edge(at, 0) + on_edge(at + strides.y, 0) + on_edge(at + strides.z, 0) +
                        on_edge(at + strides.y + strides.z, 0)) *
                           Floats(0.125);
            const Floats weight =
                only_where(before(strip, counts.x), liquid_in(level_set, at) * Floats(number));
            store(weight * wall_factor(distance), weights.normal, at);
            store(only_where(distance > Floats(0) && load(level_set.distance(), at) < Floats(0),
                             weight * Floats(bulk_ratio)),
                  weights.bulk, at);
        }
        each_axis([&](int axis) {
            const NodeIndex ends = counts + NodeIndex{1, 1, 1} - unit_step(axis);
            if (strip.cell.y >= ends.y || strip.cell.z >= ends.z) return;
            const int one = strides[(axis + 1) % 3], other = strides[(axis + 2) % 3];
            const Floats liquid = liquid_in(level_set, at) + liquid_in(level_set, at - one) +
                                  liquid_in(level_set, at - other) + liquid_in(level_set, at - one - other);
            store(only_where(before(strip, ends.x), liquid * Floats(number / 4) *
                                                        wall_factor(band - on_edge(at, axis) * Floats(0.5))),
                  weights.shear[axis], at);
        });
    });
}

void find_masses(std::span<const Strip> strips, const LevelSet& level_set, const FaceFields& open,
                 const StrainWeights& weights, FaceFields& mass, FaceFields& inverse) {
    const CellGrid& grid = level_set.grid();
    each_strip(strips, [&](const Strip& strip) {
        each_axis([&](int axis) {
            const NodeIndex ends = grid.counts() + unit_step(axis) * int{!grid.is_periodic(axis)};
            if (strip.cell.y >= ends.y || strip.cell.z >= ends.z) return;
            const int at = strip.index, low = at - grid.strides()[axis], one = (axis + 1) % 3,
                      other = (axis + 2) % 3;
            const Floats stiffness =
                (load(weights.normal, at) + load(weights.normal, low)) * Floats(2) + load(weights.bulk, at) +
                load(weights.bulk, low) + load(weights.shear[one], at) +
                load(weights.shear[one], at + grid.strides()[other]) + load(weights.shear[other], at) +
                load(weights.shear[other], at + grid.strides()[one]);
            const Floats own = max(
                (liquid_in(level_set, at) + liquid_in(level_set, low)) * Floats(0.5) * load(open[axis], at),
                Floats(least_mass));
            const auto is_free =
                stiffness > Floats(0) && load(open[axis], at) >= Floats(0.5) && before(strip, ends.x);
            store(only_where(is_free, own), mass[axis], at);
            store(only_where(is_free, Floats(1) / (own + stiffness)), inverse[axis], at);
        });
    });
}

void find_stresses(std::span<const Strip> strips, const NodeIndex& strides, const StrainWeights& weights,
                   const FaceFields& velocity, bool has_bulk, Stresses& stresses) {
    each_strip(strips, [&](const Strip& strip) {
        const int at = strip.index;
        Vector3<Floats> own, stretch;
        each_axis([&](int axis) {
            own[axis] = load(velocity[axis], at);
            stretch[axis] = load(velocity[axis], at + strides[axis]) - own[axis];
        });
        const Floats bulk =
            has_bulk ? load(weights.bulk, at) * (stretch.x + stretch.y + stretch.z) : Floats(0);
        const Floats weight = load(weights.normal, at) * Floats(2);
        each_axis([&](int axis) {
            const int one = (axis + 1) % 3, other = (axis + 2) % 3;
            const Floats shear = (own[one] - load(velocity[one], at - strides[other])) +
                                 (own[other] - load(velocity[other], at - strides[one]));
            store(weight * stretch[axis] + bulk, stresses.normal[axis], at);
            store(load(weights.shear[axis], at) * shear, stresses.shear[axis], at);
        });
    });
}

void find_resistance(std::span<const Strip> strips, const NodeIndex& strides, const Stresses& stresses,
                     FaceFields& resistance) {
    each_strip(strips, [&](const Strip& strip) {
        const int at = strip.index;
        each_axis([&](int axis) {
            const int one = (axis + 1) % 3, other = (axis + 2) % 3;
            store((load(stresses.normal[axis], at - strides[axis]) - load(stresses.normal[axis], at)) +
                      (load(stresses.shear[one], at) - load(stresses.shear[one], at + strides[other])) +
                      (load(stresses.shear[other], at) - load(stresses.shear[other], at + strides[one])),
                  resistance[axis], at);
        });
    });
}

double weighted_dot(std::span<const Strip> strips, const FaceFields& weight, const FaceFields& one,
                    const FaceFields& other) {
    return sum_strips(strips, [&](const Strip& strip) {
        Floats total(0);
        each_axis([&](int axis) {
            total += load(weight[axis], strip.index) * load(one[axis], strip.index) *
                     load(other[axis], strip.index);
        });
        return total;
    });
}

double finish_product(std::span<const Strip> strips, const FaceFields& mass, const FaceFields& direction,
                      FaceFields& product) {
    return sum_strips(strips, [&](const Strip& strip) {
        Floats total(0);
        each_axis([&](int axis) {
            const Floats own = load(mass[axis], strip.index), along = load(direction[axis], strip.index);
            const Floats result = only_where(own > Floats(0), own * along + load(product[axis], strip.index));
            store(result, product[axis], strip.index);
            total += result * along;
        });
        return total;
    });
}

void turn(std::span<const Strip> strips, const FaceFields& inverse, const FaceFields& residual, float kept,
          FaceFields& direction) {
    each_strip(strips, [&](const Strip& strip) {
        each_axis([&](int axis) {
            store(load(inverse[axis], strip.index) * load(residual[axis], strip.index) +
                      load(direction[axis], strip.index) * Floats(kept),
                  direction[axis], strip.index);
        });
    });
}

void add_bulk_pressure(std::span<const Strip> strips, const NodeIndex& strides, const Field& bulk,
                       float multiple, const FaceFields& change, Field& pressure) {
    each_strip(strips, [&](const Strip& strip) {
        Floats divergence(0);
        each_axis([&](int axis) {
            divergence += load(change[axis], strip.index + strides[axis]) - load(change[axis], strip.index);
        });
        store(load(pressure, strip.index) - load(bulk, strip.index) * divergence * Floats(multiple), pressure,
              strip.index);
    });
}

}  // namespace sim::liquid::viscosity::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::liquid::viscosity {

void find_weights(std::span<const Strip> strips, const LevelSet& level_set, float number, float bulk_ratio,
                  StrainWeights& weights) {
    SIM_ON_VECTOR_PATH(find_weights)(strips, level_set, number, bulk_ratio, weights);
}
void find_masses(std::span<const Strip> strips, const LevelSet& level_set, const FaceFields& open,
                 const StrainWeights& weights, FaceFields& mass, FaceFields& inverse) {
    SIM_ON_VECTOR_PATH(find_masses)(strips, level_set, open, weights, mass, inverse);
}
void find_stresses(std::span<const Strip> strips, const NodeIndex& strides, const StrainWeights& weights,
                   const FaceFields& velocity, bool has_bulk, Stresses& stresses) {
    SIM_ON_VECTOR_PATH(find_stresses)(strips, strides, weights, velocity, has_bulk, stresses);
}
void find_resistance(std::span<const Strip> strips, const NodeIndex& strides, const Stresses& stresses,
                     FaceFields& resistance) {
    SIM_ON_VECTOR_PATH(find_resistance)(strips, strides, stresses, resistance);
}
double weighted_dot(std::span<const Strip> strips, const FaceFields& weight, const FaceFields& one,
                    const FaceFields& other) {
    return SIM_ON_VECTOR_PATH(weighted_dot)(strips, weight, one, other);
}
double finish_product(std::span<const Strip> strips, const FaceFields& mass, const FaceFields& direction,
                      FaceFields& product) {
    return SIM_ON_VECTOR_PATH(finish_product)(strips, mass, direction, product);
}
void turn(std::span<const Strip> strips, const FaceFields& inverse, const FaceFields& residual, float kept,
          FaceFields& direction) {
    SIM_ON_VECTOR_PATH(turn)(strips, inverse, residual, kept, direction);
}
void add_bulk_pressure(std::span<const Strip> strips, const NodeIndex& strides, const Field& bulk,
                       float multiple, const FaceFields& change, Field& pressure) {
    SIM_ON_VECTOR_PATH(add_bulk_pressure)(strips, strides, bulk, multiple, change, pressure);
}

}  // namespace sim::liquid::viscosity
#endif
