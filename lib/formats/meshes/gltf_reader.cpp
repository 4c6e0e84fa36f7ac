// The nodes, joints and clips of a glTF file.
#include "formats/meshes/gltf_reader.hpp"

#include <algorithm>
#include <set>

#include "formats/core/text.hpp"
#include "formats/meshes/gltf_meshes.hpp"
#include "formats/meshes/mesh_limits.hpp"
#include "kernels/core/errors.hpp"

namespace sim::formats {
namespace {

using skeleton::Channel;

/// A matrix may shear or mirror, which then stays in the stretch.
skeleton::NodeTransform decomposed(const Affine& matrix) {
    const Mat3 columns = transpose(matrix.linear);
    const Mat3 axes{normalized(columns.x), normalized(columns.y), normalized(columns.z)};
    const Quat rotation = from_matrix(transpose(axes) * (determinant(axes) < 0 ? -1.0 : 1.0));
    return {{matrix.translation, rotation}, to_matrix(inverse(rotation)) * matrix.linear};
}

skeleton::NodeTransform transform_of(const tinygltf::Node& node) {
    if (!node.matrix.empty())
        return decomposed(affine_from_columns([&](std::size_t k) { return node.matrix[k]; }));
    const auto vector = [](const std::vector<double>& xyz) { return Vec3{xyz[0], xyz[1], xyz[2]}; };
    skeleton::NodeTransform transform;
    if (!node.translation.empty()) transform.pose.position = vector(node.translation);
    if (!node.rotation.empty())
        transform.pose.rotation = normalized(Quat{node.rotation[3], vector(node.rotation)});
    if (!node.scale.empty()) transform.stretch = Mat3::diagonal(vector(node.scale));
    return transform;
}

/// A node without a name is "node_N", and one whose name an earlier node has is "NAME_N".
std::vector<skeleton::Joint> named_nodes(const tinygltf::Model& model) {
    std::vector<skeleton::Joint> nodes;
    std::set<std::string> taken;
    for (const tinygltf::Node& node : model.nodes) {
        const std::string suffix = '_' + std::to_string(nodes.size());
        std::string name = node.name.empty() ? "node" + suffix : node.name;
        while (!taken.insert(name).second) name += suffix;
        nodes.push_back({name});
    }
    return nodes;
}

skeleton::NodeTree node_tree(const GltfFile& file) {
    std::vector<skeleton::Joint> nodes = named_nodes(file.model());
    skeleton::NodeTree tree;
    for (std::uint32_t index = 0; index < nodes.size(); ++index) {
        const tinygltf::Node& node = file.model().nodes[index];
        if (length(tree.rest.emplace_back(transform_of(node)).pose.rotation) < 0.5)
            file.fail("nodes." + std::to_string(index) + ".rotation: is zero, which is no rotation");
        for (const int child : node.children) {
            if (std::exchange(nodes[child].parent, index))
                file.fail("nodes." + std::to_string(child) +
                          ": is a child twice, but nodes must form a tree");
        }
    }
    try {
        tree.hierarchy = skeleton::Skeleton(std::move(nodes));
    } catch (const InvalidSetting& circle) {
        file.fail(std::string("the node ") + circle.what());
    }
    return tree;
}

/// Gives the nodes of the default scene, or else of the first, or else all, in the file's order.
std::vector<std::uint32_t> shown_nodes(const tinygltf::Model& model, const skeleton::Skeleton& hierarchy) {
    std::vector<bool> is_shown(hierarchy.size(), model.scenes.empty());
    if (!model.scenes.empty()) {
        for (const int root : model.scenes[max(model.defaultScene, 0)].nodes) is_shown[root] = true;
    }
    std::vector<std::uint32_t> shown;
    for (const std::uint32_t node : hierarchy.order()) {
        if (hierarchy[node].parent && is_shown[*hierarchy[node].parent]) is_shown[node] = true;
        if (is_shown[node]) shown.push_back(node);
    }
    std::ranges::sort(shown);
    return shown;
}

/// A file of clips alone has a skin that no node wears.
std::vector<std::uint32_t> joint_nodes(const GltfFile& file, const std::vector<std::uint32_t>& shown) {
    const tinygltf::Model& model = file.model();
    std::vector<std::uint32_t> joints;
    std::set<int> taken;
    for (const tinygltf::Skin& skin : model.skins) {
        for (const int node : skin.joints) {
            if (std::ranges::binary_search(shown, std::uint32_t(node)) && taken.insert(node).second)
                joints.push_back(node);
        }
    }
    if (joints.empty()) joints = shown;
    if (joints.empty()) file.fail("its scene has no nodes, so it is not a skeleton");
    if (joints.size() > limits::most_joints)
        file.fail("it has " + std::to_string(joints.size()) + " joints, and the limit is " +
                  std::to_string(limits::most_joints));
    return joints;
}

/// Gives the place of `word` among `words`, as the enumerator in that place.
template <class Enumeration>
std::optional<Enumeration> enumerator_of(const std::string& word,
                                         const std::array<std::string_view, 3>& words) {
    const auto* const found = std::ranges::find(words, word);
    return found == words.end() ? std::nullopt
                                : std::optional(static_cast<Enumeration>(found - words.begin()));
}

class ClipReader {
public:
    explicit ClipReader(const GltfFile& file) : file_(file) {}

