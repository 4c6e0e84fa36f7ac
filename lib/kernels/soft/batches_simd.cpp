#include "kernels/soft/batches.hpp"

#define HWY_TARGET_INCLUDE "kernels/soft/batches_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::soft::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

using Matrix = Matrix3<Doubles>;
using AtPoints = std::array<Matrix, points_in_element>;
/// One coordinate of each node.
using NodeLanes = ByNode<Lane<double>>;

// The derivative of a field by the share of corner a is (4 λa − 1) xa + 4 Σ λb xab. Those of two neighbouring
// corners differ by its derivative along their edge.
[[gnu::noinline]] SIM_VECTOR_ENTRY inline void find_gradients(const ElementBatch& batch, const Vec3* values,
                                                              AtPoints& gradients) {
    alignas(64) std::array<NodeLanes, 3> gathered;
    for (int node = 0; node < nodes_in_element; ++node) {
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            const Vec3& value = values[batch.nodes[node][lane]];
            gathered[0][node][lane] = value.x;
            gathered[1][node][lane] = value.y;
            gathered[2][node][lane] = value.z;
        }
    }
    for (int row = 0; row < 3; ++row) {
        // Differences keep their digits far from the origin, and that of the first node is zero.
        Doubles from_first[nodes_in_element];
#pragma GCC unroll 10
        for (int node = 1; node < nodes_in_element; ++node)
            from_first[node] =
                Doubles::load(gathered[row][node].data()) - Doubles::load(gathered[row][0].data());
        for (int point = 0; point < points_in_element; ++point) {
            const auto by_share = [&](int corner) {
                Doubles sum = corner == 0 ? Doubles(0) : from_first[corner] * Doubles(-0.25);
#pragma GCC unroll 4
                for (int other = corner == 0 ? 1 : 0; other < 4; ++other)
                    sum += Doubles::load(batch.points[point][other].data()) *
                           from_first[node_between[corner][other]];
                return sum;
            };
            Doubles before = by_share(0);
#pragma GCC unroll 3
            for (int edge = 0; edge < 3; ++edge) {
                const Doubles after = by_share(edge + 1);
                gradients[point][row][edge] =
                    (after - before) * Doubles::load(batch.inverse_edges[edge].data()) * Doubles(4);
                before = after;
            }
        }
    }
}

/// The transpose of that, times `factor` and the points' volumes.
[[gnu::noinline]] SIM_VECTOR_ENTRY inline void add_stresses(const ElementBatch& batch,
                                                            const AtPoints& stresses, double factor,
                                                            Vec3* sums) {
    const Doubles weight = Doubles::load(batch.weight.data()) * Doubles(4 * factor);
    Doubles scales[3];
    for (int edge = 0; edge < 3; ++edge)
        scales[edge] = weight * Doubles::load(batch.inverse_edges[edge].data());
    alignas(64) std::array<NodeLanes, 3> forces;
    for (int row = 0; row < 3; ++row) {
        Doubles pulls[points_in_element][4];
        for (int point = 0; point < points_in_element; ++point) {
            const Vector3<Doubles>& stress = stresses[point][row];
            const Doubles a = stress.x * scales[0], b = stress.y * scales[1], c = stress.z * scales[2];
            pulls[point][0] = -a;
            pulls[point][1] = a - b;
            pulls[point][2] = b - c;
            pulls[point][3] = c;
        }
#pragma GCC unroll 10
        for (int node = 0; node < nodes_in_element; ++node) {
            const auto [a, b] = corners_of_node[node];
            Doubles sum(0);
#pragma GCC unroll 4
            for (int point = 0; point < points_in_element; ++point) {
                const Doubles at_b = Doubles::load(batch.points[point][b].data());
                sum += a == b ? pulls[point][a] * (at_b - Doubles(0.25))
                              : pulls[point][a] * at_b +
                                    pulls[point][b] * Doubles::load(batch.points[point][a].data());
            }
            sum.store(forces[row][node].data());
        }
    }
    for (int node = 0; node < nodes_in_element; ++node) {
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            sums[batch.slots[node][lane]] +=
                Vec3{forces[0][node][lane], forces[1][node][lane], forces[2][node][lane]};
    }
}

