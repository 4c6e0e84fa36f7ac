// A skeleton in time: keys or a clip, then the limits, then inverse kinematics.
#pragma once

#include "kernels/core/state.hpp"
#include "kernels/core/step.hpp"
#include "kernels/math/track.hpp"
#include "kernels/skeleton/clip.hpp"
#include "kernels/skeleton/ik.hpp"

namespace sim::skeleton {

/// A joint's keyed pose, in its parent's axes.
struct JointTracks {
    Track<Vec3> position;
    Track<Quat> rotation;
    double unit = 1;  ///< m in a unit of `position`
};

struct Effector {
    std::uint32_t root = 0;   ///< the first joint that turns for it
    std::uint32_t joint = 0;  ///< the root, or one that descends from it
    Vec3 offset;              ///< m: the point that reaches, in that joint's axes
    Track<Vec3> target;       ///< m, in the world
    IkSolver solver;
};

struct Settings {
    Skeleton skeleton;
    std::vector<Limit> limits;  ///< for each joint
    std::optional<Clip> clip;
    Playback playback;                ///< fitted to the clip
    std::vector<JointTracks> tracks;  ///< for each joint, unless there is a clip
    JointTracks placement;            ///< of the axes that the roots are in
    std::vector<Effector> effectors;
};

/// Effectors whose chains share joints, which are solved together.
struct Team {
    std::vector<std::uint32_t> effectors;
    IkSolver solver;

    /// The effectors' joints and their ancestors, numbered anew. No other joint bears on the problem.
    Skeleton limb;
    std::vector<std::uint32_t> joints;       ///< for each joint of the limb, its number in the whole skeleton
    std::vector<Limit> limits;               ///< likewise
    std::vector<bool> turns;                 ///< likewise
    std::vector<std::uint32_t> goal_joints;  ///< for each effector, its joint in the limb
};

struct Model {
    /// Throws InvalidSetting, under "ik", for effectors that cannot be solved as given.
    explicit Model(Settings skeleton_settings);

    Settings settings;
    std::vector<Team> teams;      ///< a team comes after those that can move it
    double mean_bone_length = 0;  ///< m
};

struct State {
    double time = 0;               ///< s
    std::vector<Pose> poses;       ///< in the world
    std::vector<Vec3> velocities;  ///< m/s, over the last step
    /// What inverse kinematics added to each joint's rotation. The next solve starts from it, so that a limb
    /// does not flip between its solutions.
    std::vector<Quat> corrections;

    void list_fields(const StateVisitor& visit) {
        visit("time", time);
        visit("pose", poses);
        visit("velocity", velocities);
        visit("correction", corrections);
    }
};

State initial_state(const Model& model);

void step(const Model& model, State& state, const Step& step);

/// m from an effector to its target.
double miss(const Model& model, const State& state, std::size_t effector);

}  // namespace sim::skeleton
