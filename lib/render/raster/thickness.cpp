#include "render/raster/thickness.hpp"

#include <utility>

#include "render/raster/scan.hpp"

namespace sim::render {
namespace {

/// The corners are on the screen. The side that is seen is taken from the same crossings as the samples, so
/// that the faces of a ray cancel however thin they are.
void add_crossings(const DepthBuffer& solid, std::array<Vec3f, 3> corners, std::vector<float>& thickness) {
    const Camera& camera = solid.camera();
    auto& [a, b, c] = corners;
    float winding = 1;
    for (const int first : {0, 1, 0}) {
        if (corners[first + 1].y >= corners[first].y) continue;
        std::swap(corners[first], corners[first + 1]);
        winding = -winding;
    }
    const int first_row = first_sample(a.y, camera.size.height),
              end_row = first_sample(c.y, camera.size.height);
    if (first_row == end_row) return;
    const ScanEdge whole(a, c), upper(a, b), lower(b, c);
    const auto nearness_on = [](const Vec3f& top, const Vec3f& bottom, float y) {
        return mix(top.z, bottom.z, (y - top.y) / (bottom.y - top.y));
    };
    for (int row = first_row; row < end_row; ++row) {
        const float y = row + 0.5F;
        const Vec2f one{whole.at(y), nearness_on(a, c, y)};
        const Vec2f other =
            y < b.y ? Vec2f{upper.at(y), nearness_on(a, b, y)} : Vec2f{lower.at(y), nearness_on(b, c, y)};
        const float sign = other.x < one.x ? winding : -winding;
        const float* behind = solid.nearness(row);
        float* sums = &thickness[std::size_t(row) * camera.size.width];
        const int end = first_sample(max(one.x, other.x), camera.size.width);
        for (int column = first_sample(min(one.x, other.x), camera.size.width); column < end; ++column) {
            const float nearness = mix(one.y, other.y, (column + 0.5F - one.x) / (other.x - one.x));
            if (nearness > behind[column])
                sums[column] += sign * (depth_of(camera, behind[column]) - depth_of(camera, nearness));
        }
    }
}

}  // namespace

std::vector<float> thickness_before(const DepthBuffer& solid, const Part& liquid) {
    const Camera& camera = solid.camera();
    std::vector<Vec3f> screen;
    screen.reserve(liquid.vertices.size());
    for (const Vec3f& vertex : liquid.vertices) {
        Vec3f view = camera.to_view(vertex);
        // What is at the eye is pressed flat, since cutting it away would open the surface.
        if (camera.remoteness(view) < least_remoteness) view.z = (1 - least_remoteness) / camera.convergence;
        screen.push_back(camera.view_to_screen(view));
    }
    std::vector<float> thickness(std::size_t(camera.size.width) * camera.size.height);
    for (const auto& [a, b, c] : liquid.faces->triangles)
        add_crossings(solid, {screen[a], screen[b], screen[c]}, thickness);
    return thickness;
}

}  // namespace sim::render