    NodeClip read(std::size_t index) {
        const tinygltf::Animation& animation = file_.model().animations[index];
        const std::string place = "animations." + std::to_string(index) + ": ";
        NodeClip clip{animation.name};
        for (const tinygltf::AnimationChannel& given : animation.channels) {
            clip.has_morph_weights = clip.has_morph_weights || given.target_path == "weights";
            if (given.target_node < 0 || given.target_path == "weights") continue;
            if (given.sampler >= std::ssize(animation.samplers))
                file_.fail(place + "there is no sampler " + std::to_string(given.sampler));
            const tinygltf::AnimationSampler& sampler = animation.samplers[given.sampler];
            const auto property =
                enumerator_of<Channel::Property>(given.target_path, {"translation", "rotation", "scale"});
            const auto interpolation = enumerator_of<Channel::Interpolation>(
                sampler.interpolation, {"STEP", "LINEAR", "CUBICSPLINE"});
            if (!property) file_.fail(place + "glTF has no path " + excerpt(given.target_path));
            if (!interpolation)
                file_.fail(place + "glTF has no interpolation " + excerpt(sampler.interpolation));
            Channel& channel = clip.channels.emplace_back(
                Channel{std::uint32_t(given.target_node), *property, *interpolation});
            read_times(channel, {file_, sampler.input, TINYGLTF_TYPE_SCALAR});
            read_values(channel, sampler.output);
        }
        return clip;
    }

private:
    void read_times(Channel& channel, const GltfAccessor& times) {
        if ((keys_ += times.size()) > limits::most_clip_poses)
            file_.fail("its clips have more than " + std::to_string(limits::most_clip_poses) + " keys");
        for (std::size_t key = 0; key < times.size(); ++key)
            channel.times.push_back(static_cast<float>(times.at(key)));
        if (channel.times.empty() || !std::ranges::is_sorted(channel.times))
            times.fail("the times of keys must rise, and there must be one");
    }

    void read_values(Channel& channel, int accessor) const {
        const bool turns = channel.property == Channel::Property::rotation,
                   is_cubic = channel.interpolation == Channel::Interpolation::cubic;
        const GltfAccessor values(file_, accessor, turns ? TINYGLTF_TYPE_VEC4 : TINYGLTF_TYPE_VEC3);
        values.require_size(channel.times.size() * (is_cubic ? 3 : 1), "the times of its keys");
        for (std::size_t at = 0; at < values.size(); ++at) {
            const Quat value{turns ? values.at(at, 3) : 0, values.vector(at)};
            if (turns && (!is_cubic || at % 3 == 1) && length(value) == 0)
                values.fail("element " + std::to_string(at) + " is zero, which is no rotation");
            channel.values.push_back(turns && !is_cubic ? normalized(value) : value);
        }
    }

    const GltfFile& file_;
    std::size_t keys_ = 0;  ///< so far; channels may share an accessor, so the file's size is no bound
};

}  // namespace

Mesh parse_gltf_mesh(std::string_view bytes, const std::string& file, ReadBuffer read_buffer) {
    const GltfFile gltf(bytes, file, read_buffer);
    const skeleton::NodeTree tree = node_tree(gltf);
    Mesh mesh = gather_meshes(gltf, shown_nodes(gltf.model(), tree.hierarchy), tree.place(), false).rest;
    if (mesh.triangles.empty()) gltf.fail("its scene has no triangles, so it is not a mesh");
    return mesh;
}

Character parse_gltf_character(std::string_view bytes, const std::string& file, ReadBuffer read_buffer) {
    const GltfFile gltf(bytes, file, read_buffer);
    skeleton::NodeTree tree = node_tree(gltf);
    const std::vector<std::uint32_t> shown = shown_nodes(gltf.model(), tree.hierarchy),
                                     joints = joint_nodes(gltf, shown);
    const std::vector<skeleton::PlacedNode> placed = tree.place();
    for (const std::uint32_t node : joints) {
        if (!is_coordinate(placed[node].matrix.translation))
            gltf.fail("nodes." + std::to_string(node) + ": is beyond 1e15");
    }
    Character character{{std::move(tree), joints}, {}, gather_meshes(gltf, shown, placed, true)};
    ClipReader clips(gltf);
    for (std::size_t index = 0; index < gltf.model().animations.size(); ++index)
        character.clips.push_back(clips.read(index));
    return character;
}

}  // namespace sim::formats
