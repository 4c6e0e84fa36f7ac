// Daylight: a sun and an overcast sky, each a bundle of distant lamps with a shadow map of its own. The sun's
// width softens shadows with distance, and the sky's lamps darken creases and the ground under a body.
// Shadow maps: Williams 1978, filtered as in Reeves, Salesin and Cook 1987.
#pragma once

#include <span>
#include <vector>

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
    ShadowMap(std::span<const Part* const> casters, std::span<const Vec3f> reach, Bearing bearing, int size);

    const Vec3f& direction() const { return depth_.camera().axes.z; }
    /// About how wide the edge of a shadow is, in stage units.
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
    std::vector<ShadowMap> sun_, sky_;
    float level_sun_ = 0, level_sky_ = 0;  ///< what open level ground receives from each bundle
};

}  // namespace sim::render
