#include "kernels/skeleton/animation.hpp"

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/math/functions.hpp"

namespace sim::skeleton {
namespace {

/// s. Corrections fade this fast unless the targets need them, so a limb stays as near as it can to its clip.
constexpr double fading_time = 0.25;

/// The joints that turn for an effector, from its own up to its root.
std::vector<std::uint32_t> chain_of(const Effector& effector, const Skeleton& skeleton) {
    std::vector<std::uint32_t> chain;
    if (effector.offset != Vec3{}) chain.push_back(effector.joint);
    for (std::uint32_t joint = effector.joint; joint != effector.root;)
        chain.push_back(joint = *skeleton[joint].parent);
    return chain;
}

void check_effectors(const Settings& settings) {
    const Skeleton& skeleton = settings.skeleton;
    for (std::size_t index = 0; index < settings.effectors.size(); ++index) {
        const Effector& effector = settings.effectors[index];
        const std::string key = "ik." + std::to_string(index) + ".effector",
                          root = '"' + skeleton[effector.root].name + '"';
        if (!skeleton.descends_from(effector.joint, effector.root))
            throw InvalidSetting(key,
                                 '"' + skeleton[effector.joint].name + "\" does not descend from " + root);
        if (effector.joint == effector.root && effector.offset == Vec3{})
            throw InvalidSetting(
                key, "turning " + root + " does not move it; name a joint below, or give an offset");
    }
}

/// Gives the team its limb. `turning` are the joints of the whole skeleton that it turns.
void cut_limb(const Settings& settings, std::span<const std::uint32_t> turning, Team& team) {
    std::set<std::uint32_t> needed;
    for (const std::uint32_t index : team.effectors) {
        std::optional joint = settings.effectors[index].joint;
        while (joint && needed.insert(*joint).second) joint = settings.skeleton[*joint].parent;
    }
    team.joints.assign(needed.begin(), needed.end());
    const auto in_limb = [&](std::uint32_t joint) {
        assert(needed.contains(joint));
        return static_cast<std::uint32_t>(std::ranges::lower_bound(team.joints, joint) - team.joints.begin());
    };
    std::vector<Joint> joints;
    for (const std::uint32_t joint : team.joints) {
        std::optional<std::uint32_t>& parent = joints.emplace_back(settings.skeleton[joint]).parent;
        if (parent) parent = in_limb(*parent);
        team.limits.push_back(settings.limits[joint]);
    }
    team.limb = Skeleton(std::move(joints));
    team.turns.resize(team.joints.size());
    for (const std::uint32_t joint : turning) team.turns[in_limb(joint)] = true;
    for (const std::uint32_t index : team.effectors)
        team.goal_joints.push_back(in_limb(settings.effectors[index].joint));
}

std::vector<Team> form_teams(const Settings& settings) {
    const std::span<const Effector> effectors = settings.effectors;
    const Skeleton& skeleton = settings.skeleton;
    DisjointSets sets(effectors.size());
    std::vector<std::uint32_t> user_of(skeleton.size(), no_index);
    for (std::uint32_t index = 0; index < effectors.size(); ++index) {
        for (const std::uint32_t joint : chain_of(effectors[index], skeleton)) {
            const std::uint32_t other = std::exchange(user_of[joint], index);
            if (other == no_index) continue;
            sets.join(index, other);
            if (effectors[index].solver.method == effectors[other].solver.method) continue;
            throw InvalidSetting("ik." + std::to_string(index) + ".solver",
                                 "ik." + std::to_string(other) + " also turns \"" + skeleton[joint].name +
                                     "\", so the two are solved together and need the same solver");
        }
    }
    std::vector<Team> teams;
    std::vector<std::vector<std::uint32_t>> turning;                 // by team
    std::vector<std::uint32_t> team_of(effectors.size(), no_index);  // for the effector that stands for a set
    for (const std::uint32_t joint : skeleton.order()) {
        if (user_of[joint] == no_index) continue;
        const std::uint32_t first = sets.find(user_of[joint]);
        if (team_of[first] == no_index) {
            team_of[first] = static_cast<std::uint32_t>(teams.size());
            teams.push_back({.solver = effectors[first].solver});
            turning.emplace_back();
        }
        turning[team_of[first]].push_back(joint);
    }
    for (std::uint32_t index = 0; index < effectors.size(); ++index) {
        Team& team = teams[team_of[sets.find(index)]];
        team.effectors.push_back(index);
        team.solver.iterations = max(team.solver.iterations, effectors[index].solver.iterations);
        team.solver.tolerance = min(team.solver.tolerance, effectors[index].solver.tolerance);
    }
    for (std::size_t team = 0; team < teams.size(); ++team) cut_limb(settings, turning[team], teams[team]);
    return teams;
}

/// All that the poses at a moment depend on, besides the corrections.
struct Wish {
    std::vector<Pose> local;
    Pose placement;
    std::vector<Vec3> targets;
    bool operator==(const Wish&) const = default;
};

Wish wish_at(const Settings& settings, double time) {
    const auto pose_of = [&](const JointTracks& tracks) {
        return Pose{tracks.position.at(time) * tracks.unit, tracks.rotation.at(time)};
    };
    Wish wish{.placement = pose_of(settings.placement)};
    if (settings.clip) {
        wish.local = settings.playback.poses_at(time, *settings.clip, settings.skeleton);
    } else {
        for (const JointTracks& tracks : settings.tracks) wish.local.push_back(pose_of(tracks));
    }
    for (std::size_t joint = 0; joint < wish.local.size(); ++joint)
        wish.local[joint].rotation = limited(settings.limits[joint], wish.local[joint].rotation);
    for (const Effector& effector : settings.effectors) wish.targets.push_back(effector.target.at(time));
    return wish;
}

/// Starts from the share `kept` of the state's corrections.
void take_pose(const Model& model, State& state, const Wish& wish, double kept) {
    const Settings& settings = model.settings;
    std::vector<Pose> local = wish.local;
    for (const Team& team : model.teams) {
        std::vector<Goal> goals;
        for (const std::uint32_t index : team.effectors) {
            goals.push_back({team.goal_joints[goals.size()], settings.effectors[index].offset,
                             wish.placement.to_local(wish.targets[index])});
        }
        std::vector<Pose> own;
        for (const std::uint32_t joint : team.joints) {
            Quat& rotation = own.emplace_back(local[joint]).rotation;
            if (team.turns[own.size() - 1])
                rotation =
                    limited(settings.limits[joint], slerp({}, state.corrections[joint], kept) * rotation);
        }
        const Reach reach(team.limb, team.limits, goals, team.turns, false, model.mean_bone_length);
        own = reach.solve(reach.stance(std::move(own)), team.solver).local;
        for (std::size_t joint = 0; joint < own.size(); ++joint) local[team.joints[joint]] = own[joint];
    }
    for (std::size_t joint = 0; joint < state.corrections.size(); ++joint)
        state.corrections[joint] = local[joint].rotation * inverse(wish.local[joint].rotation);
    state.poses = settings.skeleton.place(local, wish.placement);
}

}  // namespace

Model::Model(Settings skeleton_settings) : settings(std::move(skeleton_settings)) {
    check_effectors(settings);
    teams = form_teams(settings);
    mean_bone_length = settings.skeleton.mean_bone_length();
}

State initial_state(const Model& model) {
    const std::size_t joints = model.settings.skeleton.size();
    State state{.velocities = std::vector<Vec3>(joints),
                .corrections = std::vector<Quat>(model.teams.empty() ? 0 : joints)};
    take_pose(model, state, wish_at(model.settings, 0), 0);
    return state;
}

void step(const Model& model, State& state, const Step& step) {
    const std::vector<Pose> before = state.poses;
    const Wish wish = wish_at(model.settings, step.end_time);
    if (model.teams.empty() || wish != wish_at(model.settings, state.time))
        take_pose(model, state, wish, math::exp(-step.duration / fading_time));
    state.time = step.end_time;
    for (std::size_t joint = 0; joint < before.size(); ++joint)
        state.velocities[joint] = (state.poses[joint].position - before[joint].position) / step.duration;
}

double miss(const Model& model, const State& state, std::size_t effector) {
    const Effector& own = model.settings.effectors[effector];
    return distance(state.poses[own.joint].to_world(own.offset), own.target.at(state.time));
}

}  // namespace sim::skeleton
