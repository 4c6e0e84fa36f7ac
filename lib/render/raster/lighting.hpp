// Daylight: a sun and an overcast sky, each a bundle of distant lamps with a shadow map of its own. The sun's
// width softens shadows with distance, and the sky's lamps darken creases and the ground under a body.
// Shadow maps: Williams 1978, filtered as in Reeves, Salesin and Cook 1987.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "recording/normals.hpp"
#include "render/raster/depth_buffer.hpp"

namespace sim::render {

/// Fixed for all the frames of a run, so that shadows hold still.
struct LightPlan {
    Bearing sun;
    int sun_lamps = 1;
    int sky_lamps = 12;
    int sun_map_size = 512;  ///< samples along each side
    int sky_map_size = 96;
    std::vector<Vec3f> reach;  ///< points around all that casts a shadow
};

class ShadowMap {
public:
    ShadowMap(std::span<const Part* const> casters, std::span<const Vec3f> reach, Bearing bearing, int size,
              float least_strand_width);

    const Vec3f& direction() const { return depth_.camera().axes.z; }
    /// The rough width of a shadow's edge, in stage units.
    float blur() const { return 1.5F * lift_; }

    /// The share of the lamp that is seen from a point of a surface.
    float openness(const Vec3f& point, const Vec3f& normal) const;

private:
    DepthBuffer depth_;
    int tiles_across_;
    float lift_;                        ///< of a surface, in stage units
    std::vector<float> tile_nearness_;  ///< the nearest that a filter starting in each tile can meet
};

class Lighting {
public:
    Lighting(std::span<const Part> parts, const LightPlan& plan);

    struct Received {
        Color light;  ///< white on open level ground
        float sun;    ///< the share of the sun that is seen
    };

    Received at(const Vec3f& point, const Vec3f& normal) const {
        return at(point, normal, sky_at(point, normal));
    }
    /// The sky's part costs most and changes slowly, so a caller may take it at fewer points.
    float sky_at(const Vec3f& point, const Vec3f& normal) const;
    Received at(const Vec3f& point, const Vec3f& normal, float sky) const;

    float sky_blur() const { return sky_.empty() ? 0 : sky_.front().blur(); }
    const Vec3f& sun_direction() const { return sun_.front().direction(); }

private:
    /// The shadow of a liquid, through which `tint` of the sun comes.
    struct Veil {
        ShadowMap map;
        Color tint;
    };

    std::vector<ShadowMap> sun_, sky_;
    std::vector<Veil> veils_;
    float level_sun_ = 0, level_sky_ = 0;  ///< what open level ground receives from each bundle
};

/// The sky's light on a fine mesh, taken at its vertices. That is many times cheaper than at each pixel, and
/// loses nothing where triangles are no larger than the blur of the sky's shadows.
class VertexSky {
public:
    /// `normals` are those of the part's triangles, or none if it is flat.
    VertexSky(const Part& part, std::span<const CornerNormals> normals, const Lighting& lighting);

    /// The sky's light at the three corners of a triangle. None if it is large, lies along a sharp edge or is
    /// one of copies.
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
