#include <tiny_gltf.h>

#include <algorithm>
#include <set>

#include "export/tubes.hpp"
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

    std::vector<Vec3> vertices(int node, const tinygltf::Primitive& primitive, float time) const {
        std::vector<Vec3f> points = read<Vec3f>(primitive.attributes.at("POSITION"));
        const std::vector<float> weights = sample(node, "weights", time, {});
        for (std::size_t target = 0; target < weights.size(); ++target) {
            const std::vector<Vec3f> moves = read<Vec3f>(primitive.targets.at(target).at("POSITION"));
            for (std::size_t i = 0; i < points.size(); ++i) points[i] += moves[i] * weights[target];
        }
        const std::vector<float> t = sample(node, "translation", time, {0, 0, 0}),
                                 q = sample(node, "rotation", time, {0, 0, 0, 1});
        const Pose pose{{t[0], t[1], t[2]}, {q[3], {q[0], q[1], q[2]}}};
        std::vector<Vec3> placed(points.size());
        std::ranges::transform(points, placed.begin(),
                               [&](const Vec3f& point) { return pose.to_world(point.as<double>()); });
        return placed;
    }

    /// Of the nodes whose names start so and that show, and of one material if that is named.
    std::vector<Vec3> vertices(const std::string& name, float time, const std::string& material = "") const {
        std::vector<Vec3> all;
        for (int node = 0; node < int(model.nodes.size()); ++node) {
            if (!model.nodes[node].name.starts_with(name) || sample(node, "scale", time, {1})[0] == 0)
                continue;
            for (const tinygltf::Primitive& primitive : model.meshes[model.nodes[node].mesh].primitives) {
                if (material.empty() || model.materials[primitive.material].name == material)
                    std::ranges::copy(vertices(node, primitive, time), std::back_inserter(all));
            }
        }
        return all;
    }

    tinygltf::Model model;
};

bool are_near(std::span<const Vec3> found, std::span<const Vec3> expected) {
    return std::ranges::equal(found, expected,
                              [](const Vec3& a, const Vec3& b) { return distance(a, b) < 1e-6; });
}

}  // namespace

TEST_CASE("a glTF plays back every frame of what moves, deforms, comes and goes") {
    const std::vector objects{sample_cubes(2), sample_walkers("a"), sample_sheet(), sample_sparks()};
    Studio studio;
    write_sample_run(studio.run(), objects, 5, 2);
    const GltfPlayer player(studio.export_as("a.glb"));
    CHECK(player.model.meshes.front().primitives[0].targets.empty());
    for (const SampleObject& object : objects) {
        for (const int frame : {0, 2, 4, 5}) {
            INFO(object.name << " at frame " << frame);
            CHECK(are_near(player.vertices(object.name, float(frame / sample_fps)),
                           object.mesh(frame).vertices));
        }
    }
}

TEST_CASE("in a glTF, bodies that come and go are still nodes of one mesh") {
    const SampleObject always = sample_cubes(2), never = sample_cubes(0);
    const auto at = [&](int frame) -> const SampleObject& {
        return frame == 2 || frame == 3 ? always : never;
    };
    const SampleObject cubes{"cubes", always.presentation, [&](int frame) { return at(frame).mesh(frame); },
                             [&](int frame) { return at(frame).table(frame); }};
    Studio studio;
    write_sample_run(studio.run(), {cubes}, 5);
    const GltfPlayer player(studio.export_as("a.glb"));
    CHECK(player.model.nodes.size() == 2);
    CHECK(player.model.meshes.at(0).primitives[0].targets.empty());
    for (int frame = 0; frame <= 5; ++frame)
        CHECK(are_near(player.vertices("cubes", float(frame / sample_fps)), cubes.mesh(frame).vertices));
}

