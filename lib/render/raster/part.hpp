// What the rasteriser draws. Lengths are in stage units, in which everything of interest lies within about 1
// of the origin, so that single precision serves a run of any size and place.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/core/strands.hpp"
#include "kernels/geometry/mesh/mesh.hpp"
#include "kernels/math/rotation.hpp"
#include "recording/color.hpp"

namespace sim::render {

using namespace recording;

inline constexpr Vec3f upward{0, 1, 0};

struct Placement {
    Vec3f position;
    Quaternion<float> rotation;
    float scale = 1;
};

enum class Finish {
    smooth,   ///< rounded shading that keeps sharp edges
    sheet,    ///< smooth, and paler on the back
    faceted,  ///< small things, too fine to block the sky
    panel,    ///< a piece of an endless plane: ruled like the ground, unseen from behind, and without shadow
    paint,    ///< a flat colour on the ground
    floor,    ///< paint that is ruled like the ground
    glass,    ///< smooth, seen through, and without shadow
    liquid,   ///< a closed surface, wound outward, that mirrors the sky and tints what is seen through it
};

/// The cosine of the sharpest bend that is still drawn round; none for a finish that shows its facets. Cloth
/// folds tightly, and a box must keep its edges.
inline std::optional<float> crease_of(Finish finish) {
    if (finish == Finish::sheet) return 0.1F;
    return finish == Finish::smooth || finish == Finish::glass ? std::optional(0.7F) : std::nullopt;
}

struct Part {
    std::vector<Vec3f> vertices;
    std::shared_ptr<const Faces> faces;              ///< null draws strands, or each vertex as a ball
    std::vector<Placement> placements{Placement{}};  ///< a copy of the mesh for each
    std::vector<Color> colors;                       ///< each for an equal run of the copies' vertices
    Finish finish = Finish::smooth;
    float ball_radius = 0;
    bool casts_shadow = true;  ///< if its finish does
    /// Zero unless the vertices make strands. Those have no copies, and their primitives are their segments.
    std::uint32_t vertices_in_strand = 0;
    float strand_radius = 0;
    float tint_length = 1;  ///< of a liquid: the thickness through which white takes its colour

    bool is_liquid() const { return finish == Finish::liquid && faces; }
    bool is_strands() const { return vertices_in_strand > 0; }
    std::size_t primitives_per_copy() const {
        if (is_strands()) return formats::segment_count(vertices.size(), vertices_in_strand);
        return faces ? faces->triangles.size() : vertices.size();
    }
    std::size_t primitive_count() const { return primitives_per_copy() * placements.size(); }

    const Color& color(std::size_t copy, std::size_t vertex) const {
        if (colors.size() == 1) return colors.front();
        return colors[(copy * vertices.size() + vertex) * colors.size() /
                      (vertices.size() * placements.size())];
    }
};

/// The endless floor under the parts. Far away it is the backdrop.
struct Ground {
    Color color;
    float height = 0;
    float spacing = 1;  ///< of its lines
    Vec3f origin;       ///< where lines cross
};

}  // namespace sim::render
