// Segments against the triangles of sheets and of elastic solids.
#pragma once

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/rods/contact/touch.hpp"

namespace sim::rods {

/// A face of the proxy of one of the island's surfaces.
struct NearFace {
    std::uint32_t member = 0, face = 0;
};

class FaceSearch {
public:
    /// Both last through the interval.
    void assign(const coupling::Surfaces& surfaces, std::span<const NearFace> faces);

    const NearFace& face(std::uint32_t index) const { return faces_[index]; }
    const Triangle& corners(std::uint32_t index) const {
        return surfaces_->members()[faces_[index].member].proxy->faces[faces_[index].face].nodes;
    }

    /// Takes the faces' paths as the surfaces now have them: before a substep, or once they have been pushed.
    void find(const Sweep& sweep, std::vector<Touch>& touches);

private:
    struct Path {
        Mat3 start, move;  ///< m, by corner
    };

    void follow_faces(const Sweep& sweep);
    void probe(const Sweep& sweep, std::uint32_t strand, std::uint32_t node, std::uint32_t face,
               std::vector<Touch>& touches) const;

    const coupling::Surfaces* surfaces_ = nullptr;
    std::span<const NearFace> faces_;
    std::vector<Path> paths_;
    std::vector<Bounds> bounds_;
    Bvh tree_;
};

}  // namespace sim::rods
