#include "kernels/geometry/mesh/repair.hpp"

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/sample_shapes.hpp"

namespace sim::test {
namespace {

Mesh as_soup(const Mesh& mesh, double jitter) {
    Random random(5);
    Mesh soup;
    for (const Triangle& triangle : mesh.triangles) {
        const auto first = static_cast<std::uint32_t>(soup.vertices.size());
        for (const auto vertex : triangle)
            soup.vertices.push_back(mesh.vertices[vertex] + random.in_unit_ball() * jitter);
        soup.triangles.push_back({first, first + 1, first + 2});
    }
    return soup;
}

std::string notices_about(const Mesh& mesh, OpenMesh open = OpenMesh::capped) {
    std::vector<std::string> notices;
    repair(mesh, open, "m.obj", notices);
    return std::accumulate(notices.begin(), notices.end(), std::string());
}

double repaired_volume(const Mesh& mesh) { return weigh(mesh_shape(mesh)).volume; }

}  // namespace

TEST_CASE("A damaged cube weighs what the whole one does, wherever it is, and the repair is named") {
    const Shape shape = cube(1.5, GENERATE(Vec3{}, Vec3{3e4, 1e4, -7e4}));
    const Mesh whole = tessellate(shape);
    const auto check = [&](const Mesh& mesh, const std::string& notice) {
        check_same_mass(weigh(mesh_shape(mesh)), weigh(shape), 1e-6);
        CHECK_THAT(notices_about(mesh), mentions(notice));
        CHECK(notices_about(mesh).empty() == notice.empty());
    };
    check(whole, "");
    check(as_soup(whole, 0), "");
    check(as_soup(whole, 1e-7), "");
    check(inside_out(whole), "m.obj: turned 1 inside-out piece");
    check(joined(whole, whole), "left out 12 triangles");
    check(joined(whole, inside_out(whole)), "left out 12 triangles");
    for (std::size_t face = 0; face < 12; ++face) {
        Mesh flipped = whole, holed = whole;
        std::swap(flipped.triangles[face][0], flipped.triangles[face][1]);
        check(flipped, "flipped 1 triangle ");
        holed.triangles.erase(holed.triangles.begin() + static_cast<std::ptrdiff_t>(face));
        check(holed, "capped 1 hole ");
    }
    Mesh tube = whole;
    tube.triangles.resize(8);
    check(as_soup(tube, 0), "capped 2 holes");
}

TEST_CASE("A cavity is kept, and a piece that is merely inside out is not one") {
    const Mesh outer = tessellate(cube(3)), hollow = inside_out(tessellate(cube(2)));
    CHECK(repaired_volume(joined(outer, hollow)) == near(19, 1e-9));
    CHECK(notices_about(joined(outer, hollow)).empty());
    CHECK(repaired_volume(inside_out(joined(hollow, outer))) == near(19, 1e-9));
    CHECK(repaired_volume(joined(joined(outer, hollow), tessellate(cube(1)))) == near(20, 1e-9));
    CHECK(repaired_volume(joined(outer, inside_out(tessellate(cube(1, {5, 0, 0}))))) == near(28, 1e-9));
}

TEST_CASE("Pieces that overlap or touch count once") {
    const auto with_cube_at = [](const Vec3& center, double side = 1) {
        return repaired_volume(joined(tessellate(cube(1)), tessellate(cube(side, center))));
    };
    CHECK(with_cube_at({0.5, 0.5, 0.5}) == near(2 - 0.125, 1e-9));
    CHECK(with_cube_at({}, 0.5) == near(1, 1e-9));
    for (const Vec3& touching : {Vec3{1, 0, 0}, Vec3{1, 1, 0}, Vec3{1, 1, 1}})
        CHECK(with_cube_at(touching) == near(2, 1e-9));
}

TEST_CASE("An obstacle has small holes capped, and stays a shell if it is wide open") {
    Mesh ball = geodesic_sphere(1, 4), cup = tessellate(cube(1));
    ball.triangles.pop_back();
    cup.triangles.resize(10);
    CHECK_THAT(notices_about(ball, OpenMesh::shell), mentions("capped 1 hole"));
    CHECK_THAT(notices_about(cup, OpenMesh::shell), mentions("1 open piece"));
    cup.triangles.resize(2);
    CHECK_THROWS_WITH(repaired_volume(cup), mentions("m.obj encloses no volume"));
}

TEST_CASE("A fine open piece keeps its vertices beside a huge one") {
    const Mesh mesh = joined(tessellate({Grid{{1e5, 1e5}, {2, 2}}}), tessellate({Grid{{0.1, 0.1}, {5, 5}}}));
    std::vector<std::string> notices;
    CHECK(repair(mesh, OpenMesh::shell, "m.obj", notices).vertices.size() == 4 + 25);
}

TEST_CASE("Any tangle of triangles is repaired into closed pieces and shells") {
    Random random(6);
    for (int trial = 0; trial < 200; ++trial) {
        Mesh mesh;
        const auto pick = [&] { return static_cast<std::uint32_t>(random.bits() % mesh.vertices.size()); };
        for (int i = 0; i < 4 + trial % 9; ++i) mesh.vertices.push_back(random.in_unit_ball());
        for (int i = 0; i < trial % 23; ++i) mesh.triangles.push_back({pick(), pick(), pick()});
        std::vector<std::string> notices;
        const RepairedMesh repaired = repair(mesh, OpenMesh::capped, "m.obj", notices);
        Vec3 area;
        for (const auto& [a, b, c] : std::span(repaired.triangles).first(repaired.closed_count)) {
            area += cross(repaired.vertices[b] - repaired.vertices[a],
                          repaired.vertices[c] - repaired.vertices[a]);
        }
        REQUIRE(length(area) < 1e-12);
    }
}

TEST_CASE("Edges, welds and pieces are counted as Euler has it") {
    const Mesh ball = geodesic_sphere(1, 3), soup = as_soup(joined(ball, tessellate(cube(5))), 0);
    const Grouping places = weld(soup.vertices);
    const std::vector<Triangle> triangles = welded_triangles(soup.triangles, places);
    const MeshEdges found = find_edges(places.count(), triangles);
    CHECK(places.count() + triangles.size() - found.edges.size() == 4);
    CHECK(connected_pieces(places.count(), triangles).count() == 2);
    for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
        const MeshEdge& edge = found.edges[found.of_triangle[triangle][1]];
        REQUIRE(edge.triangle_count == 2);
        const auto [from, to] = edge.vertices;
        REQUIRE((edge.triangles[0] == triangle ? std::pair(from, to) : std::pair(to, from)) ==
                std::pair(triangles[triangle][1], triangles[triangle][2]));
    }
    CHECK(weld(std::vector<Vec3>{{0.0, 1, 2}, {-0.0, 1, 2}}).count() == 1);
}

}  // namespace sim::test
