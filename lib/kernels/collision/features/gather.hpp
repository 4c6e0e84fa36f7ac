// The features of one part that may be in range of another, found by searching its tree in the other's field.
#pragma once

#include "kernels/collision/features/findings.hpp"

namespace sim::collision {

/// Two fine meshes are paired feature by feature within this share of the smaller body's size.
inline constexpr double exact_share = 0.012;

/// In the pair's axes.
struct NearTriangle {
    Vec3 center;
    double extent = 0;  ///< m from the centre to the farthest corner
    std::array<Vec3, 3> corners;
    Vec3 normal;
    SurfaceDistance field;  ///< of the other part at the centre, if it was asked for
    std::uint32_t index = 0;
    bool is_small = false;     ///< beside the smaller body, and of a fine mesh
    bool has_partner = false;  ///< among the triangles of another mesh
};

/// One part of a pair.
class Gatherer {
public:
    /// Witnesses and distant contact points go to `findings`, the latter with `own` first.
    Gatherer(const PlacedPart& own, const PlacedPart& other, const SearchLimits& limits,
             std::vector<Feature>& features, Findings& findings);

    /// Of a part that has a boundary.
    void gather_boundary();
    /// Of a mesh. With `only_corners`, the corners of what does not touch are added at once and the rest left
    /// out.
    void find_triangles(bool only_corners, std::vector<NearTriangle>& triangles);
    void add_features(const NearTriangle& triangle);
    /// In place of the features of a triangle that is not within the exact range.
    void add_distant_corners(const NearTriangle& triangle);

private:
    bool may_reach(const Bounds& bounds) const;
    SurfaceDistance field_at(const Vec3& point, double reach) const;
    bool is_too_deep(const SurfaceDistance& field) const {
        return field.distance + 2 * grid_error_ < -limits_.depth;
    }
    void note_witness(const Vec3& point, double distance);
    void test_point(const Vec3& point);
    bool is_clear_of_ball(const Feature& unplaced) const;
    void try_feature(const Feature& unplaced);
    double bulk_along(const Feature& unplaced, const Vec3& direction) const;
    void descend(const Bvh::Node& node);
    void try_triangle(std::uint32_t triangle);
    void test_cut(std::uint32_t triangle);
    void add_corners(const Bvh::Node& node);
    bool may_face(const Feature& unplaced, const Vec3& direction, double slack) const;
    void add_foremost(const Bvh::Node& cluster, const Vec3& up);
    void add_distant(std::uint32_t vertex, const Vec3& up);

    const PlacedPart &own_, &other_;
    const MeshFeatures* mesh_;
    const SearchLimits& limits_;
    std::vector<Feature>& features_;
    std::vector<NearTriangle>* triangles_ = nullptr;
    Findings& findings_;
    const DistanceGrid* grid_ = nullptr;
    double grid_error_ = 0;
    bool has_field_ = false;  ///< whether the other's distance is worth asking for

    bool only_corners_ = false;
    double exact_range_ = infinity;
    // Where the other is, in this part's own axes.
    Vec3 other_center_;
    double other_reach_ = 0;
    Bounds region_;
};

}  // namespace sim::collision
