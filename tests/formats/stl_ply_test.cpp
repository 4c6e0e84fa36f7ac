#include <random>

#include "formats/bytes.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/meshes/mesh_file.hpp"
#include "support/catch.hpp"

namespace sim::formats {
namespace {

using test::mentions;

Mesh mesh_from(const std::string& bytes, const std::string& file) {
    return parse_mesh(bytes, file, [](const std::string&) -> std::string { throw InputError("no buffers"); });
}

template <class Value>
std::string packed(Value value, bool is_big_endian = false) {
    std::string bytes(bytes_of(std::array{value}));
    if (is_big_endian) std::ranges::reverse(bytes);
    return bytes;
}

/// Its first corners name the vertices in order, as those of an STL file do.
Mesh random_fan(unsigned seed) {
    std::mt19937 random(seed);
    const auto coordinate = [&] { return double(random() % 100'000) / 64 - 700; };
    Mesh mesh;
    for (std::uint32_t vertex = 0; vertex < 4 + seed; ++vertex) {
        mesh.vertices.push_back({coordinate(), coordinate(), coordinate()});
        if (vertex >= 2) mesh.triangles.push_back({0, vertex - 1, vertex});
    }
    return mesh;
}

std::string spelled(const Vec3& point) {
    return number_text(point.x) + ' ' + number_text(point.y) + ' ' + number_text(point.z);
}

std::string ascii_stl(const Mesh& mesh) {
    std::string text = "solid my facet\n";
    for (const Triangle& triangle : mesh.triangles) {
        text += " facet normal nan nan nan\n  outer loop\n";
        for (const std::uint32_t corner : triangle)
            text += "   vertex " + spelled(mesh.vertices[corner]) + '\n';
        text += "  endloop\n endfacet\n";
    }
    return text + "endsolid";
}

std::string binary_stl(const Mesh& mesh) {
    std::string bytes = "solid" + std::string(75, ' ') + packed(std::uint32_t(mesh.triangles.size()));
    for (const Triangle& triangle : mesh.triangles) {
        bytes += packed(Vec3f{});
        for (const std::uint32_t corner : triangle) bytes += packed(mesh.vertices[corner].as<float>());
        bytes += "\r\n";
    }
    return bytes;
}

/// Has properties and an element that a mesh does not need.
std::string ply(const Mesh& mesh, const std::string& format) {
    std::string bytes =
        "ply\nformat " + format + " 1.0\nMade by hand\ncomment no end_header\nelement vertex " +
        std::to_string(mesh.vertices.size()) +
        "\nproperty int64 id\nproperty double z\nproperty float x\nproperty float32 y\nelement face " +
        std::to_string(mesh.triangles.size()) +
        "\nproperty list uchar int vertex_indices\nproperty list short char flags\n"
        "element edge 1\nproperty ushort crease\nend_header\n";
    const auto put = [&](auto... values) {
        ((bytes +=
          format == "ascii" ? ' ' + number_text(values) : packed(values, format == "binary_big_endian")),
         ...);
        if (format == "ascii") bytes += '\n';
    };
    for (const auto& [x, y, z] : mesh.vertices) put(std::int64_t{10}, z, float(x), float(y));
    for (const auto& [a, b, c] : mesh.triangles)
        put(std::uint8_t{3}, a, b, c, std::int16_t{1}, std::int8_t{-1});
    put(std::uint16_t{7});
    if (format == "ascii") bytes.pop_back();
    return bytes;
}

std::string ascii_ply(const std::string& body, const std::string& vertices = "3",
                      const std::string& more = "") {
    return "ply\nformat ascii 1.0\nelement vertex " + vertices +
           "\nproperty float x\nproperty float y\nproperty float z\nelement face 1\n"
           "property list uchar int vertex_index\n" +
           more + "end_header\n" + body;
}

std::string as_on_windows(const std::string& text) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    return saved;
}

TEST_CASE("STL and PLY give the mesh that was written, and are refused by name wherever they are cut") {
    const Mesh mesh = random_fan(GENERATE(0, 1, 2));
    const std::pair<std::string, std::string> files[] = {{"a.stl", ascii_stl(mesh)},
                                                         {"b.stl", as_on_windows(ascii_stl(mesh))},
                                                         {"c.STL", binary_stl(mesh)},
                                                         {"d.ply", ply(mesh, "ascii")},
                                                         {"e.ply", as_on_windows(ply(mesh, "ascii"))},
                                                         {"f.Ply", ply(mesh, "binary_little_endian")},
                                                         {"g.ply", ply(mesh, "binary_big_endian")}};
    for (const auto& file : files) {
        CAPTURE(file.first);
        const Mesh read = mesh_from(file.second, file.first);
        CHECK(read.vertices == mesh.vertices);
        CHECK(read.triangles == mesh.triangles);
        for (std::size_t size = 0; size < file.second.size(); ++size)
            REQUIRE_THROWS_WITH(mesh_from(file.second.substr(0, size), file.first),
                                mentions(file.first + ':'));
    }
}

TEST_CASE("the solids of an STL file become one mesh, in either letter case") {
    const Mesh mesh = mesh_from(ascii_stl(random_fan(0)) +
                                    "\nSOLID\nFACET NORMAL 0 0 1\nOUTER LOOP\nVERTEX 0,5 0 0\nVERTEX 1 0 0\n"
                                    "VERTEX 0 1E+00 0\nENDLOOP\nENDFACET\nENDSOLID\n",
                                "a.stl");
    CHECK(mesh.triangles.back() == Triangle{4, 5, 6});
    CHECK(mesh.vertices[4] == Vec3{0.5, 0, 0});
}

TEST_CASE("a concave PLY polygon is covered exactly, and keeps its texture coordinates") {
    const Mesh mesh = mesh_from(ascii_ply("0 0 0\n2 1 0\n0 2 0\n1 1 0\n4 0 1 2 3 8 0 0 2 1 0 2 1 1\n", "4",
                                          "property list uchar float texcoord\n"),
                                "a.ply");
    REQUIRE(mesh.triangles.size() == 2);
    for (std::size_t face = 0; face < 2; ++face) {
        const auto [a, b, c] = mesh.triangles[face];
        CHECK(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]).z == 1);
        CHECK(mesh.uvs[mesh.uv_triangles[face][1]] == Vec2{mesh.vertices[b].x, mesh.vertices[b].y});
    }
}

TEST_CASE("the points and lines among the faces of a PLY file are no part of its surface") {
    std::string text = ascii_ply("0 0 0\n1 0 0\n0 1 0\n1 2\n2 0 1\n\n3 1 2 0\n");
    text.replace(text.find("face 1"), 6, "face 3");
    CHECK(mesh_from(text, "a.ply").triangles == std::vector{Triangle{1, 2, 0}});
}

TEST_CASE("damage to an STL or PLY file is named") {
    const auto refuses = [](const std::string& file, const std::string& bytes, const std::string& cause) {
        CHECK_THROWS_WITH(mesh_from(bytes, file), mentions(file + cause));
    };
    Mesh unsound = random_fan(0);
    unsound.vertices[3].y = std::nan("");
    refuses("a.stl", ascii_stl(unsound), ":13: expected a finite number");
    refuses("a.stl", binary_stl(unsound), ": facet 1 has a coordinate");
    refuses("a.stl", binary_stl(random_fan(0)).replace(80, 4, "\xFF\xFF\xFF\0", 4), ": is cut short");
    refuses("a.stl", binary_stl(random_fan(0)) + std::string(50, 'x'), ": is damaged");
    refuses("a.stl", binary_stl(random_fan(0)).insert(84, 4, '\r'), ": is damaged");
    refuses("a.fbx", std::string("Kaydara FBX Binary  \0", 21), ": is in no format that is read");
    refuses("a.stl", "solid\nendsolid\n", ": it has no facets");
    refuses("a.stl", "version https://git-lfs.github.com/spec/v1\n", ":1: this is a Git LFS pointer");
    refuses("a.ply", "version https://git-lfs.github.com/spec/v1\n", ":1: this is a Git LFS pointer");
    refuses("a.ply", ply(unsound, "binary_big_endian"), ": vertex 3: a coordinate");
    const std::string vertices = "0 0 0\n1 0 0\n0 1 0\n";
    refuses("a.ply", ascii_ply(vertices + "3 0 1 3\n"), ":13: face 0: it names vertex 3");
    refuses("a.ply", ascii_ply(vertices + "3 0 1 -1\n"), ":13: face 0: it names vertex -1");
    refuses("a.ply", ascii_ply(vertices + "2 0 1\n"), ": it has only points and lines");
    refuses("a.ply", ascii_ply(vertices + "0\n"), ":13: face 0: a face needs 3");
    refuses("a.ply", ascii_ply("0 0 0\n1 0\n0 1 0 5\n3 0 1 2\n"), ":11: vertex 1: its line has fewer");
    refuses("a.ply", ascii_ply("0 0 0 5\n1 0\n0 1 0\n3 0 1 2\n"), ":10: vertex 0: its line has more");
    refuses("a.ply", ascii_ply(vertices + "3 0 1 2\n3 0 1 2\n"), ":14: it holds more");
    refuses("a.ply", ascii_ply(vertices, "1999999999"), ":12: vertex 3: the file is cut short");
    refuses("a.ply", ascii_ply(vertices, "1e30"), ":3: expected a count");
}

}  // namespace
}  // namespace sim::formats
