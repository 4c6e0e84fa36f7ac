// What is refused, and how corners are joined. tests/python/test_gltf.py holds the positions to the
// specification.
#include <nlohmann/json.hpp>

#include "formats/bytes.hpp"
#include "formats/core/json.hpp"
#include "formats/file.hpp"
#include "formats/meshes/gltf_reader.hpp"
#include "support/catch.hpp"

namespace sim::formats {
namespace {

/// A square as two triangles that share no vertex, with a seam in its texture, and a skin of two joints.
struct SquareGltf {
    Json json = parse_json(R"({asset: {version: "2.0"}, scenes: [{nodes: [0, 1]}],
        nodes: [{mesh: 0}, {name: hip, children: [2]}, {name: hip}], skins: [{joints: [1, 2]}],
        meshes: [{primitives: [{attributes: {POSITION: 0, TEXCOORD_0: 1, JOINTS_0: 2, WEIGHTS_0: 3}}]}],
        animations: [{channels: [{sampler: 0, target: {node: 1, path: scale}}], samplers: [{input: 4, output: 0}]}],
        accessors: [{bufferView: 0, componentType: 5126, type: VEC3, count: 6},
                    {bufferView: 0, componentType: 5126, type: VEC2, count: 6, byteOffset: 12},
                    {bufferView: 0, componentType: 5126, type: VEC4, count: 6, byteOffset: 20},
                    {bufferView: 0, componentType: 5126, type: VEC4, count: 6, byteOffset: 36},
                    {bufferView: 0, componentType: 5126, type: SCALAR, count: 6, byteOffset: 12}],
        bufferViews: [{buffer: 0, byteLength: 312, byteStride: 52}], buffers: [{byteLength: 312, uri: "a.bin"}]})",
                           "");
    // The position, the texture coordinate, the joints and the weights.
    std::array<std::array<float, 13>, 6> rows{{{0, 0, 0, 0, 0.25, 0, 1, 0, 0, 1},
                                               {1, 0, 0, 1, 0, 0, 1, 0, 0, 1},
                                               {1, 1, 0, 2, 0, 0, 1, 0, 0, 1},
                                               {0, 0, 0, 3, 0, 0, 1, 0, 0, 1},
                                               {1, 1, 0, 4, 0, 0, 1, 0, 0, 0, 1},
                                               {0, 1, 0, 5, 0, 0, 1, 0, 0, 1}}};

    SquareGltf& with(const std::string& pointer, const std::string& value) {
        json[Json::json_pointer(pointer)] = parse_json(value, "");
        return *this;
    }
    Character read() const {
        return parse_gltf_character(json.dump(), "a.gltf",
                                    [&](const std::string&) { return std::string(bytes_of(rows)); });
    }
};

TEST_CASE("glTF's split vertices become one, unless joints pull them apart") {
    const Mesh mesh = SquareGltf().read().mesh.rest;
    CHECK(mesh.triangles == std::vector<Triangle>{{0, 1, 2}, {0, 2, 3}});
    CHECK(mesh.uvs[mesh.uv_triangles[0][0]] == Vec2{0, 0.75});
    CHECK(mesh.uvs[mesh.uv_triangles[1][0]] == Vec2{3, 1});
    CHECK(SquareGltf().with("/nodes/0/skin", "0").read().mesh.rest.triangles ==
          std::vector<Triangle>{{0, 1, 2}, {0, 3, 4}});
}

TEST_CASE("a glTF's joints get names of their own, and its looks are not read") {
    SquareGltf square;
    square.with("/images", "[{uri: 'missing.png'}, {bufferView: 99}]")
        .with("/extensionsRequired", "[KHR_texture_basisu]");
    const std::vector<skeleton::Joint> joints = square.read().skeleton.joints(1);
    REQUIRE(joints.size() == 2);
    CHECK(joints[0].name == "hip");
    CHECK(joints[1].name == "hip_2");
}

TEST_CASE("a glTF's data URI may have any media type") {
    const std::string type = GENERATE("", "application/macbinary", "application/gltf-buffer");
    SquareGltf square;
    square.json["buffers"][0]["uri"] = "data:" + type + ";base64," + base64(bytes_of(square.rows));
    CHECK(square.read().mesh.rest.vertices == SquareGltf().read().mesh.rest.vertices);
}

