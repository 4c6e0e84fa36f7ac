// Finds the pairs of a vertex and a triangle, or of two edges, that may come near each other while the
// vertices of meshes move along straight lines.
//
// The volumes of the tree over a mesh's patches bound where the patches start and how they move, so only
// relative motion counts: a sheet that flies fast costs no more than a still one.
//
// Every patch is near its neighbours, and testing their features would be nearly all the work. But where a
// patch and its neighbours all face one way, they are the graph of a function over a plane, and cannot meet
// each other (Volino and Magnenat-Thalmann 1994; Provot 1997). Such a patch is *flat*.
#pragma once

#include <optional>

#include "kernels/collision/proxies/patches.hpp"

namespace sim::collision {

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

/// Bounds on where some vertices start and on how they move, in metres. All are kept as upper bounds, so that
/// they merge alike.
struct alignas(32) SweptBounds {
    /// Places in `bounds`, each followed by two more for y and z. After each of those of the start comes the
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

/// A group with its paths.
template <std::size_t Corners>
struct alignas(32) SweptGroup {
    std::array<VectorLanes, Corners> start, end;  ///< m from the origin
    std::array<Lane<float>, 15> bounds;           ///< of each feature, in the rows of SweptBounds
    FeatureGroup<Corners> features;
    std::int32_t first;  ///< the index of the mesh's first path
};

/// How the triangles of a patch face. Along straight paths a normal is quadratic in time, and these are the
/// three points of its Bézier curve.
struct alignas(32) PatchNormals {
    std::array<VectorLanes, 3> normals;  ///< as long as the area over that at rest
    Vec3f heading;                       ///< of unit length, their mean
};

// The vector code, in feature_pairs_simd.cpp. `of_vertex` has the bounds of each vertex of the mesh alone.
void refit_patch(const Patch& patch, const SweptBounds* of_vertex, SweptBounds& around,
                 PatchNormals& normals);
void refit_inner_nodes(const Bvh& bvh, std::span<SweptBounds> of_node);
/// Whether all triangles of the patches are seen from the front along `axis`, and not nearly edge on.
bool face_one_way(std::span<const std::uint32_t> patches, const Vec3f& axis, const PatchNormals* of_patch);
template <std::size_t Corners>
void sweep_group(const FeatureGroup<Corners>& features, const SweptBounds* of_vertex, std::int32_t first,
                 SweptGroup<Corners>& group);
/// Adds the pairs of a feature of `group` and one of `others`, which lie within `around_others`.
template <std::size_t First>
void pair_groups(const SweptGroup<First>& group, const SweptGroup<4 - First>& others,
                 const SweptBounds& around_others, float radius, std::vector<FeaturePair>& pairs);

/// The search within one mesh, and from it to others.
class FeatureTree {
public:
    FeatureTree(std::span<const Vec3> rest, std::span<const Triangle> triangles);

    /// The mesh's vertices are those of `paths` from `first` on.
    void refit(const Paths& paths, std::uint32_t first);
    /// After that, for the surface of a solid, whose vertices have these normals, each `size` long. Two such
    /// surfaces are then searched only where they may face each other.
    void set_normals(std::span<const Vec3> normals, double size);

    /// Adds the pairs between this mesh and `other`, which may be this one, in a fixed order. They share no
    /// vertex, and their clearance is under `radius`. Those around a flat patch are left out.
    void find_pairs(FeatureTree& other, double radius, std::vector<FeaturePair>& pairs,
                    bool with_edges = true);

private:
    using PatchPair = std::array<std::uint32_t, 2>;
    /// Where the groups of a patch are among the swept ones.
    struct Slots {
        std::size_t triangles, vertices, edges;
    };
    struct SweptPatch {
        const SweptBounds& bounds;
        const SweptGroup<3>& triangles;
        std::span<const SweptGroup<1>> vertices;
        std::span<const SweptGroup<2>> edges;
    };

    std::vector<PatchPair> near_patches(const FeatureTree& other, float radius) const;
    bool may_face(std::uint32_t node, const FeatureTree& other, std::uint32_t theirs) const;
    bool is_in_flat_part(std::uint32_t one, std::uint32_t other) const;
    void sweep(std::span<const PatchPair> pairs, int side);
    SweptPatch swept(std::uint32_t index) const;
    static void pair_patches(const SweptPatch& one, const SweptPatch& other, float radius, bool with_edges,
                             std::vector<FeaturePair>& pairs);

    PatchTree tree_;
    std::int32_t first_ = 0;
    std::vector<SweptBounds> of_vertex_, of_node_;
    std::vector<PatchNormals> normals_;
    std::vector<std::uint8_t> is_flat_;
    std::vector<Bounds> normals_under_;  ///< by node, of unit length; empty for a sheet

    // Only the patches that are near another have their features swept.
    std::vector<std::optional<Slots>> slots_;
    Slots used_{};
    std::vector<SweptGroup<3>> triangles_;
    std::vector<SweptGroup<1>> vertices_;
    std::vector<SweptGroup<2>> edges_;
};

}  // namespace sim::collision
