#include "kernels/soft/batches.hpp"

#include <algorithm>
#include <cstring>

#define HWY_TARGET_INCLUDE "kernels/soft/batches_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::soft::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

template <class T>
using Matrix = Matrix3<Lanes<T>>;

/// The rows and columns of a matrix at each point. Unlike matrices, it is not cleared when it is made.
template <class T>
struct AtPoints {
    Lanes<T> entries[points_in_element][3][3];

    Matrix<T> get(int point) const {
        const auto& [x, y, z] = entries[point];
        return {{x[0], x[1], x[2]}, {y[0], y[1], y[2]}, {z[0], z[1], z[2]}};
    }
    void set(int point, const Matrix<T>& matrix) {
#pragma GCC unroll 9
        for (int entry = 0; entry < 9; ++entry)
            entries[point][entry / 3][entry % 3] = matrix[entry / 3][entry % 3];
    }
};

template <class T>
using AtNodes = Lanes<T>[3][nodes_in_element];

/// The values at a chunk's nodes. In single precision they are taken from the first, which is never far.
template <class T>
class SlotValues {
public:
    SlotValues(std::span<const std::uint32_t> nodes, const Vec3* values) {
        const Vec3 origin = std::is_same_v<T, float> ? values[nodes.front()] : Vec3{};
        for (std::size_t slot = 0; slot < nodes.size(); ++slot) {
            const Vec3 value = values[nodes[slot]] - origin;
            rows_[slot] = {static_cast<T>(value.x), static_cast<T>(value.y), static_cast<T>(value.z), 0};
        }
    }

    void gather(const ElementBatch<T>& batch, AtNodes<T>& values) const {
        if constexpr (std::is_same_v<T, float>) {
            for (int node = 0; node < nodes_in_element; ++node) {
                const auto rows =
                    load_rows([&](std::size_t lane) { return rows_[batch.slots[node][lane]].data(); });
                values[0][node] = rows[0];
                values[1][node] = rows[1];
                values[2][node] = rows[2];
            }
        } else {
            alignas(32) Lane<T> numbers[3][nodes_in_element];
            for (int node = 0; node < nodes_in_element; ++node) {
#pragma GCC unroll 8
                for (std::size_t lane = 0; lane < lane_count; ++lane) {
                    const auto& row = rows_[batch.slots[node][lane]];
                    numbers[0][node][lane] = row[0];
                    numbers[1][node][lane] = row[1];
                    numbers[2][node][lane] = row[2];
                }
            }
            for (int row = 0; row < 3; ++row) {
                for (int node = 0; node < nodes_in_element; ++node)
                    values[row][node] = Lanes<T>::load(numbers[row][node].data());
            }
        }
    }

private:
    alignas(32) std::array<T, 4> rows_[elements_in_chunk * nodes_in_element];
};

/// Lanes may share a slot, so they are added in their order.
inline void scatter(const ElementBatch<float>& batch, const AtNodes<float>& values, VectorRow* sums) {
    const hn::Full128<float> quad;
    for (int node = 0; node < nodes_in_element; ++node) {
        hn::Vec<hn::Full128<float>> rows[lane_count];
        for_each_row({values[0][node], values[1][node], values[2][node], Floats(0)},
                     [&](auto numbers, std::size_t lane) { rows[lane] = numbers; });
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            float* const sum = &sums[batch.slots[node][lane]].value.x;
            hn::StoreU(hn::Add(hn::LoadU(quad, sum), rows[lane]), quad, sum);
        }
    }
}

inline void scatter(const ElementBatch<double>& batch, const AtNodes<double>& values, Vec3* sums) {
    for (int node = 0; node < nodes_in_element; ++node) {
        alignas(32) Lane<double> numbers[3];
        for (int row = 0; row < 3; ++row) values[row][node].store(numbers[row].data());
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            sums[batch.slots[node][lane]] += Vec3{numbers[0][lane], numbers[1][lane], numbers[2][lane]};
    }
}

