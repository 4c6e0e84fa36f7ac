// Explicit substeps for an island's solids: Verlet's rule, with the links solved for the positions in each
// substep and for the velocities at the interval's end (RATTLE, Andersen 1983). It keeps vibration and
// resolves every impact, but a substep must be shorter than the quickest vibration of any element.
#pragma once

#include "kernels/coupling/elastic/links.hpp"

namespace sim::coupling {

/// Scratch.
class Verlet {
public:
    Verlet(Unknowns& unknowns, Links& links) : unknowns_(unknowns), links_(links) {}

    /// The share of their inverse masses with which a damped solid's nodes must be among the unknowns.
    static double mobility_of(const Unknowns::Part& part, double substep);

    /// The sheets and the bodies have taken it already.
    void take_substep(int substep, const Interval& interval, std::span<Shift> shifts);
    /// Brings the velocities, which are half a substep behind, up to the interval's end.
    void finish(const Interval& interval);

private:
    /// Accelerates the nodes of one solid by their forces for `seconds`, and then moves them for `drift`
    /// seconds.
    struct Kick {
        std::span<Vec3> position, velocity;
        std::span<const double> inverse_mass;
        Vec3 fall;        ///< m/s that gravity adds
        double kept = 1;  ///< of a velocity, by damping
        double seconds = 0, drift = 0;

        void operator()(std::size_t first, std::span<const Vec3> forces) const;
    };

    /// For a `share` of a substep.
    Kick kick_of(const Unknowns::Part& part, const Interval& interval, double share, bool drifts) const;
    void kick(const Interval& interval, double share, bool drifts);
    void kick_and_calm(int substep, const Interval& interval);
    void guess_impulses(int substep);
    void add_to_velocities(double substep);

    Unknowns& unknowns_;
    Links& links_;
    std::vector<Vec3> forces_, strides_;
    std::vector<Vec3> loads_;  ///< kg·m by link: the mean of its last impulses
};

}  // namespace sim::coupling
