#include "render/raster/ruling.hpp"

#include "kernels/parallel/parallel.hpp"

#include "render/raster/blending.hpp"

namespace sim::render {
namespace {

constexpr float line_darkness = 0.15F;
constexpr int lines_per_strong_line = 5;
// The ground's lines fade between these distances from the middle of the stage.
constexpr float fade_start = 0.9F;
constexpr float fade_end = 2.6F;

/// Lines a pixel wide at every whole `place`, where a pixel spans `footprint`. They vanish before they alias.
float line_cover(float place, float footprint) {
    const float away = abs(place - floor(place + 0.5F));
    return away >= footprint ? 0 : (1 - away / footprint) * (1 - smooth_step(0.1F, 0.3F, footprint));
}

}  // namespace

float ruling(const Camera& camera, const Ground& ground, const Vec3f& point, const Vec3f& normal) {
    const Vec3f eye = camera.toward_eye(point);
    const float pixel = camera.remoteness(camera.to_view(point)) / camera.scale / ground.spacing;
    // What a step of one pixel to the right, or up, is on the plane.
    const auto on_plane = [&](const Vec3f& step) {
        return step - eye * (dot(step, normal) / dot(eye, normal));
    };
    const Vec3f right = on_plane(camera.axes.x), up = on_plane(camera.axes.y);
    const Vec3f level = abs(normal.y) > 0.999F ? Vec3f{1, 0, 0} : normalized(cross(upward, normal));
    float cover = 0;
    for (const Vec3f& axis : {level, cross(normal, level)}) {
        const float place = dot(point - ground.origin, axis) / ground.spacing;
        const float footprint = pixel * length(Vec2f{dot(right, axis), dot(up, axis)});
        cover = max(cover,
                    max(0.55F * line_cover(place, footprint),
                        1.3F * line_cover(place / lines_per_strong_line, footprint / lines_per_strong_line)));
    }
    return line_darkness * cover;
}

std::vector<float> ground_ruling(const Camera& camera, const Ground& ground) {
    std::vector<float> ink(std::size_t(camera.size.width) * camera.size.height);
    parallel_for(camera.size.height, 16, [&](std::size_t row) {
        const float y = float(row) + 0.5F;
        const std::optional<float> nearness = camera.ground_nearness(y, ground.height);
        if (!nearness) return;
        for (int column = 0; column < camera.size.width; ++column) {
            const Vec3f point = camera.from_screen({column + 0.5F, y, *nearness});
            const float presence = 1 - smooth_step(fade_start, fade_end, length(Vec2f{point.x, point.z}));
            if (presence > 0)
                ink[row * camera.size.width + column] = presence * ruling(camera, ground, point, upward);
        }
    });
    return ink;
}

}  // namespace sim::render
