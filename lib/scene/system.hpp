// A solver as the world sees it.
#pragma once

#include <string>

#include "kernels/core/state.hpp"
#include "kernels/core/step.hpp"

namespace sim::scene {

class Keys;
class Setup;

/// Systems are stepped in this order.
enum class Phase { tracks, skeletons, deformers, fluids, coupling, rigid_bodies, agents, particles };

/// Holds a model, a state and scratch, for one object or for all of a kind.
class System {
public:
    virtual ~System() = default;

    virtual Phase phase() const = 0;

    /// A shared system may have keys at the top level of the scene.
    virtual void declare(Keys& /*keys*/) {}

    /// Called in the order of the phases once every object has added its elements, if any has.
    /// An InvalidSetting thrown here is reported at its key from the top of the scene.
    virtual void start(Setup& /*setup*/) {}

    /// Likewise, once all have started.
    virtual void after_start(Setup& /*setup*/) {}

    /// May throw Divergence. The world itself looks for NaN and infinity in the state.
    virtual void step(const Step& step) = 0;

    virtual void list_fields(const StateVisitor& visit) = 0;

    /// Called after the fields were overwritten from a checkpoint, to drop whatever was derived from them.
    virtual void state_was_replaced() {}

    /// Frees the memory that only stepping needs. A later step gives the same result.
    virtual void release_scratch() {}

    /// What a user can do when the system diverges.
    virtual std::string remedy() const {
        return "raise time.steps_per_frame, or lower the speeds and forces";
    }
};

}  // namespace sim::scene
