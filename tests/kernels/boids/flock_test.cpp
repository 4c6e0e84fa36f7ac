#include "flight.hpp"
#include "kernels/core/errors.hpp"
#include "support/one_result.hpp"

namespace sim::boids {
namespace {

struct Neighborhood {
    double count = 0;
    Vec3 offset, velocity, crowding;
};

Neighborhood by_every_pair(const Senses& senses, const std::vector<Vec3>& positions,
                           const std::vector<Vec3>& velocities, std::size_t id) {
    Neighborhood sums;
    for (std::size_t other = 0; other < positions.size(); ++other) {
        const Vec3 offset = shortest_offset(positions[other] - positions[id], senses.wrap.period);
        const double gap = length(offset);
        if (other == id || gap >= senses.radius) continue;
        if (velocities[id] != Vec3{} && dot(offset / gap, normalized(velocities[id])) < senses.view_cosine)
            continue;
        sums.count += 1;
        sums.offset += offset;
        sums.velocity += velocities[other];
        sums.crowding += offset * max(1 / square(gap) - 1 / square(senses.separation_radius), 0.0);
    }
    return sums;
}

void check_perception(const Senses& senses, const std::vector<Vec3>& positions) {
    std::vector<Vec3> velocities = scattered(positions.size(), {-1, -1, -1}, {1, 1, 1}, 2);
    velocities.front() = {};
    SortedFlock flock;
    flock.sort(senses, TestFlight({}, positions, velocities).state);
    Neighborhoods seen;
    for (std::size_t slot = 0; slot < positions.size(); ++slot) {
        const std::size_t index = slot % Neighborhoods::capacity;
        if (index == 0) perceive(flock, slot, min(slot + Neighborhoods::capacity, positions.size()), seen);
        const Neighborhood expected = by_every_pair(senses, positions, velocities, flock.id[slot]);
        const auto row = [&](const auto& sums) { return Vec3{sums.x[index], sums.y[index], sums.z[index]}; };
        REQUIRE(seen.count[index] == expected.count);
        REQUIRE(distance(row(seen.offset), expected.offset) < 1e-3);
        REQUIRE(distance(row(seen.velocity), expected.velocity) < 1e-3);
        REQUIRE(distance(row(seen.crowding), expected.crowding) < 1e-3 * (1 + length(expected.crowding)));
    }
}

}  // namespace

TEST_CASE("boids perceive what a search of every pair gives") {
    const double view_cosine = GENERATE(-1.0, -0.6, 0.7);
    const Vec3 low = GENERATE(Vec3{}, Vec3{3e8, -1e7, 5e6});
    // Roomy, barely wide enough for two radii, narrower than that, and so dense that all see all.
    const Vec3 size = GENERATE(Vec3{6, 3, 4}, Vec3{2.02, 2.5, 9}, Vec3{1.5, 2, 7}, Vec3{0.9, 0.3, 1.2});
    const std::vector<Vec3> positions = scattered(280, low, low + size);
    check_perception({1, 0.4, view_cosine, {}}, positions);
    check_perception({1, 0.4, view_cosine, {low, size}}, positions);
}

TEST_CASE("boids perceive more neighbours than can be held at once") {
    check_perception({1, 0.4, -1, {}}, scattered(900, {}, {2, 1.2, 1.2}));
}

TEST_CASE("flocks that are far apart see only their own") {
    std::vector<Vec3> positions = scattered(300, {}, {3, 3, 3});
    for (std::size_t id = 0; id < positions.size(); ++id) positions[id][id % 3] += id % 2 == 0 ? 1e6 : -4e9;
    check_perception({1, 0.4, -1, {}}, positions);
}

TEST_CASE("each rule gives a pair the acceleration of its formula") {
    const auto acceleration = [](const RuleWeights& weights) {
        TestFlight flight({.weights = weights, .max_acceleration = 100}, {{0, 0, 0}, {0, 0, 0.2}},
                          {{}, {1, 0, 0}});
        flight.fly(1.0 / 60);
        return flight.velocity() * 60;
    };
    CHECK(distance(acceleration({1, 0, 0}), Vec3{0, 0, -4 * (1 / 0.2 - 0.2 / 0.16)}) < 1e-4);
    CHECK(distance(acceleration({0, 3, 0}), Vec3{3 * 2, 0, 0}) < 1e-4);
    CHECK(distance(acceleration({0, 0, 1}), Vec3{0, 0, 0.2}) < 1e-4);
}

TEST_CASE("every boid of a flock moves as the three rules say, and keeps its id") {
    const Bounds box{{-1, 0, 2}, {6, 3, 5}};
    const Combine combine = GENERATE(Combine::priority, Combine::weighted);
    TestFlight flight({.combine = combine, .min_speed = 0.5, .bounds = FlockBounds{box, BoundsMode::wrap}},
                      scattered(GENERATE(5, 301), box.low, box.high),
                      scattered(301, {-2, -2, -2}, {2, 2, 2}, 2));
    for (int step = 0; step < 3; ++step) {
        const std::vector<Vec3> positions = flight.state.by_id(flight.state.position);
        const std::vector<Vec3> velocities = flight.state.by_id(flight.state.velocity);
        flight.fly(1.0 / 60);
        for (std::size_t id = 0; id < positions.size(); ++id) {
            const Neighborhood seen = by_every_pair(flight.model.senses, positions, velocities, id);
            const double share = seen.count > 0 ? 1 / seen.count : 0;
            Vec3 acceleration;
            double left = 10;
            for (const Vec3& request :
                 {seen.crowding * -4.0, (seen.velocity - velocities[id] * seen.count) * (2 * share),
                  seen.offset * share}) {
                acceleration += combine == Combine::priority ? truncated(request, left) : request;
                left = max(left - length(request), 0.0);
            }
            const Vec3 unlimited = velocities[id] + truncated(acceleration, 10) / 60.0;
            const Vec3 velocity = normalized(unlimited) * clamp(length(unlimited), 0.5, 2.0);
            REQUIRE(distance(flight.velocity(id), velocity) < 1e-5);
            REQUIRE(length(shortest_offset(flight.position(id) - positions[id] - velocity / 60.0,
                                           box.size())) < 1e-6);
            REQUIRE(box.contains(flight.position(id)));
        }
    }
}

TEST_CASE("a boid that halts sets off again only if it has a least speed") {
    const double min_speed = GENERATE(0.0, 0.5);
    TestFlight flight({.min_speed = min_speed}, {{0, 0, 0}, {3, 0, 0}}, {{1, 0, 0}, {1, 0, 0}});
    flight.state.velocity[1] = {};
    flight.fly(1.0 / 60);
    CHECK(flight.velocity(0) == Vec3{1, 0, 0});
    CHECK(abs(length(flight.velocity(1)) - min_speed) < 1e-12);
}

TEST_CASE("a state in which a boid is missing is refused") {
    TestFlight flight({}, scattered(3, {}, {1, 1, 1}));
    CHECK_NOTHROW(check_state(flight.model, flight.state, 3));
    CHECK_THROWS_AS(check_state(flight.model, flight.state, 4), InvalidSetting);
    flight.state.id[2] = GENERATE(0, 3);
    CHECK_THROWS_AS(check_state(flight.model, flight.state, 3), InvalidSetting);
}

TEST_CASE("by priority separation can take all the acceleration, and by weight it shares it") {
    const Combine combine = GENERATE(Combine::priority, Combine::weighted);
    TestFlight flight({.combine = combine, .max_acceleration = 5}, {{0, 0, 0}, {0, 0, 0.2}}, {{}, {1, 0, 0}});
    flight.fly(1.0 / 60);
    const Vec3 asked = combine == Combine::priority ? Vec3{0, 0, -15} : Vec3{2, 0, -15 + 0.2};
    CHECK(distance(flight.velocity() * 60, normalized(asked) * 5) < 1e-4);
}

TEST_CASE("boids on one spot part") {
    TestFlight flight({}, {{5, 5, 5}, {5, 5, 5}, {5, 5, 5}});
    flight.fly(1);
    CHECK(distance(flight.state.position[0], flight.state.position[1]) > 0.2);
    CHECK(distance(flight.state.position[1], flight.state.position[2]) > 0.2);
}

TEST_CASE("a flock keeps to its bounds and its speeds") {
    const Bounds box{{-3, 1, 2}, {3, 5, 7}};
    const Settings settings{.min_speed = GENERATE(0.5, 2.0),
                            .bounds = FlockBounds{box, GENERATE(BoundsMode::wrap, BoundsMode::steer)}};
    TestFlight flight(settings, scattered(20, {-1, 2, 3}, {1, 4, 6}));
    bool holds = true;
    flight.fly(10, [&] {
        for (const Vec3& position : flight.state.position) holds = holds && box.contains(position);
        for (const Vec3& velocity : flight.state.velocity) {
            holds = holds && length(velocity) > settings.min_speed - 1e-9 && length(velocity) < 2 + 1e-9;
        }
    });
    CHECK(holds);
}

TEST_CASE("alignment orders a flock", "[slow]") {
    TestFlight flight(
        {.weights = {0, 1, 0}, .min_speed = 0.5, .bounds = FlockBounds{{{}, {4, 4, 4}}, BoundsMode::wrap}},
        scattered(400, {}, {4, 4, 4}));
    CHECK(statistics(flight.state).polarization < 0.2);
    flight.fly(30);
    CHECK(statistics(flight.state).polarization > 0.95);
}

TEST_CASE("a flock gives one result, also from its state alone", "[slow]") {
    const Settings settings{.field_of_view_deg = 270,
                            .min_speed = 0.5,
                            .bounds = FlockBounds{{{}, {40, 1.5, 30}}, BoundsMode::wrap},
                            .behaviors = {{Wander{}}, {FollowPath{{{0, 0, 0}, {40, 1, 30}}, 5}}}};
    test::check_one_result([&] {
        TestFlight flight(settings, scattered(9001, {}, {40, 1.5, 30}));
        flight.fly(0.1, [&] {
            if (thread_count() == 2) flight.scratch = {};
        });
        return test::bytes_of(flight.state);
    });
}

TEST_CASE("a flock may be empty, and settings that contradict each other are refused") {
    TestFlight nobody({}, {});
    nobody.fly(0.1);
    CHECK(statistics(nobody.state).mean_neighbors == 0);

    CHECK_THROWS_AS(Model({.separation_radius = 1e-18}, Random()), InvalidSetting);
    CHECK_THROWS_AS(Model({.min_speed = 3}, Random()), InvalidSetting);
    CHECK_THROWS_AS(Model({.bounds = FlockBounds{{{}, {1, 0, 1}}}}, Random()), InvalidSetting);
    CHECK_THROWS_AS(Model({.behaviors = {{FollowPath{{{1, 1, 1}, {1, 1, 1}}}}}}, Random()), InvalidSetting);
}

}  // namespace sim::boids
