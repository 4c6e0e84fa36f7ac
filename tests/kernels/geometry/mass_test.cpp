#include "kernels/geometry/sample_shapes.hpp"

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/solid.hpp"

namespace sim::test {

TEST_CASE("A box and a ball have the inertia of the tables") {
    check_same_mass(weigh({Box{{1, 2, 3}}, {{10, 0, -4}, {}}}),
                    {6, {10, 0, -4}, Mat3::diagonal({6.5, 5, 2.5})}, 1e-14);
    const double volume = 4 * pi / 3 * 8;
    check_same_mass(weigh({Sphere{2}, {}}), {volume, {}, Mat3::identity() * (0.4 * volume * 4)}, 1e-14);
}

TEST_CASE("Each primitive weighs what a fine mesh of it weighs, and its bounds are that mesh's", "[slow]") {
    Random random(1);
    for (Shape shape :
         {Shape{Sphere{0.7}}, Shape{Box{{1, 2, 3}}}, Shape{Capsule{0.3, 1}}, Shape{Cylinder{0.5, 2}}}) {
        shape.pose = random_pose(random);
        const Shape fine = mesh_shape(tessellate(shape, 40));
        check_same_mass(weigh(fine), weigh(shape), 2e-3);
        CHECK(distance(bounds_of(fine).low, bounds_of(shape).low) < 1e-3);
        CHECK(distance(bounds_of(fine).high, bounds_of(shape).high) < 1e-3);
    }
}

TEST_CASE("Tessellations are light and face out") {
    for (const Shape& shape :
         {Shape{Sphere{1}}, cube(1), Shape{Capsule{1, 2}}, Shape{Capsule{1, 0}}, Shape{Cylinder{1, 2}}}) {
        const Mesh mesh = tessellate(shape);
        CHECK(mesh.vertices.size() < 300);
        CHECK(mesh.triangles.size() == 2 * mesh.vertices.size() - 4);
        CHECK(enclosed_volume(mesh) / weigh(shape).volume == near(0.98, 0.03));
    }
    for (const Shape& sheet : {Shape{Plane{{0, 1, 0}, 3}}, Shape{Grid{{10, 10}, {4, 3}}, {{0, 3, 0}, {}}}}) {
        CHECK(enclosed_volume(tessellate(sheet)) == near(100, 1e-12));  // the pyramid on it from the origin
    }
    CHECK(tessellate({Grid{{2, 4}, {3, 5}}}).vertices[1 * 3 + 2] == Vec3{1, 0, -1});
}

TEST_CASE("Combinations of flat shapes are exact, where faces coincide too") {
    Random random(2);
    const Shape left = cube(1), right = cube(1, {0.5, 0, 0});
    for (const Pose& pose : {Pose{}, random_pose(random), Pose{{1e5, 0, -1e5}, {}}}) {
        const auto slab = [&](double from, double to) {
            return weigh(placed({Box{{to - from, 1, 1}}, {{(from + to) / 2, 0, 0}, {}}}, pose));
        };
        check_same_mass(weigh({Union{{left, right}}, pose}), slab(-0.5, 1), 1e-9);
        check_same_mass(weigh({Union{{left, left, cube(1, {1, 0, 0})}}, pose}), slab(-0.5, 1.5), 1e-9);
        check_same_mass(weigh({Intersection{{left, right}}, pose}), slab(0, 0.5), 1e-9);
        check_same_mass(weigh({Difference{{left, right}}, pose}), slab(-0.5, 0), 1e-9);
        check_same_mass(weigh({Intersection{{{Plane{{1, 0, 0}, 0.2}}, left}}, pose}), slab(-0.5, 0.2), 1e-9);
    }
}

TEST_CASE("A union and an intersection weigh as much as their two parts") {
    Random random(3);
    for (int trial = 0; trial < 10; ++trial) {
        const Shape a{Box{{1, 2, 3}}, random_pose(random)}, b{Box{{2, 2, 2.5}}, random_pose(random)};
        CHECK(weigh({Union{{a, b}}}).volume + weigh({Intersection{{a, b}}}).volume == near(16, 1e-7));
    }
}

TEST_CASE("A union of parts that lie apart is their exact sum") {
    const Shape dumbbell{Union{{{Sphere{1}, {{-2, 0, 0}, {}}}, {Sphere{1}, {{2, 0, 0}, {}}}}}};
    const double volume = 8 * pi / 3;
    check_same_mass(weigh(dumbbell), {volume, {}, Mat3::diagonal({0.4, 4.4, 4.4}) * volume}, 1e-14);
}

TEST_CASE("Curved combinations agree with their closed forms", "[slow]") {
    const Shape ball{Sphere{1}}, moved{Sphere{1}, {{1, 0, 0}, {}}};
    CHECK(weigh({Intersection{{ball, moved}}}).volume == near(5 * pi / 12, 1e-4));
    const MassProperties half = weigh({Difference{{ball, {Plane{}}}}});
    CHECK(half.volume == near(2 * pi / 3, 1e-4));
    CHECK(half.center.y == near(3.0 / 8, 1e-4));
    const double wall = pi * (1 - square(0.999));
    CHECK(weigh({Difference{{{Cylinder{1, 1}}, {Cylinder{0.999, 1}}}}}).volume == near(wall, 1e-5 * wall));
}

TEST_CASE("The picture of a combined shape lies on its surface, with or without an end") {
    const Shape pit{Difference{{{Plane{}}, cube(2)}}};
    std::vector<std::string> notices;
    const auto solid = make_solid(pit, notices);
    const Mesh mesh = tessellate(pit);
    double area = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        const Vec3 normal = cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]);
        const SurfaceDistance found =
            solid->distance_to((mesh.vertices[a] + mesh.vertices[b] + mesh.vertices[c]) / 3.0);
        CHECK(found.distance == near(0, 1e-12));
        CHECK(dot(found.normal, normal) == near(length(normal), 1e-9));
        area += length(normal) / 2;
    }
    CHECK(area == near(square(2 + shown_plane_size) + 4 * 2, 1e-9));
}

TEST_CASE("A shape without a finite volume is refused") {
    CHECK_THROWS_WITH(weigh({Plane{}}), mentions("no end"));
    CHECK_THROWS_WITH(weigh({Grid{{1, 1}, {2, 2}}}), mentions("no volume"));
    CHECK_THROWS_WITH(weigh({Intersection{{cube(1), cube(1, {3, 0, 0})}}}), mentions("no volume"));
    CHECK_THROWS_WITH(weigh({Difference{{cube(1), cube(2)}}}), mentions("no volume"));
}

TEST_CASE("Principal axes give the inertia back") {
    Random random(4);
    for (const Vec3& size : {Vec3{1, 2, 3}, Vec3{1, 1, 3}, Vec3{1, 1, 1}, Vec3{1e-3, 1, 100}}) {
        const Mat3 inertia = weigh({Box{size}, random_pose(random)}).inertia;
        const auto [moments, axes] = principal_axes(inertia);
        const Mat3 rebuilt = to_matrix(axes) * Mat3::diagonal(moments) * transpose(to_matrix(axes));
        for (int row = 0; row < 3; ++row)
            CHECK(distance(rebuilt[row], inertia[row]) < 1e-13 * trace(inertia));
    }
}

}  // namespace sim::test
