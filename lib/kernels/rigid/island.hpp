// Bodies that may meet in a step, copied out of the scene so that they can take it by themselves, and again
// if need be.
#pragma once

#include "kernels/collision/swept_colliders.hpp"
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

    /// The history of a selection, in a scene of `body_count` bodies that begins with it.
    History select(const Selection& selection, std::size_t body_count) const;
    /// Puts the history of a selection back. Its contacts are appended, so they are no longer in order.
    void store(const Selection& selection, const History& own);
};

/// Brings contacts into the order of their pairs, given that those before `sorted_count` are.
void sort_by_pair(ContactCache& contacts, std::size_t sorted_count, ContactCache& spare);

/// Adds the pair of a joint between `bodies`, unless the two collide.
void exclude_joined(const Joint& joint, const BodyPair& bodies, std::vector<Pair>& excluded);

/// One of so many equal parts of a step.
inline Step part_of(const Step& step, int index, int count) {
    if (count == 1) return step;
    return {step.duration / count, step.gravity, step.index, step.time_at(1.0 * index / count),
            step.time_at((index + 1.0) / count)};
}

/// What all islands of a step share.
struct Surroundings {
    const Model& model;
    const ContactSettings& settings;
    std::span<const CollisionShape> shapes;  ///< by kind of body
    const collision::SweptColliders& obstacles;
};

/// Where a step begins.
struct StepStart {
    const BodyState& state;
    const History& history;
    const Drive& drive;
    const Step& step;
};

struct Island : Selection {
    BodyState state;
    History history;
    Drive drive;
    std::vector<Bounds> paths;  ///< around each body's way through the step
    std::vector<ContactReport> reports;
    int direct_substeps = 0;  ///< that the direct solver has taken

    /// Copies the state, the history and the drive of the selection.
    void load(const StepStart& start);
    /// Copies the results back. Contacts and reports are appended.
    void hand_back(BodyState& scene_state, History& scene_history,
                   std::vector<ContactReport>& scene_reports) const;
};

}  // namespace sim::rigid