TEST_CASE("a long glTF has at most 256 morph targets in a mesh, and loses no frame") {
    const auto [last, meshes] = GENERATE(table<int, std::size_t>({{256, 1}, {257, 2}, {513, 3}}));
    Studio studio;
    const SampleObject sheet = sample_sheet(2);
    write_sample_run(studio.run(), {sheet}, last, 1, true, false);
    const GltfPlayer player(studio.export_as("a.glb"));
    REQUIRE(player.model.meshes.size() == meshes);
    CHECK(player.model.nodes.front().name == (meshes == 1 ? "sheet" : "sheet@0"));
    for (const tinygltf::Mesh& mesh : player.model.meshes) CHECK(mesh.primitives[0].targets.size() <= 256);
    int wrong = 0;
    for (int frame = 0; frame <= last; ++frame) {
        // The player here holds a key until the next, so this also finds a gap or an overlap between meshes.
        for (const double later : {0.0, 0.25, 0.75})
            wrong += !are_near(player.vertices("sheet", float((frame + later) / sample_fps)),
                               sheet.mesh(frame).vertices);
    }
    CHECK(wrong == 0);
}

TEST_CASE("a glTF keeps the texture coordinates on both sides of a seam") {
    const auto faces = std::make_shared<const Faces>(Faces{
        {{0, 1, 2}, {0, 2, 3}}, {{0, 0}, {0.25, 0}, {0.25, 1}, {0.5, 0.5}, {0, 1}}, {{0, 1, 2}, {3, 2, 4}}});
    const SampleObject flap{
        "flap", {}, [&](int frame) {
            return formats::FrameMesh{{{0, 0.1 * frame, 0}, {1, 0, 0}, {1, 0, 1}, {0, 0, 1}}, faces};
        }};
    Studio studio;
    write_sample_run(studio.run(), {flap}, 2, 1, true, false);
    const GltfPlayer player(studio.export_as("a.glb"));
    const tinygltf::Primitive& primitive = player.model.meshes.at(0).primitives.at(0);
    const auto corners = player.read<std::uint32_t>(primitive.indices);
    const auto uvs = player.read<Vec2f>(primitive.attributes.at("TEXCOORD_0"));
    std::vector<Vec3> expected = flap.mesh(2).vertices;
    expected.push_back(expected.front());
    CHECK(are_near(player.vertices("flap", 0.2F), expected));
    REQUIRE(corners == std::vector<std::uint32_t>{0, 1, 2, 4, 2, 3});
    CHECK((uvs == std::vector<Vec2f>{{0, 1}, {0.25, 1}, {0.25, 0}, {0, 0}, {0.5, 0.5}}));
    const auto normals = player.read<Vec3f>(primitive.attributes.at("NORMAL"));
    CHECK(normals.at(4) == normals.at(0));
}

TEST_CASE("a crowd's glTF has its plan, and a material for each group") {
    Studio studio;
    const SampleObject people = sample_walkers("staff");
    write_sample_run(studio.run(), {people}, 4);
    const GltfPlayer player(studio.export_as("a.glb"));
    CHECK(are_near(player.vertices("people", 0.2F, "staff"),
                   std::span<const Vec3>(people.mesh(2).vertices).subspan(3, 3)));
    CHECK(player.vertices("people", 0.2F, "a").size() == 6);
    CHECK(are_near(player.vertices("people", 0.4F, "staff"),
                   std::span<const Vec3>(people.mesh(4).vertices).first(3)));
    CHECK(are_near(player.vertices("people", 0.4F, "a"),
                   std::span<const Vec3>(people.mesh(4).vertices).last(3)));
    CHECK(player.model.materials[0].pbrMetallicRoughness.baseColorFactor !=
          player.model.materials[1].pbrMetallicRoughness.baseColorFactor);
    CHECK(player.vertices("plan.people.walkable", 0) ==
          std::vector<Vec3>{{0, 0, 0}, {6, 0, 0}, {6, 0, -4}, {0, 0, -4}});
    CHECK(are_near(player.vertices("plan.people.exits", 0),
                   std::vector<Vec3>{{5, 0.01, 0}, {6, 0.01, 0}, {6, 0.01, -1}}));
    CHECK(player.vertices("plan.people.obstacles", 0).size() == 3);
}

TEST_CASE("in a glTF, nobody who leaves morphs into somebody who comes") {
    SampleObject people = sample_walkers();
    people.table = [](int frame) {
        formats::Table rows = sample_walkers().table(frame);
        if (frame == 2) rows.ids.back() = 7;
        return rows;
    };
    Studio studio;
    write_sample_run(studio.run(), {people}, 2);
    CHECK(GltfPlayer(studio.export_as("a.glb")).model.nodes.at(1).name == "people@2");
}

