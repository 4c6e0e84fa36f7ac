// Free-form deformation (Sederberg and Parry 1986, "Free-form deformation of solid geometric models"): a box
// is mapped by one Bézier volume, and what is outside it stays. The lattices here serve the extended form
// too.
#pragma once

#include <array>

#include "kernels/deform/deformer.hpp"
#include "kernels/geometry/search/bounds.hpp"

namespace sim::deform {

/// Control points along each axis. Point [i, j, k] is number (k × size[1] + j) × size[0] + i.
using LatticeSize = std::array<std::uint32_t, 3>;

inline constexpr std::uint32_t most_bezier_points = 32;  ///< along an axis of one volume

struct LatticeMove {
    std::array<std::optional<std::uint32_t>, 3> index;  ///< none for all along that axis
    Track<Vec3> offset;                                 ///< m
};

/// The numbers of the points that a move names. `key` is the move's, for errors.
std::vector<std::uint32_t> points_of(const LatticeMove& move, const LatticeSize& size,
                                     const std::string& key);

/// The Bernstein polynomials of degree `count` − 1 at `t`.
template <class T>
SIM_INLINE void bernstein(const T& t, std::uint32_t count, T* values) {
    const T rest = T(1) - t;
    values[0] = T(1);
    for (std::uint32_t degree = 1; degree < count; ++degree) {
        values[degree] = values[degree - 1] * t;
        for (std::uint32_t i = degree - 1; i > 0; --i) values[i] = values[i] * rest + values[i - 1] * t;
        values[0] = values[0] * rest;
    }
}

/// A block of `counts` control points, from `first` on, in a lattice of `size`.
struct BezierVolume {
    const Vec3* first;
    LatticeSize size, counts;

    /// The sum of the points, each times the weights of its i, j and k.
    template <class T>
    SIM_INLINE Vector3<T> sum(const T* of_i, const T* of_j, const T* of_k) const {
        const Vector3<T> zero{T(0), T(0), T(0)};
        Vector3<T> total = zero;
        for (std::uint32_t k = 0; k < counts[2]; ++k) {
            for (std::uint32_t j = 0; j < counts[1]; ++j) {
                const Vec3* const row = first + (k * size[1] + j) * size[0];
                Vector3<T> along = zero;
                for (std::uint32_t i = 0; i < counts[0]; ++i) along += row[i].as<T>() * of_i[i];
                total += along * (of_j[j] * of_k[k]);
            }
        }
        return total;
    }

    /// Each coordinate runs from 0 to 1.
    template <class T>
    SIM_INLINE Vector3<T> at(const Vector3<T>& place) const {
        T weights[3][most_bezier_points];
        for (int axis = 0; axis < 3; ++axis) bernstein(place[axis], counts[axis], weights[axis]);
        return sum(weights[0], weights[1], weights[2]);
    }
};

struct Ffd {
    std::optional<Vec3> min, max;  ///< m; by default those of the mesh
    LatticeSize resolution{4, 4, 4};
    std::vector<LatticeMove> moves;  ///< those of one point add up
};

/// Fills in the corners that were left out.
std::unique_ptr<Deformer> bind(Ffd& settings, const Binding& binding);

/// A point this share of the box outside it counts as inside, however it was rounded.
inline constexpr double lattice_tolerance = 1e-9;

/// Adds to each vertex in the box the value there of a volume of offsets. An even lattice maps its box to
/// itself, so the points' own places are not needed.
void add_offsets(const Bounds& box, const BezierVolume& offsets, std::span<Vec3> vertices);

}  // namespace sim::deform
