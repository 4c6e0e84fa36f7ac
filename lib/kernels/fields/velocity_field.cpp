#include "kernels/fields/velocity_field.hpp"

namespace sim {

VelocityField::VelocityField(const std::vector<Flow>& flows, double time) {
    for (const Flow& flow : flows) {
        if (const auto* uniform = std::get_if<UniformFlow>(&flow)) {
            uniform_ += uniform->velocity.at(time);
        } else if (const auto* vortex = std::get_if<VortexFlow>(&flow)) {
            vortices_.push_back({vortex->center.at(time), vortex->axis, square(vortex->radius),
                                 2 * vortex->radius * vortex->speed});
        } else {
            grids_.push_back(&std::get<GridFlow>(flow));
        }
    }
}

Vec3 VelocityField::interpolate(const GridFlow& grid, const Vec3& point) {
    std::size_t first = 0, stride = 1;
    Vector3<std::size_t> to_next;  // stays 0 along an axis of one node
    Vec3 fraction;
    for (int axis = 0; axis < 3; stride *= grid.resolution[axis], ++axis) {
        const double cells = grid.resolution[axis] - 1;
        if (cells == 0) continue;
        const double along = (point[axis] - grid.bounds.low[axis]) / grid.bounds.size()[axis];
        const double place = clamp(along, 0.0, 1.0) * cells, cell = min(floor(place), cells - 1);
        first += static_cast<std::size_t>(cell) * stride;
        to_next[axis] = stride;
        fraction[axis] = place - cell;
    }
    const auto on_edge = [&](std::size_t node) {
        return mix(grid.velocities[node], grid.velocities[node + to_next.x], fraction.x);
    };
    const auto on_face = [&](std::size_t node) {
        return mix(on_edge(node), on_edge(node + to_next.y), fraction.y);
    };
    return mix(on_face(first), on_face(first + to_next.z), fraction.z);
}

}  // namespace sim
