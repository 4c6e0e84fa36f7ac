// Projection between the stage and a picture, for the eye and for lights alike.
#pragma once

#include <optional>
#include <span>

#include "kernels/math/matrix.hpp"

namespace sim::render {

struct PictureSize {
    int width = 0;
    int height = 0;
};

/// A point on the screen is (x, y, nearness): pixels from the top left corner, and a measure of depth that
/// grows towards the eye and is linear across a flat face.
struct Camera {
    Matrix3<float> axes;    ///< rows: right, up, and back towards the eye
    Vec3f target;           ///< in the middle of the picture
    float scale = 1;        ///< pixels per unit of length at the target
    float convergence = 0;  ///< 1 / the distance from eye to target; 0 for parallel rays
    PictureSize size;

    Vec3f to_view(const Vec3f& point) const { return axes * (point - target); }
    /// How far ahead of the eye a point of the view is, where the target is at 1.
    float remoteness(const Vec3f& view) const { return 1 - view.z * convergence; }

    Vec3f view_to_screen(const Vec3f& view) const {
        const Vec3f shrunk = view * (1 / remoteness(view));
        return {0.5F * size.width + shrunk.x * scale, 0.5F * size.height - shrunk.y * scale, shrunk.z};
    }
    Vec3f to_screen(const Vec3f& point) const { return view_to_screen(to_view(point)); }

    Vec3f from_screen(const Vec3f& screen) const {
        const Vec3f pixels{screen.x - 0.5F * size.width, 0.5F * size.height - screen.y, screen.z * scale};
        return target + (pixels * axes) * (1 / (scale + pixels.z * convergence));
    }

    /// Not of unit length.
    Vec3f toward_eye(const Vec3f& point) const { return axes.z + (target - point) * convergence; }

    /// The nearness of level ground at the height `y` of the screen, where it is the same all across because
    /// the camera never rolls. None above the horizon, or if the eye is under the ground.
    std::optional<float> ground_nearness(float y, float ground_height) const;

    /// The same view with `factor` times as many pixels each way.
    Camera magnified(int factor) const {
        return {axes, target, scale * factor, convergence, {size.width * factor, size.height * factor}};
    }
};

/// A direction from the stage to an eye or a light, in radians.
struct Bearing {
    double azimuth = 0;    ///< 0 is on +z, a quarter turn is on +x
    double elevation = 0;  ///< above the horizon
};

/// The closest camera on the bearing that sees every point, within the share `fill` of the picture's width
/// and height. `field_of_view` is vertical, in radians, and 0 for parallel rays.
Camera fit_camera(std::span<const Vec3f> points, Bearing bearing, double field_of_view, PictureSize size,
                  double fill);

}  // namespace sim::render
