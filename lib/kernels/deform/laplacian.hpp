// Laplacian editing (Sorkine et al. 2004, "Laplacian surface editing"; Lipman et al. 2004). Handles go
// exactly where they are told, and the other vertices change their Laplacian coordinates as little as they
// can.
#pragma once

#include <functional>

#include "kernels/deform/deformer.hpp"

namespace sim::deform {

struct Laplacian {
    enum class Weights { cotangent, uniform };

    struct Grip : Handle {
        Track<Quat> rotation;  ///< about the middle of its vertices
        /// If it follows something: how that has moved since time 0, in the shape's axes.
        std::function<Pose()> carrier;
    };

    std::vector<Grip> handles;  ///< where two overlap, the later one holds
    Weights weights = Weights::cotangent;
};

std::unique_ptr<Deformer> bind(const Laplacian& settings, const Binding& binding);

}  // namespace sim::deform
