// A segment of a strand as a camera sees it: a capsule, which is met by rays and not cut into triangles.
// assets/shaders.js does the same for a page.
#pragma once

#include "render/raster/camera.hpp"

namespace sim::render {

/// Its points are in the camera's view, and not on its screen.
struct ViewCapsule {
    /// Where a ray meets the capsule, or passes nearest to it.
    struct Hit {
        float along;  ///< the centre of the ball that it meets: 0 at the start, and 1 at the end
        Vec3f point;
        bool is_inside;
    };

    /// The radius grows where the capsule would be less than `least_width` pixels wide.
    ViewCapsule(const Camera& camera, const Vec3f& from, const Vec3f& to, float own_radius, float least_width)
        : start(from),
          way(to - from),
          way_length(length(way)),
          radius(max(own_radius, 0.5F * least_width * max(camera.remoteness(from), camera.remoteness(to)) /
                                     camera.scale)) {}

    /// A capsule is the balls along its axis. Seen along the ray, the axis comes nearest to the ray at one of
    /// them; the ball that the ray meets first is further up the axis by as much as the axis leans to the
    /// eye.
    Hit hit(const Camera& camera, float x, float y) const {
        const Vec3f origin =
            Vec3f{x - 0.5F * camera.size.width, 0.5F * camera.size.height - y, 0} * (1 / camera.scale);
        const Vec3f back = normalized(Vec3f{0, 0, 1} - origin * camera.convergence);
        const float start_height = dot(start - origin, back), rise = dot(way, back);
        const Vec3f start_aside = start - origin - back * start_height, way_aside = way - back * rise;
        const auto half_chord_squared = [&](float along) {
            return square(radius) - squared_length(start_aside + way_aside * along);
        };

        constexpr float tiny = 1e-20F;  // for an axis that is seen end on, or has no length
        const float aside_squared = squared_length(way_aside) + tiny;
        const float nearest = -dot(start_aside, way_aside) / aside_squared;
        const float lean =
            rise * sqrt(max(half_chord_squared(nearest), 0.F) / aside_squared) / (way_length + tiny);
        const float along = clamp(nearest + lean, 0.F, 1.F);
        const float height = start_height + rise * along + sqrt(max(half_chord_squared(along), 0.F));
        return {along, origin + back * height, half_chord_squared(clamp(nearest, 0.F, 1.F)) > 0};
    }

    Vec3f start, way;
    float way_length, radius;
};

}  // namespace sim::render
