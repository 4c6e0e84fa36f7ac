// Finds the pairs of a vertex and a triangle, or of two edges, that may come near each other while the
// vertices of meshes move along straight lines.
//
// Each kind of feature has a BVH with eight features to a leaf, which are tested at once. Its volumes bound
// where the features start and how they move, so only relative motion counts: a sheet that flies fast costs
// no more than a still one.
#pragma once

#include <array>

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim {

/// The straight paths of the vertices of some meshes through an interval.
struct Paths {
    std::vector<Vec3> start, move;       ///< m
    std::vector<std::uint8_t> is_fresh;  ///< pairs without a fresh vertex are not looked for
    Vec3 origin;                         ///< near the meshes, for single precision
};

struct FeaturePair {
    /// A vertex and then a triangle, or one edge and then another, as indices into the paths.
    std::array<std::uint32_t, 4> vertices{};
    bool is_edges = false;
    float clearance = 0;  ///< m; they are never nearer than this
};

/// A vertex's path in single precision, for vector loads.
struct PathRow {
    std::array<float, 4> start;  ///< m from the origin, then 1 if it is fresh
    std::array<float, 4> move;   ///< m
};

using LaneNumbers = std::array<float, lane_count>;

/// Bounds on where some features start and on how they move, in metres. All are kept as upper bounds, so that
/// they merge alike.
struct alignas(32) SweptBounds {
    /// Places in `bounds`, each followed by two more for y and z. After those of the start comes the
    /// freshness, which is above zero if any vertex is fresh.
    enum Row : std::uint8_t {
        start_high = 0,
        freshness = 3,
        start_low_negated = 4,
        move_high = 8,
        move_low_negated = 12
    };

    std::array<float, 2 * lane_count> bounds{};
};

/// Up to eight vertices, edges or triangles that lie together, one in each lane. Idle lanes repeat the last.
template <std::size_t Corners>
struct alignas(32) FeatureLeaf {
    std::array<std::array<std::int32_t, lane_count>, Corners> vertices{};
    /// m from the origin, by corner and axis.
    std::array<std::array<LaneNumbers, 3>, Corners> start{}, end{};
    std::array<LaneNumbers, 15> bounds{};  ///< of each feature, in the rows of SweptBounds
    std::int32_t first = 0;                ///< the index of the mesh's first path
    std::uint32_t count = 0;
    std::uint32_t node = 0;
};

/// Its shape comes from the mesh at rest, so that the order of the pairs depends on no history.
template <std::size_t Corners>
struct FeatureTree {
    using Features = std::vector<std::array<std::uint32_t, Corners>>;
    struct LeafRange {
        std::uint32_t first, last;
    };

    FeatureTree(std::span<const Vec3> rest, Features features);

    Bvh bvh;
    std::vector<FeatureLeaf<Corners>> leaves;
    std::vector<LeafRange> leaves_under;  ///< for each node
    std::vector<SweptBounds> swept;       ///< for each node
};

/// The trees of one mesh.
class FeatureTrees {
public:
    /// The features are given by their indices into `rest`.
    FeatureTrees(std::span<const Vec3> rest, FeatureTree<1>::Features vertices,
                 FeatureTree<2>::Features edges, FeatureTree<3>::Features triangles);

    /// The mesh's vertices are those of `paths` from `first` on.
    void refit(const Paths& paths, std::uint32_t first);

    /// Adds the pairs between this mesh and `other`, which may be this one, in a fixed order. They share no
    /// vertex, and their clearance is under `radius`.
    void find_pairs(const FeatureTrees& other, double radius, std::vector<FeaturePair>& pairs) const;

private:
    std::vector<PathRow> rows_;
    FeatureTree<1> vertices_;
    FeatureTree<2> edges_;
    FeatureTree<3> triangles_;
};

}  // namespace sim
