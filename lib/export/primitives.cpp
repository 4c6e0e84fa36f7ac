#include "export/primitives.hpp"

#include <cassert>
#include <map>

namespace sim::exports {
namespace {

/// Gives the primitive's triangles these coordinates at their corners, and copies a vertex that has several.
void add_texture_coordinates(formats::GltfPrimitive& primitive, std::span<const Vec2f> corner_uvs) {
    primitive.uvs.resize(primitive.vertices.size());
    std::vector<bool> is_taken(primitive.vertices.size());
    std::map<std::tuple<std::uint32_t, float, float>, std::uint32_t> copies;
    for (std::size_t corner = 0; corner < corner_uvs.size(); ++corner) {
        std::uint32_t& vertex = primitive.triangles[corner / 3][corner % 3];
        const Vec2f& uv = corner_uvs[corner];
        if (!is_taken[vertex]) primitive.uvs[vertex] = uv;
        is_taken[vertex] = true;
        if (primitive.uvs[vertex] == uv) continue;
        const auto [copy, is_new] =
            copies.try_emplace({vertex, uv.x, uv.y}, std::uint32_t(primitive.vertices.size()));
        if (is_new) {
            primitive.vertices.push_back(primitive.vertices[vertex]);
            primitive.uvs.push_back(uv);
        }
        vertex = copy->second;
    }
}

}  // namespace

std::vector<formats::GltfPrimitive> gltf_primitives(const formats::FrameMesh& mesh,
                                                    std::span<const formats::GltfMaterial> materials,
                                                    std::span<const std::size_t> piece_materials) {
    assert(!mesh.vertices.empty() && mesh.vertices.size() % piece_materials.size() == 0);
    const std::size_t piece_size = mesh.vertices.size() / piece_materials.size();
    std::vector<formats::GltfPrimitive> primitives;
    for (const formats::GltfMaterial& material : materials) primitives.push_back({material});
    std::vector<std::uint32_t> new_index(mesh.vertices.size());
    for (std::uint32_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
        std::vector<std::uint32_t>& vertices = primitives[piece_materials[vertex / piece_size]].vertices;
        new_index[vertex] = std::uint32_t(vertices.size());
        vertices.push_back(vertex);
    }

    if (mesh.vertices_in_strand > 0) {
        assert(primitives.size() == 1);
        primitives.front().lines = formats::strand_segments(mesh.vertices.size(), mesh.vertices_in_strand);
    }
    std::vector<std::vector<Vec2f>> corner_uvs(primitives.size());
    for (std::size_t face = 0; mesh.faces && face < mesh.faces->triangles.size(); ++face) {
        const auto& [a, b, c] = mesh.faces->triangles[face];
        const std::size_t material = piece_materials[a / piece_size];
        primitives[material].triangles.push_back({new_index[a], new_index[b], new_index[c]});
        if (mesh.faces->uv_triangles.empty()) continue;
        for (const std::uint32_t index : mesh.faces->uv_triangles[face]) {
            const Vec2f uv = mesh.faces->uvs[index].as<float>();
            corner_uvs[material].push_back({uv.x, 1 - uv.y});
        }
    }
    for (std::size_t material = 0; material < primitives.size(); ++material) {
        if (!corner_uvs[material].empty())
            add_texture_coordinates(primitives[material], corner_uvs[material]);
    }
    std::erase_if(primitives,
                  [](const formats::GltfPrimitive& primitive) { return primitive.vertices.empty(); });
    return primitives;
}

}  // namespace sim::exports