// With xaa for the value at corner a, a field's derivative along the edge from corner a to b is, over the
// edge's length, 4 Σ λc (xbc − xac) − (xb − xa). The shares λ sum to 1, which spares that of corner 0.
template <class T>
[[gnu::noinline]] SIM_VECTOR_ENTRY void find_gradients(const ElementBatch<T>& batch,
                                                       const SlotValues<T>& slots, AtPoints<T>& gradients) {
    using Number = Lanes<T>;
    AtNodes<T> values;
    slots.gather(batch, values);
    for (int row = 0; row < 3; ++row) {
        const Number* const x = values[row];
#pragma GCC unroll 3
        for (int edge = 0; edge < 3; ++edge) {
            const Number scale = Number::load(batch.edge_scales[edge].data());
            const auto along = [&](int corner) {
                return x[node_between[edge + 1][corner]] - x[node_between[edge][corner]];
            };
            const Number first = along(0), base = (first - (x[edge + 1] - x[edge]) * Number(0.25)) * scale;
            const Number b = (along(1) - first) * scale, c = (along(2) - first) * scale,
                         d = (along(3) - first) * scale;
#pragma GCC unroll 4
            for (int point = 0; point < points_in_element; ++point) {
                const auto share = [&](int corner) {
                    return Number::load(batch.points[point][corner].data());
                };
                gradients.entries[point][row][edge] = (base + b * share(0)) + (c * share(1) + d * share(2));
            }
        }
    }
}

/// The transpose of that, times `factor` and the points' volumes.
template <class T>
[[gnu::noinline]] SIM_VECTOR_ENTRY void add_stresses(const ElementBatch<T>& batch,
                                                     const AtPoints<T>& stresses, int factor,
                                                     SlotValue<T>* sums) {
    using Number = Lanes<T>;
    const Number weight = Number::load(batch.weight.data()) * Number(factor);
    AtNodes<T> forces;
    for (int row = 0; row < 3; ++row) {
        Number f[nodes_in_element];
#pragma GCC unroll 10
        for (Number& force : f) force = Number(0);
#pragma GCC unroll 3
        for (int edge = 0; edge < 3; ++edge) {
            const Number scale = weight * Number::load(batch.edge_scales[edge].data());
            const auto stress = [&](int point) { return stresses.entries[point][row][edge]; };
            const auto moment = [&](int corner) {
                const auto at = [&](int point) {
                    return stress(point) * Number::load(batch.points[point][corner].data());
                };
                return ((at(0) + at(1)) + (at(2) + at(3))) * scale;
            };
            const Number total = ((stress(0) + stress(1)) + (stress(2) + stress(3))) * scale, b = moment(0),
                         c = moment(1), d = moment(2);
            const Number by_corner[] = {(total - b) - (c + d), b, c, d};
#pragma GCC unroll 4
            for (int corner = 0; corner < 4; ++corner) {
                f[node_between[edge + 1][corner]] += by_corner[corner];
                f[node_between[edge][corner]] -= by_corner[corner];
            }
            f[edge + 1] -= total * Number(0.25);
            f[edge] += total * Number(0.25);
        }
#pragma GCC unroll 10
        for (int node = 0; node < nodes_in_element; ++node) forces[row][node] = f[node];
    }
    scatter(batch, forces, sums);
}

/// The iteration of rotation_of, to which the lanes that do not settle are left.
template <class T>
[[gnu::noinline]] SIM_VECTOR_ENTRY void find_rotations(const Matrix<T>& f, Matrix<T>& rotation) {
    using Number = Lanes<T>;
    constexpr int most_rounds = 6;
    const auto is_upright = determinant(f) > Number(0.05);
    rotation = f;
    unsigned unsettled = 0;
    for (int round = 0; round < most_rounds; ++round) {
        const Matrix<T> others = cofactor(rotation);
        const Number volume = select(is_upright, dot(rotation.x, others.x), Number(1));
        const Matrix<T> change =
            (others * (Number(1) / volume) - rotation) * only_where(is_upright, Number(0.5));
        rotation += change;
        unsettled = bits_of(contract(change, change) > Number(std::numeric_limits<T>::epsilon()));
        if (unsettled == 0) break;
    }
    unsettled |= bits_of(!is_upright);
    if (unsettled == 0) return;
    std::array<Lane<T>, 9> given, found;
    for (int entry = 0; entry < 9; ++entry) {
        f[entry / 3][entry % 3].store(given[entry].data());
        rotation[entry / 3][entry % 3].store(found[entry].data());
    }
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        if ((unsettled >> lane & 1) == 0) continue;
        Mat3 one;
        for (int entry = 0; entry < 9; ++entry) one[entry / 3][entry % 3] = given[entry][lane];
        one = rotation_of(one);
        for (int entry = 0; entry < 9; ++entry)
            found[entry][lane] = static_cast<T>(one[entry / 3][entry % 3]);
    }
    for (int entry = 0; entry < 9; ++entry)
        rotation[entry / 3][entry % 3] = Number::load(found[entry].data());
}

