// A placed part is a part in the axes in which a pair is worked out. It answers the two questions that decide
// a contact point: whether a point lies on a feature, and whether a direction is a normal there.
#pragma once

#include "kernels/collision/shapes/features.hpp"
#include "kernels/collision/solid/contact_points.hpp"

namespace sim::collision {

/// An overlap up to this share of the smaller body's size is told by the features that have passed each
/// other.
inline constexpr double shallow_share = 0.04;
/// A ridge, or the face of a shell, goes on this share of the size under the surface that it rises from.
inline constexpr double root_share = 0.01;
/// A corner or an edge is reported before it is the lowest, while no edge or face of it dips by more than
/// this sine.
inline constexpr double widest_lean = 0.35;
/// A lean of no more than this sine is rounding.
inline constexpr double no_lean = 1e-7;

/// A mesh of few triangles costs less to pair whole than to prune by another mesh's distance.
inline bool is_fine(const Part& part) { return part.mesh && part.mesh->surface().triangles().size() >= 200; }

/// These lengths, in metres, bound the search of one pair.
struct SearchLimits {
    double size = 0;      ///< the smaller body's size
    double range = 0;     ///< the greatest separation that is looked for
    double depth = 0;     ///< the deepest overlap that is looked for
    double rounding = 0;  ///< lengths that differ by less are the same
};

class PlacedPart {
public:
    /// `size` is the smaller body's.
    PlacedPart(const Part& part, const Pose& pose, double size);

    const Part& part() const { return part_; }
    const Pose& pose() const { return pose_; }
    /// The centre and the extent are those of its bounding sphere.
    const Vec3& center() const { return center_; }
    double extent() const { return extent_; }

    Vec3 turned(const Vec3& own) const { return is_moved_ ? turn_ * own : own; }
    Vec3 placed(const Vec3& own) const { return is_moved_ ? pose_.position + turn_ * own : own; }
    Vec3 own_direction(const Vec3& direction) const { return is_moved_ ? direction * turn_ : direction; }
    Vec3 own_point(const Vec3& point) const { return is_moved_ ? (point - pose_.position) * turn_ : point; }
    void place(Feature& feature) const;

    SurfaceDistance distance_to(const Vec3& point, double reach) const {
        const SurfaceDistance own = is_vast_ ? distance_to_planes(own_point(point))
                                             : part_.solid->distance_to(own_point(point), reach);
        return {own.distance, turned(own.normal)};
    }

    const Rim& rim_of(const Feature& feature) const { return part_.boundary->rims[feature.index]; }
    /// Returns the point of a rim's whole curve that is nearest to `point`. For a cut, that must be close by.
    CurvePoint nearest_on_rim(const Feature& feature, const Vec3& point) const;
    /// Returns some point of that curve, which changes smoothly with a `point` that is close by.
    CurvePoint snap_to_rim(const Feature& feature, const Vec3& point) const;

    /// Returns the lean: the greatest sine by which the surface rises from `point` of a feature along
    /// `direction`, or anything above `limit`. It is zero if `direction` is a normal there. The slope along
    /// an edge is left out.
    double lean(const Feature& feature, const Vec3& point, const Vec3& direction, double limit) const;

    /// Returns whether `point` of a feature's carrier, where the normal is `direction`, is on the feature.
    /// `other` is the other part's point, on the line of that normal.
    MeshFeatures::FaceFit fit(const Feature& feature, const Vec3& point, const Vec3& direction,
                              const Vec3& other, const SearchLimits& limits) const;

private:
    SurfaceDistance distance_to_planes(const Vec3& own) const;
    Fit fit_on_ridge(const Feature& ridge, const Vec3& point, const SearchLimits& limits) const;
    Fit fit_on_rim(const Rim& rim, const Vec3& own, const SearchLimits& limits) const;
    Fit fit_on_face(const Feature& face, Vec3 point, Vec3 normal, const SearchLimits& limits) const;

    const Part& part_;
    Pose pose_;
    Mat3 turn_;
    bool is_moved_;
    bool is_vast_ = false;
    Vec3 center_;
    double extent_ = infinity;
};

}  // namespace sim::collision
