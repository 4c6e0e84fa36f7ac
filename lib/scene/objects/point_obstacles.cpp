#include "scene/objects/point_obstacles.hpp"

#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/rigid/rigid_system.hpp"
#include "scene/setup.hpp"

namespace sim::scene {

PointObstacles::PointObstacles(const Setup& setup, bool with_bodies)
    : colliders_(&setup.shared<ColliderSystem>()),
      bodies_(with_bodies ? &setup.shared<RigidSystem>() : nullptr) {}

std::span<const Collider> PointObstacles::gather() {
    gathered_.assign(colliders_->colliders().begin(), colliders_->colliders().end());
    for (std::size_t body = 0; bodies_ != nullptr && body < bodies_->model().bodies.count(); ++body)
        gathered_.push_back(bodies_->moving_body(body).collider);
    return gathered_;
}

}  // namespace sim::scene
