// What the tetrahedra keep of a shape.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "../geometry/sample_shapes.hpp"
#include "kernels/soft/surface.hpp"
#include "samples.hpp"

namespace sim::soft {
namespace {

struct PointVolume {
    Vec3 place;
    double volume = 0;
};

MassProperties weigh_points(const std::vector<PointVolume>& points) {
    MassProperties sums;
    for (const PointVolume& point : points) sums.volume += point.volume;
    for (const auto& [place, volume] : points) sums.center += place * (volume / sums.volume);
    for (const auto& [place, volume] : points) {
        const Vec3 arm = place - sums.center;
        sums.inertia += (Mat3::identity() * dot(arm, arm) - outer(arm, arm)) * volume;
    }
    return sums;
}

Shape any_shape() {
    const int kind = GENERATE(range(0, 6));
    return std::vector<Shape>{tilted_box,
                              {Sphere{0.12}},
                              notched_box,
                              {Box{{0.3, 0.2, 0.2}}},
                              {Cylinder{0.05, 0.4}},
                              test::mesh_shape(tessellate(tilted_box))}[kind];
}

TEST_CASE("elements have the moments of the solid, and nodes its mass and centre") {
    const Shape shape = any_shape();
    const double size = GENERATE(0.07, 0.13, 0.5);
    CAPTURE(shape.form.index(), size);
    const Body body = body_of(shape, size);
    const ElementMesh& mesh = body.mesh();
    std::vector<PointVolume> points, nodes;
    for (const Element& element : mesh.elements) {
        for (const Barycentric& at : element.points)
            points.push_back({mesh.tetrahedron(element).point_at(at), element.volume / 4});
    }
    // A curved shape is meshed as the polyhedron that its skin is.
    std::vector<std::string> notices;
    const Mesh skin = make_form(body.settings(), notices).skin;
    test::check_same_mass(weigh_points(points), test::weigh(test::mesh_shape(skin)), 1e-4);
    const MassProperties exact = test::weigh(shape);
    test::check_same_mass(weigh_points(points), exact, 0.01);

    CHECK(std::ranges::min(body.nodes().mass) > 0);
    for (std::size_t node = 0; node < mesh.rest.size(); ++node)
        nodes.push_back({mesh.rest[node], body.nodes().mass[node] / 1000});
    const MassProperties lumped = weigh_points(nodes);
    CHECK(lumped.volume == Approx(exact.volume).epsilon(1e-9));
    CHECK(distance(lumped.center, exact.center) < 1e-7);  // the mesher nudges the skin
    if (size < 0.1) test::check_same_mass(lumped, exact, 0.01);

    const Mesh shown = std::holds_alternative<MeshShape>(shape.form) ? tessellate(shape) : skin;
    REQUIRE(body.vertex_sites().size() == shown.vertices.size());
    double farthest = 0;
    for (std::size_t vertex = 0; vertex < shown.vertices.size(); ++vertex)
        farthest = max(farthest, distance(body.vertex_position(vertex), shown.vertices[vertex]));
    CHECK(farthest < 1e-8);
}

TEST_CASE("the sides of a slot far narrower than an element share no node") {
    const Quat slant = from_rotation_vector({0.3, 0, GENERATE(0.0, 0.2, 0.5)});
    const Vec3 middle{0.013, 0, 0}, normal = rotate(slant, Vec3{1, 0, 0});
    const Body body =
        body_of({Difference{{{Box{{0.4, 0.2, 0.2}}}, {Box{{0.002, 1, 1}}, {middle, slant}}}}}, 0.1);
    const ElementMesh& mesh = body.mesh();
    DisjointSets joined(mesh.rest.size());
    for (const Element& element : mesh.elements) {
        for (const std::uint32_t node : element.nodes) joined.join(node, element.nodes[0]);
    }
    const Grouping pieces = joined.groups();
    REQUIRE(pieces.count() == 2);
    const auto piece_of = [&](std::size_t vertex) {
        return pieces.group_of[mesh.elements[body.vertex_sites()[vertex].element].nodes[0]];
    };
    const auto is_beyond = [&](std::size_t vertex) {
        return dot(body.vertex_position(vertex) - middle, normal) > 0;
    };
    for (std::size_t vertex = 1; vertex < body.vertex_sites().size(); ++vertex)
        REQUIRE((piece_of(vertex) == piece_of(0)) == (is_beyond(vertex) == is_beyond(0)));
}

}  // namespace
}  // namespace sim::soft
