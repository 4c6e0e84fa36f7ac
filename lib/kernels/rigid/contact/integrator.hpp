// Carries bodies into the substeps, through them, and out again.
#pragma once

#include <span>

#include "kernels/rigid/bodies.hpp"
#include "kernels/rigid/contact/motion.hpp"

namespace sim::rigid {

/// Each function works on the listed bodies alone, so threads may share the list out.
class Integrator {
public:
    using List = std::span<const std::uint32_t>;

    Integrator(const Bodies& model, SolverBodies& bodies, const Substep& substep);

    void load(List list, const BodyState& state) const;
    /// Adds gravity, damping, the gyroscopic torque, and the impulses of the substep before as a first guess.
    void accelerate(List list) const;
    void move(List list) const;
    void store(List list, BodyState& state) const;

private:
    /// For one kind of body and one substep.
    struct Coefficients {
        Vec3 inverse_root_moments;
        Vec3f gyroscopic;
        float linear_decay = 1, angular_decay = 1;
    };

    const Bodies& model_;
    SolverBodies& bodies_;
    std::vector<Coefficients> kinds_;
    float duration_;
    Vec3f fall_;  ///< m/s gained in a substep
};

}  // namespace sim::rigid
