#include "render/raster/camera.hpp"

#include "kernels/math/functions.hpp"

namespace sim::render {
namespace {

/// The stage is about two units wide. This keeps the scale finite when all points coincide.
constexpr double least_half_extent = 0.01;

Mat3 axes_on(Bearing bearing) {
    const double sine = math::sin(bearing.azimuth), cosine = math::cos(bearing.azimuth);
    const double level = math::cos(bearing.elevation);
    const Vec3 right{cosine, 0, -sine};
    const Vec3 back{sine * level, math::sin(bearing.elevation), cosine * level};
    return {right, cross(back, right), back};
}

}  // namespace

std::optional<float> Camera::ground_nearness(float y, float ground_height) const {
    const float rise = target.y - ground_height;
    const float eye_rise = rise * convergence + axes.z.y;
    if (eye_rise <= 1e-4F) return std::nullopt;
    const float nearness = -(rise + axes.y.y * (0.5F * size.height - y) / scale) / eye_rise;
    if (1 + nearness * convergence <= 1e-3F) return std::nullopt;
    return nearness;
}

Camera fit_camera(std::span<const Vec3f> points, Bearing bearing, double field_of_view, PictureSize size,
                  double fill) {
    const Mat3 axes = axes_on(bearing);
    const double aspect = double(size.width) / size.height;
    const double tangent = math::tan(field_of_view / 2);
    const Vec2 slope = Vec2{tangent * aspect, tangent} * fill;

    // Each side of the view's pyramid is pushed in until it touches a point, and is noted where it crosses z
    // = 0.
    Vec2 low{infinity, infinity}, high{-infinity, -infinity};
    for (const Vec3f& point : points) {
        const Vec3 view = axes * point.as<double>();
        low = min(low, Vec2{view.x, view.y} - slope * view.z);
        high = max(high, Vec2{view.x, view.y} + slope * view.z);
    }
    const Vec2 middle = (low + high) * 0.5, half = (high - low) * 0.5;
    const double half_height = max(max(half.y, half.x / aspect), least_half_extent) / fill;
    return {axes.as<float>(), (Vec3{middle.x, middle.y, 0} * axes).as<float>(),
            float(0.5 * size.height / half_height), float(tangent / half_height), size};
}

}  // namespace sim::render
