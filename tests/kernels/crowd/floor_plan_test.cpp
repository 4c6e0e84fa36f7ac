#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/crowd/crowds.hpp"
#include "kernels/geometry/mesh/polygon.hpp"

namespace sim::crowd {
namespace {

const Polygon hall{{0, 0}, {10, 0}, {10, 10}, {6, 10}, {5, 7}, {4, 10}, {0, 10}};
const std::vector<Polygon> furniture{
    rectangle(2, 2, 5, 3), {{4, 1}, {4, 5}, {4.02, 5}}, rectangle(8, 4, 11, 5)};

bool is_in_hall(const Vec2& place) {
    return contains(hall, place) &&
           std::ranges::none_of(furniture, [&](const Polygon& solid) { return contains(solid, place); });
}

double route_length(const FloorPlan& plan, double radius, const Vec2& from, const Vec2& to) {
    const RouteMap map(plan, radius);
    const std::vector<Segment> gates{{to, to}};
    std::vector<Hop> hops(map.corner_count());
    map.find_hops(plan, gates, hops);
    return map.first_hop(plan, {gates, hops}, from).distance;
}

/// The shortest way for a disc from (0, 0) to (6, 6) over a lattice of 0.1 m and its diagonals, which is at
/// most 8.3% longer than a straight line.
double lattice_length(const FloorPlan& plan, double radius) {
    constexpr int side = 61;
    std::vector<int> free;
    for (int node = 0; node < side * side; ++node) {
        const Vec2 place = Vector2<int>{node % side, node / side}.as<double>() * 0.1;
        if (plan.is_walkable(place) && plan.clearance(place, radius) == radius) free.push_back(node);
    }
    std::vector<double> lengths(side * side, infinity);
    lengths[0] = 0;
    for (std::vector<double> before; before != lengths; std::ranges::reverse(free)) {
        before = lengths;
        for (const int node : free) {
            for (int way = 0; way < 9; ++way) {
                const Vector2<int> step{way % 3 - 1, way / 3 - 1};
                const int x = node % side + step.x, y = node / side + step.y;
                if (min(x, y) < 0 || max(x, y) >= side) continue;
                lengths[node] = min(lengths[node], lengths[y * side + x] + 0.1 * length(step.as<double>()));
            }
        }
    }
    return lengths.back();
}

}  // namespace

TEST_CASE("the walkable area is the outline less the obstacles, overlapping ones too") {
    const FloorPlan plan = plan_of(hall, furniture);
    Random random(1);
    for (int trial = 0; trial < 2000; ++trial) {
        const Vec2 place{random.uniform(-1, 12), random.uniform(-1, 11)};
        REQUIRE(plan.is_walkable(place) == is_in_hall(place));
    }
}

TEST_CASE("no move, however long, passes through a wall or comes too near one") {
    const FloorPlan plan = plan_of(hall, furniture);
    Random random(2);
    Vec2 place{1, 1};
    double walked = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        const Vec2 wanted = Vec2{random.normal(), random.normal()} * (trial % 3 == 0 ? 30 : 0.3);
        const Segment move{place, place + plan.allowed_move(place, wanted, 0.1)};
        REQUIRE(std::ranges::none_of(plan.walls(), [&](const Wall& wall) { return crosses(wall, move); }));
        REQUIRE(plan.clearance(move.to, 1) > 0.0999);
        walked += distance(move.from, move.to);
        place = move.to;
    }
    CHECK(walked > 1000);
}

TEST_CASE("a line is free where a disc can stand") {
    const std::vector<Segment> parts = plan_of(hall, furniture).free_parts({{-3, 2.5}, {13, 2.5}}, 0.5);
    REQUIRE(parts.size() == 2);
    CHECK(distance(parts[0].from, {0.5, 2.5}) + distance(parts[0].to, {1.5, 2.5}) < 0.02);
    CHECK(distance(parts[1].from, {5.5, 2.5}) + distance(parts[1].to, {9.5, 2.5}) < 0.02);
}

TEST_CASE("a route around a box is as long as two tangents, two arcs and the side") {
    const double radius = GENERATE(0.1, 0.5), to_corner = length(Vec2{4, 1});
    const double turn = std::atan2(1, 4) + std::asin(radius / to_corner);
    const double exact = 2 * (sqrt(square(to_corner) - square(radius)) + radius * turn) + 2;
    const double found = route_length(plan_of({}, {rectangle(-1, -1, 1, 1)}), radius, {-5, 0}, {5, 0});
    CHECK(found >= exact - 1e-5);
    CHECK(found <= exact + 0.1 * radius);
}

TEST_CASE("a route takes only the gaps that the body fits through") {
    const FloorPlan plan =
        plan_of(rectangle(-5, -5, 5, 5), {rectangle(0, -5, 0.1, -0.3), rectangle(0, 0.3, 0.1, 4)});
    CHECK(route_length(plan, 0.29, {-2, 0}, {2, 0}) == 4);
    CHECK(route_length(plan, 0.29, {-2, -3}, {2, -3}) < 8);
    CHECK(route_length(plan, 0.31, {-2, 0}, {2, 0}) > 9);
    CHECK(route_length(plan, 0.51, {-2, 0}, {2, 0}) == infinity);
}

TEST_CASE("among random obstacles a route is as long as the shortest way over a lattice", "[slow]") {
    Random random(8);
    for (int trial = 0; trial < 60; ++trial) {
        std::vector<Polygon> triangles(9);
        for (Polygon& triangle : triangles) {
            const Vec2 middle{random.uniform(1.6, 4.4), random.uniform(1.6, 4.4)};
            for (int corner = 0; corner < 3; ++corner)
                triangle.push_back(middle + Vec2{random.uniform(-1.1, 1.1), random.uniform(-1.1, 1.1)});
        }
        const FloorPlan plan = plan_of(rectangle(-0.3, -0.3, 6.3, 6.3), triangles);
        const double found = route_length(plan, 0.2, {0, 0}, {6, 6});
        REQUIRE(found <= lattice_length(plan, 0.23));
        REQUIRE(found >= lattice_length(plan, 0.12) / 1.083);
    }
}

TEST_CASE("polygons that enclose nothing or cross themselves are refused") {
    CHECK_THROWS_AS(plan_of({{0, 0}, {1, 1}, {2, 2}}), InvalidSetting);
    CHECK_THROWS_AS(plan_of({{0, 0}, {1, 1}, {1, 1}, {0, 0}}), InvalidSetting);
    CHECK_THROWS_AS(plan_of({}, {{{0, 0}, {3, 2}, {3, 0}, {0, 1}}}), InvalidSetting);
    const Polygon hole = GENERATE(rectangle(20, 0, 21, 1), rectangle(9, 1, 11, 2));
    CHECK_THROWS_AS(FloorPlan(std::vector<Region>{{hall, {hole}}}, {}), InvalidSetting);
}

}  // namespace sim::crowd
