#include "formats/meshes/gltf_meshes.hpp"

#include <algorithm>
#include <map>

#include "formats/meshes/mesh_limits.hpp"
#include "kernels/geometry/mesh/topology.hpp"

namespace sim::formats {
namespace {

/// Of four each: as many influences as computed weights may have.
constexpr int most_joint_sets = 8;

/// Points and lines are not part of a surface.
bool has_triangles(const tinygltf::Primitive& primitive) {
    return primitive.mode >= TINYGLTF_MODE_TRIANGLES && primitive.attributes.contains("POSITION");
}

std::size_t corner_count(const GltfFile& file, const tinygltf::Primitive& primitive) {
    const int counted = primitive.indices >= 0 ? primitive.indices : primitive.attributes.at("POSITION");
    return file.model().accessors[counted].count;
}

std::span<const double> morph_weights(const GltfFile& file, const tinygltf::Node& node) {
    return node.weights.empty() ? file.model().meshes[node.mesh].weights : node.weights;
}

/// Nodes share meshes, so a small file can ask for any number of triangles.
void require_room_for_meshes(const GltfFile& file, std::span<const std::uint32_t> shown) {
    std::vector<double> triangles;
    for (const tinygltf::Mesh& mesh : file.model().meshes) {
        double& sum = triangles.emplace_back();
        for (const tinygltf::Primitive& primitive : mesh.primitives) {
            const double corners = has_triangles(primitive) ? double(corner_count(file, primitive)) : 0;
            sum += max(corners / (primitive.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1), 1.0);
        }
    }
    double total = 0, morphed = 0;
    for (const std::uint32_t node : shown) {
        const tinygltf::Node& own = file.model().nodes[node];
        if (own.mesh < 0) continue;
        const std::span<const double> shares = morph_weights(file, own);
        total += triangles[own.mesh];
        morphed += triangles[own.mesh] * double(std::ssize(shares) - std::ranges::count(shares, 0));
    }
    if (total > limits::most_elements)
        file.fail("its nodes have more than " + std::to_string(limits::most_elements) + " triangles");
    if (morphed > limits::most_blend_vertices)
        file.fail("triangles × morph targets in use may be at most " +
                  std::to_string(limits::most_blend_vertices));
}

std::vector<Triangle> triangles_of(const GltfFile& file, const tinygltf::Primitive& primitive,
                                   const GltfAccessor& positions) {
    if (primitive.mode > TINYGLTF_MODE_TRIANGLE_FAN)
        file.fail("glTF has no mode " + std::to_string(primitive.mode));
    std::optional<GltfAccessor> indices;
    if (primitive.indices >= 0) indices.emplace(file, primitive.indices, TINYGLTF_TYPE_SCALAR);
    const GltfAccessor& counted = indices ? *indices : positions;
    const bool is_list = primitive.mode == TINYGLTF_MODE_TRIANGLES;
    if (is_list && counted.size() % 3 != 0)
        counted.fail(std::to_string(counted.size()) + " corners make no whole number of triangles");
    const auto corner = [&](std::uint32_t at) {
        return indices ? indices->index(at, 0, positions.size(), "vertices") : at;
    };
    std::vector<Triangle> triangles;
    for (std::uint32_t at = 0; at + 2 < counted.size(); at += is_list ? 3 : 1) {
        Triangle& added = triangles.emplace_back(Triangle{corner(at), corner(at + 1), corner(at + 2)});
        if (primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN) added[0] = corner(0);
        if (primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP && at % 2 == 1) std::swap(added[1], added[2]);
    }
    return triangles;
}

/// The primitives of one node, in the mesh's own axes and not yet welded. Each vertex has a texture
/// coordinate, and weights if the node has a skin.
class NodeSoup {
public:
    /// The skin's joints have the bonds from `first_bond` on, and the node itself has `own_bond`.
    NodeSoup(const GltfFile& file, const tinygltf::Node& node, std::uint32_t first_bond,
             std::uint32_t own_bond)
        : file_(file), node_(node), first_bond_(first_bond), own_bond_(own_bond) {
        for (const tinygltf::Primitive& primitive : file.model().meshes[node.mesh].primitives) {
            if (has_triangles(primitive)) add(primitive);
        }
    }

    /// glTF splits a vertex wherever a normal or a texture coordinate does. Those that joints pull apart,
    /// such as two lips, stay two.
    Grouping welded() const {
        Grouping places = weld(vertices);
        if (weights.empty()) return places;
        DisjointSets sets(vertices.size());
        std::map<std::pair<std::uint32_t, std::vector<deform::Influence>>, std::uint32_t> firsts;
        for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex)
            sets.join(vertex,
                      firsts.try_emplace({places.group_of[vertex], weights[vertex]}, vertex).first->second);
        return sets.groups();
    }

