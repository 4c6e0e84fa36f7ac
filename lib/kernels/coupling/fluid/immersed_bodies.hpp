// The copy of the bodies on which a fluid takes its step.
//
// In each substep their own solver first predicts it under the fluid's last load. The fluid takes any change
// of that load to move them as free bodies, and the solver then takes the substep again. So joints and
// contacts hold, and a steady load is felt without lag. A body that is joined to the world alone, such as a
// gate or a wheel, is tried in all six directions and yields only as it has shown. Bodies that are joined to
// each other are not: they would yield more together than each has alone, which is unstable.
#pragma once

#include "kernels/coupling/mobility.hpp"

namespace sim::coupling {

class ImmersedBodies {
public:
    /// Copies the bodies that may reach `region`, and all that they may meet. `solver` may be null.
    /// `last_loads` is state: the N and N·m of this fluid on each body in its last substep.
    ImmersedBodies(BodySolver* solver, std::span<const Collider> colliders, const Step& step,
                   const Bounds& region, std::vector<Wrench>& last_loads);

    std::size_t count() const { return indices_.size(); }
    /// In the solver.
    std::uint32_t index(std::size_t place) const { return indices_[place]; }
    const Body& body(std::size_t place) const { return bodies_[place]; }
    bool is_jointed(std::size_t place) const { return ties_[place] != Tie::none; }
    /// Between substeps.
    Collider solid(std::size_t place) const { return moving_solid(bodies_[place], copy_->motion(place)); }
    const Restraint& restraint(std::size_t place) const { return restraints_[place]; }

    /// Gives the velocities that they would end the substep with, without the fluid.
    void predict(double elapsed, double seconds, std::span<Twist> velocities);
    /// Takes the substep under the fluid's impulses, with which that expects the velocities.
    void correct(std::span<const Wrench> impulses, std::span<const Twist> velocities);
    /// Comes after the last substep.
    void lay_loads();

private:
    enum class Tie : std::uint8_t { none, to_world, to_body };

    void advance();
    Twist velocity_of(std::size_t place) const;
    void find_restraint(std::size_t place, const Twist& predicted);
    Wrench kick_of(std::size_t place, const Wrench& impulse, const Twist& velocity) const;

    BodySolver* solver_;
    Step step_;
    std::span<Wrench> last_loads_;
    std::vector<std::uint32_t> indices_;
    std::vector<Body> bodies_;
    std::vector<Tie> ties_;
    std::unique_ptr<DetachedBodies> copy_;
    std::vector<Wrench> from_deformables_;  ///< N and N·m in the last step, which is the guess for this one

    double elapsed_ = 0, seconds_ = 0;
    std::vector<BodyMotion> at_start_;  ///< of the substep
    std::vector<Load> loads_;
    std::vector<Restraint> restraints_;
    std::vector<Wrench> impulses_, their_integrals_;  ///< of the step so far, and over its time
};

}  // namespace sim::coupling
