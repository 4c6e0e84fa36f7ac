// Carries bodies into the substeps, through them, and out again.
#pragma once

#include <span>

#include "kernels/rigid/bodies.hpp"
#include "kernels/rigid/heap/motion.hpp"

namespace sim::rigid {

/// Each function works on the given slots alone, so threads may share them out.
class Integrator {
public:
    /// `order` has the body of each slot, of which it will be given those in `all`. `loads` are by body or
    /// empty, and the substeps last `seconds` together.
    Integrator(const Bodies& model, std::span<const std::uint32_t> order, const Slots& all,
               std::span<const Wrench> loads, SolverBodies& bodies, const Substep& substep, double seconds);

    void load(const Slots& slots, const BodyState& state) const;
    /// Adds gravity, loads, damping, the gyroscopic torque, and the impulses of the substep before as a first
    /// guess.
    void accelerate(const Slots& slots) const;
    void move(const Slots& slots) const;
    void store(const Slots& slots, BodyState& state, std::span<BodyAccount> accounts) const;

private:
    /// What a substep does to one kind of body.
    struct Coefficients {
        Vec3 inverse_root_moments;
        Vec3f gyroscopic;
        float linear_decay = 1, angular_decay = 1;
    };

    const Coefficients& coefficients_of(std::uint32_t slot) const {
        return coefficients_[is_by_slot_ ? slot - first_slot_ : model_.kind_of[order_[slot]]];
    }

    const Bodies& model_;
    std::span<const std::uint32_t> order_;
    std::span<const Wrench> loads_;
    SolverBodies& bodies_;
    /// By kind, or by slot if the scene has more kinds than there are bodies here.
    std::vector<Coefficients> coefficients_;
    bool is_by_slot_;
    std::uint32_t first_slot_;
    double seconds_;
    float duration_;
    Vec3f fall_;  ///< m/s gained in a substep
};

}  // namespace sim::rigid
