// The faces of the plain shapes that a combined shape is made of, before they cut each other.
#pragma once

#include "kernels/collision/features/carrier.hpp"
#include "kernels/geometry/mesh/topology.hpp"

namespace sim::collision {

struct ShapeFace {
    Carrier carrier;  ///< facing out of the combined shape
    Bounds bounds;
    std::uint32_t mesh = no_index;  ///< tells the meshes apart, for a triangle
    Triangle vertices{};
};

struct ShapeFaces {
    std::vector<ShapeFace> faces;
    double least_width = infinity;  ///< m, of any plain shape
    bool has_shell = false;
};

ShapeFaces faces_of(const Shape& shape, OpenMesh open);

}  // namespace sim::collision
