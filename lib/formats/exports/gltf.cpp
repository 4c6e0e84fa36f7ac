#include "formats/exports/gltf.hpp"

#include <tiny_gltf.h>

#include <algorithm>
#include <cassert>
#include <span>
#include <sstream>

#include "formats/bytes.hpp"
#include "formats/core/errors.hpp"

namespace sim::formats {
namespace {

/// The length of a .glb file is a 32-bit number, and the JSON needs room too.
constexpr std::size_t largest_glb_buffer = 4'000'000'000;

template <class Item>
int append_item(std::vector<Item>& items, Item item) {
    items.push_back(std::move(item));
    return int(items.size() - 1);
}

GltfActor::Shape shape_of(const GltfPrimitive& primitive, const GltfActor::Shape& whole) {
    GltfActor::Shape part;
    for (const std::uint32_t vertex : primitive.vertices) {
        part.positions.push_back(whole.positions[vertex]);
        if (!whole.normals.empty()) part.normals.push_back(whole.normals[vertex]);
    }
    return part;
}

std::vector<Vec3f> displacements(const std::vector<Vec3f>& from, std::vector<Vec3f> to) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] -= from[i];
    return to;
}

class GltfBuilder {
public:
    explicit GltfBuilder(const std::vector<float>& times) : times_(times) {
        model_.asset.version = "2.0";
        model_.asset.generator = "sim";
        model_.defaultScene = 0;
        model_.scenes.emplace_back().name = "sim";
        clip_.name = "run";
    }

    void add(const GltfActor& actor) {
        const int mesh = add_mesh(actor);
        if (actor.copies.empty()) {
            const int node = add_node(actor.name, mesh);
            animate_shapes(actor, node);
            animate_presence(actor, node);
        }
        for (std::size_t copy = 0; copy < actor.copies.size(); ++copy) {
            const std::string suffix = actor.copies.size() == 1 ? "" : "." + std::to_string(copy);
            const int node = add_node(actor.name + suffix, mesh);
            animate_poses(actor.copies[copy], node);
            animate_presence(actor, node);
        }
    }

    std::string finish() {
        if (!clip_.channels.empty()) model_.animations.push_back(std::move(clip_));
        if (!buffer_.data.empty()) model_.buffers.push_back(std::move(buffer_));
        std::ostringstream bytes;
        if (!tinygltf::TinyGLTF().WriteGltfSceneToStream(&model_, bytes, false, true))
            throw OutputError("the glTF cannot be encoded");
        return std::move(bytes).str();
    }

private:
    void require_room(std::size_t bytes) const {
        if (buffer_.data.size() + bytes > largest_glb_buffer)
            throw OutputError(
                "the .glb file would pass the format's 4 GB; run the scene with a larger --every");
    }

    /// Every component here has four bytes, so the views stay aligned.
    int add_accessor(std::string_view bytes, int type, int target = 0,
                     int component = TINYGLTF_COMPONENT_TYPE_FLOAT) {
        require_room(bytes.size());
        tinygltf::BufferView view;
        view.buffer = 0;
        view.byteOffset = buffer_.data.size();
        view.byteLength = bytes.size();
        view.target = target;
        buffer_.data.insert(buffer_.data.end(), bytes.begin(), bytes.end());
        tinygltf::Accessor accessor;
        accessor.bufferView = append_item(model_.bufferViews, std::move(view));
        accessor.componentType = component;
        accessor.type = type;
        accessor.count = bytes.size() / 4 / tinygltf::GetNumComponentsInType(type);
        return append_item(model_.accessors, std::move(accessor));
    }

    int add_vertex_vectors(const std::vector<Vec3f>& vectors) {
        const int index = add_accessor(bytes_of(vectors), TINYGLTF_TYPE_VEC3, TINYGLTF_TARGET_ARRAY_BUFFER);
        Vec3f low = vectors.front(), high = low;
        for (const Vec3f& vector : vectors) {
            low = min(low, vector);
            high = max(high, vector);
        }
        model_.accessors[index].minValues = {low.x, low.y, low.z};
        model_.accessors[index].maxValues = {high.x, high.y, high.z};
        return index;
    }

