#include <tiny_gltf.h>

#include <algorithm>

#include "formats/bytes.hpp"
#include "sample_run.hpp"
#include "support/catch.hpp"

using namespace sim;
using namespace sim::test;

namespace {

/// What a player makes of a glTF file.
struct GltfPlayer {
    explicit GltfPlayer(const std::string& bytes) {
        std::string error, warning;
        REQUIRE(tinygltf::TinyGLTF().LoadBinaryFromMemory(
            &model, &error, &warning, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
    }

    template <class Value>
    std::vector<Value> read(int accessor) const {
        const tinygltf::BufferView& view = model.bufferViews.at(model.accessors.at(accessor).bufferView);
        return values_in<Value>(
            formats::bytes_of(model.buffers[0].data).substr(view.byteOffset, view.byteLength));
    }

    /// The channel's values at its last key up to `time`, or `otherwise` if the node has no such channel.
    std::vector<float> sample(int node, const std::string& path, float time,
                              std::vector<float> otherwise) const {
        for (const tinygltf::AnimationChannel& channel : model.animations.at(0).channels) {
            if (channel.target_node != node || channel.target_path != path) continue;
            const tinygltf::AnimationSampler& sampler = model.animations[0].samplers[channel.sampler];
            const std::vector<float> times = read<float>(sampler.input), values = read<float>(sampler.output);
            const auto key =
                max(std::ranges::upper_bound(times, time) - times.begin() - 1, std::ptrdiff_t{0});
            const auto width = std::ptrdiff_t(values.size() / times.size());
            return {values.begin() + key * width, values.begin() + (key + 1) * width};
        }
        return otherwise;
    }

    std::vector<Vec3> vertices(const std::string& name, float time) const {
        std::vector<Vec3> all;
        for (int node = 0; node < int(model.nodes.size()); ++node) {
            if (!model.nodes[node].name.starts_with(name) || sample(node, "scale", time, {1})[0] == 0)
                continue;
            const tinygltf::Primitive& primitive = model.meshes[model.nodes[node].mesh].primitives[0];
            std::vector<Vec3f> points = read<Vec3f>(primitive.attributes.at("POSITION"));
            const std::vector<float> weights = sample(node, "weights", time, {});
            for (std::size_t target = 0; target < weights.size(); ++target) {
                const std::vector<Vec3f> moves = read<Vec3f>(primitive.targets.at(target).at("POSITION"));
                for (std::size_t i = 0; i < points.size(); ++i) points[i] += moves[i] * weights[target];
            }
            const std::vector<float> t = sample(node, "translation", time, {0, 0, 0}),
                                     q = sample(node, "rotation", time, {0, 0, 0, 1});
            for (const Vec3f& point : points)
                all.push_back(
                    Pose{{t[0], t[1], t[2]}, {q[3], {q[0], q[1], q[2]}}}.to_world(point.as<double>()));
        }
        return all;
    }

    tinygltf::Model model;
};

}  // namespace

TEST_CASE("a glTF plays back every frame of what moves, deforms, comes and goes") {
    const std::vector objects{sample_cubes(2), sample_walkers(), sample_sheet(), sample_sparks()};
    Studio studio;
    write_sample_run(studio.run(), objects, 5, 2);
    const GltfPlayer player(studio.export_as("a.glb"));
    CHECK(player.model.meshes.front().primitives[0].targets.empty());
    for (const SampleObject& object : objects) {
        for (const int frame : {0, 2, 4, 5}) {
            INFO(object.name << " at frame " << frame);
            const std::vector<Vec3> expected = object.mesh(frame).vertices,
                                    found = player.vertices(object.name, float(frame / sample_fps));
            CHECK(std::ranges::equal(found, expected,
                                     [](const Vec3& a, const Vec3& b) { return distance(a, b) < 1e-6; }));
        }
    }
}
