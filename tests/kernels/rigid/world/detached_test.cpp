// Bodies that are lent to the coupling, against closed forms.
#include "kernels/math/functions.hpp"
#include "kernels/rigid/world/bench.hpp"

namespace sim::rigid::sandbox {
namespace {

using test::near;

SolverSettings textbook_solver(int index) {
    return std::array<SolverSettings, 4>{ImpulseSettings{}, PenaltySettings{}, BarrierSettings{},
                                         ShapeMatchingSettings{}}[index];
}

/// A cube of 1 kg and 20 cm on a rug, under one that is `ratio` times as heavy.
void stack_on_rug(Bench& bench, double ratio, double friction, bool is_in_heap) {
    bench.plan.add({.shape = cube(0.2), .mass = 1, .surface = {.friction = 1}}, {{0, 0.1, 0}});
    bench.plan.add({.shape = cube(0.2), .mass = ratio, .surface = {.friction = 1}}, {{0, 0.3, 0}});
    if (is_in_heap) bench.crowd();
    bench.lend_all();
    bench.find_contacts = [friction](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        add_rug(bodies, 0, 0.2, friction, contacts);
    };
}

/// Boxes and a chain that fall on a floor, and a pile of balls if asked.
void add_tumble(Sandbox& plan, int balls) {
    plan.add_collider();
    plan.add({.shape = cube(0.2)}, {{0, 0.3, 0}, about_z(20)}, {0.5, 0, 0});
    plan.add_another({{0, 0.7, 0}});
    plan.add_another({{1, 1, 0}}, {1, 0, 0});
    plan.join({.bodies = {2, the_world}, .anchors = {Vec3{1, 1.5, 0}, Vec3{1, 1.5, 0}}});
    Random random(1);
    for (int index = 0; index < balls; ++index) {
        const Pose pose{
            Vec3{3 + 0.21 * (index % 8), 0.11 + 0.21 * floor(index / 64.0), 0.21 * (index / 8 % 8)} +
            random_vector(random, 0.004)};
        index == 0 ? plan.add({.shape = ball(0.1)}, pose) : plan.add_another(pose);
    }
}

}  // namespace

TEST_CASE("a loaded body obeys F = m a and torque = I alpha") {
    // In free flight, in the direct solver, in a heap, and by the textbook solvers that keep a body rigid.
    const int route = GENERATE(range(0, 6));
    CAPTURE(route);
    Bench bench;
    bench.intervals = GENERATE(1, 7);
    bench.plan.add({.shape = cube(0.2), .mass = 3}, {});
    if (route == 2) bench.crowd();
    if (route > 2) bench.settings = textbook_solver(route - 3);
    if (route == 1 || route == 2) {
        bench.find_contacts = [](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
            contacts.push_back(
                {.point = bodies.motion(0).pose.position, .normal = {0, 1, 0}, .separation = 10});
        };
    }
    bench.lend_all();
    const Vec3 force{6, 40, -3}, torque{0.02, 0, 0.04};
    bench.loads = {{.steady = {force, torque}}};
    bench.run(30);

    const double time = 0.5, moment = 3 * 0.04 / 6, tolerance = route == 2 ? 1e-4 : 1e-9;
    const Vec3 acceleration = force / 3 + bench.plan.step.gravity;
    CHECK(distance(bench.velocity(0), acceleration * time) < tolerance);
    CHECK(distance(bench.position(0), acceleration * (time * time / 2)) < tolerance);
    CHECK(distance(bench.spin(0), torque * (time / moment)) < tolerance);
    CHECK(distance(to_rotation_vector(bench.world().state().pose[0].rotation),
                   torque * (time * time / 2 / moment)) < 10 * tolerance);
}

TEST_CASE("a torque adds its impulse to the angular momentum of a tumbling body") {
    Bench bench;
    bench.plan.step.gravity = {};
    bench.plan.add({.shape = {Box{{0.1, 0.2, 0.4}}}}, {}, {}, {3, 2, 1});
    if (GENERATE(false, true)) bench.plan.join({});  // at its centre, which takes it to the direct solver
    bench.lend_all();
    const Vec3 before = bench.plan.sum().angular_momentum, torque{0.1, -0.3, 0.2};
    bench.loads = {{.steady = {.angular = torque}}};
    bench.run(60);
    CHECK(distance(statistics(bench.plan.model.bodies, bench.world().state(), {}, 0, 1).angular_momentum,
                   before + torque) < 1e-7);
}

TEST_CASE("a kick counts in the last load, which lasts into the next step and no longer") {
    Bench bench;
    bench.plan.step.gravity = {};
    bench.plan.add({.shape = ball(0.1), .mass = 2}, {});
    bench.lend_all();
    bench.loads = {{.kick = {{0.01, 0, 0}}, .steady = {{4, 0, 0}}}};
    bench.run(1);
    const auto last_force = [&] {
        return bench.world().detach(std::array{0U}, {}, bench.plan.step)->last_load(0).linear.x;
    };
    CHECK(last_force() == Approx(4 + 0.01 * 600));
    CHECK(bench.velocity(0).x == Approx(10.0 / 2 / 60));
    bench.lent.clear();
    bench.run(1);
    CHECK(last_force() == 0);
}

TEST_CASE("a load does not carry a body through a thin wall") {
    Bench bench;
    bench.plan.step.gravity = {};
    bench.intervals = 1;
    bench.plan.add_collider({Box{{0.01, 4, 4}}, {{0.5, 0, 0}}});
    bench.plan.add({.shape = ball(0.05), .mass = 1}, {});
    if (GENERATE(false, true)) bench.crowd();
    bench.lend_all();
    bench.loads = {{.steady = {{10'000, 0, 0}}}};
    bench.run(10);
    CHECK(bench.position(0).x == near(0.445, 0.003));
}

TEST_CASE("a stack rests on given contacts, which bear its weight") {
    const bool is_in_heap = GENERATE(false, true);
    const double ratio = is_in_heap ? 4 : 100;
    Bench bench;
    bench.intervals = GENERATE(1, 10);
    CAPTURE(is_in_heap, bench.intervals);
    stack_on_rug(bench, ratio, 0.5, is_in_heap);
    bench.run(120);
    CHECK(distance(bench.position(1), {0, 0.3, 0}) < (is_in_heap ? 3e-4 : 1e-6));
    CHECK(length(bench.velocity(1)) < (is_in_heap ? 1e-4 : 1e-5));
    CHECK(distance(bench.force_on(0), {0, (1 + ratio) * g, 0}) < (is_in_heap ? 1e-3 : 1e-4) * ratio * g);
    CHECK(bench.world().state().penetration[0] < 2e-4);
}

TEST_CASE("a stack on given contacts sticks below the angle of friction, and slides above it") {
    const bool is_in_heap = GENERATE(false, true);
    const double slope = GENERATE(0.19, 0.21), angle = math::atan2(slope, 1);
    CAPTURE(is_in_heap, slope);
    Bench bench;
    bench.plan.step.gravity = Vec3{math::sin(angle), -math::cos(angle), 0} * g;
    stack_on_rug(bench, is_in_heap ? 4 : 100, 0.2, is_in_heap);
    bench.run(30);
    const double first_speed = bench.velocity(0).x, first_place = bench.position(0).x;
    bench.run(60);
    const double acceleration = max(g * (math::sin(angle) - 0.2 * math::cos(angle)), 0.0);
    CHECK(bench.velocity(0).x - first_speed == near(acceleration, 1e-5 + 0.02 * acceleration));
    if (slope < 0.2) CHECK(bench.position(0).x == near(first_place, is_in_heap ? 1e-4 : 1e-6));
}

TEST_CASE("a stack rides on given contacts that move and turn") {
    const bool is_in_heap = GENERATE(false, true);
    CAPTURE(is_in_heap);
    Bench bench;
    stack_on_rug(bench, is_in_heap ? 4 : 100, 0.3, is_in_heap);
    const Vec3 velocity{0.3, 0.1, 0}, spin{0, 1, 0};
    double time = 0;
    bench.find_contacts = [&](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        add_rug(bodies, 0, 0.2, 0.3, contacts);
        for (GivenContact& contact : contacts) {
            contact.separation -= velocity.y * time;
            contact.surface_velocity = velocity + cross(spin, contact.point - bodies.motion(0).pose.position);
        }
        time += bench.interval();
    };
    bench.run(60);
    CHECK(distance(bench.velocity(1), velocity) < 1e-3);
    CHECK(distance(bench.spin(1), spin) < 1e-3);
    CHECK(bench.position(1).y == near(0.4, is_in_heap ? 3e-4 : 1e-5));
}

TEST_CASE("a ball rolls on a given contact with a plank that is free to slide") {
    // The plank is pulled with 9 N. A solid ball on it gains 2/7 of its acceleration, so that is 9 / (1 +
    // 2/7).
    const bool is_in_heap = GENERATE(false, true), is_ball_first = GENERATE(false, true);
    CAPTURE(is_in_heap, is_ball_first);
    Bench bench;
    bench.intervals = 2;
    bench.plan.add_collider();
    bench.plan.add({.shape = {Box{{4, 0.2, 1}}}, .mass = 1, .surface = {.friction = 0}}, {{0, 0.1, 0}});
    bench.plan.add({.shape = ball(0.1), .mass = 1}, {{0, 0.31, 0}});
    if (is_in_heap) bench.crowd();
    bench.lend_all();
    bench.loads = {{.steady = {{9, 0, 0}}}};
    bench.find_contacts = [&](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        const Vec3 point = bodies.motion(1).pose.position - Vec3{0, 0.1, 0};
        contacts.push_back({is_ball_first ? 1U : 0U,
                            is_ball_first ? 0U : 1U,
                            point,
                            {0, is_ball_first ? 1.0 : -1.0, 0},
                            point.y - bodies.motion(0).pose.position.y - 0.11,
                            {},
                            1});
    };
    bench.run(30);
    const double tolerance = is_in_heap ? 0.01 : 1e-4;
    CHECK(bench.velocity(0).x == near(3.5, tolerance));
    CHECK(bench.velocity(1).x == near(1, tolerance));
    CHECK(bench.spin(1).z == near(25, 10 * tolerance));
}

TEST_CASE("pads on motors press through given contacts with all of their force") {
    Bench bench;
    bench.intervals = GENERATE(1, 20);
    for (const double side : {1, -1}) {
        const Vec3 place{0.1 * side, 0, 0};
        const std::uint32_t pad = bench.plan.add({.shape = cube(0.1), .mass = 0.05}, {place});
        bench.plan.join({.kind = JointKind::slider,
                         .bodies = {pad, the_world},
                         .anchors = {place, place},
                         .axis = {-side, 0, 0},
                         .motor = Motor{0.2, 300}});
    }
    bench.lend_all();
    bench.find_contacts = [](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        const double x = bodies.motion(0).pose.position.x, apart = x - bodies.motion(1).pose.position.x;
        for (const Vec3& offset : {Vec3{0, 1, 1}, Vec3{0, 1, -1}, Vec3{0, -1, 1}, Vec3{0, -1, -1}})
            contacts.push_back(
                {0, 1, Vec3{x - 0.05, 0, 0} + offset * 0.04, {1, 0, 0}, apart - 0.104, {}, 0.5});
    };
    bench.run(60);
    CHECK(bench.force_on(0).x == near(300, 0.01));
    CHECK(bench.position(0).x - bench.position(1).x == near(0.104, 1e-5));
}

TEST_CASE("a given overlap is undone without speed") {
    const int route = GENERATE(range(0, 3));
    CAPTURE(route);
    Bench bench;
    bench.plan.step.gravity = {};
    bench.plan.add({.shape = cube(0.2)}, {{0, 0.095, 0}});
    if (route == 1) bench.crowd();
    if (route == 2) bench.settings = ImpulseSettings{};
    bench.lend_all();
    bench.find_contacts = [](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        add_rug(bodies, 0, 0.2, 0.5, contacts);
    };
    bench.run(30);
    CHECK(bench.position(0).y == near(0.1, 2e-4));
    CHECK(length(bench.velocity(0)) < 1e-4);
}

TEST_CASE("given contacts give way where they would crush a body or open a joint") {
    Bench bench;
    bench.plan.add({.shape = cube(0.2)}, {{0, 0.1, 0}});
    GENERATE(false, true) ? bench.plan.join({.kind = JointKind::fixed}) : bench.plan.add_collider();
    bench.lend_all();
    double height = 0.21;
    bench.find_contacts = [&](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        for (const Vec3& corner : {Vec3{1, 1, 1}, Vec3{1, 1, -1}, Vec3{-1, 1, 1}, Vec3{-1, 1, -1}}) {
            const Vec3 point = bodies.motion(0).pose.to_world(corner * 0.1);
            contacts.push_back({0, {}, point, {0, -1, 0}, height - point.y, {0, -0.2, 0}, 0.5});
        }
        height -= 0.2 * bench.interval();
    };
    bench.run(30);
    CHECK(distance(bench.position(0), {0, 0.1, 0}) < 1e-4);
    CHECK(length(bench.velocity(0)) < 1e-3);
}

TEST_CASE("a wall of many boxes stands on given contacts") {
    Bench bench;
    bench.intervals = 3;
    bench.plan.add({.shape = cube(0.2), .mass = 1}, {{0, 0.1, 0}});
    for (int index = 1; index < 60; ++index)
        bench.plan.add_another({{0.2 * (index % 10), 0.1 + 0.2 * floor(index / 10.0), 0}});
    bench.lend_all();
    bench.find_contacts = [](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        for (std::uint32_t body = 0; body < 10; ++body) add_rug(bodies, body, 0.2, 0.5, contacts);
    };
    bench.run(60);
    CHECK(distance(bench.position(55), bench.plan.position(55)) < 1e-3);
    double force = 0;
    for (std::uint32_t body = 0; body < 10; ++body) force += bench.force_on(body).y;
    CHECK(force == Approx(60 * g).epsilon(1e-3));
}

TEST_CASE("boxes that tumble on given contacts make no energy, and come to rest on them") {
    const std::uint32_t seed = GENERATE(range(0U, 12U));
    CAPTURE(seed);
    Random random(seed);
    Bench bench;
    bench.intervals = 1 + static_cast<int>(random.bits() % 12);
    std::vector<Vec3> halves;
    for (int body = 0; body < 4; ++body) {
        halves.push_back(Vec3{0.1, 0.1, 0.1} + random_vector(random, 0.06));
        bench.plan.add({.shape = {Box{halves.back() * 2}}, .mass = math::pow(100, random.uniform(0, 1))},
                       {{0, 0.4 + 0.6 * body, 0}, from_rotation_vector(random_vector(random, 2))},
                       random_vector(random, 0.3), random_vector(random, 3));
    }
    bench.lend_all();
    bench.find_contacts = [&](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        for (std::uint32_t body = 0; body < 4; ++body) {
            for (int corner = 0; corner < 8; ++corner) {
                const Vec3 side{(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2) - 0.5};
                const Vec3 point = bodies.motion(body).pose.to_world(scaled(halves[body], side * 2));
                contacts.push_back({.body = body,
                                    .point = point,
                                    .normal = {0, 1, 0},
                                    .separation = point.y,
                                    .friction = 0.5});
            }
        }
    };
    const double first = bench.plan.energy();
    double least = first, most_gained = 0;
    Statistics sum;
    for (int step = 0; step < 240; ++step) {
        bench.run(1);
        sum = statistics(bench.plan.model.bodies, bench.world().state(), bench.plan.step.gravity, 0, 4);
        most_gained = max(most_gained, sum.kinetic_energy + sum.potential_energy - least);
        least = min(least, sum.kinetic_energy + sum.potential_energy);
    }
    CHECK(most_gained < 2e-3 * first);
    CHECK(sum.max_speed < 1e-3);
    for (const GivenContact& contact : bench.contacts) CHECK(contact.separation > -1e-4);
}

TEST_CASE("a textbook solver's body rests on given contacts, and slides by Coulomb's law") {
    const int solver = GENERATE(range(0, 4));
    const double pull = GENERATE(2, 8);
    CAPTURE(solver, pull);
    Bench bench;
    bench.settings = textbook_solver(solver);
    bench.plan.add({.shape = cube(0.2), .mass = 1}, {{0, 0.1, 0}});
    bench.lend_all();
    bench.loads = {{.steady = {{pull, 0, 0}}}};
    bench.find_contacts = [](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        add_rug(bodies, 0, 0.2, 0.4, contacts);
    };
    bench.run(30);
    CHECK(bench.position(0).y == near(0.1, 1e-4));
    CHECK(bench.force_on(0).y == Approx(g).epsilon(0.01));
    CHECK(bench.velocity(0).x == near(max(pull - 0.4 * g, 0.0) / 2, 0.02));
}

TEST_CASE("a load wakes a body, and so does the end of one") {
    Bench bench;
    bench.plan.add_collider();
    bench.plan.add({.shape = cube(0.2), .mass = 1}, {{0, 0.1, 0}});
    bench.plan.add_another({{0, 0.3, 0}});
    bench.run(60);
    REQUIRE(bench.velocity(1) == Vec3{});
    bench.lend_all();
    bench.loads = {{.steady = {{0, 4 * g, 0}}}};
    bench.run(30);
    CHECK(bench.velocity(1).y == Approx(g / 2).epsilon(1e-4));

    Bench hovering;
    hovering.plan.add({.shape = cube(0.2), .mass = 1}, {});
    hovering.plan.add_another({{0, 0.2, 0}});
    hovering.lend_all();
    hovering.loads = {{.steady = {{0, 2 * g, 0}}}};
    hovering.run(60);
    CHECK(length(hovering.position(0)) < 1e-5);
    hovering.lent.clear();
    hovering.run(30);
    CHECK(hovering.velocity(1).y == Approx(-g / 2).epsilon(1e-4));
}

TEST_CASE("detached bodies with no load move as if they were not detached") {
    const int solver = GENERATE(range(-1, 4));
    CAPTURE(solver);
    std::array<Bench, 3> benches;
    for (Bench& bench : benches) {
        add_tumble(bench.plan, 0);
        if (solver < 0) continue;
        bench.settings = textbook_solver(solver);
        bench.plan.model.joints.clear();
    }
    benches[1].lent = benches[2].lent = {0, 1};
    benches[1].intervals = 1;
    for (Bench& bench : benches) bench.run(20);
    CHECK(benches[1].world().state().pose == benches[0].world().state().pose);
    for (std::size_t body = 0; body < 2; ++body)
        CHECK(distance(benches[2].position(body), benches[0].position(body)) < 5e-3);
    CHECK(benches[2].position(2) == benches[0].position(2));
}

TEST_CASE("a detached body rides on a collider that speeds up") {
    Bench bench;
    bench.plan.add_collider({Box{{4, 0.2, 1}}, {{0, -0.1, 0}}});
    bench.plan.add({.shape = cube(0.2)}, {{0, 0.1, 0}});
    bench.lend_all();
    double first_lag = 0;
    for (int step = 0; step < 60; ++step) {
        bench.plan.colliders[0].velocity.x = 4 * (step + 0.5) / 60;  // of the 4.9 m/s² that friction allows
        bench.run(1);
        if (step == 20) first_lag = bench.plan.colliders[0].pose.position.x - bench.position(0).x;
    }
    CHECK(bench.plan.colliders[0].pose.position.x - bench.position(0).x == near(first_lag, 1e-5));
}

TEST_CASE("the other bodies step as if the detached ones were not there") {
    Bench bench;
    bench.plan.add({.shape = cube(0.2)}, {});
    bench.plan.add_another({{0, 0.2, 0}}, {0, -1, 0});
    bench.lent = {0};
    bench.run(6);
    CHECK(bench.velocity(0).y == Approx(-g / 10));
    CHECK(bench.velocity(1).y == Approx(-1 - g / 10));
}

TEST_CASE("rewinding, or dropping what was detached, leaves no trace") {
    const int balls = GENERATE(0, 320);
    const auto bytes_after = [&](bool has_detours) {
        Bench bench;
        add_tumble(bench.plan, balls);
        bench.plan.model.reports_contacts = true;
        bench.intervals = 2;
        bench.lend_all();
        bench.find_contacts = [](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
            add_rug(bodies, 0, 0.2, 0.5, contacts);
            for (GivenContact& contact : contacts) contact.separation -= 0.01;
        };
        const auto take = [&](DetachedBodies& bodies, int index, double force) {
            bench.loads.assign(bench.lent.size(), {.kick = {{0, 0, force / 100}}, .steady = {{force, 0, 0}}});
            bench.take_interval(bodies, index);
        };
        for (int step = 0; step < 20; ++step, bench.plan.step = bench.plan.step.next()) {
            if (has_detours)
                take(*bench.world().detach(bench.lent, bench.plan.colliders, bench.plan.step), 0, 50);
            auto bodies = bench.world().detach(bench.lent, bench.plan.colliders, bench.plan.step);
            for (int index = 0; index < bench.intervals; ++index) {
                bodies->mark();
                for (int detour = 0; has_detours && detour < 2; ++detour) {
                    take(*bodies, index, -40);
                    bodies->rewind();
                }
                take(*bodies, index, 1);
            }
            bench.world().hand_back(std::move(bodies));
            bench.world().step(bench.plan.colliders, bench.plan.step);
        }
        std::vector<std::byte> bytes = test::bytes_of(bench.world());
        for (const std::byte byte : std::as_bytes(bench.world().contact_reports())) bytes.push_back(byte);
        return bytes;
    };
    CHECK((bytes_after(true) == bytes_after(false)));
    test::check_one_result([&] { return bytes_after(false); });
}

TEST_CASE("detached bodies report each of their own contacts once in a step") {
    Bench bench;
    bench.plan.add({.shape = ball(0.1)}, {{5, 100, 0}});
    bench.plan.add({.shape = cube(0.2), .mass = 1}, {{0, 0.1, 0}});
    bench.plan.add_another({{0, 0.3, 0}});
    bench.plan.add_another({{2, 1.1, 0}});
    bench.plan.add_collider({Box{{1, 1, 1}}, {{2, 0.5, 0}}});
    bench.plan.model.reports_contacts = true;
    bench.lent = {1, 2, 3};
    bench.intervals = 50;
    bench.find_contacts = [](const DetachedBodies& bodies, std::vector<GivenContact>& contacts) {
        add_rug(bodies, 0, 0.2, 0.5, contacts);
    };
    bench.run(3);
    std::map<std::pair<std::uint32_t, std::uint32_t>, double> forces;
    for (const ContactReport& report : bench.world().contact_reports())
        forces[{report.body, report.other}] += report.impulse.y * 60;
    CHECK(bench.world().contact_reports().size() <= 8);
    CHECK(forces.size() == 2);
    CHECK(forces[{1, 2}] == Approx(-g).epsilon(1e-4));
    CHECK(forces[{3, 4}] == Approx(g).epsilon(1e-4));
}

TEST_CASE("a detached body that is crushed is named by its index in the world") {
    Bench bench;
    bench.plan.add({.shape = ball(0.1)}, {{5, 0.1, 0}});
    bench.plan.add_another({{0, 0.1, 0}});
    bench.plan.add_collider();
    bench.plan.add_collider({Box{{1, 1, 1}}, {{0, 0.71, 0}}});
    bench.plan.colliders[1].velocity.y = -0.5;
    bench.lent = {1};
    std::optional<BodyDivergence> caught;
    try {
        bench.run(30);
    } catch (const BodyDivergence& divergence) {
        caught = divergence;
    }
    REQUIRE(caught);
    CHECK(caught->body == 1);
    CHECK(caught->other >= 2U);
    CHECK(caught->other < 4U);
}

}  // namespace sim::rigid::sandbox
