// Strands as closed tubes of triangles, for formats whose lines have no width.
#pragma once

#include "formats/core/table.hpp"

namespace sim::exports {

/// Makes the tubes of one object, frame after frame. A tube turns about its axis as little as it can, both
/// along its length and from one frame to the next, so a player that blends two frames does not wring it.
class TubeMaker {
public:
    explicit TubeMaker(double radius) : radius_(radius) {}

    /// Each tube has a ring of eight vertices round each vertex of its strand, and rounded ends.
    formats::FrameMesh around(const formats::FrameMesh& strands);

private:
    double radius_;
    std::vector<Vec3> first_normals_;  ///< of each strand at the frame before
};

}  // namespace sim::exports