    std::vector<Vec3> vertices;
    std::vector<Vec2> uvs;
    deform::SkinWeights weights;
    std::vector<Triangle> triangles;
    bool is_textured = false;

private:
    /// Takes only the vertices that the triangles use, for primitives may share one accessor.
    void add(const tinygltf::Primitive& primitive) {
        const GltfAccessor positions(file_, primitive.attributes.at("POSITION"), TINYGLTF_TYPE_VEC3);
        std::vector<Triangle> own = triangles_of(file_, primitive, positions);
        used_.clear();
        for (const Triangle& triangle : own) used_.insert(used_.end(), triangle.begin(), triangle.end());
        std::ranges::sort(used_);
        used_.erase(std::unique(used_.begin(), used_.end()), used_.end());
        first_ = vertices.size();
        count_ = positions.size();
        for (Triangle& triangle : own) {
            for (std::uint32_t& corner : triangle)
                corner = std::uint32_t(first_ + (std::ranges::lower_bound(used_, corner) - used_.begin()));
            triangles.push_back(triangle);
        }
        for (const std::uint32_t vertex : used_) vertices.push_back(positions.vector(vertex));
        add_morphs(primitive);
        add_uvs(primitive);
        if (node_.skin >= 0) add_weights(primitive);
    }

    std::optional<GltfAccessor> attribute(const std::map<std::string, int>& all, const std::string& name,
                                          int type) const {
        const auto found = all.find(name);
        if (found == all.end()) return std::nullopt;
        GltfAccessor accessor(file_, found->second, type);
        accessor.require_size(count_, "the vertices of its primitive");
        return accessor;
    }

    void add_morphs(const tinygltf::Primitive& primitive) {
        const std::span<const double> shares = morph_weights(file_, node_);
        for (std::size_t target = 0; target < min(shares.size(), primitive.targets.size()); ++target) {
            if (shares[target] == 0) continue;
            const auto shifts = attribute(primitive.targets[target], "POSITION", TINYGLTF_TYPE_VEC3);
            for (std::size_t k = 0; shifts && k < used_.size(); ++k)
                vertices[first_ + k] += shifts->vector(used_[k]) * shares[target];
        }
    }

    /// glTF's v runs down the picture, and ours up.
    void add_uvs(const tinygltf::Primitive& primitive) {
        const auto given = attribute(primitive.attributes, "TEXCOORD_0", TINYGLTF_TYPE_VEC2);
        is_textured = is_textured || given;
        for (const std::uint32_t vertex : used_)
            uvs.push_back(given ? Vec2{given->at(vertex, 0), 1 - given->at(vertex, 1)} : Vec2{});
    }

    void add_weights(const tinygltf::Primitive& primitive) {
        if (!primitive.attributes.contains("JOINTS_0"))
            return weights.resize(vertices.size(), {{own_bond_, 1}});
        weights.resize(vertices.size());
        for (int set = 0;; ++set) {
            const std::string number = std::to_string(set);
            const auto joints = attribute(primitive.attributes, "JOINTS_" + number, TINYGLTF_TYPE_VEC4);
            if (!joints) break;
            if (set == most_joint_sets)
                joints->fail("a vertex may have at most " + std::to_string(4 * set) + " weights");
            const auto shares = attribute(primitive.attributes, "WEIGHTS_" + number, TINYGLTF_TYPE_VEC4);
            if (!shares) joints->fail("these joints have no WEIGHTS_" + number);
            add_influences(*joints, *shares);
        }
        for (std::size_t k = 0; k < used_.size(); ++k) {
            std::vector<deform::Influence>& own = weights[first_ + k];
            if (own.empty())
                file_.fail("meshes." + std::to_string(node_.mesh) + ": vertex " + std::to_string(used_[k]) +
                           " has no weight for any joint");
            std::ranges::sort(own);
            double sum = 0;
            for (const deform::Influence& influence : own) sum += influence.weight;
            for (deform::Influence& influence : own) influence.weight /= sum;
        }
    }

    void add_influences(const GltfAccessor& joints, const GltfAccessor& shares) {
        const std::size_t joint_count = file_.model().skins[node_.skin].joints.size();
        for (std::size_t k = 0; k < used_.size(); ++k) {
            for (std::size_t slot = 0; slot < 4; ++slot) {
                const double share = shares.at(used_[k], slot);
                if (share < 0) shares.fail("element " + std::to_string(used_[k]) + " has a negative weight");
                if (share == 0) continue;
                weights[first_ + k].push_back(
                    {first_bond_ + joints.index(used_[k], slot, joint_count, "joints"), share});
            }
        }
    }

    const GltfFile& file_;
    const tinygltf::Node& node_;
    std::uint32_t first_bond_, own_bond_;

