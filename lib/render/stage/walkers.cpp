#include "render/stage/walkers.hpp"

#include "kernels/math/functions.hpp"
#include "recording/recording.hpp"
#include "render/stage/scenery.hpp"

namespace sim::render {
namespace {

// In radii of the walker.
constexpr std::uint32_t token_corners = 14;
constexpr double token_tip = 1.3;
constexpr float token_height = 0.7F;
constexpr float token_top = 0.8F;  ///< the slope down from it outlines a token against its neighbours

/// Of radius 1, pointing along x.
Part token() {
    PartBuilder builder;
    for (std::uint32_t corner = 0; corner < token_corners; ++corner) {
        // The corners leave out the arc that the tip's two tangents replace.
        const double gap = math::acos(1 / token_tip);
        const double angle = mix(gap, 2 * pi - gap, (corner - 1.0) / (token_corners - 2));
        const Vec3f rim =
            (corner == 0 ? Vec3{token_tip, 0, 0} : Vec3{math::cos(angle), 0, -math::sin(angle)}).as<float>();
        const std::uint32_t foot = builder.add_vertex(rim), next = (foot + 2) % (2 * token_corners);
        const std::uint32_t top = builder.add_vertex(rim * token_top + Vec3f{0, token_height, 0});
        builder.add_triangle({foot, next, next + 1});
        builder.add_triangle({foot, next + 1, top});
        if (corner > 0 && next > 0) builder.add_triangle({1, top, next + 1});
    }
    return builder.finish(Finish::faceted, {});
}

}  // namespace

void make_tokens(Part& part, const formats::Table& table, const StageSpace& space) {
    const std::vector<Vec3> places = world_vectors(table, "", true);
    if (places.empty() || part.vertices.empty() || part.vertices.size() % places.size() != 0) return;
    part.placements.clear();
    for (std::size_t row = 0; row < places.size(); ++row) {
        const Vec3f center = space.point(places[row]);
        const Vec3f ahead = part.vertices[row * (part.vertices.size() / places.size())] - center;
        const Quat heading = from_axis_angle({0, 1, 0}, math::atan2(-ahead.z, ahead.x));
        part.placements.push_back({center, heading.as<float>(), length(Vec2f{ahead.x, ahead.z})});
    }
    static const Part shape = token();
    part.vertices = shape.vertices;
    part.faces = shape.faces;
}

}  // namespace sim::render
