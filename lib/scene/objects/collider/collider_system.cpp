#include "scene/objects/collider/collider_system.hpp"

#include <memory>

namespace sim::scene {

std::size_t ColliderSystem::add(std::string name, Collider collider, Track<Vec3> position,
                                Track<Quat> rotation) {
    paths_.push_back({std::move(name), std::move(position), std::move(rotation)});
    collider.pose = poses_.emplace_back(paths_.back().at(0));
    colliders_.push_back(std::move(collider));
    return colliders_.size() - 1;
}

std::size_t ColliderSystem::add_driven(std::string name) {
    const std::size_t index = add(std::move(name), {}, {}, {});
    paths_.back().is_driven = true;
    return index;
}

void ColliderSystem::step(const Step& step) {
    for (std::size_t i = 0; i < colliders_.size(); ++i) {
        if (paths_[i].is_driven) continue;
        const Pose end = paths_[i].at(step.end_time);
        colliders_[i].move(poses_[i], end, step.duration);
        poses_[i] = end;
    }
}

std::unique_ptr<System> make_collider_system() { return std::make_unique<ColliderSystem>(); }

}  // namespace sim::scene
