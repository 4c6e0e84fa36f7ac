// A mesh cut into *patches* of eight triangles that lie together, for the search of feature_pairs.hpp.
#pragma once

#include "kernels/geometry/mesh/mesh.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/lane_arrays.hpp"

namespace sim::collision {

/// Up to eight vertices, edges or triangles of one patch, one in each lane. Idle lanes repeat the last.
template <std::size_t Corners>
struct FeatureGroup {
    std::array<Lane<std::int32_t>, Corners> vertices{};
    std::uint32_t count = 0;
};

/// Each vertex and each edge belongs to one of the patches that have it.
struct Patch {
    FeatureGroup<3> triangles;
    Lane<float> inverse_areas{};  ///< 1/m², of twice the triangles' areas at rest
    std::vector<FeatureGroup<1>> vertices;
    std::vector<FeatureGroup<2>> edges;
    std::vector<std::uint32_t> corners;  ///< of the triangles, each once
    std::vector<std::uint32_t>
        neighbors;  ///< the patches that share a vertex with it, itself too, in rising order
    /// False where facing one way proves nothing: near a notch in the border, a change of winding or a
    /// branch, or if it is in several parts.
    bool may_be_flat = true;

    /// This patch cannot meet `other`, which is no earlier, while `middle` is flat.
    struct Cover {
        std::uint32_t other = 0, middle = 0;
        auto operator<=>(const Cover&) const = default;
    };
    std::vector<Cover> covers;  ///< in rising order
    std::uint32_t node = 0;
};

/// The patches of a mesh and the tree over them. Both come from the mesh at rest, so that the order of the
/// pairs depends on no history.
struct PatchTree {
    PatchTree(std::span<const Vec3> rest, std::span<const Triangle> triangles);

    Bvh bvh;
    std::vector<Patch> patches;
    std::vector<std::array<std::uint32_t, 2>> patches_under;  ///< for each node, the first and the last
};

}  // namespace sim::collision
