#include "scene/objects/fluid/fluid_system.hpp"

#include "scene/blame.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/coupling/coupling_system.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/setup.hpp"

namespace sim::scene {

void FluidSystem::after_start(Setup& setup) {
    if (colliders_ != nullptr) return;
    colliders_ = &setup.shared<ColliderSystem>();
    coupling_ = &setup.shared<CouplingSystem>();
    bodies_ = &setup.shared<RigidSystem>();
    step_duration_ = setup.settings().time.step_duration();
    begin(setup);
}

coupling::Surroundings FluidSystem::with(std::span<const Collider> colliders) const {
    return {colliders, bodies_->has_started() ? &bodies_->participant() : nullptr, coupling_->deformables()};
}

coupling::Surroundings FluidSystem::surroundings_now() const {
    colliders_now_.clear();
    for (std::size_t index = 0; index < colliders_->colliders().size(); ++index)
        colliders_now_.push_back(colliders_->at_end(index, step_duration_));
    return with(colliders_now_);
}

void FluidSystem::step(const Step& step) {
    try {
        step_among(with(colliders_->colliders()), step);
    } catch (const rigid::BodyDivergence& divergence) {
        throw bodies_->named(divergence);
    }
}

}  // namespace sim::scene
