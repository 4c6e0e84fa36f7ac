// Mass ratios, curved contact, friction over an area, and mechanisms, against closed forms.
#include "kernels/math/functions.hpp"
#include "kernels/rigid/sandbox.hpp"
#include "support/catch.hpp"

namespace sim::rigid::sandbox {
namespace {

using test::near;

double largest_joint_error(const Sandbox& world) {
    double widest = 0;
    for (const Joint& joint : world.model.joints)
        widest = max(widest, read_joint(joint, world.model.bodies, world.state).separation);
    return widest;
}

void join_at(Sandbox& world, JointKind kind, std::uint32_t a, std::uint32_t b, const Vec3& anchor,
             std::optional<Motor> motor = {}) {
    world.join({.kind = kind,
                .bodies = {a, b},
                .anchors = {anchor, anchor},
                .axis = {0, 0, 1},
                .motor = std::move(motor)});
}

}  // namespace

TEST_CASE("a heavy cube that lands on a light one stops on it") {
    const double ratio = GENERATE(16.0, 1e3, 1e5);
    Sandbox world;
    world.add_collider();
    world.add({.shape = cube(0.1), .mass = 1}, {{0, 0.05, 0}});
    world.add({.shape = cube(0.1), .mass = ratio}, {{0.007, 0.2, 0.002}}, {0, -4, 0});
    world.run(10);
    CHECK(distance(world.position(1), Vec3{0.007, 0.15, 0.002}) < 2e-5);
    CHECK(length(world.state.velocity[1]) < 1e-5);
}

TEST_CASE("a crate rests on four loose dice, each of which bears a quarter of it") {
    Sandbox world;
    world.model.reports_contacts = true;
    world.add_collider();
    world.add({cube(1)}, {{0, 0.51, 0}});
    for (const double x : {-0.4, 0.4}) {
        for (const double z : {-0.4, 0.4}) world.add({cube(0.01)}, {{x, 0.005, z}});
    }
    world.run(20);
    CHECK(world.position(0).y == near(0.51, 1e-6));
    std::array<double, 5> loads{};
    for (const ContactReport& report : world.solver().contact_reports()) {
        if (report.body == 0) loads[report.other] += report.impulse.y / world.step.duration;
    }
    for (std::size_t die = 1; die <= 4; ++die) CHECK(loads[die] == near(250 * g, 1));
}

TEST_CASE("weights that are welded evenly round a hub stay at rest") {
    const std::uint32_t count = GENERATE(3U, 4U, 40U);
    Sandbox world;
    world.add({cube(0.05)}, {});
    world.join({.kind = JointKind::hinge});
    for (std::uint32_t index = 1; index <= count; ++index) {
        const Vec3 place = rotate(from_axis_angle({0, 1, 0}, 2 * pi * index / count), Vec3{1, 0, 0});
        join_at(world, JointKind::fixed, world.add({ball(0.06)}, {place}), 0, place);
    }
    world.run(20);
    CHECK(world.sum().max_speed < 1e-6);
}

TEST_CASE("a welded row of cubes does not bend") {
    Sandbox world;
    for (std::uint32_t index = 0; index < 40; ++index)
        join_at(world, JointKind::fixed, world.add({cube(0.1)}, {{0.1 * index + 0.05, 0, 0}}),
                index > 0 ? index - 1 : the_world, {0.1 * index, 0, 0});
    world.run(20);
    CHECK(world.position(39).y == near(0, 1e-4));
}

TEST_CASE("a light chain swings a load a thousand times as heavy as a link, and keeps its energy", "[slow]") {
    Sandbox world;
    for (std::uint32_t index = 0; index < 8; ++index) {
        world.add({.shape = {Box{{0.1, 0.02, 0.02}}}, .mass = index < 7 ? 0.01 : 10},
                  {{0.1 * index + 0.05, 0, 0}});
        join_at(world, JointKind::ball, index, index > 0 ? index - 1 : the_world, {0.1 * index, 0, 0});
    }
    for (int count = 0; count < 120; ++count) {
        world.run(1);
        REQUIRE(world.energy() == near(0, 0.01 * 10 * g * 0.75));
        REQUIRE(largest_joint_error(world) < 1e-5);
    }
}

TEST_CASE("a piston follows its crank at an engine's speed") {
    const double rate = 400, arm = 0.05, rod = 0.2;
    Sandbox world;
    world.add({{Box{{arm, 0.01, 0.01}}}}, {{arm / 2, 0, 0}});
    world.add({{Box{{rod, 0.01, 0.01}}}}, {{arm + rod / 2, 0, 0}});
    world.add({.shape = cube(0.04), .mass = 2}, {{arm + rod, 0, 0}});
    join_at(world, JointKind::hinge, 0, the_world, {}, Motor{rate});
    join_at(world, JointKind::hinge, 1, 0, {arm, 0, 0});
    join_at(world, JointKind::hinge, 1, 2, {arm + rod, 0, 0});
    world.join({.kind = JointKind::slider, .bodies = {2, the_world}, .axis = {1, 0, 0}});
    world.run(7);
    const double angle = rate * 7 / 60;
    CHECK(world.position(2).x ==
          near(arm * math::cos(angle) + sqrt(square(rod) - square(arm * math::sin(angle))), 1e-5));
    CHECK(largest_joint_error(world) < 1e-6);
}

TEST_CASE("a door swings on three hinges as on one") {
    const Vec3 axis = normalized(Vec3{0.3, 1, 0.2});
    std::array<Sandbox, 2> doors;
    for (Sandbox& door : doors) {
        door.add({{Box{{0.8, 2, 0.04}}}}, {{0.4, 0, 0}}, cross(axis * 6.0, Vec3{0.4, 0, 0}), axis * 6.0);
        for (const double height : {-0.8, 0.1, 0.8}) {
            if (&door == &doors[1] || door.model.joints.empty())
                door.join(
                    {.kind = JointKind::hinge, .anchors = {axis * height, axis * height}, .axis = axis});
        }
        door.run(200);
    }
    CHECK(distance(doors[0].position(0), doors[1].position(0)) < 1e-3);
}

TEST_CASE("a chain that is pulled straight between two walls stays nearly so") {
    Sandbox world;
    for (std::uint32_t index = 0; index < 6; ++index)
        join_at(world, JointKind::ball, world.add({{Box{{0.2, 0.02, 0.02}}}}, {{0.2 * index + 0.1, 0, 0}}),
                index > 0 ? index - 1 : the_world, {0.2 * index, 0, 0});
    join_at(world, JointKind::ball, 5, the_world, {1.2, 0, 0});
    world.run(40);
    CHECK(world.position(2).y == near(0, 0.002));
    CHECK(world.energy() < 0);
    CHECK(largest_joint_error(world) < 1e-5);
}

TEST_CASE("a taut bridge of planks makes no energy", "[slow]") {
    Sandbox world;
    for (std::uint32_t index = 0; index < 24; ++index)
        join_at(world, JointKind::hinge, world.add({{Box{{0.3, 0.04, 1}}}}, {{0.3 * index + 0.15, 0, 0}}),
                index > 0 ? index - 1 : the_world, {0.3 * index, 0, 0});
    join_at(world, JointKind::hinge, 23, the_world, {7.2, 0, 0});
    for (int count = 0; count < 30; ++count) {
        world.run(1);
        REQUIRE(world.energy() < 0.01);
    }
}

TEST_CASE("a Newton's cradle sends off its last ball alone, swing after swing") {
    Sandbox world;
    for (std::uint32_t index = 0; index < 5; ++index) {
        const Vec3 velocity{index == 0 ? 1.0 : 0.0, 0, 0};
        const double x = 0.05 * index - (index == 0 ? 0.001 : 0);
        world.add({.shape = ball(0.025), .mass = 1, .surface = {0, 1}}, {{x, 0, 0}}, velocity,
                  {0, 0, velocity.x / 0.3});
        join_at(world, JointKind::hinge, index, the_world, {x, 0.3, 0});
    }
    const double energy = world.energy();
    world.run(150);  // four and a half swings
    for (std::size_t body = 0; body < 4; ++body) CHECK(length(world.state.velocity[body]) < 0.03);
    CHECK(world.position(4).x > 0.33);
    CHECK(world.energy() == near(energy, 0.002 * energy));
}

TEST_CASE("a light link between taut rods is not flung aside to close their separation") {
    const double offset = GENERATE(0.001, 0.003, 0.01);
    const Vec3 link{offset, -0.5, 0}, load{0, -1, 0};
    const double rod = length(link) - 0.002;
    Sandbox world;
    world.add({.shape = cube(0.1), .mass = 0.01}, {link});
    world.add({.shape = cube(0.1), .mass = 1000}, {load});
    world.join({.kind = JointKind::distance, .anchors = {link, Vec3{}}, .limits = Limits{rod, rod}});
    world.join(
        {.kind = JointKind::distance, .bodies = {1, 0}, .anchors = {load, link}, .limits = Limits{rod, rod}});
    world.run(1);
    CHECK(abs(world.position(0).x) < offset + 1e-3);
    CHECK(length(world.position(0)) <= length(link));
}

TEST_CASE("a winch stops when it has wound its rope in") {
    Sandbox world;
    world.add({cube(0.2)}, {{0, -0.3, 0}});
    world.join({.kind = JointKind::distance,
                .anchors = {Vec3{0, -0.3, 0}, Vec3{}},
                .limits = Limits{0, 1},
                .motor = Motor{-1.0}});
    world.run(30);
    CHECK(length(world.position(0)) < 1e-3);
    CHECK(world.sum().max_speed < 1e-4);
}

TEST_CASE("a stalled motor holds what it is strong enough for, and gives way to more") {
    const double strength = GENERATE(0.8, 1.2), weight_torque = 3 * g * 0.5;
    Sandbox world;
    world.add({.shape = {Box{{1, 0.002, 0.002}}}, .mass = 3}, {{0.5, 0, 0}});
    join_at(world, JointKind::hinge, 0, the_world, {}, Motor{0.0, strength * weight_torque});
    world.run(3);
    CHECK(world.state.angular_velocity[0].z == near(min(strength - 1, 0.0) * weight_torque * 3 / 60, 1e-4));
}

TEST_CASE("a motor of any strength stops at its joint's limit") {
    Sandbox world;
    world.add({cube(1)}, {});
    world.join({.kind = JointKind::hinge, .limits = Limits{-1, 0.3}, .motor = Motor{5.0}});
    world.run(20);
    CHECK(read_joint(world.model.joints[0], world.model.bodies, world.state).coordinate == near(0.3, 1e-5));
}

TEST_CASE("pads hold a block while their friction is more than its weight") {
    const double grip = GENERATE(0.9, 1.1);  // the friction of both, over the weight
    Sandbox world;
    world.add({.shape = cube(0.02), .mass = 1}, {});
    for (const double side : {-1.0, 1.0}) {
        const std::uint32_t pad =
            world.add({.shape = {Box{{0.01, 0.2, 0.2}}}, .mass = 0.01}, {{0.015 * side, 0, 0}});
        world.join({.kind = JointKind::slider,
                    .bodies = {pad, the_world},
                    .axis = {1, 0, 0},
                    .motor = Motor{-side, grip * g}});
    }
    world.run(12);
    CHECK(world.position(0).y == near(min(grip - 1, 0.0) * g * 0.04 / 2, 1e-4));
    CHECK(world.position(2).x - world.position(1).x == near(0.03, 1e-6));
}

TEST_CASE("a pipe rolls down a slope as its moment of inertia says") {
    const double bore = 0.8, slope = 0.2;
    Sandbox world;
    world.step.gravity = {0, -g, slope * g};
    world.add_collider();
    world.add({{Difference{{{Cylinder{0.1, 0.2}}, {Cylinder{0.1 * bore, 0.4}}}}}},
              {{0, 0.1, 0}, about_z(90)});
    world.run(60);
    CHECK(world.state.velocity[0].z == near(slope * g / (1 + (1 + square(bore)) / 2), 1e-3));
}

TEST_CASE("a marble in a bowl swings with the period of a rolling pendulum, and keeps its energy") {
    const double arm = 0.19, angle = 0.1, period = 2 * pi * sqrt(1.4 * arm / g) * (1 + square(angle) / 16);
    Sandbox world;
    world.step.duration = period / 60;
    world.add_collider({Difference{{{Box{{1, 0.4, 1}}, {{0, -0.2, 0}}}, ball(0.2)}}});
    const Vec3 start{arm * math::sin(angle), -arm * math::cos(angle), 0};
    world.add({ball(0.01)}, {start});
    world.run(180);
    CHECK(distance(world.position(0), start) < 0.005 * start.x);
    world.run(15);
    CHECK(world.position(0).x == near(0, 0.02 * start.x));
}

TEST_CASE("a coin rolls round on its rim at a steady tilt") {
    // Of a thin disc whose centre is still, the point of contact goes round at √(4 g / (r sin tilt)).
    const double radius = 0.03, tilt = GENERATE(10.0, 45.0), sine = math::sin(radians(tilt));
    const Vec3 across = rotate(about_z(tilt), Vec3{1, 0, 0});
    Sandbox world;
    world.add_collider();
    world.add({{Cylinder{radius, 1e-5}}}, {{0, radius * sine + 5e-6, 0}, about_z(tilt)}, {},
              across * (sqrt(4 * g / (radius * sine)) * sine));
    const double energy = world.energy();
    world.run(20);
    CHECK(world.position(0).y == near(radius * sine, 0.005 * radius * sine));
    CHECK(world.energy() == near(energy, 0.002 * energy));
}

TEST_CASE("a spinning disc is slowed by the friction of its whole face") {
    Sandbox world;
    world.add_collider();
    world.add({{Cylinder{0.1, 0.01}}}, {{0, 0.005, 0}}, {}, {0, 40, 0});
    world.run(15);
    CHECK(world.state.angular_velocity[0].y == near(40 - 4 * 0.5 * g / (3 * 0.1) / 4, 0.05));
}

TEST_CASE("a puck that slides and spins stops doing both at once, at Farkas's ratio") {
    Sandbox world;
    world.add_collider();
    world.add({.shape = {Cylinder{0.1, 0.002}}, .surface = {0.1, 0}}, {{0, 0.001, 0}}, {1.306, 0, 0},
              {0, 20, 0});
    world.run(35);
    CHECK(length(world.state.velocity[0]) < 0.7);
    CHECK(length(world.state.velocity[0]) / (0.1 * world.state.angular_velocity[0].y) == near(0.653, 0.02));
}

TEST_CASE("a box keeps its place on a tray that is swung round at most of its friction") {
    const double rate = 4, radius = 0.8 * 0.5 * g / square(rate);
    const auto tray_at = [&](int step) {
        return Pose{Vec3{math::cos(rate * step / 60), 0, math::sin(rate * step / 60)} * radius};
    };
    Sandbox world;
    world.add_collider({Box{{2, 0.2, 2}}, {{0, -0.1, 0}}});
    world.add({{Box{{0.2, 0.02, 0.2}}}}, {{radius, 0.01, 0}}, {0, 0, rate * radius});
    Vec3 place;
    for (int step = 0; step < 80; ++step) {
        if (step == 20) place = world.position(0) - tray_at(step).position;
        world.colliders[0].move(tray_at(step), tray_at(step + 1), world.step.duration);
        world.run(1);
    }
    CHECK(distance(world.position(0) - tray_at(80).position, place) < 3e-4);
}

TEST_CASE("a ball that hops many times in a step loses as much as with short steps") {
    const double restitution = 0.95, height = 0.004, seconds = 0.5;
    Sandbox world;
    world.step.duration = seconds / GENERATE(1, 12, 240);
    world.add_collider();
    world.add({.shape = ball(0.005), .mass = 1, .surface = {0, restitution}}, {{0, 0.005 + height, 0}});
    world.run(static_cast<int>(std::lround(seconds / world.step.duration)));
    double speed = sqrt(2 * g * height);
    for (double time = speed / g; time < seconds; time += 2 * speed / g) speed *= restitution;
    CHECK(world.energy() - 0.005 * g == near(square(speed) / 2, 0.005 * g * height));
}

TEST_CASE("a slow ball does not fall asleep, on a slope or on the level") {
    const double slope = GENERATE(0.0, 1e-4), speed = 1e-3;
    Sandbox world;
    world.step.gravity = {slope * g, -g, 0};
    world.add_collider();
    world.add({ball(0.5)}, {{0, 0.5, 0}}, {-speed, 0, 0}, {0, 0, speed / 0.5});
    world.run(180);
    CHECK(world.position(0).x == near(5 * slope * g / 14 * 9 - 3 * speed, 1e-6));
}

}  // namespace sim::rigid::sandbox