/// The iteration of rotation_of, to which the lanes that do not settle are left.
[[gnu::noinline]] SIM_VECTOR_ENTRY inline void find_rotations(const Matrix& f, Matrix& rotation) {
    constexpr int most_rounds = 6;
    const auto is_upright = determinant(f) > Doubles(0.05);
    rotation = f;
    unsigned unsettled = 0;
    for (int round = 0; round < most_rounds; ++round) {
        const Matrix others = cofactor(rotation);
        const Doubles volume = select(is_upright, dot(rotation.x, others.x), Doubles(1));
        const Matrix change =
            (others * (Doubles(1) / volume) - rotation) * only_where(is_upright, Doubles(0.5));
        rotation += change;
        unsettled = bits_of(contract(change, change) > Doubles(1e-16));
        if (unsettled == 0) break;
    }
    unsettled |= bits_of(!is_upright);
    if (unsettled == 0) return;
    std::array<Lane<double>, 9> given, found;
    for (int entry = 0; entry < 9; ++entry) {
        f[entry / 3][entry % 3].store(given[entry].data());
        rotation[entry / 3][entry % 3].store(found[entry].data());
    }
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        if ((unsettled >> lane & 1) == 0) continue;
        Mat3 one;
        for (int entry = 0; entry < 9; ++entry) one[entry / 3][entry % 3] = given[entry][lane];
        one = rotation_of(one);
        for (int entry = 0; entry < 9; ++entry) found[entry][lane] = one[entry / 3][entry % 3];
    }
    for (int entry = 0; entry < 9; ++entry)
        rotation[entry / 3][entry % 3] = Doubles::load(found[entry].data());
}

/// The material at each point of a batch.
template <class Point>
struct Points {
    Point at[points_in_element];
    Doubles pressure[points_in_element];

    Points(const AtPoints& deformations, const Moduli& moduli) {
        for (int point = 0; point < points_in_element; ++point) {
            if constexpr (std::is_same_v<Point, CorotatedPoint<Doubles>>) {
                Matrix rotation;
                find_rotations(deformations[point], rotation);
                at[point] = Point(deformations[point], rotation);
            } else {
                at[point] = Point(deformations[point]);
            }
            pressure[point] = at[point].swelling;
        }
        to_pressures(pressure, moduli);
    }

    static void to_pressures(Doubles (&swellings)[points_in_element], const Moduli& moduli) {
        const Doubles shared = (swellings[0] + swellings[1] + swellings[2] + swellings[3]) *
                               Doubles(moduli.of_mean / points_in_element);
        for (Doubles& swelling : swellings) swelling = swelling * Doubles(moduli.pointwise) + shared;
    }
};

template <class Point>
[[gnu::noinline]] SIM_VECTOR_ENTRY void add_all(std::span<const ElementBatch> batches,
                                                const BatchWork& work) {
    const Doubles shear(work.moduli.shear);
    AtPoints matrices;
    for (const ElementBatch& batch : batches) {
        find_gradients(batch, work.position, matrices);
        const Points<Point> points(matrices, work.moduli);
        if (work.direction == nullptr) {
            for (int point = 0; point < points_in_element; ++point)
                matrices[point] = points.at[point].stress(shear, points.pressure[point]);
        } else {
            find_gradients(batch, work.direction, matrices);
            Doubles changes[points_in_element];
            for (int point = 0; point < points_in_element; ++point)
                changes[point] = contract(points.at[point].swelling_rate, matrices[point]);
            Points<Point>::to_pressures(changes, work.moduli);
            for (int point = 0; point < points_in_element; ++point)
                matrices[point] = points.at[point].stress_change(shear, points.pressure[point],
                                                                 matrices[point], changes[point]);
        }
        add_stresses(batch, matrices, work.direction == nullptr ? -1 : 1, work.sums);
    }
}

template <class Point>
[[gnu::noinline]] SIM_VECTOR_ENTRY void bound_all(std::span<const ElementBatch> batches,
                                                  const BatchWork& work, Lane<double>* moduli) {
    AtPoints matrices;
    for (const ElementBatch& batch : batches) {
        find_gradients(batch, work.position, matrices);
        const Points<Point> points(matrices, work.moduli);
        Doubles sum(0);
        for (int point = 0; point < points_in_element; ++point)
            sum += points.at[point].modulus(Doubles(work.moduli.shear), Doubles(work.moduli.lame()),
                                            points.pressure[point]);
        (sum * Doubles(1.0 / points_in_element)).store((moduli++)->data());
    }
}

inline void add_batches(std::span<const ElementBatch> batches, const BatchWork& work) {
    if (work.model == Model::neo_hookean) return add_all<NeoHookeanPoint<Doubles>>(batches, work);
    if (work.model == Model::corotated) return add_all<CorotatedPoint<Doubles>>(batches, work);
    add_all<StvkPoint<Doubles>>(batches, work);
}

inline void bound_moduli(std::span<const ElementBatch> batches, const BatchWork& work, Lane<double>* moduli) {
    if (work.model == Model::neo_hookean) return bound_all<NeoHookeanPoint<Doubles>>(batches, work, moduli);
    if (work.model == Model::corotated) return bound_all<CorotatedPoint<Doubles>>(batches, work, moduli);
    bound_all<StvkPoint<Doubles>>(batches, work, moduli);
}

}  // namespace sim::soft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::soft {

void add_batches(std::span<const ElementBatch> batches, const BatchWork& work) {
    SIM_ON_VECTOR_PATH(add_batches)(batches, work);
}

void bound_moduli(std::span<const ElementBatch> batches, const BatchWork& work, Lane<double>* moduli) {
    SIM_ON_VECTOR_PATH(bound_moduli)(batches, work, moduli);
}

}  // namespace sim::soft
#endif