    int add_times(std::span<const float> times) {
        const int index = add_accessor(bytes_of(times), TINYGLTF_TYPE_SCALAR);
        model_.accessors[index].minValues = {times.front()};
        model_.accessors[index].maxValues = {times.back()};
        return index;
    }

    std::map<std::string, int> add_shape(const GltfActor::Shape& shape) {
        std::map<std::string, int> attributes{{"POSITION", add_vertex_vectors(shape.positions)}};
        if (!shape.normals.empty()) attributes["NORMAL"] = add_vertex_vectors(shape.normals);
        return attributes;
    }

    void add_extension(tinygltf::Material& material, const std::string& name, const std::string& key,
                       double value) {
        material.extensions[name] = tinygltf::Value(tinygltf::Value::Object{{key, tinygltf::Value(value)}});
        if (std::ranges::count(model_.extensionsUsed, name) == 0) model_.extensionsUsed.push_back(name);
    }

    int add_material(const GltfMaterial& wanted) {
        const Vec3f& color = wanted.color;
        const auto [known, is_new] = materials_.try_emplace(
            {wanted.name, color.x, color.y, color.z, wanted.is_liquid}, int(model_.materials.size()));
        if (!is_new) return known->second;
        tinygltf::Material material;
        material.name = wanted.name;
        material.doubleSided = true;
        material.pbrMetallicRoughness.baseColorFactor = {color.x, color.y, color.z, 1};
        material.pbrMetallicRoughness.metallicFactor = 0;
        material.pbrMetallicRoughness.roughnessFactor = wanted.is_liquid ? 0.03 : 0.7;
        if (wanted.is_liquid) {
            add_extension(material, "KHR_materials_transmission", "transmissionFactor", 1);
            add_extension(material, "KHR_materials_ior", "ior", 1.33);
        }
        return append_item(model_.materials, std::move(material));
    }

    tinygltf::Primitive add_primitive(const GltfPrimitive& part, std::span<const GltfActor::Shape> shapes) {
        const GltfActor::Shape base = shape_of(part, shapes.front());
        tinygltf::Primitive primitive;
        primitive.material = add_material(part.material);
        primitive.mode = TINYGLTF_MODE_POINTS;
        primitive.attributes = add_shape(base);
        if (!part.is_points()) {
            const bool is_lines = !part.lines.empty();
            primitive.mode = is_lines ? TINYGLTF_MODE_LINE : TINYGLTF_MODE_TRIANGLES;
            primitive.indices =
                add_accessor(is_lines ? bytes_of(part.lines) : bytes_of(part.triangles), TINYGLTF_TYPE_SCALAR,
                             TINYGLTF_TARGET_ELEMENT_ARRAY_BUFFER, TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT);
        }
        if (!part.uvs.empty())
            primitive.attributes["TEXCOORD_0"] =
                add_accessor(bytes_of(part.uvs), TINYGLTF_TYPE_VEC2, TINYGLTF_TARGET_ARRAY_BUFFER);
        for (const GltfActor::Shape& whole : shapes.subspan(1)) {
            const GltfActor::Shape shape = shape_of(part, whole);
            primitive.targets.push_back(add_shape({displacements(base.positions, shape.positions),
                                                   displacements(base.normals, shape.normals)}));
        }
        return primitive;
    }

    int add_mesh(const GltfActor& actor) {
        tinygltf::Mesh mesh;
        mesh.name = actor.name;
        for (const GltfPrimitive& part : actor.primitives)
            mesh.primitives.push_back(add_primitive(part, actor.shapes));
        return append_item(model_.meshes, std::move(mesh));
    }

