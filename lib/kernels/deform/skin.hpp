// Vertex blending: each vertex goes with a few joints of a skeleton, by their weights.
#pragma once

#include <functional>

#include "kernels/deform/deformer.hpp"
#include "kernels/geometry/skeleton.hpp"
#include "kernels/math/affine.hpp"

namespace sim::deform {

struct Influence {
    std::uint32_t joint = 0;
    double weight = 0;
    auto operator<=>(const Influence&) const = default;
};

/// For each vertex, influences that sum to 1.
using SkinWeights = std::vector<std::vector<Influence>>;

/// A skin that was bound in a pose of its own, to joints that may stretch. Each *bond* has a joint, and a
/// matrix that takes a vertex from that pose to where the joint, put back at rest, would have it.
struct BindPose {
    std::vector<Vec3> bound;                                   ///< the vertices in that pose
    std::vector<Vec3> rest;                                    ///< m: the same vertices in the shape
    SkinWeights weights;                                       ///< each `joint` is the index of a bond
    std::vector<std::uint32_t> joints;                         ///< for each bond
    std::function<std::vector<Affine>(double time)> matrices;  ///< for each bond
};

struct Skin {
    enum class Method {
        linear,  ///< blends the matrices (Magnenat-Thalmann et al. 1988), which pinches a twisted joint
        dual_quaternion,  ///< blends rigid motions (Kavan et al. 2008), which keeps its girth
    };

    Method method = Method::linear;
    std::uint32_t max_influences = 4;  ///< of computed weights
    const skeleton::Skeleton* skeleton = nullptr;
    const std::vector<Pose>* poses = nullptr;  ///< of its joints, whenever the deformer is applied
    std::optional<SkinWeights> weights;        ///< computed if there are none, and no `bind_pose`
    std::optional<BindPose> bind_pose;
};

/// Binds the mesh to the skeleton at rest.
std::unique_ptr<Deformer> bind(const Skin& settings, const Binding& binding);

/// Bone heat (Baran and Popović 2007, "Automatic rigging and animation of 3D characters"): a joint's weight
/// is the temperature of the surface when its bones are held at 1 and the others at 0. Heat spreads along the
/// surface, so it does not cross from one leg to the other.
SkinWeights heat_weights(const Mesh& mesh, const skeleton::Skeleton& skeleton, std::uint32_t max_influences);

}  // namespace sim::deform
