// How a clamped strand yields across itself to steady forces in a short interval, roughly.
//
// In a step H of backward Euler, a straight beam gains (M + α D)⁻¹ M of the velocities that free nodes would.
// D is the fourth difference and α = H² EI / ρA l⁴, so the matrix has five diagonals.
#pragma once

#include <span>
#include <utility>

#include "kernels/math/vector.hpp"

namespace sim::rods {

/// A node's row of the factor L D Lᵀ of that matrix.
struct Yielding {
    double near = 0, far = 0;  ///< of L, toward the two nodes before
    double over_pivot = 0;
};

/// Fills the rows of a strand's nodes. Returns the share of a free mass's gain that its slowest vibration
/// has.
inline double factorize_yielding(double alpha, std::span<Yielding> rows) {
    const std::size_t last = rows.size() - 1;
    rows[0] = {};
    for (std::size_t node = 1; node <= last; ++node) {
        // The joints before it, at it and after it. The clamp's is half as long.
        const double before = node == 1 ? 2 : 1, own = node < last ? 1 : 0, after = node + 1 < last ? 1 : 0;
        const Yielding &previous = rows[node - 1], &earlier = rows[node > 1 ? node - 2 : 0];
        const double far = node > 2 ? alpha : 0,
                     near = (node > 1 ? -2 * alpha * (1 + own) : 0) - far * previous.near;
        Yielding row{near * previous.over_pivot, far * earlier.over_pivot};
        row.over_pivot = 1 / ((node < last ? 1 : 0.5) + alpha * (before + 4 * own + after) - near * row.near -
                              far * row.far);
        rows[node] = row;
    }
    constexpr double first_mode = 1.875;
    return 1 / (1 + alpha * square(square(first_mode / static_cast<double>(last))));
}

/// Turns the velocities that free nodes would gain into those that the strand's do.
inline void apply_yielding(std::span<const Yielding> rows, std::span<Vec3> gains) {
    gains.front() = {};
    gains.back() *= 0.5;
    Vec3 previous, earlier;
    for (std::size_t node = 1; node < rows.size(); ++node) {
        gains[node] -= earlier * rows[node].far + previous * rows[node].near;
        earlier = std::exchange(previous, gains[node]);
    }
    Vec3 from_next, from_after_next;
    for (std::size_t node = rows.size() - 1; node > 0; --node) {
        gains[node] = gains[node] * rows[node].over_pivot - from_next;
        from_next =
            std::exchange(from_after_next, gains[node] * rows[node].far) + gains[node] * rows[node].near;
    }
}

}  // namespace sim::rods
