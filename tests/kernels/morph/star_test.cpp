#include "kernels/morph/solid/closed_mesh.hpp"
#include "kernels/morph/solid/star_center.hpp"
#include "solids.hpp"

namespace sim::test {
namespace {

using morph::StarSettings;

Mesh spiky_ball(Random& random, int frequency) {
    Mesh mesh = geodesic_sphere(1, frequency);
    for (Vec3& vertex : mesh.vertices) vertex *= random.uniform(0.4, 1.6);
    return mesh;
}

double least_area(const Mesh& mesh) {
    double least = infinity;
    for (const auto& [a, b, c] : mesh.triangles)
        least =
            min(least,
                length(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2);
    return least;
}

/// The merged mesh is a sphere without slivers, and at either end is that solid.
void check_merged(const Shape& from, const Shape& to) {
    const auto morph = solid_morph(from, to, StarSettings{});
    for (const double blend : {0.0, 1.0}) {
        const Mesh mesh = morph->at(blend);
        const Shape& wanted = blend == 0 ? from : to;
        CHECK((is_closed(mesh) && euler_characteristic(mesh) == 2));
        CHECK(farthest_from(mesh, wanted) < 1e-6);
        CHECK(enclosed_volume(mesh) == near(weigh(wanted).volume, 1e-6));
        CHECK(least_area(mesh) > 1e-14);
    }
}

}  // namespace

TEST_CASE("two random star-shaped solids merge into one mesh that is exactly either") {
    Random random(1);
    for (int trial = 0; trial < 6; ++trial) {
        Shape from = mesh_shape(spiky_ball(random, 1 + trial % 3)), to = mesh_shape(spiky_ball(random, 2));
        from.pose = random_pose(random);
        to.pose = random_pose(random);
        check_merged(from, to);
    }
}

TEST_CASE("vertices and edges that fall on each other are merged, also those of combined shapes") {
    Random random(2);
    const Shape ball = mesh_shape(spiky_ball(random, 3));
    CHECK(solid_morph(ball, ball, StarSettings{})->at(0.5).triangles.size() == 180);
    CHECK(solid_morph(cube(1), cube(3, {5, 6, 7}), StarSettings{})->at(0.5).vertices.size() == 8);

    const Shape cross{Union{{box_at({3, 1, 1}), box_at({1, 3, 1}), box_at({1, 1, 3})}}};
    const std::vector<Shape> shapes{cube(1),
                                    box_at({1, 2, 3}),
                                    cross,
                                    mesh_shape(geodesic_sphere(1, 2)),
                                    mesh_shape(geodesic_sphere(2, 4)),
                                    mesh_shape(tessellate({Cylinder{1, 2}}, 1))};
    for (std::size_t i = 0; i < shapes.size(); ++i) {
        for (std::size_t j = i; j < shapes.size(); ++j) {
            CAPTURE(i, j);
            check_merged(shapes[i], shapes[j]);
        }
    }
}

TEST_CASE("curved shapes that cut each other have one closed surface, without repairs", "[slow]") {
    Random random(GENERATE(range(0, 12)));
    const auto part = [&] {
        const Shape forms[] = {{Sphere{1.2}}, {Box{{3, 1.5, 2}}}, {Cylinder{0.9, 3}}, {Capsule{0.9, 1}}};
        Shape shape = forms[random.bits() % 4];
        shape.pose = random_pose(random);
        shape.pose.position *= 0.4;
        return shape;
    };
    const std::vector parts{part(), part()};
    std::vector<std::string> notices;
    const auto volume_of = [&](const Shape& shape) {
        const Mesh mesh = morph::closed_mesh(shape, "", notices);
        CHECK(is_closed(mesh));
        return enclosed_volume(mesh);
    };
    CHECK(volume_of({Difference{parts}}) + volume_of({Intersection{parts}}) ==
          near(volume_of(parts[0]), 1e-5));
    const Mesh merged = solid_morph({Union{parts}}, cube(1), StarSettings{})->at(1);
    CHECK((is_closed(merged) && farthest_from(merged, cube(1)) < 1e-5));
    CHECK(notices.empty());
}

TEST_CASE("the centre is found in the kernel, even where the centroid is outside the solid") {
    std::vector<std::string> notices;
    const Shape ell{Union{{box_at({20, 1, 1}, {10, 0.5, 0}), box_at({1, 20, 1}, {0.5, 10, 0})}}};
    const Mesh mesh = morph::closed_mesh(ell, "", notices);
    CHECK(notices.empty());
    CHECK(Bounds{{0, 0, -0.5}, {1, 1, 0.5}}.grown(-0.1).contains(
        morph::find_star_center(mesh).value_or(Vec3{})));
    CHECK_FALSE(morph::sees_whole_surface(mesh, {1.01, 0.5, 0}));
    CHECK(distance(morph::find_star_center(tessellate(box_at({1, 2, 90}, {4, 5, 6}))).value_or(Vec3{}),
                   {4, 5, 6}) < 1e-9);
}

TEST_CASE("a solid without a centre is refused, and the message names the other method") {
    const Shape horseshoe{Difference{{box_at({3, 3, 1}), box_at({1, 3, 2}, {0, 1, 0})}}};
    const Shape nested = mesh_shape(joined(tessellate(cube(1)), tessellate(cube(2))));
    for (const Shape& shape : {square_ring(), horseshoe, nested})
        CHECK_THROWS_WITH(solid_morph(cube(1), shape, StarSettings{}),
                          mentions("not star-shaped") && mentions("volume"));
    CHECK_THROWS_WITH(solid_morph(cube(1), cube(1), StarSettings{Vec3{0.6, 0, 0}}), mentions("does not see"));
}

TEST_CASE("an open, endless or empty shape is refused") {
    Mesh open = tessellate(cube(1));
    open.triangles.resize(10);
    CHECK_THROWS_WITH(solid_morph(mesh_shape(open), cube(1), StarSettings{}), mentions("m.obj is open"));
    CHECK_THROWS_WITH(solid_morph({Plane{}}, cube(1), StarSettings{}), mentions("without end"));
    CHECK_THROWS_WITH(solid_morph({Difference{{cube(1), cube(2)}}}, cube(1), morph::VolumeSettings{}),
                      mentions("empty"));
}

TEST_CASE("a Hermite path leaves along the normal, and a solid that only moves keeps its shape") {
    const Shape ball = mesh_shape(geodesic_sphere(1, 6)), box = box_at({3, 4, 5});
    // Seen from off its middle, a ball's normals are not along the rays.
    const Vec3 center{0.5, 0, 0};
    const auto curved = solid_morph(ball, box, StarSettings{center, center, morph::VertexPath::hermite});
    const Mesh start = curved->at(0), soon = curved->at(1e-6);
    double worst = 0;
    for (std::size_t i = 0; i < start.vertices.size(); ++i)
        worst = max(
            worst, distance(normalized(soon.vertices[i] - start.vertices[i]), normalized(start.vertices[i])));
    CHECK(worst < 0.02);
    CHECK(farthest_from(curved->at(1), box) < 1e-6);

    const auto moving =
        solid_morph(cube(1), cube(1, {4, 0, 0}), StarSettings{.interpolation = morph::VertexPath::hermite});
    CHECK(farthest_from(moving->at(0.25), cube(1, {1, 0, 0})) < 1e-9);
}

}  // namespace sim::test
