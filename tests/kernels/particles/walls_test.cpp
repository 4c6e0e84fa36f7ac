#include <algorithm>

#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"
#include "spray.hpp"
#include "support/catch.hpp"

namespace sim::particles {
namespace {

Shape as_mesh(const Shape& shape) { return {MeshShape{std::make_shared<Mesh>(tessellate(shape))}}; }

/// The six sides of the cube from −1 to 1, as sheets.
Mesh cube_of_sheets() {
    // Each sheet reaches past its neighbours, so that together they are not welded into a solid.
    Mesh mesh;
    for (int axis = 0; axis < 3; ++axis) {
        for (const double side : {-1, 1}) {
            const Mesh sheet = tessellate({Grid{{2.5, 2.5}, {4, 4}}});
            const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
            for (const Vec3& vertex : sheet.vertices) {
                Vec3& placed = mesh.vertices.emplace_back();
                placed[axis] = side;
                placed[(axis + 1) % 3] = vertex.x;
                placed[(axis + 2) % 3] = vertex.z;
            }
            for (const auto& [a, b, c] : sheet.triangles)
                mesh.triangles.push_back({first + a, first + b, first + c});
        }
    }
    return mesh;
}

/// Colliders that enclose a space, and a shape that just fills it.
struct Room {
    std::vector<Shape> colliders;
    Shape space;
};

constexpr std::uint64_t room_kinds = 12;

Room room_of_kind(std::uint64_t kind, double wall) {
    const Shape cube{Box{{2, 2, 2}}}, outer_cube{Box{Vec3{2, 2, 2} * (1 + wall)}};
    std::vector<Shape> slabs, planes;
    for (int axis = 0; axis < 3; ++axis) {
        for (const double side : {-1, 1}) {
            Vec3 size{2.5, 2.5, 2.5}, outward;
            size[axis] = wall;
            outward[axis] = side;
            slabs.push_back({Box{size}, {outward * (1 + wall / 2)}});
            planes.push_back({Plane{-outward, -1}});
        }
    }
    const auto carved = [](const Shape& outside, const Shape& space) {
        return Room{{Shape{Difference{{outside, space}}}}, space};
    };
    switch (kind) {
        case 0: return {slabs, cube};
        case 1: return {planes, cube};
        case 2: return {{Shape{Union{slabs}}}, cube};
        case 3: return carved(outer_cube, cube);
        case 4: return carved({Sphere{1 + wall}}, {Sphere{1}});
        case 5: return carved({Cylinder{1 + wall, 2 + 2 * wall}}, {Cylinder{1, 2}});
        case 6: return carved(outer_cube, {Intersection{{Shape{Sphere{1.2}}, cube}}});
        case 7: return carved(outer_cube, {Union{{Shape{Capsule{0.5, 1}}, Shape{Box{{2, 0.5, 0.5}}}}}});
        case 8: return carved(as_mesh(outer_cube), as_mesh({Cylinder{1, 2}}));
        case 9: return {{Shape{MeshShape{std::make_shared<Mesh>(cube_of_sheets())}}}, cube};
        case 10: std::ranges::transform(slabs, slabs.begin(), as_mesh); return {{Shape{Union{slabs}}}, cube};
        default:  // a lid that meets the floor at 6°
            planes.push_back({Plane{normalized(Vec3{0.1, -1, 0}), 0}, {{0, 0.1, 0}}});
            planes.push_back({Plane{{0, 1, 0}, 0}, {{0, 0.05, 0}}});
            return {{Shape{Union{planes}}}, {Difference{{cube, planes[6], planes[7]}}}};
    }
}

Settings random_grains(Random& random) {
    const auto one_of = [&](std::initializer_list<double> values) {
        return std::data(
            values)[static_cast<std::size_t>(random.uniform(0, static_cast<double>(values.size())))];
    };
    return {.rate = 0, .size = {one_of({0, 0, 0.02})}, .surface = {one_of({0, 0.1, 1}), one_of({0, 0.5, 1})}};
}

void launch_within(const Solid& space, const Pose& pose, TestSpray& spray, Random& random) {
    while (spray.state.born < 20) {
        const Vec3 place = random.in_box({-1, -1, -1}, {1, 1, 1});
        if (space.distance_to(place).distance > -0.011) continue;
        spray.launch(pose.to_world(place), random.direction() * math::pow(10, random.uniform(-1, 2.5)));
    }
}

/// How far the worst particle is out of the space.
double farthest_out(const Population& alive, const Solid& space, const Pose& pose) {
    double farthest = -infinity;
    for (const Vec3& position : alive.position)
        farthest = max(farthest, space.distance_to(pose.to_local(position)).distance);
    return farthest;
}

}  // namespace

TEST_CASE("a particle that skims a floor bounces off a thin wall at the right moment") {
    const double speed = GENERATE(3.0, 30.0, 3000.0), restitution = GENERATE(0.0, 0.5);
    const double thickness = GENERATE(0.01, 1e-6), face = 1.013;
    const Shape floor{Box{{8000, 1, 4}}, {{0, -0.5, 0}}},
        wall{Box{{thickness, 4, 4}}, {{face + thickness / 2, 1.5, 0}}};
    const Shape block{Box{{8000, 2, 4}}}, before{Box{{4000, 4, 9}}, {{face - 2000, 2, 0}}},
        behind{Box{{4000, 4, 9}}, {{face + thickness + 2000, 2, 0}}};
    const std::vector<std::vector<Shape>> ways{{floor, wall},
                                               {Shape{Union{{floor, wall}}}},
                                               {Shape{Difference{{block, before, behind}}}},
                                               {Shape{Union{{as_mesh(floor), as_mesh(wall)}}}}};
    TestSpray spray({.rate = 0, .surface = {0, restitution}});
    for (const Shape& shape : ways[GENERATE(0, 1, 2, 3)]) spray.add(shape);
    spray.launch({-1, GENERATE(0.0, 5e-4), 0.1}, {speed, 0, 0});
    const Population& alive = spray.run(1);
    CHECK(alive.position[0].x == test::near(face - restitution * (speed - face - 1), 1e-5));
    CHECK(alive.velocity[0].x == test::near(-restitution * speed, 1e-6));
}

TEST_CASE("a particle slides over the seams of a floor as over one plane") {
    const double size = GENERATE(0.0, 0.05);
    std::vector<Shape> tiles;
    tiles.reserve(40);
    for (int tile = 0; tile < 40; ++tile)
        tiles.push_back({Box{{1, 1, 9}}, {{static_cast<double>(tile), -0.5, 0}}});
    const std::vector<std::vector<Shape>> floors{
        tiles, {Shape{Union{tiles}}}, {Shape{Grid{{80, 9}, {200, 9}}}}};
    TestSpray spray({.position = Vec3{0, size / 2, 0},
                     .rate = 997,
                     .lifetime = {9},
                     .size = {size},
                     .velocity = {30, 0, 1},
                     .surface = {0, 0.5}});
    for (const Shape& shape : floors[GENERATE(0, 1, 2)]) spray.add(shape);
    double worst = 0;
    for (const Vec3& velocity : spray.run(1).velocity) worst = max(worst, distance(velocity, Vec3{30, 0, 1}));
    CHECK(worst < 0.005);
}

TEST_CASE("no particle leaves a closed room of any kind, still or moving", "[slow]") {
    for (std::uint64_t seed = 0; seed < 15 * room_kinds; ++seed) {
        Random random(seed);
        const Room room = room_of_kind(seed % room_kinds, math::pow(10, random.uniform(-6, -1)));
        TestSpray spray(random_grains(random));
        const std::uint64_t motion = seed / room_kinds % 3;
        const Vec3 velocity = motion > 0 ? random.in_unit_ball() * 20 : Vec3{};
        const Vec3 spin = motion > 1 ? random.in_unit_ball() * 10 : Vec3{};
        const Pose pose{{}, seed % 5 < 2 ? Quat{} : from_rotation_vector(random.in_unit_ball())};
        for (const Shape& shape : room.colliders) {
            Collider& collider = spray.add(shape);
            collider.pose = pose;
            collider.velocity = velocity;
            collider.angular_velocity = spin;
        }
        const auto space = make_solid(room.space, spray.notices);
        launch_within(*space, pose, spray, random);
        double farthest = -infinity;
        for (int step = 0; step < 60; ++step) {
            const Population& alive = spray.run(1.0 / 60);
            farthest = max(farthest, farthest_out(alive, *space, spray.colliders[0].pose));
        }
        CAPTURE(seed);
        CHECK(farthest < -spray.model.settings.size.mean / 2);
    }
}

TEST_CASE("no particle is pressed out of a room by things that move through its walls", "[slow]") {
    for (std::uint64_t seed = 0; seed < 5 * room_kinds; ++seed) {
        Random random(seed);
        const Room room = room_of_kind(seed % room_kinds, 1e-3);
        Settings settings = random_grains(random);
        settings.surface.restitution *= 0.9;  // a perfect bounce in a closing separation is a divergence
        TestSpray spray(settings);
        for (const Shape& shape :
             {Shape{Sphere{0.5}}, Shape{Box{{1, 0.5, 0.8}}}, as_mesh({Box{{0.01, 3, 3}}})}) {
            Collider& integrator = spray.add(shape);
            integrator.pose.position = random.in_unit_ball();
            integrator.velocity = random.in_unit_ball() * 2;
            integrator.angular_velocity = random.in_unit_ball() * 5;
        }
        for (const Shape& shape : room.colliders) spray.add(shape);
        const auto space = make_solid(room.space, spray.notices);
        launch_within(*space, {}, spray, random);
        CAPTURE(seed);
        CHECK(farthest_out(spray.run(1), *space, {}) < -settings.size.mean / 2);
    }
}

TEST_CASE("no particle leaves a room that changes shape", "[slow]") {
    const Mesh rest = cube_of_sheets();
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        Random random(seed);
        TestSpray spray(random_grains(random));
        spray.add({MeshShape{std::make_shared<Mesh>(rest)}});
        for (int i = 0; i < 20; ++i)
            spray.launch(random.in_unit_ball() * 0.9,
                         random.direction() * math::pow(10, random.uniform(-1, 2)));
        const Mat3 strain{random.in_unit_ball() * 0.4, random.in_unit_ball() * 0.4,
                          random.in_unit_ball() * 0.4};
        double farthest = 0;
        for (int step = 1; step <= 60; ++step) {
            const auto strained = [&](const Vec3& v) { return v + strain * v * math::sin(0.2 * step); };
            std::vector<Vec3> vertices = rest.vertices;
            std::ranges::transform(vertices, vertices.begin(), strained);
            const Population& alive = spray.deform_to(vertices);
            const std::array<Vec3, 3> edges{strained({1, 0, 0}), strained({0, 1, 0}), strained({0, 0, 1})};
            for (int axis = 0; axis < 3; ++axis) {
                const Vec3 normal = cross(edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
                for (const Vec3& position : alive.position)
                    farthest = max(farthest, abs(dot(position, normal) / dot(edges[axis], normal)));
            }
        }
        CAPTURE(seed);
        CHECK(farthest < 1);
    }
}

TEST_CASE("a wall of a deforming mesh sweeps up a particle that lies on the same mesh") {
    Mesh mesh;
    mesh.vertices = {{-9, 0, -9}, {9, 0, -9}, {0, 0, 9}, {-1, -1, -3}, {-1, -1, 3}, {-1, 3, 0}};
    mesh.triangles = {{0, 2, 1}, {3, 4, 5}};
    TestSpray spray({.rate = 0, .surface = {0, 0}});
    spray.add({MeshShape{std::make_shared<Mesh>(mesh)}});
    spray.launch({}, {});
    for (int vertex = 3; vertex < 6; ++vertex) mesh.vertices[vertex].x = 1;
    const Population& alive = spray.deform_to(mesh.vertices);
    CHECK(distance(alive.position[0], Vec3{1, 0, 0}) < 1e-5);
    CHECK(alive.velocity[0].x == Approx(120));
}

TEST_CASE("a blade that turns more than once in a step strikes a particle at twice its speed") {
    TestSpray spray({.rate = 0, .surface = {0, 1}});
    spray.clock.gravity = {};
    spray.add({Box{{2, 1e-4, 1}}}).angular_velocity = {0, 0, 500};
    spray.launch({0, 0.99, 0}, {});
    CHECK(distance(spray.run(0.1).velocity[0], Vec3{-990, 0, 0}) < 0.1);
}

TEST_CASE("a particle that slides round a bowl without friction keeps its energy") {
    const double speed = GENERATE(1.0, 3.0, 50.0), radius = GENERATE(0.1, 1.0);
    TestSpray spray({.rate = 0, .surface = {0, GENERATE(0.0, 0.5)}});
    spray.add({Difference{{Shape{Box{{3, 3, 3}}}, Shape{Sphere{radius}}}}});
    spray.launch(Vec3{0.6, -0.8, 0} * radius, {0, 0, speed});
    const Population& alive = spray.run(5);
    CHECK(squared_length(alive.velocity[0]) / 2 + fall * (alive.position[0].y + radius) ==
          Approx(square(speed) / 2 + fall * 0.2 * radius).epsilon(0.01));
}

TEST_CASE("round the inside of a drum, friction slows a particle as 1 / (1 + μ v t / R)") {
    TestSpray spray({.rate = 0, .surface = {0.2, 0}});
    spray.clock.gravity = {};
    spray.add({Difference{{Shape{Box{{3, 3, 3}}}, Shape{Cylinder{1, 2}}}}}, {0.2, 0});
    spray.launch({1, 0, 0}, {0, 0, 20});
    CHECK(length(spray.run(1).velocity[0]) == Approx(20 / (1 + 0.2 * 20)).epsilon(0.01));
}

TEST_CASE("a particle that slides off a ball keeps its energy") {
    TestSpray spray({.rate = 0, .surface = {0, 0}});
    spray.add({Sphere{1}});
    spray.launch({0, 1, 0}, {0.5, 0, 0});
    const Population& alive = spray.run(1);
    CHECK(squared_length(alive.velocity[0]) / 2 ==
          Approx(0.125 + fall * (1 - alive.position[0].y)).epsilon(0.01));
    CHECK(length(alive.position[0]) > 1.1);
}

TEST_CASE("a particle that is born inside a collider is moved to the nearest surface") {
    const Shape block{Box{{2, 2, 2}}};
    TestSpray spray({.rate = 0, .size = {0.1}});
    spray.clock.gravity = {};
    const std::vector<Shape> shapes{block, as_mesh(block), Shape{Difference{{block, Shape{Sphere{0.2}}}}},
                                    Shape{Union{{block, Shape{Sphere{0.2}}}}}};
    spray.add(shapes[GENERATE(0, 1, 2, 3)]);
    spray.launch({0.1, 0.3, 0.8}, {});
    const Population& alive = spray.run(0.1);
    CHECK(distance(alive.position[0], Vec3{0.1, 0.3, 1.05}) < 1e-5);
    CHECK(alive.velocity[0] == Vec3{});
}

TEST_CASE("particles fall into a cup and through a pipe that are cut flush with their ends") {
    const double size = GENERATE(0.0, 0.1);
    const Shape cup{Difference{{Shape{Box{{2, 2, 2}}}, Shape{Box{{1, 1, 1}}, {{0, 0.5, 0}}}}}};
    const Shape pipe{Difference{{Shape{Cylinder{0.3, 2}}, Shape{Cylinder{0.2, 2}}}}, {{0, 3, 0}}};
    TestSpray spray({.rate = 0, .size = {size}});
    spray.add({Union{{cup, pipe}}});
    spray.launch({0.1, 5, 0}, {});
    spray.launch({0.25, 5, 0}, {});
    const Population& alive = spray.run(2);
    CHECK(distance(alive.position[0], Vec3{0.1, size / 2, 0}) < 1e-5);
    CHECK(distance(alive.position[1], Vec3{0.25, 4 + size / 2, 0}) < 1e-5);
}

TEST_CASE("a particle that slides off a table falls from its edge") {
    TestSpray spray({.rate = 0, .surface = {0, 0}});
    spray.add({Box{{2, 2, 2}}, {{0, -1, 0}}});
    spray.launch({0.005, 0, 0}, {2, 0, 0});
    CHECK(spray.run(1).velocity[0].y == test::near(-fall * (1 - 0.995 / 2), fall / 60 / 16));
}

TEST_CASE("a closing wedge shoots a smooth particle out, and only moves a rough one aside") {
    const double friction = GENERATE(0.0, 0.5), slope = 0.1;
    TestSpray spray({.rate = 0, .surface = {friction, 0}});
    spray.add({Plane{}});
    spray.add({Plane{normalized(Vec3{slope, -1, 0})}}).velocity = {0, -1, 0};
    spray.launch({0.5, 0, 0}, {});
    const Population& alive = spray.run(0.2);
    CHECK(distance(alive.position[0], Vec3{0.2 / slope, 0, 0}) < 1e-3);
    CHECK(alive.velocity[0].x == test::near(friction == 0 ? 1 / slope : 0, 1e-3));
}

TEST_CASE("a particle under a crate that lands stays on the floor, and is free once the crate lifts") {
    const double size = GENERATE(0.0, 0.02);
    TestSpray spray({.rate = 0, .size = {size}, .surface = {0.5, GENERATE(0.0, 0.5)}});
    spray.add({Box{{1, 1, 1}}, {{0, 1, 0}}}).velocity = {0, -1, 0};
    spray.add({Grid{{4, 4}, {2, 2}}});
    spray.launch({0.1, size / 2, 0}, {});
    CHECK(distance(spray.run(0.55).position[0], Vec3{0.1, size / 2, 0}) < 1e-5);
    spray.colliders[0].velocity = {0, 1, 0};
    spray.run(0.5);
    spray.state.particles.velocity[0] = {0, 1, 0};
    CHECK(spray.run(0.1).position[0].y == test::near(size / 2 + 0.1 - fall * 0.005, 1e-5));
}

}  // namespace sim::particles
