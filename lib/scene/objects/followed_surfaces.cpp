#include "scene/objects/followed_surfaces.hpp"

namespace sim::scene {

const formats::FrameMesh& FollowedSurfaces::mesh_of(const Object& object) {
    const auto [entry, is_new] = meshes_.try_emplace(&object);
    if (is_new) entry->second = object.mesh();
    return entry->second;
}

const Bvh& FollowedSurfaces::tree_of(const Object& object) {
    const auto [entry, is_new] = trees_.try_emplace(&object);
    if (!is_new) return entry->second;
    const formats::FrameMesh& mesh = mesh_of(object);
    std::vector<Bounds> bounds(mesh.faces->triangles.size());
    for (std::size_t triangle = 0; triangle < bounds.size(); ++triangle) {
        for (const std::uint32_t vertex : mesh.faces->triangles[triangle])
            bounds[triangle].add(mesh.vertices[vertex]);
    }
    return entry->second = Bvh(bounds);
}

}  // namespace sim::scene
