// The boids that some others may see, eight at a time. For *_simd.cpp files, after
// kernels/parallel/each_vector_path.hpp.
#if defined(SIM_BOIDS_CANDIDATE_LANES_HPP) == defined(HWY_TARGET_TOGGLE)  // once for each vector path
#ifdef SIM_BOIDS_CANDIDATE_LANES_HPP
#undef SIM_BOIDS_CANDIDATE_LANES_HPP
#else
#define SIM_BOIDS_CANDIDATE_LANES_HPP
#endif

#include "kernels/boids/perception.hpp"
#include "kernels/parallel/lane_sets.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::boids::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

using Vectors = Vector3<Floats>;

template <class Column>
inline Vectors load(const Vector3<Column>& columns, std::size_t first) {
    return {Floats::load(&columns.x[first]), Floats::load(&columns.y[first]),
            Floats::load(&columns.z[first])};
}

template <class Column>
inline void store(const Vectors& eight, Vector3<Column>& columns, std::size_t first) {
    eight.x.store(&columns.x[first]);
    eight.y.store(&columns.y[first]);
    eight.z.store(&columns.z[first]);
}

template <class Column>
inline Vectors in_every_lane(const Vector3<Column>& columns, std::size_t index) {
    return {Floats(columns.x[index]), Floats(columns.y[index]), Floats(columns.z[index])};
}

/// Eight positions from `first` on, less an origin, in single precision.
template <class Column>
inline Vectors offsets_from(const Vector3<Column>& columns, std::size_t first,
                            const Vector3<Doubles>& origin) {
    return {to_floats(Doubles::load(&columns.x[first]) - origin.x),
            to_floats(Doubles::load(&columns.y[first]) - origin.y),
            to_floats(Doubles::load(&columns.z[first]) - origin.z)};
}

/// Copies of the boids in some runs of the grid, with their positions as offsets from a point near them all.
/// Each run starts a new eight, and its last is filled up with boids that are infinitely far away.
struct Candidates {
    /// This many candidates stay in the first-level cache.
    static constexpr std::size_t most_eights = 80, capacity = most_eights * lane_count;

    alignas(32) Vector3<std::array<float, capacity + lane_count>> offset, velocity;
    std::array<float, most_eights> least_x{}, greatest_x{};  ///< outer bounds of each eight's offsets
    std::size_t eights = 0;

    /// Takes as many from the start of a run as there is room for, and returns the rest.
    NeighborGrid::Run add(const SortedFlock& flock, NeighborGrid::Run run, const Vector3<Doubles>& origin) {
        const auto pointers_to = []<class T>(const Vector3<std::vector<T>>& columns) {
            return Vector3<const T*>{columns.x.data(), columns.y.data(), columns.z.data()};
        };
        const auto positions = pointers_to(flock.position);
        const auto velocities = pointers_to(flock.rounded_velocity);
        std::size_t eight = eights;
        const auto taken = min<std::uint32_t>(run.end - run.begin, (most_eights - eight) * lane_count);
        for (std::size_t slot = run.begin; slot < run.begin + taken; slot += lane_count, ++eight) {
            const Vectors offsets = offsets_from(positions, slot, origin);
            store(load(velocities, slot), velocity, eight * lane_count);
            store(offsets, offset, eight * lane_count);
            least_x[eight] = least(offsets.x);
            greatest_x[eight] = greatest(offsets.x);
        }
        Floats(infinity).store(&offset.x[eights * lane_count + taken]);
        eights = eight;
        return {run.begin + taken, run.end};
    }
};

/// Some of the candidates, by their places in its columns.
using Shortlist = std::span<const std::uint16_t>;

}  // namespace sim::boids::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