template <class T>
inline Fold<Lanes<T>> fold_of(const AtPoints<T>& f) {
    return {f.get(0), f.get(1), f.get(2), f.get(3)};
}

/// Pa for a fold of 1, at each of the four points.
inline double fold_modulus(const Moduli& moduli) { return points_in_element * fold_stiffness * moduli.shear; }

template <class T>
[[gnu::noinline]] SIM_VECTOR_ENTRY void add_fold_stresses(const AtPoints<T>& f, const Moduli& moduli,
                                                          AtPoints<T>& stresses) {
    const Fold<Lanes<T>> fold = fold_of(f);
    if (!any(fold.size > Lanes<T>(0))) return;
    for (int point = 0; point < points_in_element; ++point)
        stresses.set(point, stresses.get(point) +
                                fold.rate(f.get(point)) * (fold.size * Lanes<T>(fold_modulus(moduli))));
}

[[gnu::noinline]] SIM_VECTOR_ENTRY inline void add_fold_changes(const AtPoints<double>& f,
                                                                const AtPoints<double>& df,
                                                                const Moduli& moduli,
                                                                AtPoints<double>& changes) {
    const Fold<Doubles> fold = fold_of(f);
    if (!any(fold.size > Doubles(0))) return;
    const Fold<Doubles> along = fold_of(df);
    Doubles growth(0);
    for (int point = 0; point < points_in_element; ++point)
        growth += only_where(fold.size > Doubles(0), contract(fold.rate(f.get(point)), df.get(point)));
    for (int point = 0; point < points_in_element; ++point)
        changes.set(point, changes.get(point) +
                               (fold.rate(f.get(point)) * growth + along.rate(df.get(point)) * fold.size) *
                                   Doubles(fold_modulus(moduli)));
}

[[gnu::noinline]] SIM_VECTOR_ENTRY inline void add_fold_bound(const AtPoints<float>& f, const Moduli& moduli,
                                                              Floats& modulus) {
    const Fold<Floats> fold = fold_of(f);
    Floats bound = fold.size * Floats(2);
    for (int point = 0; point < points_in_element; ++point)
        bound += contract(fold.rate(f.get(point)), fold.rate(f.get(point)));
    modulus += only_where(fold.size > Floats(0), bound * Floats(fold_modulus(moduli)));
}

/// The material at each point of a batch.
template <template <class> class Point, class T>
struct Points {
    using Number = Lanes<T>;
    Point<Number> at[points_in_element];
    Number pressure[points_in_element];

    Points(const AtPoints<T>& f, const Moduli& moduli)
        : at{made(f.get(0)), made(f.get(1)), made(f.get(2)), made(f.get(3))} {
        for (int point = 0; point < points_in_element; ++point) pressure[point] = at[point].swelling;
        to_pressures(pressure, moduli);
    }

    static Point<Number> made(const Matrix<T>& f) {
        if constexpr (std::is_same_v<Point<Number>, CorotatedPoint<Number>>) {
            Matrix<T> rotation;
            find_rotations(f, rotation);
            return {f, rotation};
        } else {
            return Point<Number>(f);
        }
    }

    static void to_pressures(Number (&swellings)[points_in_element], const Moduli& moduli) {
        const Number shared = ((swellings[0] + swellings[1]) + (swellings[2] + swellings[3])) *
                              Number(moduli.of_mean / points_in_element);
        for (Number& swelling : swellings) swelling = swelling * Number(moduli.pointwise) + shared;
    }
};

