#include "render/raster/lighting.hpp"

#include <optional>

#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::render {
namespace {

constexpr int filter_width = 4;  ///< samples of a shadow map, each way
constexpr int tile_width = 4;
/// A surface is lifted by this many samples, about the filter's reach, so that it does not shade itself.
constexpr float surface_lift = 2;

// The least width of a strand in a shadow map, in samples. The sun's shadow must have no gaps. The sky's maps
// are so coarse that a hair would shade like a rope, and their gaps even out over the lamps.
constexpr float least_strand_in_sun = 1;
constexpr float least_strand_in_sky = 0;

constexpr double golden_angle = 2.399963229728653;
constexpr double sun_radius = radians(2.2);
/// The sky's lamps stay above this sine of elevation; lower ones would throw long streaks.
constexpr double lowest_sky = 0.3;

// These add up to white on level ground. A warm sun leaves cool shadows.
constexpr Color sun_light{0.41F, 0.385F, 0.345F};
constexpr Color sky_light{0.47F, 0.495F, 0.535F};
constexpr Color scattered_light{0.12F, 0.12F, 0.12F};
/// What the pale ground throws back on a surface that faces it.
constexpr Color ground_light{0.34F, 0.33F, 0.32F};

// Both bundles are sunflower spirals, which are even for any count.
Bearing sun_lamp(Bearing sun, int lamp, int count) {
    const double away = sun_radius * sqrt(double(lamp) / count), angle = lamp * golden_angle;
    return {sun.azimuth + away * math::cos(angle) / math::cos(sun.elevation),
            sun.elevation + away * math::sin(angle)};
}

Bearing sky_lamp(Bearing sun, int lamp, int count) {
    return {sun.azimuth + lamp * golden_angle, math::asin(mix(lowest_sky, 1.0, (lamp + 0.5) / count))};
}

std::vector<ShadowMap> make_maps(std::span<const Part* const> casters, const LightPlan& plan, int count,
                                 int size, float least_strand_width,
                                 Bearing (*bearing_of)(Bearing, int, int)) {
    std::vector<std::optional<ShadowMap>> made(count);
    parallel_for(made.size(), 1, [&](std::size_t lamp) {
        made[lamp].emplace(casters, plan.reach, bearing_of(plan.sun, int(lamp), count), size,
                           least_strand_width);
    });
    std::vector<ShadowMap> maps;
    maps.reserve(made.size());
    for (std::optional<ShadowMap>& map : made) maps.push_back(std::move(*map));
    return maps;
}

float gather_light(const std::vector<ShadowMap>& lamps, const Vec3f& point, const Vec3f& normal) {
    float sum = 0;
    for (const ShadowMap& lamp : lamps) {
        const float cosine = dot(lamp.direction(), normal);
        if (cosine > 0) sum += cosine * lamp.openness(point, normal);
    }
    return sum;
}

/// The cosine between the normals of corners that may share the light at their vertex.
constexpr float alike_normals = 0.99F;

struct VertexLight {
    Vec3f normal;
    float front, back;
};

}  // namespace

ShadowMap::ShadowMap(std::span<const Part* const> casters, std::span<const Vec3f> reach, Bearing bearing,
                     int size, float least_strand_width)
    : depth_(fit_camera(reach, bearing, 0, {size, size}, 1 - 2.0 * filter_width / size),
             DepthBuffer::Keep::nearness, least_strand_width),
      tiles_across_((size + tile_width - 1) / tile_width),
      lift_(surface_lift / depth_.camera().scale),
      tile_nearness_(std::size_t(tiles_across_) * tiles_across_, DepthBuffer::farthest) {
    for (const Part* part : casters) depth_.draw(*part);
    for (int row = 0; row < size; ++row) {
        const float* nearness = depth_.nearness(row);
        float* tiles = &tile_nearness_[std::size_t(row / tile_width) * tiles_across_];
        for (int column = 0; column < size; ++column)
            tiles[column / tile_width] = max(tiles[column / tile_width], nearness[column]);
    }
    // A filter that starts in one tile may end in the next, to the right or below.
    for (const std::size_t step : {1, tiles_across_}) {
        for (std::size_t tile = 0; tile + step < tile_nearness_.size(); ++tile)
            tile_nearness_[tile] = max(tile_nearness_[tile], tile_nearness_[tile + step]);
    }
}