    // The primitive that is being added.
    std::vector<std::uint32_t> used_;  ///< the elements of its accessors, rising
    std::size_t first_ = 0;            ///< where they start among the vertices
    std::size_t count_ = 0;            ///< of all elements
};

class MeshGatherer {
public:
    MeshGatherer(const GltfFile& file, std::span<const skeleton::PlacedNode> placed, bool keeps_weights)
        : file_(file), placed_(placed), keeps_weights_(keeps_weights) {}

    void add(std::uint32_t index) {
        const tinygltf::Node& node = file_.model().nodes[index];
        if (node.mesh < 0) return;
        const std::vector<deform::Influence> rigid{{add_bond(index, {}), 1}};
        const NodeSoup soup(file_, node, node.skin < 0 ? 0 : first_bond_of(node.skin), rigid.front().joint);
        if (soup.vertices.empty()) return;
        const auto weights_of = [&](std::uint32_t vertex) -> const std::vector<deform::Influence>& {
            return soup.weights.empty() ? rigid : soup.weights[vertex];
        };
        const Grouping welded = soup.welded();
        add_faces(soup, welded, determinant(matrices_[weights_of(0).front().joint].linear) < 0);
        for (const std::uint32_t vertex : welded.first_of) {
            if (add_vertex(soup.vertices[vertex], weights_of(vertex))) continue;
            file_.fail("nodes." + std::to_string(index) + ": puts a vertex beyond 1e15");
        }
    }

    SkinnedMesh finish() && {
        if (!is_textured_) {
            all_.rest.uvs = {};
            all_.rest.uv_triangles = {};
        }
        return std::move(all_);
    }

private:
    std::uint32_t add_bond(std::uint32_t node, const Affine& inverse_bind) {
        all_.bonds.push_back({node, inverse_bind});
        matrices_.push_back(placed_[node].matrix * inverse_bind);
        return static_cast<std::uint32_t>(matrices_.size() - 1);
    }

    std::uint32_t first_bond_of(int index) {
        const auto [first, is_new] =
            first_bonds_.try_emplace(index, static_cast<std::uint32_t>(matrices_.size()));
        if (!is_new) return first->second;
        const tinygltf::Skin& skin = file_.model().skins[index];
        std::optional<GltfAccessor> given;
        if (skin.inverseBindMatrices >= 0) given.emplace(file_, skin.inverseBindMatrices, TINYGLTF_TYPE_MAT4);
        if (given && given->size() < skin.joints.size())
            given->require_size(skin.joints.size(), "the joints of its skin");
        for (std::size_t joint = 0; joint < skin.joints.size(); ++joint) {
            const auto entry = [&](std::size_t k) { return given->at(joint, k); };
            add_bond(skin.joints[joint], given ? affine_from_columns(entry) : Affine{});
        }
        return first->second;
    }

    /// Comes before the soup's vertices are added.
    void add_faces(const NodeSoup& soup, const Grouping& welded, bool is_mirrored) {
        Mesh& mesh = all_.rest;
        const auto first = static_cast<std::uint32_t>(mesh.vertices.size()),
                   first_uv = static_cast<std::uint32_t>(mesh.uvs.size());
        for (auto [a, b, c] : soup.triangles) {
            if (is_mirrored) std::swap(b, c);
            const std::uint32_t i = welded.group_of[a], j = welded.group_of[b], k = welded.group_of[c];
            if (i == j || j == k || k == i) continue;  // as where two strips are joined
            mesh.triangles.push_back({first + i, first + j, first + k});
            mesh.uv_triangles.push_back({first_uv + a, first_uv + b, first_uv + c});
        }
        mesh.uvs.insert(mesh.uvs.end(), soup.uvs.begin(), soup.uvs.end());
        is_textured_ = is_textured_ || soup.is_textured;
    }

    /// Returns whether the vertex is in range.
    bool add_vertex(const Vec3& bound, const std::vector<deform::Influence>& weights) {
        Vec3& place = all_.rest.vertices.emplace_back();
        for (const auto& [bond, weight] : weights) place += matrices_[bond](bound) * weight;
        if (keeps_weights_) {
            all_.bound.push_back(bound);
            all_.weights.push_back(weights);
        }
        return is_coordinate(place);
    }

    const GltfFile& file_;
    std::span<const skeleton::PlacedNode> placed_;
    bool keeps_weights_;
    SkinnedMesh all_;
    std::vector<Affine> matrices_;              ///< for each bond, at rest
    std::map<int, std::uint32_t> first_bonds_;  ///< by skin
    bool is_textured_ = false;
};

}  // namespace

SkinnedMesh gather_meshes(const GltfFile& file, std::span<const std::uint32_t> shown,
                          std::span<const skeleton::PlacedNode> placed, bool keeps_weights) {
    require_room_for_meshes(file, shown);
    MeshGatherer gatherer(file, placed, keeps_weights);
    for (const std::uint32_t node : shown) gatherer.add(node);
    return std::move(gatherer).finish();
}

}  // namespace sim::formats
