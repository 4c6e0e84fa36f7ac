#include "kernels/rigid/contact/islands.hpp"

#include <algorithm>

#include "kernels/geometry/topology.hpp"

namespace sim::rigid {
namespace {

constexpr std::uint32_t fewest_substeps = 4, fewest_substeps_with_joints = 16;
constexpr std::uint32_t most_substeps = 128, most_substeps_when_large = 32, large_island = 512;

/// How far contacts may give under their load, as a share of the bodies' size. A few bodies can form a free
/// column, which buckles unless it is stiff; thousands brace each other, and so do joints.
constexpr double strain_per_body = 2e-6, least_strain = 4e-4, most_strain = 5e-3;

/// A change of stiffness jolts a stack, so an island keeps its substeps until it needs less than this share.
constexpr double hysteresis = 0.35;

struct Island {
    std::uint32_t bodies = 0, joints = 0, last_substeps = 0;
    std::uint32_t group = no_index;
    bool touches_collider = false, is_awake = false;
    double mass = 0, size = 0;
    double frailty = 0;                       ///< the sum of 1 / (mass · size²)
    double low = infinity, high = -infinity;  ///< of the potential −g·x
};

/// Contacts are springs of some angular frequency ω on the masses that they join, so under the weight of n
/// such masses they give by n g / ω². Each halving of the substep doubles the ω that can be solved.
std::uint32_t substeps_for(const Island& island, const Step& step) {
    const double count = island.bodies, body_weight = length(step.gravity) * island.size / count;
    const double potential = max(island.high - island.low + body_weight, island.joints * body_weight) / 2;
    const bool hangs_together = 2 * island.joints >= island.bodies;
    const double strain =
        hangs_together ? most_strain : clamp(count * strain_per_body, least_strain, most_strain);
    const double frequency = sqrt(potential * (island.mass / count) * (island.frailty / count) / strain);
    const double wanted = frequency * step.duration / phase_per_substep;

    const std::uint32_t most = island.bodies > large_island ? most_substeps_when_large : most_substeps;
    std::uint32_t substeps = island.joints > 0 ? fewest_substeps_with_joints : fewest_substeps;
    while (substeps < most &&
           (substeps < wanted || (substeps < island.last_substeps && 2 * substeps * hysteresis < wanted))) {
        substeps *= 2;
    }
    return substeps;
}

std::uint32_t group_for(std::uint32_t substeps, std::vector<IslandGroup>& groups) {
    const auto found = std::ranges::find(groups, substeps, &IslandGroup::substeps);
    if (found != groups.end()) return static_cast<std::uint32_t>(found - groups.begin());
    groups.push_back({substeps});
    return static_cast<std::uint32_t>(groups.size() - 1);
}

Grouping connect_bodies(const Model& model, std::span<const ContactKey> contacts) {
    const std::size_t count = model.bodies.count();
    DisjointSets sets(count);
    for (const ContactKey& contact : contacts) {
        if (contact.point_count > 0 && contact.pair.b < count) sets.join(contact.pair.a, contact.pair.b);
    }
    for (const Joint& joint : model.joints) {
        if (joint.bodies[1] != the_world) sets.join(joint.bodies[0], joint.bodies[1]);
    }
    return sets.groups();
}

std::vector<Island> survey(const Model& model, const Grouping& grouping, std::span<const Mover> movers,
                           std::span<const ContactKey> contacts, const Step& step, const Activity& activity) {
    std::vector<Island> islands(grouping.count());
    for (std::size_t body = 0; body < model.bodies.count(); ++body) {
        Island& island = islands[grouping.group_of[body]];
        const BodyKind& kind = model.bodies[body];
        const double potential = -dot(step.gravity, movers[body].center);
        ++island.bodies;
        island.last_substeps = max(island.last_substeps, activity.substeps[body]);
        island.is_awake |= activity.still_time[body] < time_to_fall_asleep;
        island.mass += kind.mass;
        island.size += kind.size;
        island.frailty += 1 / (kind.mass * square(kind.size));
        island.low = min(island.low, potential);
        island.high = max(island.high, potential);
    }
    for (const ContactKey& contact : contacts) {
        if (contact.point_count == 0 || contact.pair.b < model.bodies.count()) continue;
        Island& island = islands[grouping.group_of[contact.pair.a]];
        island.touches_collider = true;
        island.is_awake |= !movers[contact.pair.b].is_at_rest;
    }
    for (const Joint& joint : model.joints) {
        Island& island = islands[grouping.group_of[joint.bodies[0]]];
        ++island.joints;
        if (joint.motor) island.is_awake |= joint.motor->speed.at(step.time_at(0.5)) != 0;
    }
    return islands;
}

}  // namespace

void plan_islands(const Model& model, const ContactSettings& settings, std::span<const Mover> movers,
                  std::span<const ContactKey> contacts, const Step& step, Activity& activity,
                  IslandPlan& plan) {
    plan.flying.clear();
    plan.sleeping.clear();
    for (IslandGroup& group : plan.groups) {
        group.bodies.clear();
        group.contacts.clear();
        group.joints.clear();
    }
    const Grouping grouping = connect_bodies(model, contacts);
    std::vector<Island> islands = survey(model, grouping, movers, contacts, step, activity);
    const auto is_alone = [](const Island& island) {
        return island.bodies == 1 && island.joints == 0 && !island.touches_collider;
    };
    for (Island& island : islands) {
        if (is_alone(island) || !island.is_awake) continue;
        island.group =
            group_for(settings.substeps ? *settings.substeps : substeps_for(island, step), plan.groups);
    }

    for (std::uint32_t body = 0; body < model.bodies.count(); ++body) {
        const Island& island = islands[grouping.group_of[body]];
        if (island.group != no_index) {
            plan.groups[island.group].bodies.push_back(body);
            activity.substeps[body] = plan.groups[island.group].substeps;
        } else if (is_alone(island)) {
            plan.flying.push_back(body);
            activity.substeps[body] = 0;
        } else {
            plan.sleeping.push_back(body);
        }
    }
    for (std::uint32_t index = 0; index < contacts.size(); ++index) {
        const std::uint32_t group = islands[grouping.group_of[contacts[index].pair.a]].group;
        if (group != no_index && contacts[index].point_count > 0)
            plan.groups[group].contacts.push_back(index);
    }
    for (std::uint32_t index = 0; index < model.joints.size(); ++index) {
        const std::uint32_t group = islands[grouping.group_of[model.joints[index].bodies[0]]].group;
        if (group != no_index) plan.groups[group].joints.push_back(index);
    }
}

}  // namespace sim::rigid