float ShadowMap::openness(const Vec3f& point, const Vec3f& normal) const {
    const Camera& camera = depth_.camera();
    const Vec3f view = camera.to_view(point + normal * lift_);
    const float size = float(camera.size.width), corner = 0.5F * (size - (filter_width - 1));
    const float x = corner + view.x * camera.scale, y = corner - view.y * camera.scale;
    if (!(x >= 0 && y >= 0 && x < size - filter_width && y < size - filter_width)) return 1;
    const int left = int(x), top = int(y);
    if (tile_nearness_[top / tile_width * tiles_across_ + left / tile_width] <= view.z) return 1;

    // A tent, sliding between the samples.
    const auto weights = [](float past) { return std::array{1 - past, 2 - past, 1 + past, past}; };
    const std::array across = weights(x - left), down = weights(y - top);
    std::array<float, filter_width> open{};
    for (int row = 0; row < filter_width; ++row) {
        const float* nearness = depth_.nearness(top + row) + left;
        for (int column = 0; column < filter_width; ++column)
            open[column] += down[row] * float(nearness[column] <= view.z);
    }
    return (open[0] * across[0] + open[1] * across[1] + open[2] * across[2] + open[3] * across[3]) / 16;
}

Lighting::Lighting(std::span<const Part> parts, const LightPlan& plan) {
    std::vector<const Part*> casters;
    for (const Part& part : parts) {
        if ((part.faces || part.is_strands()) &&
            (part.finish == Finish::smooth || part.finish == Finish::sheet))
            casters.push_back(&part);
    }
    if (!casters.empty())
        sky_ = make_maps(casters, plan, plan.sky_lamps, plan.sky_map_size, least_strand_in_sky, sky_lamp);
    for (const Part& part : parts) {
        if (part.finish == Finish::faceted && part.casts_shadow) casters.push_back(&part);
    }
    sun_ = make_maps(casters, plan, plan.sun_lamps, plan.sun_map_size, least_strand_in_sun, sun_lamp);
    for (const Part& part : parts) {
        if (!part.is_liquid() || !part.casts_shadow) continue;
        // A coarse map blurs the shadow, as the light that a liquid scatters does.
        veils_.push_back({ShadowMap(std::array{&part}, plan.reach, plan.sun, plan.sun_map_size / 2, 0),
                          part.colors.front()});
    }
    for (const ShadowMap& lamp : sun_) level_sun_ += lamp.direction().y;
    for (const ShadowMap& lamp : sky_) level_sky_ += lamp.direction().y;
}

float Lighting::sky_at(const Vec3f& point, const Vec3f& normal) const {
    // With nothing to block it, the share of the dome that a tilted surface faces is known.
    return sky_.empty() ? 0.5F + 0.5F * normal.y : gather_light(sky_, point, normal) / level_sky_;
}

Lighting::Received Lighting::at(const Vec3f& point, const Vec3f& normal, float sky) const {
    const float sun = gather_light(sun_, point, normal);
    Color sunshine = sun_light;
    for (const auto& [map, tint] : veils_)
        sunshine = mix(scaled(sunshine, tint), sunshine, map.openness(point, normal));
    return {sunshine * (sun / level_sun_) + sky_light * sky + scattered_light +
                ground_light * (0.5F - 0.5F * normal.y),
            sun / float(sun_.size())};
}

VertexSky::VertexSky(const Part& part, std::span<const CornerNormals> normals, const Lighting& lighting) {
    if (normals.empty() || part.placements.size() != 1) return;
    const Placement& placement = part.placements.front();
    const std::vector<Vec3f>& at = part.vertices;
    std::vector<std::optional<VertexLight>> lights(at.size());
    const auto light_at = [&](std::uint32_t vertex, const Vec3f& normal) {
        std::optional<VertexLight>& light = lights[vertex];
        if (light) return *light;
        const Vec3f point = placement.position + rotate(placement.rotation, at[vertex]) * placement.scale;
        const Vec3f outward = rotate(placement.rotation, normal);
        return light.emplace(
            VertexLight{normal, lighting.sky_at(point, outward), lighting.sky_at(point, -outward)});
    };
    const auto sides_of = [&](const Triangle& triangle, const CornerNormals& own) -> std::optional<Sides> {
        Sides sides;
        for (int corner = 0; corner < 3; ++corner) {
            const float edge = distance(at[triangle[corner]], at[triangle[(corner + 1) % 3]]);
            if (edge * placement.scale > lighting.sky_blur()) return std::nullopt;
            const VertexLight light = light_at(triangle[corner], own[corner]);
            if (dot(light.normal, own[corner]) < alike_normals) return std::nullopt;
            sides.front[corner] = light.front;
            sides.back[corner] = light.back;
        }
        return sides;
    };
    faces_.reserve(normals.size());
    for (std::size_t face = 0; face < normals.size(); ++face)
        faces_.push_back(sides_of(part.faces->triangles[face], normals[face]));
}

}  // namespace sim::render
