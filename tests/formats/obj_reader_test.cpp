#include "formats/meshes/obj_reader.hpp"

#include "formats/core/number_text.hpp"
#include "formats/file.hpp"
#include "kernels/geometry/shapes/mass.hpp"
#include "kernels/math/random.hpp"
#include "support/catch.hpp"

namespace sim::formats {
namespace {

const std::string three_vertices = "v 0.1 0 0\nv 1 0.3 0\nv 0 1 -2.5e-3\n";

}  // namespace

TEST_CASE("Every spelling of an OBJ gives the same exact mesh") {
    for (const std::string& text :
         {three_vertices + "f 1 2 3", three_vertices + "f -3 -2 -1 # note\n", "f 1 2 3\n" + three_vertices,
          three_vertices + "f 1/0/0 2/0/0 3/0/0\n", three_vertices + "vn 0 0 1\nf 1//1 2//1 3//1\n",
          three_vertices + "f 1/1/1 2/2/2 3/3/3\n", three_vertices + "f 1 \\\n 2 \\ \n3\n",
          "# C:\\models\\\nmtllib C:\\gone\\\n" + three_vertices +
              "o a\ng b\nusemtl c\ns off\nf 1 2 3\nl 1 2\n",
          std::string(" v\t0,1 0 0 1\nv +1 ,3 0 1 0 0\nv 0 1 -2,5E-3\n\nf 1 2 3\n")}) {
        INFO(text);
        const Mesh mesh = parse_obj(text, "b.obj");
        CHECK(mesh.vertices == std::vector<Vec3>{{0.1, 0, 0}, {1, 0.3, 0}, {0, 1, -2.5e-3}});
        CHECK(mesh.triangles == std::vector<Triangle>{{0, 1, 2}});
        CHECK(mesh.uv_triangles.empty());
    }
}

TEST_CASE("An OBJ's numbers are read to the last bit") {
    Random random(1);
    std::vector<double> written(300);
    std::string text;
    for (double& x : written) {
        x = std::ldexp(random.normal(), static_cast<int>(random.uniform(-40, 40)));
        text += "v " + number_text(x) + " 0 0\n";
    }
    std::vector<double> read;
    for (const Vec3& vertex : parse_obj(text + "f 1 2 3\n", "a.obj").vertices) read.push_back(vertex.x);
    CHECK(read == written);
}

TEST_CASE("Unused vertices and texture coordinates are kept") {
    const Mesh mesh =
        parse_obj("v 9 9 9\n" + three_vertices + "vt 0.5 1\nvt 0.25\nf 2/2 3/-2 4/1\nf 4 3 2\n", "b.obj");
    CHECK(mesh.vertices.size() == 4);
    CHECK(mesh.uvs == std::vector<Vec2>{{0.5, 1}, {0.25, 0}, {0, 0}});
    CHECK(mesh.uv_triangles == std::vector<Triangle>{{1, 0, 0}, {2, 2, 2}});
}

TEST_CASE("A concave face of hundreds of corners keeps its area") {
    constexpr int teeth = 150;
    std::string text, face = "f";
    for (int i = 0; i <= 2 * teeth; ++i)
        text += "v " + std::to_string(1000 + i) + " 7 " + (i % 2 == 0 ? "1\n" : "2\n");
    text += "v " + std::to_string(1000 + 2 * teeth) + " 7 0\nv 1000 7 0\n";
    for (int i = 1; i <= 2 * teeth + 3; ++i) (face += ' ') += std::to_string(i);
    const Mesh mesh = parse_obj(text + face, "b.obj");
    double area = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        area += length(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2;
    }
    CHECK(area == 3 * teeth);
}

TEST_CASE("A mistake in an OBJ is named with its line") {
    for (const char* line : {"f 1 2 4",
                             "f 1 2 -4",
                             "f 0 1 2",
                             "f 1 2",
                             "f 1 2 3.0",
                             "f 1 2 99999999999",
                             "f 1 2 3/1/1/1",
                             "f 1/1 2/1 3/2\nvt 0 0",
                             "v nan 0 0",
                             "v 3.o 0 0",
                             "v 0 0 -1.#IND00",
                             "v 0 0 1.#INF",
                             "v 1 2",
                             "v 1 2 3 4 5",
                             "v 1 2 3 w",
                             "v 1e99 0 0",
                             "v 1,250 0 0",
                             "vt",
                             "V 1 2 3",
                             "facet normal 0 0 1",
                             "surf 0 1 0 1 1 2 3"}) {
        INFO(line);
        CHECK_THROWS_WITH(parse_obj(three_vertices + "f 1 2 \\\n3\n" + line, "b.obj"),
                          test::mentions("b.obj:6: "));
    }
    CHECK_THROWS_WITH(parse_obj(three_vertices, "b.obj"), test::mentions("b.obj: it has no faces"));
}

TEST_CASE("A vertex's weight does not move it") {
    const Mesh mesh = parse_obj("v 1 2 3 0.5\nv 4 5 6 2\nv 7 8 0 0\nf 1 2 3\n", "b.obj");
    CHECK(mesh.vertices == std::vector<Vec3>{{1, 2, 3}, {4, 5, 6}, {7, 8, 0}});
}

TEST_CASE("Only what is read of an OBJ has to be UTF-8") {
    const std::string unread = "# W\xFCrfel\ng \xD0\xA1\xC7\xF2\n";
    CHECK(parse_obj(unread + three_vertices + "f 1 2 3", "b.obj").vertices ==
          parse_obj(three_vertices + "f 1 2 3", "b.obj").vertices);
    for (const char* line : {"v 0 0 \x96.5", "v\xA0.5 0 0"})
        CHECK_THROWS_WITH(parse_obj(unread + line, "b.obj"),
                          test::mentions("b.obj:3: this file is not in UTF-8"));
}

TEST_CASE("The bunny is closed, and as large as the statue") {
    const auto mesh =
        std::make_shared<Mesh>(parse_obj(read_file(SIM_SOURCE_DIR "/scenes/assets/bunny.obj"), "bunny.obj"));
    std::vector<std::string> notices;
    CHECK(mass_properties({MeshShape{mesh}}, notices).volume == test::near(7.5e-4, 0.5e-4));
    CHECK(notices.empty());
}

}  // namespace sim::formats