template <template <class> class Point>
struct Kernels {
    template <class T>
    [[gnu::noinline]] SIM_VECTOR_ENTRY static void find_forces(const Chunk<T>& chunk, SlotValue<T>* forces) {
        const SlotValues<T> position(chunk.nodes, chunk.position);
        std::memset(static_cast<void*>(forces), 0, chunk.nodes.size() * sizeof(*forces));
        AtPoints<T> f, stresses;
        for (const ElementBatch<T>& batch : chunk.batches) {
            find_gradients(batch, position, f);
            const Points<Point, T> points(f, chunk.moduli);
            for (int point = 0; point < points_in_element; ++point)
                stresses.set(point,
                             points.at[point].stress(Lanes<T>(chunk.moduli.shear), points.pressure[point]));
            add_fold_stresses(f, chunk.moduli, stresses);
            add_stresses(batch, stresses, -1, forces);
        }
    }

    [[gnu::noinline]] SIM_VECTOR_ENTRY static void multiply(const Chunk<double>& chunk, const Vec3* along,
                                                            Vec3* product) {
        const SlotValues<double> position(chunk.nodes, chunk.position), direction(chunk.nodes, along);
        std::fill_n(product, chunk.nodes.size(), Vec3{});
        AtPoints<double> f, df, stresses;
        for (const ElementBatch<double>& batch : chunk.batches) {
            find_gradients(batch, position, f);
            const Points<Point, double> points(f, chunk.moduli);
            find_gradients(batch, direction, df);
            Doubles changes[points_in_element];
            for (int point = 0; point < points_in_element; ++point)
                changes[point] = contract(points.at[point].swelling_rate, df.get(point));
            points.to_pressures(changes, chunk.moduli);
            for (int point = 0; point < points_in_element; ++point)
                stresses.set(
                    point, points.at[point].stress_change(Doubles(chunk.moduli.shear), points.pressure[point],
                                                          df.get(point), changes[point]));
            add_fold_changes(f, df, chunk.moduli, stresses);
            add_stresses(batch, stresses, 1, product);
        }
    }

    [[gnu::noinline]] SIM_VECTOR_ENTRY static void bound_moduli(const Chunk<float>& chunk,
                                                                Lane<float>* moduli) {
        const SlotValues<float> position(chunk.nodes, chunk.position);
        AtPoints<float> f;
        for (const ElementBatch<float>& batch : chunk.batches) {
            find_gradients(batch, position, f);
            const Points<Point, float> points(f, chunk.moduli);
            Floats sum(0);
            for (int point = 0; point < points_in_element; ++point)
                sum += points.at[point].modulus(Floats(chunk.moduli.shear), Floats(chunk.moduli.lame()),
                                                points.pressure[point]);
            sum *= Floats(1.0 / points_in_element);
            add_fold_bound(f, chunk.moduli, sum);
            sum.store((moduli++)->data());
        }
    }
};

template <class Work>
inline void with_material(Model model, const Work& work) {
    if (model == Model::neo_hookean) return work(Kernels<NeoHookeanPoint>());
    if (model == Model::corotated) return work(Kernels<CorotatedPoint>());
    work(Kernels<StvkPoint>());
}

template <class T>
void find_chunk_forces(const Chunk<T>& chunk, SlotValue<T>* forces) {
    with_material(chunk.model, [&](auto material) { material.find_forces(chunk, forces); });
}

inline void multiply_chunk(const Chunk<double>& chunk, const Vec3* direction, Vec3* product) {
    with_material(chunk.model, [&](auto material) { material.multiply(chunk, direction, product); });
}

inline void bound_chunk_moduli(const Chunk<float>& chunk, Lane<float>* moduli) {
    with_material(chunk.model, [&](auto material) { material.bound_moduli(chunk, moduli); });
}

}  // namespace sim::soft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::soft {

void find_forces(const Chunk<float>& chunk, VectorRow* forces) {
    SIM_ON_VECTOR_PATH(find_chunk_forces<float>)(chunk, forces);
}

void find_forces(const Chunk<double>& chunk, Vec3* forces) {
    SIM_ON_VECTOR_PATH(find_chunk_forces<double>)(chunk, forces);
}

void multiply(const Chunk<double>& chunk, const Vec3* direction, Vec3* product) {
    SIM_ON_VECTOR_PATH(multiply_chunk)(chunk, direction, product);
}

void bound_moduli(const Chunk<float>& chunk, Lane<float>* moduli) {
    SIM_ON_VECTOR_PATH(bound_chunk_moduli)(chunk, moduli);
}

}  // namespace sim::soft
#endif
