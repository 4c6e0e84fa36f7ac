// An approximate inverse of a solid's matrix M + w K, which is kept for as long as it serves.
//
// To make one costs as much as many solves. A rigid turn does not age it, since it is turned along. The
// shape and the weight for which it was made are state, so a resumed run has the same one.
#pragma once

#include "kernels/core/state.hpp"
#include "kernels/sparse/linear_solver.hpp"

namespace sim::coupling {

class Elastic;

/// The rotation that takes one shape nearest to another.
Mat3 best_turn(std::span<const Vec3> from, std::span<const Vec3> to, std::span<const double> mass);

/// kg. The spring with which an implicit stage holds a point to a given path, where `weight` is that of the
/// solid's stiffness. It is always taut, so it is a part of the preconditioner, and can be far stiffer than a
/// contact's.
double tie_stiffness(double inverse_mass, double weight, double frequency);

class Preconditioner {
public:
    /// Comes before the solves of a substep, whose matrix is `inertia` times M and `weight` times K.
    void prepare(std::span<const Vec3> position, double inertia, double weight);
    /// Turns it with the solid. A stiff one tells the least turn.
    void turn_to(std::span<const Vec3> position, std::span<const double> mass);
    /// False if rounding has made the matrix singular.
    [[nodiscard]] bool solve(Elastic& solid, std::span<const Vec3> right, std::span<Vec3> solution);

    /// Tells how many solves the substep took. Once those beyond the fewest have cost as much as a new one
    /// would, it is made anew.
    void count_solves(double count);
    void discard() { age_.weight = 0; }

    void list_fields(const StateVisitor& visit) {
        visit("linearized_at", made_at_);
        visit("linearization", age_);
    }
    bool fits(std::size_t node_count) const {
        return age_.weight == 0 || (age_.weight > 0 && made_at_.size() == node_count);
    }
    void state_was_replaced() { is_made_ = false; }

private:
    struct Age {
        using Scalar = double;
        double weight = 0;  ///< s²; zero if there is none
        double fewest_solves = 0, wasted_solves = 0;
    };

    void add_ties(Elastic& solid);
    bool make(Elastic& solid);

    std::vector<Vec3> made_at_;
    Age age_;

    bool is_made_ = false;  ///< it is only when it is first used
    sparse::BlockMatrix matrix_;
    std::vector<Vec3> places_;
    std::unique_ptr<sparse::LinearSolver> solver_;
    Mat3 turn_;  ///< from the shape for which it was made to the present one
    double scale_ = 1;
    std::vector<Vec3> turned_;
};

}  // namespace sim::coupling
