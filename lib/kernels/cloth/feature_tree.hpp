// Finds the pairs of a vertex and a triangle, or of two edges, that may come near each other while cloth
// moves along straight lines. Only relative motion counts, so a sheet that flies fast costs no more than a
// still one.
#pragma once

#include "kernels/cloth/model.hpp"
#include "kernels/geometry/bvh.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim::cloth {

/// The straight paths of particles through an interval, by the indices of their shifts.
struct Paths {
    std::vector<Vec3> start, move;       ///< m
    std::vector<std::uint8_t> is_fresh;  ///< pairs without a fresh particle are not looked for
    Vec3 origin;                         ///< near the cloth, for single precision

    Vec3 at(std::uint32_t particle, double time) const { return start[particle] + move[particle] * time; }
};

struct FeaturePair {
    /// A vertex and then a triangle, or one edge and then another.
    std::array<std::uint32_t, 4> particles{};
    bool is_edges = false;
    float clearance = 0;  ///< m; they are never nearer than this
};

/// Up to eight vertices, edges or triangles that lie together, one in each lane.
template <std::size_t Corners>
struct FeatureLeaf {
    using Numbers = std::array<float, lane_count>;

    std::array<std::array<std::int32_t, lane_count>, Corners> particles{};
    std::array<std::array<Numbers, 3>, Corners> start{}, end{};  ///< m from the origin, by corner and axis
    std::uint32_t count = 0;
};

/// Adds the pairs that share no particle and whose clearance is under `radius`. A leaf may be paired with
/// itself.
void add_near_pairs(const FeatureLeaf<1>& vertices, const FeatureLeaf<3>& triangles, float radius,
                    std::vector<FeaturePair>& pairs);
void add_near_pairs(const FeatureLeaf<2>& edges, const FeatureLeaf<2>& others, float radius,
                    std::vector<FeaturePair>& pairs);

/// Where some particles start and how they move.
struct Sweep {
    Bounds start, move;
    bool is_fresh = false;

    void add(const Sweep& other) {
        start.add(other.start);
        move.add(other.move);
        is_fresh = is_fresh || other.is_fresh;
    }

    bool may_meet(const Sweep& other, double radius) const {
        const Vec3 below = other.start.low - start.high - max(move.high - other.move.low, Vec3{});
        const Vec3 above = start.low - other.start.high + min(move.low - other.move.high, Vec3{});
        return (is_fresh || other.is_fresh) &&
               squared_length(max(max(below, above), Vec3{})) <= square(radius);
    }
};

/// Its shape comes from the cloth at rest, so that the order of the pairs depends on no history.
template <std::size_t Corners>
struct FeatureTree {
    std::vector<std::array<std::uint32_t, Corners>> features;
    Bvh bvh;
    std::vector<Sweep> sweeps;           ///< by node
    std::vector<std::uint32_t> leaf_of;  ///< by node
    std::vector<std::uint32_t> node_of;  ///< by leaf
    std::vector<FeatureLeaf<Corners>> leaves;
};

/// The trees of one cloth.
class FeatureTrees {
public:
    explicit FeatureTrees(const Model& model);

    /// The cloth's particles are those of `paths` from `first` on.
    void refit(const Paths& paths, std::uint32_t first);

    /// Adds the pairs between this cloth and `other`, which may be this one, in a fixed order.
    void find_pairs(const FeatureTrees& other, double radius, std::vector<FeaturePair>& pairs) const;

private:
    FeatureTree<1> vertices_;
    FeatureTree<2> edges_;
    FeatureTree<3> triangles_;
};

}  // namespace sim::cloth
