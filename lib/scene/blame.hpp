// Which object a divergence is laid to.
#pragma once

#include "kernels/core/errors.hpp"
#include "scene/world.hpp"

namespace sim::scene {

/// Thrown by a shared system that knows which of its objects diverged.
struct ObjectDivergence : Divergence {
    ObjectDivergence(std::string name, const Divergence& cause)
        : Divergence(cause), object(std::move(name)) {}
    std::string object;
};

/// The object that the divergence names, or else that of the system's objects which has the largest number.
const NamedObject& object_to_blame(const Contents& contents, const System& system,
                                   const Divergence& divergence);

}  // namespace sim::scene
