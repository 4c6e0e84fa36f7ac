// A skin's weights and inverse bind matrices from its skeleton's glTF file.
#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "scene/objects/animated_mesh/deformer_keys.hpp"
#include "scene/objects/skeleton/played_character.hpp"

namespace sim::scene {
namespace {

std::vector<deform::Influence> mean_of(const std::vector<deform::Influence>& one,
                                       const std::vector<deform::Influence>& other) {
    std::vector<deform::Influence> mean = one;
    for (const deform::Influence& influence : other) {
        const auto same = std::ranges::find(mean, influence.joint, &deform::Influence::joint);
        if (same == mean.end()) {
            mean.push_back(influence);
        } else {
            same->weight += influence.weight;
        }
    }
    for (deform::Influence& influence : mean) influence.weight /= 2;
    return mean;
}

/// Cuts the mesh as `subdivided` does, which adds a vertex for each edge.
void subdivide(formats::SkinnedMesh& mesh) {
    for (const MeshEdge& edge : find_edges(mesh.bound.size(), mesh.rest.triangles).edges) {
        const auto [a, b] = edge.vertices;
        mesh.bound.push_back((mesh.bound[a] + mesh.bound[b]) / 2);
        mesh.weights.push_back(mean_of(mesh.weights[a], mesh.weights[b]));
    }
    mesh.rest = subdivided(std::move(mesh.rest));
}

deform::BindPose bind_pose_of(formats::SkinnedMesh mesh, const PlayedCharacter& played) {
    deform::BindPose pose{std::move(mesh.bound), std::move(mesh.rest.vertices), std::move(mesh.weights)};
    for (Vec3& vertex : pose.rest) vertex *= played.scale;
    for (const formats::SkinnedMesh::Bond& bond : mesh.bonds)
        pose.joints.push_back(played.character->skeleton.carrier_of(bond.node));
    pose.matrices = [played](double time) {
        const std::vector<Affine> nodes =
            played.character->skeleton.residuals(played.channels, played.playback.clip_time(time));
        const Affine to_metres{Mat3::identity() * played.scale};
        std::vector<Affine> matrices;
        for (const auto& [node, inverse_bind] : played.character->mesh.bonds)
            matrices.push_back(to_metres * nodes[node] * inverse_bind);
        return matrices;
    };
    return pose;
}

}  // namespace

std::optional<deform::BindPose> find_bind_pose(const Object& skeleton, const Shape& shape,
                                               std::size_t vertex_count, std::vector<std::string>& notices) {
    const PlayedCharacter* played = played_character(skeleton);
    if (played == nullptr || played->character->mesh.weights.empty()) return std::nullopt;
    formats::SkinnedMesh mesh = played->character->mesh;
    const auto* own = std::get_if<MeshShape>(&shape.form);
    if (own == nullptr || own->mesh->vertices != mesh.rest.vertices ||
        own->mesh->triangles != mesh.rest.triangles) {
        notices.push_back("the shape is not the mesh of " + played->file +
                          ", so its skin's weights are computed");
        return std::nullopt;
    }
    if (own->scale != played->scale || shape.pose != Pose{}) {
        throw InvalidSetting("skeleton",
                             "the weights of " + played->file +
                                 " need the shape to have the skeleton's `scale`, and no `position` or "
                                 "`rotation`; move the skeleton instead");
    }
    while (mesh.bound.size() < vertex_count) subdivide(mesh);
    return bind_pose_of(std::move(mesh), *played);
}

}  // namespace sim::scene
