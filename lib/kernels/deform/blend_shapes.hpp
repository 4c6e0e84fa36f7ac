// Blend shapes: the mesh gains each target's difference from the rest shape, times a weight. With handles,
// the weights are solved for (Lewis and Anjyo 2010, "Direct manipulation blendshapes"). The rest shape has
// the weight that the others leave, so all of them sum to 1.
#pragma once

#include <span>
#include <vector>

#include "kernels/deform/deformer.hpp"

namespace sim::deform {

/// The x, each of whose entries is from `low` to `high`, for which ½ xᵀA x − bᵀx is least. A is dense and
/// positive definite; if rounding has made it singular this throws Divergence. The method is an active set
/// (Stark and Parker 1995, "Bounded-variable least-squares").
std::vector<double> minimize_within(std::span<const double> matrix, std::span<const double> right, double low,
                                    double high);

struct BlendShapes {
    struct Target {
        std::string name;
        MeshShape mesh;
        Track<double> weight;  ///< with handles, the value that it stays near where they leave it free
    };

    std::vector<Target> targets;
    std::vector<Handle> handles;                   ///< offsets are from the rest shape
    std::optional<double> min_weight, max_weight;  ///< of solved weights
    double regularization = 1e-6;  ///< the pull toward `weight`, over the handles' mean pull on a weight
};

std::unique_ptr<Deformer> bind(const BlendShapes& settings, const Binding& binding);

}  // namespace sim::deform
