// The points at which two forms touch or nearly do.
#pragma once

#include "kernels/rigid/collision/form.hpp"

namespace sim::rigid {

struct Touch {
    Vec3 point;      ///< m, on the surface of one of the two
    Vec3 normal;     ///< of unit length, from the second form to the first
    double gap = 0;  ///< m; negative where they overlap
    double closing =
        0;  ///< m by which the present velocities narrow the gap in a step; for the caller to fill
};

/// How closely to look at a pair.
struct Scrutiny {
    double margin = 0;  ///< m: the widest gap that counts
    double size = 0;    ///< m, of the smaller body
};

/// Adds the touches of two placed forms, in world axes. The first is a body's.
void find_touches(const Form& a, const Pose& pose_a, const Form& b, const Pose& pose_b,
                  const Scrutiny& scrutiny, std::vector<Touch>& touches);

/// Boxes by their poses and half sides: the separating axis test, then one face clipped by the other.
void find_box_touches(const Pose& pose_a, const Vec3& half_a, const Pose& pose_b, const Vec3& half_b,
                      const Scrutiny& scrutiny, std::vector<Touch>& touches);

/// Where the surface of `part` comes near the field of `other`. The poses are those of their forms.
void find_probe_touches(const Part& part, const Pose& pose, const Part& other, const Pose& other_pose,
                        const Scrutiny& scrutiny, std::vector<Touch>& touches);

}  // namespace sim::rigid
