// The keys of the object type `skeleton`, which name joints where its solver counts them.
#pragma once

#include "kernels/skeleton/animation.hpp"
#include "kernels/skeleton/markers.hpp"
#include "scene/keys/common.hpp"

namespace sim::scene {

struct MarkerKeys {
    struct Attachment {
        std::string marker, joint;
        Vec3 offset;
    };

    TextFile file;
    double scale = 1;
    std::optional<double> fps;
    std::vector<Attachment> attach;
    skeleton::MarkerCleaning cleaning;
    bool fit_lengths = false;
};

struct SkeletonKeys {
    /// What any joint can be given, whether it is listed or comes from a file.
    struct Traits {
        std::string name;
        skeleton::Limit limits;
        std::optional<double> radius;
    };
    struct Joint : Traits {
        std::optional<std::string> parent;
        Vec3 offset;
        std::optional<Vec3> tip;
        Track<Quat> rotation;
        std::optional<Track<Vec3>> position;
    };
    struct Effector {
        std::string root, effector;
        Vec3 offset;
        Track<Vec3> target;
        skeleton::IkSolver solver;
    };

    std::optional<TextFile> file;
    double scale = 1;
    std::vector<Joint> joints;
    std::vector<Traits> overrides;
    std::optional<MarkerKeys> markers;
    skeleton::Playback playback;
    skeleton::JointTracks placement;
    std::vector<Effector> ik;
    std::optional<double> radius;
    bool collides = false;
    Surface surface;
};

void declare_skeleton(Keys& keys, SkeletonKeys& all);

/// What the keys come to, with the files read and the names looked up.
struct SkeletonParts {
    skeleton::Settings settings;
    std::vector<double> radii;               ///< m, for each joint
    std::optional<skeleton::MarkerFit> fit;  ///< its clip has gone to the settings
};

/// Fills in the automatic choices. Throws InvalidSetting and InputError.
SkeletonParts make_skeleton_parts(SkeletonKeys& keys, std::vector<std::string>& notices);

}  // namespace sim::scene
