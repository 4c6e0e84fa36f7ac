// A skeleton's body: a capsule about each bone.
#pragma once

#include "kernels/geometry/shapes/solid.hpp"
#include "kernels/geometry/skeleton.hpp"

namespace sim::skeleton {

class Capsules {
public:
    /// One for each bone that has a length in `poses`, with the radius of the joint that carries it. A
    /// skeleton without such bones is a ball on each joint.
    Capsules(const Skeleton& skeleton, std::span<const Pose> poses, std::span<const double> radii);

    std::size_t size() const { return parts_.size(); }

    // A capsule lies along its y axis. A joint that slides changes the length of the bone that leads to it.
    Pose pose(std::size_t index, std::span<const Pose> poses) const;
    std::shared_ptr<const Solid> solid(std::size_t index, std::span<const Pose> poses) const;

    /// The vertices of all the capsules, in the world.
    std::vector<Vec3> vertices(std::span<const Pose> poses) const;
    const std::shared_ptr<const Faces>& faces() const { return faces_; }

private:
    struct Part {
        std::uint32_t joint = 0;
        std::optional<std::uint32_t> child;
        Vec3 first_span;  ///< m to its other end, in the joint's axes
        double radius = 0;
        std::shared_ptr<const Solid> first_solid;

        Vec3 span(std::span<const Pose> poses) const {
            return child ? poses[joint].to_local(poses[*child].position) : first_span;
        }
    };

    std::vector<Part> parts_;
    std::vector<Vec3> unit_vertices_;  ///< of a capsule of radius 1 and length 2
    std::shared_ptr<const Faces> faces_;
};

}  // namespace sim::skeleton
