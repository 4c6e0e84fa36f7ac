#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/crowd/crowds.hpp"
#include "kernels/geometry/polygon.hpp"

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

TEST_CASE("polygons that enclose nothing or cross themselves are refused") {
    CHECK_THROWS_AS(plan_of({{0, 0}, {1, 1}, {2, 2}}), InvalidSetting);
    CHECK_THROWS_AS(plan_of({{0, 0}, {1, 1}, {1, 1}, {0, 0}}), InvalidSetting);
    CHECK_THROWS_AS(plan_of({}, {{{0, 0}, {3, 2}, {3, 0}, {0, 1}}}), InvalidSetting);
    const Polygon hole = GENERATE(rectangle(20, 0, 21, 1), rectangle(9, 1, 11, 2));
    CHECK_THROWS_AS(FloorPlan(std::vector<Region>{{hall, {hole}}}, {}), InvalidSetting);
}

}  // namespace sim::crowd
