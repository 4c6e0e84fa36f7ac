// Islands take their steps apart, each as finely as it needs, and together when they meet.
#include "kernels/rigid/sandbox.hpp"
#include "support/catch.hpp"

namespace sim::rigid::sandbox {
namespace {

/// Cubes of 0.2 m and 8 kg, side by side about the y axis.
void add_block(Sandbox& world, int side, int layers) {
    for (int index = 0; index < side * side * layers; ++index) {
        const std::array<int, 3> place{index % side - side / 2, index / side / side,
                                       index / side % side - side / 2};
        const Pose pose{Vec3{1.0 * place[0], place[1] + 0.5, 1.0 * place[2]} * 0.2};
        index == 0 ? world.add({cube(0.2)}, pose) : world.add_another(pose);
    }
}

/// A heap that is struck, beside a pendulum and a ball that crosses between them.
void fill_with_everything(Sandbox& world) {
    world.model.reports_contacts = true;
    world.add_collider();
    add_block(world, 4, 2);
    const std::uint32_t bob = world.add({ball(0.1)}, {{3, 1, 0}});
    world.join({.bodies = {bob, the_world}, .anchors = {Vec3{2.5, 1, 0}, Vec3{2.5, 1, 0}}});
    world.add({.shape = ball(0.05), .mass = 3, .surface = {0.5, 0.6}}, {{-3, 0.35, 0}}, {40, 0, 0});
    world.add({{Cylinder{0.1, 0.05}}}, {{0, 0.3, 2}, about_z(30)}, {}, {3, 8, 0});
}

}  // namespace

TEST_CASE("a fast body changes no bit of a heap that it does not touch") {
    Sandbox calm, hectic;
    for (Sandbox* world : {&calm, &hectic}) {
        world->settings.sleeping = false;
        world->add_collider();
        world->add_collider({Box{{1, 1, 1}}, {{50, 1.5, 0}}});
        add_block(*world, 4, 3);
        world->add({.shape = ball(0.02), .surface = {0, 1}}, {{50, 0.5, 0}},
                   {0, world == &calm ? 0.0 : 300, 0});
        world->run(10);
    }
    CHECK(abs(hectic.state.velocity.back().y) == test::near(300, 0.1));
    calm.state.pose.back() = hectic.state.pose.back();
    CHECK(calm.state.pose == hectic.state.pose);
}

TEST_CASE("an impact passes within one step along bodies that were not near each other") {
    Sandbox world;
    world.step.gravity = {};
    world.add({.shape = ball(0.05), .surface = {0, 1}}, {}, {0, 0, 0});
    for (int index = 1; index < 6; ++index) world.add_another({{0.3 * index, 0, 0}});
    // It glances off the first, so its own way does not lead past the others.
    const Vec3 way = normalized(Vec3{1, 1, 0});
    world.add_another({Vec3{-0.1, 0, 0} - way * 0.01}, way * (100 * sqrt(2.0)));
    world.run(1);
    for (std::size_t body = 0; body < 6; ++body)
        CHECK(world.state.velocity[body].x == test::near(body == 5 ? 100 : 0, 0.2));
}

TEST_CASE("a heap bears a load a thousand times as heavy as its bodies", "[slow]") {
    Sandbox world;
    world.add_collider();
    add_block(world, 5, 2);
    const std::uint32_t load =
        world.add({.shape = {Box{{0.9, 0.2, 0.9}}}, .mass = 8000}, {{0, 0.7, 0}}, {0, -3, 0});
    for (int count = 0; count < 30; ++count) {
        world.run(1);
        REQUIRE(world.position(load).y > 0.5 - 0.015);
    }
    CHECK(world.position(load).y == test::near(0.5, 0.005));
}

TEST_CASE("heavy blocks that land side by side on a heap stay down", "[slow]") {
    Sandbox world;
    world.add_collider();
    add_block(world, 5, 2);
    for (int index = 0; index < 9; ++index) {
        const std::array<int, 2> place{index % 3 - 1, index / 3 - 1};
        world.add({.shape = cube(0.2), .mass = 900}, {{0.4 * place[0], 0.52, 0.4 * place[1]}}, {0, -3, 0});
    }
    world.run(4);
    for (std::size_t body = 50; body < 59; ++body) CHECK(world.position(body).y == test::near(0.5, 0.002));
}

TEST_CASE("a welded wall that lands on its edge stops dead") {
    Sandbox world;
    world.add_collider();
    for (std::uint32_t index = 0; index < 49; ++index) {
        const std::uint32_t row = index / 7, column = index % 7;
        const Vec3 place{0.2 * column, 0.12 + 0.2 * row, 0};
        world.add({cube(0.2)}, {place}, {0, -4, 0});
        if (index > 0)
            world.join({.kind = JointKind::fixed,
                        .bodies = {index, index - (column > 0 ? 1 : 7)},
                        .anchors = {place, place}});
    }
    world.run(3);
    CHECK(world.sum().max_speed < 1e-3);
}

TEST_CASE("a ball rebounds from a heap as from the floor under it") {
    Sandbox world;
    world.add_collider();
    add_block(world, 4, 5);
    const std::uint32_t dropped =
        world.add({.shape = ball(0.08), .mass = 8, .surface = {0.5, 0.7}}, {{0, 1.1, 0}}, {0, -3, 0});
    world.run(2);
    const double rise = world.position(dropped).y - 1.08 + square(world.state.velocity[dropped].y) / (2 * g);
    CHECK(rise / (0.02 + 9 / (2 * g)) == test::near(0.49, 0.02));
}

TEST_CASE("a beam on upright hinges that is part of a heap stays straight") {
    Sandbox world;
    world.add_collider();
    add_block(world, 5, 2);
    for (std::uint32_t index = 0; index < 8; ++index) {
        const std::uint32_t body = world.add_another({{0.6 + 0.2 * index, 0.3, 0}});
        world.join({.kind = JointKind::hinge,
                    .bodies = {body, index > 0 ? body - 1 : the_world},
                    .anchors = {world.position(body), world.position(body)}});
    }
    world.run(15);
    CHECK(distance(world.position(57), Vec3{2, 0.3, 0}) < 1e-4);
}

TEST_CASE("a heap that has come to rest falls asleep", "[slow]") {
    Sandbox world;
    world.add_collider();
    add_block(world, 5, 4);
    world.run(120);
    CHECK(world.sum().kinetic_energy == 0);
}

TEST_CASE("a press grips a body that it squeezes a little, and names one that it crushes") {
    Sandbox world;
    world.add({cube(0.1)}, {});
    for (const double side : {-1.0, 1.0}) {
        world.add_collider({Box{{0.1, 1, 1}}, {{0.1 * side, 0, 0}}});
        world.colliders.back().velocity = {-0.03 * side, 0, 0};
    }
    world.run(3);
    SECTION("it stops") {
        for (Collider& collider : world.colliders) collider.velocity = {};
        world.run(20);
        CHECK(length(world.position(0)) < 0.002);
    }
    SECTION("it goes on") {
        try {
            world.run(60);
            FAIL("the body was crushed without a word");
        } catch (const BodyDivergence& divergence) {
            CHECK(divergence.body == 0);
            CHECK(divergence.other > 0U);
        }
    }
}

TEST_CASE("a rope that starts too long is brought to its length, and throws nothing") {
    Sandbox world;
    world.step.gravity = {};
    world.add({ball(0.1)}, {{0, -1.5, 0}});
    world.join({.kind = JointKind::distance, .anchors = {Vec3{0, -1.5, 0}, Vec3{}}, .limits = Limits{0, 1}});
    world.run(3);
    CHECK(world.position(0).y == test::near(-1, 1e-4));
    CHECK(world.sum().kinetic_energy < 1e-9);
}

TEST_CASE("the reported impulses are all that changes a body's momentum") {
    Sandbox world;
    fill_with_everything(world);
    const std::size_t shot = 33;
    Vec3 momentum = world.state.velocity[shot] * 3.0;
    for (int count = 0; count < 12; ++count) {
        world.run(1);
        momentum += world.step.gravity * (3 * world.step.duration);
        for (const ContactReport& report : world.solver().contact_reports())
            momentum += report.impulse * (report.body == shot ? 1.0 : report.other == shot ? -1.0 : 0.0);
    }
    CHECK(world.state.velocity[shot].x < 20);
    CHECK(distance(momentum, world.state.velocity[shot] * 3.0) < 0.01);
}

TEST_CASE("islands of every kind have one result", "[slow]") {
    test::check_one_result([] {
        Sandbox world;
        fill_with_everything(world);
        world.run(30);
        return test::bytes_of(world);
    });
}

}  // namespace sim::rigid::sandbox
