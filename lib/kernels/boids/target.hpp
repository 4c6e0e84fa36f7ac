// The members of another object, as a flock that chases, flees or follows it sees them.
#pragma once

#include "kernels/geometry/search/bvh.hpp"

namespace sim::boids {

/// The shortest vector that leads where `offset` does, in a space that repeats along the axes whose period
/// is not zero.
inline Vec3 shortest_offset(Vec3 offset, const Vec3& period) {
    for (int axis = 0; axis < 3; ++axis) {
        if (period[axis] > 0) offset[axis] -= period[axis] * floor(offset[axis] / period[axis] + 0.5);
    }
    return offset;
}

class Target {
public:
    struct Member {
        Vec3 position;
        Vec3 velocity;
        Vec3 heading{1, 0, 0};  ///< of unit length
    };

    Target() = default;
    explicit Target(std::vector<Member> members);

    /// Null if none is nearer than `reach`. Of equally near members, the first.
    const Member* nearest(const Vec3& point, double reach, const Vec3& period) const;

private:
    std::vector<Member> members_;
    Bvh tree_;
};

}  // namespace sim::boids
