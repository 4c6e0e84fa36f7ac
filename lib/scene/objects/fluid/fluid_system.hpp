// What the systems of all fluids do alike: they gather the solids that a fluid may meet.
#pragma once

#include "kernels/coupling/fluid/boundary.hpp"
#include "scene/system.hpp"

namespace sim::scene {

class ColliderSystem;
class CouplingSystem;
class RigidSystem;

class FluidSystem : public System {
public:
    Phase phase() const final { return Phase::fluids; }
    void after_start(Setup& setup) final;
    void step(const Step& step) final;
    std::string remedy() const override { return "lower the speeds and forces, or give the fluid a way out"; }

    /// Between steps, for Boundary::look_at. It lasts until the next call.
    coupling::Surroundings surroundings_now() const;

protected:
    /// Comes once, when the solids are in their first places. An InvalidSetting is reported at its key from
    /// the top of the scene.
    virtual void begin(Setup& setup) = 0;
    virtual void step_among(const coupling::Surroundings& surroundings, const Step& step) = 0;

private:
    coupling::Surroundings with(std::span<const Collider> colliders) const;

    const ColliderSystem* colliders_ = nullptr;
    const CouplingSystem* coupling_ = nullptr;
    RigidSystem* bodies_ = nullptr;
    double step_duration_ = 0;
    mutable std::vector<Collider> colliders_now_;
};

}  // namespace sim::scene
