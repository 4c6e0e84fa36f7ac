// Implicit substeps for an island's solids: the two-stage rule of Alexander 1977. It is of second order and
// as gentle to vibration as TR-BDF2, whose stability function it shares: a swing of twenty substeps loses
// 0.1% of its size in each. What is far too quick for the substep dies at once. Unlike TR-BDF2 it needs no
// force from the substep's start, which for a contact is not known.
#pragma once

#include "kernels/coupling/elastic/newton.hpp"

namespace sim::coupling {

/// Scratch.
class Sdirk {
public:
    Sdirk(Unknowns& unknowns, Links& links) : unknowns_(unknowns), links_(links), newton_(unknowns, links) {}

    struct Outcome {
        bool is_solved = false;
        /// J in the difference of the velocities from those of a first-order rule.
        double error = infinity;
        /// m/s by which contacts have changed the velocity of a solid or a body between the stages.
        double jolt = 0;
        int solves = 0;
    };

    /// The sheets and the bodies have taken it already. The stages are solved to well within `allowed_error`,
    /// in J.
    Outcome take_substep(int substep, const Interval& interval, std::span<Shift> shifts,
                         double allowed_error);

private:
    void prepare();
    bool solve_stage(double substeps, double lead);
    void set_node(const Unknowns::Part& part, std::size_t node, const Vec3& position, const Vec3& velocity,
                  const Vec3& guess);
    bool take_first_stage(std::span<Shift> shifts);
    bool take_second_stage(std::span<Shift> shifts);
    void measure(Outcome& outcome) const;

    Unknowns& unknowns_;
    Links& links_;
    Newton newton_;
    Interval interval_;
    int substep_ = 0;
    double seconds_ = 0;  ///< of a stage
    double tolerance_ = 0;
    bool is_held_ = false;  ///< by pins or contacts
    std::vector<double> mass_;
    std::vector<Vec3> free_;
    std::vector<Vec3> base_;        ///< m, from which a node moves at its stage's velocity
    std::vector<Vec3> first_gain_;  ///< m/s that a node gained in the first stage
    std::vector<Vec3> error_;       ///< m/s
    std::vector<Vec3> first_impulses_;
};

}  // namespace sim::coupling