TEST_CASE("damage to a glTF file is named") {
    const std::array<const char*, 3> cases[] = {
        {"/asset/version", "'1.0'", "is not glTF 2"},
        {"/extensionsRequired", "[KHR_draco_mesh_compression]",
         "needs the extension \"KHR_draco_mesh_compression\""},
        {"/extensionsUsed", "[EXT_mesh_gpu_instancing]", "needs the extension"},
        {"/scenes/0/nodes/0", "3", "scenes.0.nodes.0: names none of the file's 3 nodes"},
        {"/nodes/0/mesh", "-1", "nodes.0.mesh: names none"},
        {"/nodes/0/scale", "[1, 2]", "nodes.0.scale: expected 3 numbers"},
        {"/nodes/0/rotation", "[0, 0, 0, 0]", "nodes.0.rotation: is zero"},
        {"/nodes/0/matrix", "[1,0,0,5, 0,1,0,0, 0,0,1,0, 0,0,0,1]", "nodes.0.matrix: its last row must be"},
        {"/nodes/0", "{matrix: [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1], scale: [2, 2, 2]}",
         "nodes.0.matrix: cannot stand beside `scale`"},
        {"/nodes/2/children", "[1]", "the node \"hip_2\" is its own ancestor"},
        {"/nodes/0/children", "[2]", "nodes.2: is a child twice"},
        {"/meshes/0/primitives/0", "{}", "meshes.0.primitives.0.attributes: is missing"},
        {"/meshes/0/primitives/0/mode", "7", "glTF has no mode 7"},
        {"/meshes/0/primitives/0/attributes/POSITION", "1", "accessors.1: its use needs 3 numbers"},
        {"/accessors/0/count", "1999999998", "its nodes have more than 50000000 triangles"},
        {"/accessors/0/count", "1e30", "accessors.0.count: expected a whole number"},
        {"/accessors/0/count", "9", "accessors.0: runs past the end of bufferViews.0"},
        {"/accessors/0/count", "5", "accessors.0: 5 corners make no whole number"},
        {"/accessors/1/count", "5", "accessors.1: it has 5 elements, and needs 6"},
        {"/accessors/0/sparse",
         "{count: 2, indices: {bufferView: 0, componentType: 5121}, values: {bufferView: 0}}",
         "accessors.0: its sparse indices must rise"},
        {"/accessors/4/byteOffset", "0", "accessors.4: the times of keys must rise"},
        {"/animations/0/channels/0/sampler", "1", "animations.0: there is no sampler 1"},
        {"/animations/0/samplers/0/interpolation", "CUBICSPLINE",
         "accessors.0: it has 6 elements, and needs 18"},
        {"/bufferViews/0/byteOffset", "4", "bufferViews.0: runs past the end of its buffer"},
        {"/buffers/0/byteLength", "313", "buffers.0: a.bin is cut short"},
        {"/buffers/0/uri", "'file:a.bin'", "buffers.0: \"file:a.bin\" is not a path"},
        {"/buffers/0/uri", "'data:application/octet-stream;base64,AAAA'",
         "the data URI of a buffer is cut short"},
    };
    for (const auto& damage : cases)
        CHECK_THROWS_WITH(SquareGltf().with(damage[0], damage[1]).read(),
                          test::mentions(std::string("a.gltf: ") + damage[2]));
}

TEST_CASE("damage to a glTF's buffer is named") {
    const auto refuses = [](std::size_t column, float value, const std::string& cause) {
        SquareGltf square;
        square.rows[1][column] = value;
        square.with("/nodes/0/skin", "0").with("/meshes/0/primitives/0/indices", "4");
        CHECK_THROWS_WITH(square.read(), test::mentions(cause));
    };
    refuses(0, std::nanf(""), "accessors.0: element 1 is beyond 1e15, or not a number");
    refuses(3, 6, "accessors.4: element 1 has the index 6, but there are 6 vertices");
    refuses(5, 2, "accessors.2: element 1 has the index 2, but there are 2 joints");
    refuses(9, -1, "accessors.3: element 1 has a negative weight");
    refuses(9, 0, "meshes.0: vertex 1 has no weight");
}

TEST_CASE("a .glb is refused by name wherever it is cut") {
    const std::string bytes = read_file(SIM_SOURCE_DIR "/tests/fuzz/seeds/limb.glb");
    const auto read = [&](std::size_t size) {
        return parse_gltf_mesh(bytes.substr(0, size), "a.glb",
                               [](const std::string&) { return std::string(); });
    };
    CHECK(read(bytes.size()).triangles.size() == 2);
    for (std::size_t size = 0; size < bytes.size(); ++size)
        REQUIRE_THROWS_WITH(read(size), test::mentions("a.glb:"));
}

}  // namespace
}  // namespace sim::formats