    int add_node(const std::string& name, int mesh) {
        tinygltf::Node node;
        node.name = name;
        node.mesh = mesh;
        model_.scenes.front().nodes.push_back(append_item(model_.nodes, std::move(node)));
        return model_.scenes.front().nodes.back();
    }

    void add_channel(int node, const char* path, int times, int values, const char* interpolation) {
        tinygltf::AnimationSampler sampler;
        sampler.input = times;
        sampler.output = values;
        sampler.interpolation = interpolation;
        tinygltf::AnimationChannel channel;
        channel.sampler = append_item(clip_.samplers, std::move(sampler));
        channel.target_node = node;
        channel.target_path = path;
        clip_.channels.push_back(std::move(channel));
    }

    void animate_poses(const std::vector<Pose>& poses, int node) {
        std::vector<Vec3f> positions;
        std::vector<std::array<float, 4>> rotations;
        Quat last;
        for (const Pose& pose : poses) {
            // Of the two signs of a rotation, the nearer keeps a player on the short arc.
            last = normalized(pose.rotation) * (dot(last, pose.rotation) < 0 ? -1.0 : 1.0);
            positions.push_back(pose.position.as<float>());
            rotations.push_back({float(last.v.x), float(last.v.y), float(last.v.z), float(last.w)});
        }
        model_.nodes[node].translation = {positions[0].x, positions[0].y, positions[0].z};
        model_.nodes[node].rotation.assign(rotations[0].begin(), rotations[0].end());
        if (poses.size() == 1) return;
        if (all_times_ < 0) all_times_ = add_times(times_);
        add_channel(node, "translation", all_times_, add_accessor(bytes_of(positions), TINYGLTF_TYPE_VEC3),
                    "LINEAR");
        add_channel(node, "rotation", all_times_, add_accessor(bytes_of(rotations), TINYGLTF_TYPE_VEC4),
                    "LINEAR");
    }

    void animate_shapes(const GltfActor& actor, int node) {
        const std::size_t count = actor.shapes.size(), targets = count - 1;
        if (targets == 0) return;
        assert(targets <= most_morph_targets);
        std::vector<float> weights(count * targets);
        for (std::size_t time = 1; time < count; ++time) weights[time * targets + time - 1] = 1;
        const int times = add_times(std::span(times_).subspan(actor.first_time, count));
        // As many points at two times need not be the same points, so they are not blended.
        add_channel(node, "weights", times, add_accessor(bytes_of(weights), TINYGLTF_TYPE_SCALAR),
                    actor.primitives.front().is_points() ? "STEP" : "LINEAR");
    }

    void animate_presence(const GltfActor& actor, int node) {
        if (!actor.appears && !actor.vanishes) return;
        std::vector<float> times{times_.front()};
        std::vector<Vec3f> scales{{1, 1, 1}};
        if (actor.appears) {
            times.push_back(*actor.appears);
            scales.insert(scales.begin(), Vec3f{});
            model_.nodes[node].scale = {0, 0, 0};
        }
        if (actor.vanishes) {
            times.push_back(*actor.vanishes);
            scales.emplace_back();
        }
        times.push_back(times_.back());
        scales.push_back(scales.back());
        const int input = add_times(times);
        add_channel(node, "scale", input, add_accessor(bytes_of(scales), TINYGLTF_TYPE_VEC3), "STEP");
    }

    const std::vector<float>& times_;
    int all_times_ = -1;  ///< their accessor, once there is one
    std::map<std::tuple<std::string, float, float, float, bool>, int> materials_;
    tinygltf::Model model_;
    tinygltf::Buffer buffer_;
    tinygltf::Animation clip_;
};

}  // namespace

std::string format_glb(const std::vector<GltfActor>& actors, const std::vector<float>& times) {
    GltfBuilder builder(times);
    for (const GltfActor& actor : actors) builder.add(actor);
    return builder.finish();
}

}  // namespace sim::formats
