// What all islands of a step share.
#pragma once

#include "kernels/collision/swept_colliders.hpp"
#include "kernels/rigid/collision_shapes.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

/// One of so many equal parts of a step.
inline Step part_of(const Step& step, int index, int count) {
    if (count == 1) return step;
    return {step.duration / count, step.gravity, step.index, step.time_at(1.0 * index / count),
            step.time_at((index + 1.0) / count)};
}

struct Surroundings {
    const Model& model;
    const ContactSettings& settings;
    std::span<const CollisionShape> shapes;  ///< by kind of body
    const collision::SweptColliders& obstacles;
};

}  // namespace sim::rigid
