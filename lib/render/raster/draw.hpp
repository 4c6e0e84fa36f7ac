// Draws parts into a picture. Visibility is sampled several times in each pixel, and each primitive that
// shows in a pixel is shaded once there.
#pragma once

#include <span>

#include "formats/images/image.hpp"
#include "render/raster/lighting.hpp"

namespace sim::render {

/// A thinner strand is drawn this wide, so that it neither fades nor breaks up.
inline constexpr float least_strand_pixels = 1;

struct Shot {
    Camera camera;
    Ground ground;
    LightPlan lights;
    int samples_across = 2;  ///< of each pixel, each way; at most 4
};

/// Draws the frames of one shot, and keeps what they share.
class Painter {
public:
    explicit Painter(Shot shot);

    /// Gives the same bytes on any number of threads, from which it may also be called.
    formats::Image draw(std::span<const Part> parts) const;

private:
    Shot shot_;
    std::vector<float> ground_ink_;
};

}  // namespace sim::render