TEST_CASE("a glTF has tubes round a few strands, and lines for many") {
    Studio few, many;
    const SampleObject rope = sample_strands(1, 5), hair = sample_strands(2, 5001);
    write_sample_run(few.run(), {rope}, 2);
    const GltfPlayer tubes(few.export_as("a.glb"));
    CHECK(tubes.model.meshes.at(0).primitives.at(0).attributes.contains("NORMAL"));
    for (int frame = 0; frame <= 2; ++frame) {
        const std::vector<Vec3> found = tubes.vertices("strands", float(frame / sample_fps));
        REQUIRE(found.size() == 2 + 8 * (5 + 2));
        for (std::size_t corner = 0; corner < std::size_t{8} * 5; ++corner)
            CHECK(distance(found[9 + corner], rope.mesh(frame).vertices[corner / 8]) == near(0.02, 1e-6));
    }
    CHECK(few.notices.empty());

    write_sample_run(many.run(), {hair}, 1, 1, true, false);
    const GltfPlayer lines(many.export_as("a.glb"));
    const tinygltf::Primitive& primitive = lines.model.meshes.at(0).primitives.at(0);
    CHECK(primitive.mode == TINYGLTF_MODE_LINE);
    CHECK(lines.read<std::array<std::uint32_t, 2>>(primitive.indices).at(5000) == std::array{5001U, 5002U});
    CHECK(lines.model.animations.at(0).samplers.at(0).interpolation == "LINEAR");
    CHECK(are_near(lines.vertices("strands", float(1 / sample_fps)), hair.mesh(1).vertices));
    CHECK_THAT(many.notices, mentions("written as lines"));
}

TEST_CASE("a tube is closed, faces outwards, and does not spin while its strand swings through every axis") {
    exports::TubeMaker maker(0.1);
    std::vector<Vec3> before;
    for (int step = 0; step < 130; ++step) {
        const Vec3 tip = rotate(from_axis_angle(normalized(Vec3{1, 1, 1}), 0.05 * step), Vec3{1, 0, 0});
        const formats::FrameMesh tube = maker.around({{Vec3{}, tip / 2.0, tip}, nullptr, 3});
        double volume = 0, farthest_move = 0;
        std::set<std::array<std::uint32_t, 2>> edges;
        for (const auto& [a, b, c] : tube.faces->triangles) {
            volume += dot(tube.vertices[a], cross(tube.vertices[b], tube.vertices[c])) / 6;
            edges.insert({{a, b}, {b, c}, {c, a}});
        }
        CHECK(std::ranges::all_of(edges, [&](const auto& edge) {
            return edges.contains({edge[1], edge[0]});
        }));
        for (std::size_t i = 0; i < before.size(); ++i)
            farthest_move = max(farthest_move, distance(before[i], tube.vertices[i]));
        CHECK(farthest_move < 0.05);
        CHECK(volume == near(0.03, 0.005));
        before = tube.vertices;
    }
}

TEST_CASE("a glTF has clear water, whose surface is new in each frame or lies over a bed") {
    Studio studio;
    write_sample_run(studio.run(), {sample_beach(), sample_pool()}, 2);
    const GltfPlayer player(studio.export_as("a.glb"));
    CHECK(player.vertices("pool", 0).empty());
    for (const int frame : {1, 2}) {
        const auto time = float(frame / sample_fps);
        const std::vector<Vec3> pool = player.vertices("pool", time),
                                expected = sample_pool().mesh(frame).vertices;
        REQUIRE(pool.size() > expected.size());
        CHECK(are_near(std::span(pool).first(expected.size()), expected));
        const std::vector<Vec3> water = player.vertices("lake", time, "lake"),
                                land = player.vertices("lake.bed", time);
        CHECK(water.at(0).y == near(0.51 + 0.01 * frame, 1e-6));
        CHECK(land.at(0).y == near(0.025, 1e-6));
        CHECK(water.at(19).y < land.at(19).y);
    }
    for (const tinygltf::Material& material : player.model.materials)
        CHECK(material.extensions.contains("KHR_materials_transmission") == (material.name != "land"));
}
