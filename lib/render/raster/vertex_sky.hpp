// The sky's light on a fine mesh, taken at its vertices. That is many times cheaper than at each pixel, and
// loses nothing where triangles are no larger than the blur of the sky's shadows.
#pragma once

#include <optional>

#include "recording/normals.hpp"
#include "render/raster/lighting.hpp"

namespace sim::render {

class VertexSky {
public:
    /// `normals` are those of the part's triangles, or none if it is flat.
    VertexSky(const Part& part, std::span<const CornerNormals> normals, const Lighting& lighting);

    /// At the three corners of a triangle. None if it is large, lies along a sharp edge or is one of copies.
    std::optional<Vec3f> at_corners(std::size_t face, bool from_behind) const {
        if (faces_.empty() || !faces_[face]) return std::nullopt;
        return from_behind ? faces_[face]->back : faces_[face]->front;
    }

private:
    struct Sides {
        Vec3f front, back;
    };

    std::vector<std::optional<Sides>> faces_;
};

}  // namespace sim::render
