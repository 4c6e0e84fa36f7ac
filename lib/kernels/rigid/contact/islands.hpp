// Islands are the sets of bodies that contacts and joints connect. Each sleeps as a whole, and takes as many
// substeps as it needs to stand.
#pragma once

#include "kernels/rigid/collision/contacts.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

/// An island sleeps once each of its bodies has been still for this long, in seconds.
inline constexpr float time_to_fall_asleep = 0.5F;

/// How far an angular frequency of the contacts may turn in a substep, in radians: an eighth of a cycle.
inline constexpr double phase_per_substep = pi / 4;

/// All the islands that take the same number of substeps, which are solved together.
struct IslandGroup {
    std::uint32_t substeps = 0;
    std::vector<std::uint32_t> bodies, contacts, joints;
};

/// What each body does in a step.
struct IslandPlan {
    std::vector<std::uint32_t> flying;  ///< bodies with no contact or joint
    std::vector<std::uint32_t> sleeping;
    std::vector<IslandGroup> groups;
};

/// The history of each body that the plan depends on.
struct Activity {
    std::vector<float> still_time;        ///< s
    std::vector<std::uint32_t> substeps;  ///< that it last took
};

/// `step` is a whole one, even if it is then taken in pieces.
void plan_islands(const Model& model, const ContactSettings& settings, std::span<const Mover> movers,
                  std::span<const ContactKey> contacts, const Step& step, Activity& activity,
                  IslandPlan& plan);

}  // namespace sim::rigid
