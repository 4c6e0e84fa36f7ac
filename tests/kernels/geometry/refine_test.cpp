#include "kernels/geometry/mesh/refine.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "kernels/geometry/mesh/topology.hpp"
#include "sample_shapes.hpp"

namespace sim::test {
namespace {

bool has_two_triangles_at_each_edge(const Mesh& mesh) {
    return std::ranges::all_of(find_edges(mesh.vertices.size(), mesh.triangles).edges,
                               [](const MeshEdge& edge) { return edge.triangle_count == 2; });
}

TEST_CASE("a refined mesh is the same closed solid, with short edges and its old vertices first") {
    const Mesh coarse = tessellate(GENERATE(Shape{Box{{1, 0.02, 0.4}}}, Shape{Cylinder{0.2, 1}}), 4);
    const Mesh fine = refined(coarse, 0.11);
    CHECK(has_two_triangles_at_each_edge(fine));
    CHECK(enclosed_volume(fine) == Approx(enclosed_volume(coarse)).epsilon(1e-12));
    CHECK(std::ranges::mismatch(coarse.vertices, fine.vertices).in1 == coarse.vertices.end());
    for (const MeshEdge& edge : find_edges(fine.vertices.size(), fine.triangles).edges)
        REQUIRE(distance(fine.vertices[edge.vertices[0]], fine.vertices[edge.vertices[1]]) <= 0.11);
}

TEST_CASE("the fragments of a combined shape close up, and keep their volume") {
    const int seed = GENERATE(range(0, 12));
    CAPTURE(seed);
    Random random(seed);
    Shape tool = std::vector<Shape>{cube(0.8), {Sphere{0.5}}, {Cylinder{0.3, 2}}}[seed % 3];
    tool.pose = random_pose(random);
    tool.pose.position *= 0.6;
    const Shape shape = seed % 2 == 0 ? Shape{Union{{cube(1), tool}}} : Shape{Difference{{cube(1), tool}}};
    std::vector<std::string> notices;
    const Mesh fragments = csg_mesh(shape, 4, OpenMesh::capped, notices);
    const Mesh whole = without_t_junctions(fragments, 1e-9);
    CHECK(has_two_triangles_at_each_edge(whole));
    CHECK(enclosed_volume(whole) == Approx(enclosed_volume(fragments)).epsilon(1e-8));
}

}  // namespace
}  // namespace sim::test
