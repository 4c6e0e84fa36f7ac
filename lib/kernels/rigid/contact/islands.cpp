#include "kernels/rigid/contact/islands.hpp"

#include <map>

#include "kernels/geometry/topology.hpp"

namespace sim::rigid {
namespace {

constexpr std::uint32_t fewest_substeps = 4, fewest_substeps_with_joints = 16;
constexpr std::uint32_t most_substeps = 128, most_substeps_when_large = 32;
constexpr std::uint32_t bodies_per_group = 256;

/// How far contacts may give under their load, as a share of the bodies' size. A few bodies can form a free
/// column, which buckles unless it is stiff; thousands brace each other, and so do joints.
constexpr double strain_per_body = 1.25e-6, least_strain = 2.5e-4, most_strain = 3e-3;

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

/// Hands out groups in the order of the islands.
class GroupFiller {
public:
    explicit GroupFiller(std::vector<IslandGroup>& groups) : groups_(groups) {
        for (IslandGroup& group : groups) {
            group.bodies.clear();
            group.contacts.clear();
            group.joints.clear();
        }
    }

    std::uint32_t place(std::uint32_t bodies, std::uint32_t substeps) {
        if (bodies > large_island) return start_group(substeps, true);
        OpenGroup& open = open_[substeps];
        if (open.bodies == 0 || open.bodies + bodies > bodies_per_group)
            open = {start_group(substeps, false), 0};
        open.bodies += bodies;
        return open.group;
    }

private:
    struct OpenGroup {
        std::uint32_t group = 0, bodies = 0;
    };

    std::uint32_t start_group(std::uint32_t substeps, bool is_large) {
        if (count_ == groups_.size()) groups_.emplace_back();
        groups_[count_].substeps = substeps;
        groups_[count_].is_large = is_large;
        return count_++;
    }

    std::vector<IslandGroup>& groups_;
    std::uint32_t count_ = 0;
    std::map<std::uint32_t, OpenGroup> open_;  ///< by substeps
};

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
    plan.slots.resize(model.bodies.count());
    GroupFiller filler(plan.groups);
    const Grouping grouping = connect_bodies(model, contacts);
    std::vector<Island> islands = survey(model, grouping, movers, contacts, step, activity);
    const auto is_alone = [](const Island& island) {
        return island.bodies == 1 && island.joints == 0 && !island.touches_collider;
    };
    for (Island& island : islands) {
        if (is_alone(island) || !island.is_awake) continue;
        island.group =
            filler.place(island.bodies, settings.substeps ? *settings.substeps : substeps_for(island, step));
    }

    for (std::uint32_t body = 0; body < model.bodies.count(); ++body) {
        const Island& island = islands[grouping.group_of[body]];
        if (island.group != no_index) {
            plan.slots[body] = static_cast<std::uint32_t>(plan.groups[island.group].bodies.size());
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
