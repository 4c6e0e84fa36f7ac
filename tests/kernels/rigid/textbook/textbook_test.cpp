#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "kernels/rigid/solver.hpp"
#include "support/one_result.hpp"

namespace sim::rigid {
namespace {

using test::mentions;
using test::near;

constexpr double g = 9.81;

Collider obstacle(const Shape& shape) {
    std::vector<std::string> notices;
    return {make_solid(shape, notices)};
}

/// Bodies of one kind over the ground. It holds the model that its solver refers to, so it stays in place.
struct Bench {
    Model model;
    BodyState state;
    std::vector<Collider> colliders{obstacle({Plane{}})};
    Step step;
    std::unique_ptr<Solver> solver;

    explicit Bench(const BodySettings& body) {
        std::vector<std::string> notices;
        model.bodies.kinds.emplace_back(body, BodyShape(body.shape, notices));
    }
    void add(const Pose& pose, const Vec3& velocity = {}, const Vec3& spin = {}) {
        model.bodies.kind_of.push_back(0);
        state.add(pose, velocity, spin);
    }
    void start(const SolverSettings& settings) { solver = make_solver(settings, model, state, colliders); }
    void run(int steps) {
        for (int done = 0; done < steps; ++done, step = step.next()) {
            solver->step(state, colliders, step);
            for (Collider& collider : colliders) collider = collider.after(step.duration);
        }
    }
    void list_fields(const StateVisitor& visit) {
        state.list_fields(visit);
        solver->list_fields(visit);
    }
    Statistics sums() const { return statistics(model.bodies, state, step.gravity, 0, model.bodies.count()); }
    double energy() const { return sums().kinetic_energy + sums().potential_energy; }
    const Vec3& position() const { return state.pose[0].position; }
};

const std::array<SolverSettings, 4> textbook{ImpulseSettings{}, PenaltySettings{}, BarrierSettings{},
                                             ShapeMatchingSettings{}};

SolverSettings each_of_first(std::size_t count) {
    return textbook[GENERATE_COPY(range(std::size_t{0}, count))];
}

}  // namespace

TEST_CASE("A textbook body flies on a parabola and keeps its angular momentum") {
    Bench bench({.shape = {Box{{0.2, 0.3, 0.4}}, {{1, 0, 0}, {}}}});
    bench.add({{0, 10, 0}, {}}, {1, 2, 0}, {0, 0, 0.5});
    const SolverSettings settings = each_of_first(4);
    bench.start(settings);
    bench.run(30);
    INFO(settings.index());
    CHECK(distance(bench.state.pose[0].to_world({1, 0, 0}), Vec3{1.5, 11 - g / 8, 0}) < 2e-3);
    CHECK(distance(bench.state.angular_velocity[0], Vec3{0, 0, 0.5}) < 1e-3);
}

TEST_CASE("A box that lands flat rebounds by its restitution") {
    const double restitution = GENERATE(0.0, 0.5, 0.9), height = GENERATE(1.0, 1.03);
    const SolverSettings settings = each_of_first(3);
    Bench bench({.shape = {Box{{0.2, 0.2, 0.2}}}, .surface = {0.5, restitution}});
    bench.add({{0, 0.1 + height, 0}, {}});
    bench.start(settings);
    bench.run(30);
    INFO(settings.index() << " at " << restitution);
    CHECK(bench.energy() / (bench.model.bodies[0].mass * g) - 0.1 ==
          near(square(restitution) * height, 0.03));
}

TEST_CASE("A sliding box stops where Coulomb's law has it", "[slow]") {
    const SolverSettings settings = textbook[GENERATE(1, 2, 3)];
    Bench bench({.shape = {Box{{1, 0.2, 1}}}});
    bench.add({{0, 0.102, 0}, {}}, {3, 0, 0});
    bench.start(settings);
    bench.run(60);
    INFO(settings.index());
    CHECK(bench.position().x == near(9 / (2 * 0.5 * g), 0.03));
    CHECK(bench.sums().max_speed < 0.01);
}

TEST_CASE("A box stays on a slope under the angle of friction, and a moving floor carries it", "[slow]") {
    const SolverSettings settings = each_of_first(4);
    Bench bench({.shape = {Box{{1, 0.2, 1}}}});
    bench.add({{0, 0.102, 0}, {}}, {0.5, 0, 0});
    bench.colliders[0].velocity = {0.5, 0, 0};
    bench.step.gravity = Vec3{0, -math::cos(0.2), math::sin(0.2)} * g;
    bench.start(settings);
    bench.run(60);
    INFO(settings.index());
    CHECK(bench.position().x == near(0.5, 0.002));
    CHECK(bench.position().z == near(0, 0.01));
}

TEST_CASE("Thrown any way, a body gains no energy and comes to rest on the ground", "[slow]") {
    const SolverSettings settings = each_of_first(4);
    const double size = GENERATE(0.1, 3.0);
    Random random(static_cast<std::uint64_t>(1000 * size));
    Bench bench({.shape = {Box{Vec3{1, 1.3, 1.7} * size}}, .surface = {0.5, 0.4}});
    bench.add({{0, 0.5 + 1.5 * size, 0}, from_rotation_vector(random.direction())}, random.direction() * 2.0,
              random.direction());
    bench.start(settings);
    INFO(settings.index() << " at " << size);
    const double initial = bench.energy();
    for (int step = 0; step < 600; ++step) {
        bench.run(1);
        REQUIRE(bench.energy() < 1.01 * initial);
        REQUIRE(bench.state.penetration[0] < 0.15 * size);
    }
    CHECK(bench.sums().max_speed < 0.03);
    CHECK(bench.state.penetration[0] < 0.002 * size);
}

TEST_CASE("A penalty spring gives way by the weight over its stiffness") {
    Bench bench({.shape = {Box{{1, 1, 1}}}, .mass = 8});
    bench.add({{0, 0.5, 0}, {}});
    bench.start(PenaltySettings{2000});
    bench.run(120);
    CHECK(0.5 - bench.position().y == near(8 * g / (4 * 2000), 1.5e-3));
}

TEST_CASE("Nothing crosses the barrier, however fast the body and thin the wall") {
    Bench bench({.shape = {Box{{0.1, 0.1, 0.1}}}, .surface = {0.5, 0.5}});
    bench.colliders = {obstacle({Grid{{100, 100}, {2, 2}}})};
    bench.add({{0, 1, 0}, from_rotation_vector({0.3, 0.2, 0.1})}, {0, -GENERATE(5.0, 200.0), 0}, {3, 20, 7});
    bench.start(BarrierSettings{});
    const double initial = bench.energy();
    for (int step = 0; step < 15; ++step) {
        bench.run(1);
        for (const Vec3& corner : tessellate({Box{{0.1, 0.1, 0.1}}, bench.state.pose[0]}).vertices)
            REQUIRE(corner.y > 0);
    }
    CHECK(bench.energy() < initial);
}

TEST_CASE("A soft body sags as its springs have it, and its vertices show that") {
    const Shape box{Box{{1, 1, 1}}};
    const auto height_at = [&](double stiffness) {
        Bench bench({.shape = box});
        bench.add({{0, 0.5, 0}, {}});
        bench.start(ShapeMatchingSettings{stiffness});
        bench.run(120);
        std::vector<Vec3> vertices = tessellate(box).vertices;
        bench.solver->deform(0, vertices);
        CHECK(bench.state.pose[0].to_world(vertices[0]).y == near(0, 1e-3));
        return vertices[2].y - vertices[0].y;
    };
    CHECK(height_at(1) == near(1, 1e-9));
    // The lower corners hold a sixth of the mass, and bear all the weight on springs of α/(1 − α) per (1/60
    // s)².
    CHECK(1 - height_at(0.5) == near(6 * g / 3600, 1e-3));
}

TEST_CASE("With a linear share a soft body bulges as it is squashed") {
    const Shape box{Box{{1, 1, 1}}};
    Bench bench({.shape = box, .surface = {0, 0}});
    bench.add({{0, 0.5, 0}, {}});
    bench.start(ShapeMatchingSettings{0.5, 0.9});
    bench.run(120);
    std::vector<Vec3> vertices = tessellate(box).vertices;
    bench.solver->deform(0, vertices);
    const Vec3 size = vertices.back() - vertices.front();
    CHECK(size.y < 0.95);
    CHECK(size.x * size.y * size.z == near(1, 0.02));
}

TEST_CASE("The textbook solvers give one result, on any threads and from a restored state") {
    const std::size_t which = GENERATE(0, 1, 2, 3);
    const SolverSettings settings = which == 3 ? ShapeMatchingSettings{0.7} : textbook[which];
    const auto after_steps = [&](bool restarted) {
        Bench bench({.shape = {Box{{0.5, 0.6, 0.7}}}});
        for (const double x : {0, 1, 2})
            bench.add({{x, 0.45, 0}, from_rotation_vector({0.1 * x, 0, 0.1})}, {1, -3, 0});
        const BodyState start = bench.state;
        bench.start(settings);
        bench.run(4);
        if (restarted) {
            const std::vector<std::byte> saved = test::bytes_of(bench);
            bench.solver = make_solver(settings, bench.model, start, bench.colliders);
            auto next = saved.begin();
            bench.list_fields(StateVisitor([&](const StateField& field) {
                for (std::byte& byte : field.bytes()) byte = *next++;
            }));
        }
        bench.run(3);
        return test::bytes_of(bench);
    };
    test::check_one_result([&] { return after_steps(false); });
    CHECK((after_steps(true) == after_steps(false)));
}

TEST_CASE("A scene that needs more than a textbook solver does is told so") {
    Bench bench({.shape = {Sphere{0.5}}});
    bench.add({{0, 0.5, 0}, {}});
    CHECK_THROWS_WITH(bench.start(BarrierSettings{}), mentions("clear of every collider"));
    bench.colliders = {obstacle({Grid{{1, 1}, {2, 2}}})};
    CHECK_THROWS_WITH(bench.start(PenaltySettings{}), mentions("has no inside"));
    bench.colliders = {obstacle({Plane{}})};
    bench.model.joints.emplace_back(JointSettings{}, bench.model.bodies, bench.state);
    for (const SolverSettings& settings : textbook)
        CHECK_THROWS_WITH(bench.start(settings), mentions("joints need"));
}

TEST_CASE("A stiffness that no substep can follow is named", "[slow]") {
    Bench bench({.shape = {Box{{1, 1, 1}}}});
    bench.add({{0, 0.5, 0}, {}});
    bench.start(PenaltySettings{1e30});
    CHECK_THROWS_WITH(bench.run(1), mentions("rigid_solver.stiffness"));
}

}  // namespace sim::rigid
