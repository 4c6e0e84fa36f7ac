// Poisson's equation on some cells of a grid, by conjugate gradients under one multigrid V-cycle (McAdams,
// Sifakis and Teran 2010). A cell's equation is
//
//     anchor × x + Σ over its faces of coupling × (x − the neighbour's x) = right side.
//
// A coarse cell joins eight, and takes half the sum of their couplings to each neighbour, which is what the
// equation would give it there. So thin walls and cut cells stay in all levels (Weber, Mueller-Roemer, Stork
// and Fellner 2015). The smoother is two Jacobi sweeps with Chebyshev's weights, which fill all vector lanes
// and need no order.
#pragma once

#include <vector>

#include "kernels/fields/cell_grid.hpp"

namespace sim {

struct PoissonLevel {
    explicit PoissonLevel(const CellGrid& own_grid);

    /// Copies a field's cells to their ghosts beyond the periodic sides.
    void wrap(Field& field) const {
        for (const auto& [ghost, cell] : wraps) field[ghost] = field[cell];
    }

    CellGrid grid;
    std::vector<Strip> strips;  ///< that hold an unknown
    std::vector<std::array<std::int32_t, 2>> wraps;
    FaceFields coupling;  ///< zero but between two unknowns
    Field anchor;
    Field diagonal, inverse;  ///< zero where there is no unknown
    Field right_side, solution, spare;
    FieldOf<std::uint8_t> is_listed;  ///< by a strip's index over its length
};

/// Scratch.
class Poisson {
public:
    /// Adds something symmetric to the product of the equations with a field.
    using Addition = FunctionRef<void(const Field& of, Field& product)>;

    explicit Poisson(const CellGrid& grid);

    /// Clears the equations, for unknowns within these strips. Fill `coupling` and `anchor` of what it
    /// returns.
    PoissonLevel& begin(std::vector<Strip> strips);
    void prepare();

    const PoissonLevel& equations() const { return levels_.front(); }
    /// To be filled before each solve, with zero where there is no unknown.
    Field& right_side() { return levels_.front().right_side; }

    /// Stops once the error's energy is the square of `tolerance` times the solution's. The solution's
    /// periodic ghosts are filled. Returns the number of iterations.
    int solve(Field& solution, double tolerance, Addition addition);

private:
    void cycle(std::size_t level);

    std::vector<PoissonLevel> levels_;
    Field direction_, product_;
};

/// The arithmetic, in vector lanes.
namespace poisson {

void find_diagonal(PoissonLevel& level);
/// From a solution of zero. Leaves the residual in `spare`.
void smooth_down(PoissonLevel& level);
void restrict_residual(const PoissonLevel& fine, PoissonLevel& coarse);
void add_correction(const PoissonLevel& coarse, PoissonLevel& fine);
void smooth_up(PoissonLevel& level);

void multiply(const PoissonLevel& level, const Field& field, Field& product);
double dot(std::span<const Strip> strips, const Field& one, const Field& other);
/// `sum` becomes `kept` times itself and `added` times the other.
void combine(std::span<const Strip> strips, float kept, Field& sum, float added, const Field& other);

}  // namespace poisson

}  // namespace sim
