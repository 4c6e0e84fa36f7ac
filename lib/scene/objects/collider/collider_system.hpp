// Moves every collider along its tracks, before anything else is stepped.
#pragma once

#include <span>
#include <vector>

#include "kernels/geometry/shapes/collider.hpp"
#include "kernels/math/track.hpp"
#include "scene/system.hpp"

namespace sim::scene {

class ColliderSystem final : public System {
public:
    /// Returns the collider's index.
    std::size_t add(std::string name, Collider collider, Track<Vec3> position, Track<Quat> rotation);

    /// Adds a collider that its owner sets, through `driven`, when it starts and in each of its steps.
    std::size_t add_driven(std::string name);
    Collider& driven(std::size_t index) { return colliders_[index]; }

    /// For the systems of later phases: each at the start of the step being taken, with its motion through
    /// it.
    std::span<const Collider> colliders() const { return colliders_; }

    /// Where a collider is at the end of that step.
    const Pose& pose(std::size_t index) const { return poses_[index]; }
    /// Likewise the whole of it.
    Collider at_end(std::size_t index, double step_duration) const {
        Collider later = colliders_[index].after(step_duration);
        if (!paths_[index].is_driven) later.pose = poses_[index];
        return later;
    }
    /// The object that it belongs to.
    const std::string& owner(std::size_t index) const { return paths_[index].owner; }
    /// Whether it never moves.
    bool is_still(std::size_t index) const {
        return paths_[index].position.current().is_constant() &&
               paths_[index].rotation.current().is_constant();
    }

    Phase phase() const override { return Phase::tracks; }
    void step(const Step& step) override;
    void list_fields(const StateVisitor& visit) override { visit("pose", poses_); }

private:
    struct Path {
        std::string owner;
        Track<Vec3> position;
        Track<Quat> rotation;
        bool is_driven = false;

        Pose at(double time) const { return {position.at(time), rotation.at(time)}; }
    };

    std::vector<Path> paths_;
    std::vector<Pose> poses_;
    std::vector<Collider> colliders_;
};

}  // namespace sim::scene
