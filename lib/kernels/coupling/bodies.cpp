#include "kernels/coupling/bodies.hpp"

namespace sim::coupling {

Collider moving_solid(const Body& body, const BodyMotion& motion) {
    const auto& [pose, velocity, spin] = motion;
    return {body.solid, body.surface, pose, velocity - cross(spin, rotate(pose.rotation, body.center)), spin};
}

Sweep sweep_of(const BodySolver& bodies, std::size_t index, const Step& step) {
    if (bodies.is_away(index)) return {};
    const BodyMotion motion = bodies.motion(index);
    const Bounds bounds = bodies.body(index).solid->bounds().placed(motion.pose);
    const double radius = length(bounds.size());
    // However fast it spins, it stays within its diagonal of the centre.
    const double swing = min(length(motion.angular_velocity) * radius, radius / step.duration);
    return {bounds, length(motion.velocity) + swing + bodies.top_acceleration(index, step) * step.duration};
}

}  // namespace sim::coupling
