// Islands are the sets of bodies that contacts and joints connect. Each sleeps as a whole, and takes as many
// substeps as it should need to stand, doubled as often as its error has asked.
#pragma once

#include "kernels/parallel/buckets.hpp"
#include "kernels/rigid/island.hpp"

namespace sim::rigid {

/// How far the contacts' oscillation may advance in a substep, in radians: about a sixth of a cycle.
inline constexpr double phase_per_substep = 1;

/// An island of more bodies than this is worth sharing out among threads.
inline constexpr std::uint32_t large_island = 512;

/// Islands that are solved together, in the same substeps: a large one alone, or enough small ones to fill
/// the lanes and still fit a core's cache.
struct IslandGroup {
    std::uint32_t substeps = 0;
    /// Its slabs run from the first to the last, which holds what the others leave: all of a small group, and
    /// those contacts of a large one that reach across a slab.
    std::uint32_t first_slab = 0, last_slab = 0;
    bool is_large = false;
};

/// What each body does in a step.
struct IslandPlan {
    std::vector<IslandGroup> groups;
    std::uint32_t slab_count = 0;
    Buckets bodies;                    ///< by slab, then those that fly, and those that sleep
    Buckets contacts;                  ///< by the lower slab of the two bodies, then those that are idle
    Buckets joints;                    ///< by group, then those that sleep
    std::vector<std::uint32_t> slots;  ///< for each body, its place in the order of `bodies`

    /// Bodies with no contact or joint.
    std::span<const std::uint32_t> flying() const { return bodies[slab_count]; }
    std::span<const std::uint32_t> sleeping() const { return bodies[slab_count + 1]; }
    std::span<const std::uint32_t> bodies_of(const IslandGroup& group) const {
        const std::uint32_t first = bodies.start(group.first_slab);
        return bodies.order().subspan(first, bodies.start(group.last_slab + 1) - first);
    }

    // Scratch.
    std::vector<std::uint32_t> group_of, slab_of, keys;
    std::vector<double> potentials;
};

/// `step` is a whole one, even if it is then taken in pieces. Bodies that are apart count as asleep.
void plan_islands(const Model& model, const ContactSettings& settings,
                  std::span<const SweptBody> swept_bodies, std::span<const ContactKey> contacts,
                  std::span<const std::uint8_t> is_apart, std::span<const Wrench> loads, const Step& step,
                  std::span<Activity> activity, IslandPlan& plan);

}  // namespace sim::rigid
