#include <algorithm>
#include <utility>

#include "flight.hpp"
#include "kernels/geometry/mesh/closest.hpp"
#include "support/catch.hpp"

namespace sim::boids {
namespace {

Settings steered_by(std::vector<Behavior> behaviors, double max_speed = 2, double max_acceleration = 10) {
    return {.weights = {0, 0, 0},
            .max_speed = max_speed,
            .max_acceleration = max_acceleration,
            .behaviors = std::move(behaviors)};
}

/// The least distance of any boid from any collider during a flight.
double closest_call(TestFlight& flight, double seconds) {
    double least = infinity;
    flight.fly(seconds, [&] {
        for (const Collider& collider : flight.colliders) {
            for (const Vec3& point : flight.state.position)
                least = min(least, collider.distance_to(point).distance);
        }
    });
    return least;
}

double distance_from_line(const Vec3& point, const std::vector<Vec3>& line) {
    double least = infinity;
    for (std::size_t i = 1; i < line.size(); ++i) {
        least =
            min(least,
                distance(point, mix(line[i - 1], line[i], closest_on_segment(point, line[i - 1], line[i]))));
    }
    return least;
}

}  // namespace

TEST_CASE("seek and flee reach full speed along the line to the target") {
    TestFlight seeker(steered_by({{Seek{Vec3{0, 30, 40}}}}), {{}}),
        fleer(steered_by({{Flee{Vec3{0, 3, 4}, 20}}}), {{}});
    TestFlight calm(steered_by({{Flee{Vec3{0, 3, 4}, 4.9}}}), {{}});
    for (TestFlight* flight : {&seeker, &fleer, &calm}) flight->fly(2);
    CHECK(distance(seeker.velocity(), Vec3{0, 1.2, 1.6}) < 1e-6);
    CHECK(distance(fleer.velocity(), Vec3{0, -1.2, -1.6}) < 1e-6);
    CHECK(calm.velocity() == Vec3{});
}

TEST_CASE("arrive stops at the target and does not overshoot") {
    const Arrive arrive{Vec3{20, 0, 0}, GENERATE(0.0, 0.3, 3.0)};
    TestFlight flight(steered_by({{arrive}}, GENERATE(1.5, 8.0), GENERATE(1.0, 50.0)), {{}});
    double farthest = 0;
    flight.fly(40, [&] { farthest = max(farthest, flight.position().x); });
    CHECK(farthest < 20.001);
    CHECK(distance(flight.position(), Vec3{20, 0, 0}) < 1e-3);
}

TEST_CASE("pursuit catches a straight flyer in nearly the least possible time, and evasion escapes") {
    TestFlight hunter(steered_by({{Pursue{}}}, 2, 100), {{0, 0, 10}}),
        prey(steered_by({{Evade{}}}), {{5, 0, 0.1}});
    hunter.target = prey.target = Target::Member{{}, {1, 0, 0}};
    double caught_at = infinity, closest = infinity;
    hunter.fly(8, [&] {
        if (distance(hunter.position(), hunter.target->position) < 0.05)
            caught_at = min(caught_at, hunter.clock.start_time);
    });
    CHECK(caught_at < 1.02 * 10 / sqrt(3.0));  // plain seeking takes 20 / 3 s
    prey.fly(8, [&] { closest = min(closest, distance(prey.position(), prey.target->position)); });
    CHECK(closest > 4.8);
}

TEST_CASE("offset pursuit holds its station in the axes of the target") {
    TestFlight flight(steered_by({{OffsetPursue{.offset = {-2, 1, 3}}}}), {{}});
    flight.target = {{}, {0, 0, 1}, {0, 0, 1}};
    flight.fly(15);
    CHECK(distance(flight.position() - flight.target->position, Vec3{-3, 1, -2}) < 1e-3);
}

TEST_CASE("a follower gets out of its leader's way and falls in behind") {
    TestFlight flight(steered_by({{FollowLeader{}}}),
                      {GENERATE(Vec3{1.2, 0, 0}, Vec3{9, 0.01, 0}, Vec3{-5, 2, 1})});
    flight.target = {{}, {1, 0, 0}};
    double closest = infinity;
    flight.fly(15, [&] { closest = min(closest, distance(flight.position(), flight.target->position)); });
    CHECK(closest > 0.6);
    CHECK(distance(flight.position() - flight.target->position, Vec3{-1.5, 0, 0}) < 1e-3);
}

TEST_CASE("the nearest member of a target is that of a search of them all") {
    const Vec3 period = GENERATE(Vec3{}, Vec3{10, 10, 10});
    std::vector<Target::Member> members;
    for (const Vec3& position : scattered(100, {}, {10, 10, 10})) members.push_back({position});
    const Target target(members);
    for (const Vec3& point : scattered(50, {}, {10, 10, 10}, 2)) {
        const auto gap = [&](const Target::Member& to) {
            return length(shortest_offset(to.position - point, period));
        };
        const double least = gap(*std::ranges::min_element(members, {}, gap));
        REQUIRE(gap(*target.nearest(point, infinity, period)) == least);
        REQUIRE(target.nearest(point, 0.99 * least, period) == nullptr);
    }
    CHECK(Target().nearest({}, infinity, period) == nullptr);
}

TEST_CASE("a boid gets round an obstacle that is squarely in its way") {
    Settings settings = steered_by({{Arrive{Vec3{0, 0, -10}}, 5}, {AvoidObstacles{}}}, GENERATE(1.5, 5.0), 5);
    settings.combine = GENERATE(Combine::priority, Combine::weighted);
    TestFlight flight(settings, {{0, 0, 15}});
    flight.colliders = {
        collider_of(GENERATE(Shape{Sphere{2}}, Shape{Box{{4, 4, 1}}}, Shape{Cylinder{1, 50}}))};
    CHECK(closest_call(flight, 40) > 0.1);
    CHECK(distance(flight.position(), Vec3{0, 0, -10}) < 0.1);
}

TEST_CASE("boids that cannot slow down stay inside a room", "[slow]") {
    Settings settings = steered_by({{AvoidObstacles{}}});
    settings.min_speed = 2;
    std::vector<Vec3> velocities = scattered(20, {-1, -1, -1}, {1, 1, 1});
    velocities[0] = {1, 1, 1};
    velocities[1] = {1, 0, 1};
    TestFlight flight(settings, std::vector<Vec3>(20), velocities);
    flight.colliders = {collider_of({Difference{{Shape{Box{{8, 8, 8}}}, Shape{Box{{6, 6, 6}}}}}})};
    CHECK(closest_call(flight, 20) > 0.05);
}

TEST_CASE("a boid at rest dodges a moving obstacle") {
    TestFlight flight(steered_by({{AvoidObstacles{}}}), {{5, 0, 0}});
    flight.colliders = {collider_of({Sphere{0.5}})};
    flight.colliders[0].velocity = {3, 0, 0};
    CHECK(closest_call(flight, 4) > 0.1);
}

TEST_CASE("wander turns smoothly, and each boid its own way") {
    TestFlight flight(steered_by({{Wander{}}}), {{}, {}}, {{2, 0, 0}, {2, 0, 0}});
    Vec3 before = flight.velocity();
    double sharpest = 0;
    flight.fly(10, [&] {
        sharpest = max(sharpest, distance(std::exchange(before, flight.velocity()), flight.velocity()));
    });
    CHECK(sharpest * 60 < sqrt(3.0) * radians(90) * 2);
    CHECK(length(flight.velocity()) > 1.99);
    CHECK(distance(flight.state.position[0], flight.state.position[1]) > 2);
}

TEST_CASE("a boid keeps within a path that has corners and crosses itself, and stops at its end") {
    const std::vector<Vec3> line{{0, 0, 0},  {10, 0, 0}, {10, 0, 5}, {5, 0, 5},
                                 {5, 0, -5}, {5, 0, -5}, {6, 0, 3}};
    const double radius = GENERATE(0.2, 1.0);
    TestFlight flight(steered_by({{FollowPath{line, radius}}}, GENERATE(1.5, 6.0), 5), {{}});
    double farthest = 0, nearest_to_corner = infinity;
    flight.fly(45, [&] {
        farthest = max(farthest, distance_from_line(flight.position(), line));
        nearest_to_corner = min(nearest_to_corner, distance(flight.position(), line[2]));
    });
    CHECK(farthest < radius);
    CHECK(nearest_to_corner < 2 * radius);
    CHECK(distance(flight.position(), line.back()) < 0.01);
}

TEST_CASE("a boid circles in a vortex at the speed of the field") {
    TestFlight flight(steered_by({{FollowFlow{{VortexFlow{.radius = 2, .speed = 1}}}}}), {{2, 0, 0}},
                      {{0, 0, -1}});
    flight.fly(2 * pi);
    CHECK(distance(flight.position(), Vec3{-2, 0, 0}) < 0.1);
}

TEST_CASE("the closest place of a long path is that which a walk along all of it finds") {
    Random random(5);
    std::vector<Vec3> points{{}};
    while (points.size() < 300) points.push_back(points.back() + random.in_unit_ball());
    const Path path(points, GENERATE(false, true));
    for (int trial = 0; trial < 500; ++trial) {
        const Vec3 point = random.in_unit_ball() * 10.0;
        REQUIRE(path.closest(point) == test::near(path.closest(point, 0, path.length()), 1e-9));
    }
}

}  // namespace sim::boids
