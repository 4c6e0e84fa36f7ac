#include "render/raster/vertex_sky.hpp"

namespace sim::render {
namespace {

/// The cosine between the normals of corners that may share the light at their vertex.
constexpr float alike_normals = 0.99F;

struct VertexLight {
    Vec3f normal;
    float front, back;
};

}  // namespace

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
