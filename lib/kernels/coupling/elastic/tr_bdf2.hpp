// Implicit substeps for an island's solids: TR-BDF2 (Bank et al. 1985). It is of second order and gentle to
// vibration, while what is far too quick for the substep dies at once. Both its stages are of second order
// too, without which a stiff solid would lose its spin.
#pragma once

#include "kernels/coupling/elastic/newton.hpp"

namespace sim::coupling {

/// Scratch.
class TrBdf2 {
public:
    TrBdf2(Unknowns& unknowns, Links& links) : unknowns_(unknowns), links_(links), newton_(unknowns, links) {}

    struct Outcome {
        bool is_solved = false;
        /// J in the difference of the velocities from those of a first-order rule.
        double error = infinity;
        /// m/s by which contacts have changed the velocity of a solid or a body between the stages.
        double jolt = 0;
        int solves = 0;
        int newton_steps = 0;  ///< of the slower stage
    };

    /// J in wrong velocities.
    struct Allowance {
        double of_substep = 0, of_newton = 0;
    };

    /// The sheets and the bodies have taken it already. For the `firmness`, see Stage.
    Outcome take_substep(int substep, const Interval& interval, std::span<Shift> shifts,
                         const Allowance& allowed, double firmness);

private:
    void prepare();
    bool solve_stage(double substeps, double weight);
    bool take_first_stage(std::span<Shift> shifts);
    bool take_second_stage(std::span<Shift> shifts);
    double error_of(const Unknowns::Part& part, bool is_held, double enough);
    double error_of_turning(const Unknowns::Part& part) const;
    void measure(Outcome& outcome, double enough);

    Unknowns& unknowns_;
    Links& links_;
    Newton newton_;
    Interval interval_;
    int substep_ = 0;
    double seconds_ = 0;  ///< d h
    double tolerance_ = 0, firmness_ = 1;
    int newton_steps_ = 0;
    bool is_held_ = false;     ///< by pins or contacts
    bool was_loaded_ = false;  ///< by contacts, in the first stage
    std::vector<double> mass_;
    std::vector<Vec3> free_;
    std::vector<Vec3> start_;  ///< m: where a node starts the substep, and then its base in the second stage
    std::vector<Vec3> first_gain_;  ///< m/s, half of what a node gained in the first stage
    std::vector<Vec3> error_;       ///< m/s
    std::vector<Vec3> first_impulses_;
};

}  // namespace sim::coupling
