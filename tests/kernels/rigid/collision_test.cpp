// The search for contacts against brute force, and every kind of shape at rest on every other.
#include <algorithm>

#include "kernels/collision/solid/manifold.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/rigid/collision_shapes.hpp"
#include "kernels/rigid/sandbox.hpp"

namespace sim::rigid::sandbox {
namespace {

using namespace collision;

Shape as_mesh(Mesh mesh) { return {MeshShape{std::make_shared<const Mesh>(std::move(mesh))}}; }

/// Each lies a metre high about its origin.
std::vector<Shape> metre_high_shapes() {
    const Shape post{Box{{0.4, 1, 1}}, {{0.5, 0, 0}}}, other_post{Box{{0.4, 1, 1}}, {{-0.5, 0, 0}}};
    return {ball(0.5),
            cube(1),
            {Capsule{0.5, 1}, {{}, about_z(90)}},
            {Cylinder{0.5, 1}},
            {Cylinder{0.5, 1}, {{}, about_z(90)}},
            as_mesh(tessellate(cube(1))),
            {Union{{post, other_post}}}};
}

double least_separation(const CollisionShape& a, const Pose& pose, const CollisionShape& b, double margin) {
    std::vector<ContactPoint> contacts;
    find_contact_points(a, pose, b, {}, {margin, 1}, contacts);
    return contacts.empty() ? infinity : std::ranges::min(contacts, {}, &ContactPoint::separation).separation;
}

/// The distance from `b` to the nearest of many points on the surface of `a`.
double sampled_separation(const Shape& a, const Pose& pose, const Solid& b) {
    constexpr int parts = 40;
    const Mesh mesh = tessellate(a);
    double least = infinity;
    for (const auto& [first, second, third] : mesh.triangles) {
        for (const auto& [from, to] : {std::pair{first, second}, {second, third}, {third, first}}) {
            for (int part = 0; part < parts; ++part) {
                const Vec3 point = mix(mesh.vertices[from], mesh.vertices[to], 1.0 * part / parts);
                least = min(least, b.distance_to(pose.to_world(point)).distance);
            }
        }
    }
    return least;
}

}  // namespace

TEST_CASE("every shape comes to rest on every kind of floor") {
    const Shape slab{Box{{5, 1, 5}}, {{0, -0.5, 0}}};
    const Shape floor = GENERATE_COPY(Shape{Plane{}}, slab, Shape{Cylinder{3, 1}, slab.pose},
                                      as_mesh(tessellate(slab)), Shape{Grid{{6, 6}, {7, 7}}});
    for (const Shape& shape : metre_high_shapes()) {
        CAPTURE(floor.form.index(), shape.form.index());
        Sandbox world;
        world.add_collider(floor);
        world.add({shape}, {{0.1, 0.6, 0.07}});
        world.run(25);
        CHECK(distance(world.position(0), Vec3{0.1, 0.5, 0.07}) < 2e-3);
    }
}

TEST_CASE("flat shapes stack flush on their like") {
    const Shape shape = metre_high_shapes()[GENERATE(1, 3, 5, 6)];
    Sandbox world;
    world.add_collider();
    world.add({shape}, {{0, 0.5, 0}});
    for (const double height : {1.5, 2.5}) world.add_another({{0, height, 0}});
    world.run(30);
    CHECK(distance(world.position(2), Vec3{0, 2.5, 0}) < 2e-3);
}

TEST_CASE("a bar lies across two others, where only edges or sides meet") {
    const Shape bar =
        GENERATE(Shape{Cylinder{0.1, 2}}, Shape{Capsule{0.1, 2}}, as_mesh(tessellate({Box{{0.2, 2, 0.2}}})));
    Sandbox world;
    for (const double x : {-0.5, 0.5})
        world.add_collider({bar.form, {{x, 0, 0}, from_axis_angle({1, 0, 0}, pi / 2)}});
    world.add({bar}, {{0, 0.22, 0}, about_z(90)});
    world.run(25);
    CHECK(distance(world.position(0), Vec3{0, 0.2, 0}) < 2e-3);
}

TEST_CASE("a body is held by all three walls of a concave corner") {
    Sandbox world;
    world.step.gravity = {-3, -9, -2};
    world.add_collider({Difference{{cube(8), {Box{{5, 5, 5}}, {{2.5, 2.5, 2.5}}}}}});
    world.add({.shape = GENERATE(ball(0.5), cube(1)), .surface = {0, 0}}, {{0.6, 0.5, 0.55}});
    world.run(40);
    CHECK(distance(world.position(0), Vec3{0.5, 0.5, 0.5}) < 2e-3);
}

TEST_CASE("the least separation between two shapes is what sampling their surfaces finds", "[slow]") {
    const Shape brick{Box{{0.6, 1, 1.4}}}, mesh = as_mesh(tessellate(brick)),
                                           globe = as_mesh(geodesic_sphere(0.5, 4));
    using Shapes = std::pair<Shape, Shape>;
    const auto [a, b] = GENERATE_COPY(Shapes{mesh, mesh}, Shapes{brick, mesh}, Shapes{globe, globe},
                                      Shapes{brick, {Capsule{0.3, 1}}}, Shapes{brick, {Cylinder{0.5, 1}}});
    Sandbox world;
    world.add({a}, {});
    world.add({b}, {});
    const std::vector<CollisionShape> shapes = make_collision_shapes(world.model.bodies);
    const Solid &solid_a = *world.model.bodies[0].solid, &solid_b = *world.model.bodies[1].solid;
    Random random(7);
    for (int trial = 0; trial < 8; ++trial) {
        Pose pose{normalized(random_vector(random, 1)) * 2.5, from_rotation_vector(random_vector(random, 3))};
        double separation = 0;
        for (int approach = 0; approach < 5; ++approach) {
            pose.position -= normalized(pose.position) * max(separation - 0.01, 0.0);
            separation =
                min(sampled_separation(a, pose, solid_b), sampled_separation(b, inverse(pose), solid_a));
        }
        CAPTURE(a.form.index(), b.form.index(), trial, separation);
        CHECK(abs(least_separation(shapes[0], pose, shapes[1], separation + 0.05) - separation) < 0.012);
    }
}

TEST_CASE("a manifold keeps the deepest contact point and the corners of the area in contact") {
    std::vector<ContactPoint> contacts;
    for (const double x : {-1.0, 0.0, 1.0}) {
        for (const double z : {-1.0, 0.0, 1.0}) contacts.push_back({{x, 0, z}, {0, 1, 0}, -1e-4 * (x + z)});
    }
    contacts.push_back({{5, 0, 0}, {1, 0, 0}, 0});
    std::span<ContactPoint> left = contacts;
    const Manifold manifold = take_manifold(left, 1);
    REQUIRE(manifold.count == 4);
    CHECK(manifold.points[0]->point == Vec3{1, 0, 1});
    for (const ContactPoint* contact : manifold.points) CHECK(squared_length(contact->point) == 2);
    CHECK(left.size() == 1);
}

}  // namespace sim::rigid::sandbox
