// Two distance fields, warped toward each other and blended. All lengths are in cells of the fields' lattice,
// from its first node.
#pragma once

#include "kernels/fields/dense_grid.hpp"

namespace sim::morph {

struct FieldBlend {
    /// A pair of features.
    struct Pull {
        Vec3f place;  ///< at this blend
        Vec3f way;    ///< from the first solid's feature to the second's
    };

    /// Sets the values in one plane of `frame`, whose first node is at `corner`. A node moves by the mean of
    /// the ways, weighted by the inverse squares of their distances (Shepard 1968).
    void fill_plane(int z, const NodeIndex& corner, DenseGrid<float>& frame) const;

    const DenseGrid<float>&from, &to;  ///< with the same nodes
    float blend;
    std::vector<Pull> pulls;
};

}  // namespace sim::morph
