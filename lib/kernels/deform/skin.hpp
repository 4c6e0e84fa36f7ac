// Vertex blending: each vertex goes with a few joints of a skeleton, by their weights.
#pragma once

#include "kernels/deform/deformer.hpp"
#include "kernels/geometry/skeleton.hpp"

namespace sim::deform {

struct Influence {
    std::uint32_t joint = 0;
    double weight = 0;
};

/// For each vertex, influences that sum to 1.
using SkinWeights = std::vector<std::vector<Influence>>;

struct Skin {
    enum class Method {
        linear,  ///< blends the matrices (Magnenat-Thalmann et al. 1988), which pinches a twisted joint
        dual_quaternion,  ///< blends rigid motions (Kavan et al. 2008), which keeps its girth
    };

    Method method = Method::linear;
    std::uint32_t max_influences = 4;  ///< of computed weights
    const skeleton::Skeleton* skeleton = nullptr;
    const std::vector<Pose>* poses = nullptr;  ///< of its joints, whenever the deformer is applied
    std::optional<SkinWeights> weights;        ///< computed if there are none
};

/// Binds the mesh to the skeleton at rest.
std::unique_ptr<Deformer> bind(const Skin& settings, const Binding& binding);

/// Bone heat (Baran and Popović 2007, "Automatic rigging and animation of 3D characters"): a joint's weight
/// is the temperature of the surface when its bones are held at 1 and the others at 0. Heat spreads along the
/// surface, so it does not cross from one leg to the other.
SkinWeights heat_weights(const Mesh& mesh, const skeleton::Skeleton& skeleton, std::uint32_t max_influences);

}  // namespace sim::deform
