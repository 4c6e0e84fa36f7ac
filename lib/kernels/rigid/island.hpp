// Bodies that may meet in a step, copied out of the scene so that they can take it by themselves, and again
// if need be.
#pragma once

#include "kernels/rigid/collision_shapes.hpp"
#include "kernels/rigid/direct/joint_constraints.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

/// An island sleeps once each of its bodies has been still for this many microseconds.
inline constexpr std::uint32_t time_to_fall_asleep = 500'000;

/// What the `contact` solver remembers of one body.
struct Activity {
    std::uint32_t still_time = 0;       ///< µs
    std::uint32_t direct_substeps = 0;  ///< that the direct solver would next cut a step into
    std::uint16_t heap_substeps = 0;    ///< that it last took in a heap
    std::uint8_t refinement = 0;        ///< how often its heap's error has doubled the substeps
    std::uint8_t direct_steps = 0;      ///< left before it is tried in a heap again, which failed it
    std::uint16_t is_disturbed = 0;     ///< whether something else has moved it since the last step
    std::uint16_t is_tangled = 0;       ///< whether it is still in what it began in, or was moved into
};

/// What the `contact` solver carries from step to step.
struct History {
    ContactCache contacts;
    std::vector<JointState> joints;
    std::vector<Activity> activity;  ///< by body
};

/// Within it the bodies are numbered from 0, in their order, and the scene's colliders after them.
struct Island {
    std::vector<std::uint32_t> bodies, joints;  ///< their indices in the scene, rising
    BodyState state;
    History history;
    std::vector<Bounds> paths;  ///< around each body's way through the step
    std::vector<ContactReport> reports;

    /// Copies the state and the history of `bodies` and `joints`.
    void load(const BodyState& scene_state, const History& scene_history);
    /// Copies them back. Contacts and reports are appended, so the scene's are no longer in order.
    void store(BodyState& scene_state, History& scene_history,
               std::vector<ContactReport>& scene_reports) const;

    /// The numbers here of a joint's bodies.
    BodyPair bodies_of(const Joint& joint) const;
    /// The number in a scene of so many bodies, of a body or a collider here.
    std::uint32_t in_scene(std::uint32_t swept_body, std::size_t scene_body_count) const;
};

}  // namespace sim::rigid
