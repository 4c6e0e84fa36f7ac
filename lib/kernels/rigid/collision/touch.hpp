// The points at which two forms touch or nearly do.
#pragma once

#include "kernels/rigid/collision/form.hpp"

namespace sim::rigid {

struct Touch {
    Vec3 point;      ///< m, on the surface of the first
    Vec3 normal;     ///< of unit length, from the second form to the first
    double gap = 0;  ///< m; negative where they overlap
    double closing =
        0;  ///< m by which the present velocities narrow the gap in a step; for the caller to fill

    Vec3 point_on_second() const { return point - normal * gap; }
    /// With the two forms swapped.
    Touch reversed() const { return {point_on_second(), -normal, gap, closing}; }
};

/// How closely to look at a pair.
struct Scrutiny {
    double margin = 0;  ///< m: the widest gap that counts
    double size = 0;    ///< m, of the smaller body
};

/// Adds the touches of two placed forms, in world axes. The first is a body's. They are the local minima of
/// the distance, and the other corners of a contact that is nearly flat. Where the forms overlap deeply, they
/// are those of the nearest place at which the first would be free, less the way there.
void find_touches(const Form& a, const Pose& pose_a, const Form& b, const Pose& pose_b,
                  const Scrutiny& scrutiny, std::vector<Touch>& touches);

/// Boxes by their poses and half sides: the separating axis test, then one face clipped by the other.
void find_box_touches(const Pose& pose_a, const Vec3& half_a, const Pose& pose_b, const Vec3& half_b,
                      const Scrutiny& scrutiny, std::vector<Touch>& touches);

/// A placed part against the half-space under `point`, with that plane's `normal`.
void find_plane_touches(const Part& part, const Pose& pose, const Vec3& point, const Vec3& normal,
                        const Scrutiny& scrutiny, std::vector<Touch>& touches);

}  // namespace sim::rigid
