// Bodies that are added and removed between steps.
#include "kernels/rigid/world/bench.hpp"

namespace sim::rigid::sandbox {
namespace {

/// A lone cube, a stack of three, and a pendulum of two.
void add_yard(Sandbox& plan) {
    plan.add_collider();
    plan.add({.shape = cube(0.2)}, {{-5, 0.1, 0}});
    for (const double height : {0.1, 0.3, 0.5}) plan.add_another({{0, height, 0}});
    plan.add({.shape = ball(0.1)}, {{5, 2, 0}});
    plan.add_another({{5, 1.5, 0}});
    plan.join({.bodies = {4, the_world}, .anchors = {Vec3{5, 2.5, 0}, Vec3{5, 2.5, 0}}});
    plan.join({.bodies = {5, 4}, .anchors = {Vec3{5, 2, 0}, Vec3{5, 2, 0}}});
}

std::vector<std::vector<std::byte>> save(World& world) {
    std::vector<std::vector<std::byte>> fields;
    world.list_fields(StateVisitor(
        [&](const StateField& field) { fields.emplace_back(field.bytes().begin(), field.bytes().end()); }));
    return fields;
}

void restore(World& world, const std::vector<std::vector<std::byte>>& fields) {
    auto next = fields.begin();
    world.list_fields(StateVisitor([&](const StateField& field) {
        field.resize(next->size() / field.element_size);
        std::ranges::copy(*next++, field.bytes().begin());
    }));
}

}  // namespace

TEST_CASE("what slept on a removed body, or hung from it, falls") {
    Bench bench;
    add_yard(bench.plan);
    bench.run(60);
    World& world = bench.world();
    const BodyHandle top = world.handle_of(3), bob = world.handle_of(5);
    REQUIRE(bench.velocity(3) == Vec3{});
    world.remove(std::array{world.handle_of(4), world.handle_of(1)});
    CHECK(world.model().joints.empty());
    REQUIRE(world.index_of(top) == 2U);
    REQUIRE(world.index_of(bob) == 3U);
    bench.run(6);
    CHECK(bench.velocity(2).y == Approx(-g / 10));
    CHECK(bench.velocity(3).y == Approx(-g / 10));
    bench.run(60);
    CHECK(bench.position(2).y == test::near(0.3, 1e-4));
}

TEST_CASE("an added body falls freely, and lands on a sleeping one") {
    Bench bench;
    add_yard(bench.plan);
    bench.run(60);
    const BodyHandle added =
        bench.world().add(std::array{NewBody{0, {{{-5, 1, 0}}}}}, bench.plan.colliders)[0];
    REQUIRE(bench.world().index_of(added) == 6U);
    bench.run(12);
    CHECK(bench.position(6).y == Approx(1 - g * 0.02));
    bench.run(60);
    CHECK(bench.position(6).y == test::near(0.3, 1e-4));
}

TEST_CASE("a body that is added in the ground is pushed out without speed") {
    Bench bench;
    add_yard(bench.plan);
    bench.world().add(std::array{NewBody{0, {{{9, 0.05, 0}}}}}, bench.plan.colliders);
    CHECK(bench.world().state().penetration[6] == Approx(0.05));
    bench.run(2);
    CHECK(bench.position(6).y == test::near(0.1, 1e-4));
    CHECK(length(bench.velocity(6)) < 1e-4);
}

TEST_CASE("adding and removing bodies far away changes no bit of the others' motion") {
    const int solver = GENERATE(range(0, 3));
    CAPTURE(solver);
    std::array<Bench, 2> benches;
    for (Bench& bench : benches) {
        add_yard(bench.plan);
        bench.plan.state.velocity[3].x = bench.plan.state.velocity[5].x = 1;
        if (solver == 1) {  // a heap
            for (int index = 0; index < 64; ++index)
                bench.plan.add_another(
                    {{0.2 * (index % 4), 0.1 + 0.21 * floor(index / 16.0), 9 + 0.2 * (index / 4 % 4)}});
        }
        if (solver == 2) {
            bench.settings = ShapeMatchingSettings{.stiffness = 0.5};
            bench.plan.model.joints.clear();
        }
        bench.run(20);
    }
    World& world = benches[1].world();
    world.add(std::array{NewBody{1, {{{-9, 1, 0}}}}}, benches[1].plan.colliders);
    world.remove(std::array{world.handle_of(0)});
    for (Bench& bench : benches) bench.run(20);
    for (std::size_t body = 1; body < benches[0].world().body_count(); ++body)
        CHECK(benches[1].position(*world.index_of(benches[0].world().handle_of(body))) ==
              benches[0].position(body));
}

TEST_CASE("a stale handle and an unknown kind are refused, and nothing changes") {
    Bench bench;
    add_yard(bench.plan);
    World& world = bench.world();
    const BodyHandle last = world.handle_of(5);
    world.remove(std::array{last});
    CHECK(world.add(std::array{NewBody{}}, bench.plan.colliders)[0] != last);
    CHECK_FALSE(world.index_of(last));
    const auto before = save(world);
    CHECK_THROWS_AS(world.remove(std::array{world.handle_of(0), last}), std::out_of_range);
    CHECK_THROWS_AS(world.add(std::array{NewBody{}, NewBody{2}}, bench.plan.colliders), std::out_of_range);
    CHECK((save(world) == before));
}

TEST_CASE("a saved state brings its bodies and joints with it") {
    std::array<Bench, 2> benches;
    for (Bench& bench : benches) {
        add_yard(bench.plan);
        bench.plan.state.velocity[5].x = 1;
    }
    benches[0].run(10);
    benches[0].world().remove(std::array{benches[0].world().handle_of(2)});
    benches[0].world().add(std::array{NewBody{1, {{{0, 1, 0}}}}}, benches[0].plan.colliders);
    benches[0].run(5);
    benches[1].world().remove(std::array{benches[1].world().handle_of(4)});
    restore(benches[1].world(), save(benches[0].world()));
    CHECK(benches[1].world().model().joints.size() == 2);
    for (Bench& bench : benches) bench.run(30);
    CHECK((save(benches[1].world()) == save(benches[0].world())));

    Bench with_one_kind;
    with_one_kind.plan.add({.shape = ball(0.1)}, {});
    CHECK_THROWS_AS(restore(with_one_kind.world(), save(benches[0].world())), InvalidSetting);
}

TEST_CASE("a world goes on with no bodies") {
    Bench bench;
    bench.plan.add_collider();
    bench.plan.add({.shape = ball(0.1)}, {{0, 0.1, 0}});
    bench.world().remove(std::array{bench.world().handle_of(0)});
    bench.run(2);
    bench.world().add(std::array{NewBody{0, {{{0, 1, 0}}}}}, bench.plan.colliders);
    bench.run(6);
    CHECK(bench.velocity(0).y == Approx(-g / 10));
}

}  // namespace sim::rigid::sandbox
