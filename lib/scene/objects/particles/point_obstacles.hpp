// What boids avoid and particles bounce off.
#pragma once

#include <string>
#include <vector>

#include "kernels/collision/ball/obstacles.hpp"
#include "kernels/core/step.hpp"

namespace sim::coupling {
class Deformable;
}

namespace sim::scene {

class ColliderSystem;

class RigidSystem;
class Setup;

class PointObstacles {
public:
    /// What counts beside the colliders.
    struct Kinds {
        bool bodies = false, cloth = false;
        std::string name;  ///< of the points' object, which bodies may ignore

        auto operator<=>(const Kinds&) const = default;
    };

    /// Objects that meet the same things share them, so that a step gathers them once. Not for use before
    /// System::start.
    static PointObstacles& of(const Setup& setup, Kinds kinds);

    PointObstacles(const Setup& setup, const Kinds& kinds);

    /// The colliders, the rigid bodies and then the cloths, each with its motion through the step being
    /// taken. To be called in every step.
    const collision::ball::Obstacles& during(const Step& step);

    /// Takes the cloths as they are now for the start of the next step.
    void restart();

private:
    struct WatchedSheet {
        coupling::Deformable* deformable;
        std::shared_ptr<const Solid> solid;  ///< at the start of the next step
    };

    std::string name_;
    const ColliderSystem* colliders_ = nullptr;
    const RigidSystem* bodies_ = nullptr;  ///< null if they do not count
    std::vector<WatchedSheet> sheets_;
    std::vector<Collider> gathered_;
    collision::ball::PartCache parts_;
    collision::ball::Obstacles obstacles_;
    std::optional<std::uint64_t> gathered_step_;
};

}  // namespace sim::scene
