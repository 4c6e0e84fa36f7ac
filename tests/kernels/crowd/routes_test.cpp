#include <algorithm>

#include "kernels/crowd/crowds.hpp"
#include "kernels/math/angles.hpp"

namespace sim::crowd {
namespace {

/// The travel times to a point of an empty floor.
struct FieldTo {
    FieldTo(const FloorPlan& plan, double radius, const Vec2& goal)
        : building({{.plan = plan}}, {}, {}, sight),
          raster(std::array{building.surface(0).bounds}, route_cell_size),
          network(building, raster, radius),
          target(building, raster, network, {{{goal, goal}}}, RouteChoice::nearest) {
        times.find(building, network, target, {});
    }

    Building building;
    Raster raster;
    Network network;
    Target target;
    TravelTimes times;
};

Polygon turned(Polygon polygon, double angle, const Vec2& shift = {}) {
    for (Vec2& corner : polygon) corner = turned_left(corner, angle) + shift;
    return polygon;
}

/// A hall of 20 by 10 m with a door of 0.8 m in the west and one of 2 m in the east. Everybody is nearer the
/// first.
Settings hall_with_two_doors(RouteChoice choice) {
    return {.plan = plan_of(rectangle(-2, -5, 22, 5), {rectangle(-2, -5, 0, -0.4), rectangle(-2, 0.4, 0, 5),
                                                       rectangle(20, -5, 22, -1), rectangle(20, 1, 22, 5)}),
            .groups = {{.name = "all",
                        .people = block_of(10, 12, {1, -3.3}, adult),
                        .goals = {.exits = {{rectangle(-2, -1, -1, 1)}, {rectangle(21, -1, 22, 1)}}},
                        .route_choice = choice}}};
}

}  // namespace

TEST_CASE("on an open floor the travel time is the straight distance, and the way points at the goal") {
    const Vec2 goal{1.1, -0.7};
    const FieldTo field(plan_of(rectangle(-15, -15, 15, 15)), 0.2, goal);
    for (std::uint32_t node = 0; node < field.network.nodes().size(); ++node) {
        const Vec2 way = goal - field.network.nodes()[node].place;
        const TravelTimes::Lead& lead = field.times.lead_of(node);
        REQUIRE(abs(lead.time - length(way)) < 0.015 * length(way) + 0.03);
        REQUIRE(dot(lead.direction.as<double>(), normalized(way)) > 0.985);
    }
}

TEST_CASE("among random obstacles the field agrees with the graph of corners") {
    Random random(GENERATE(range(0, 12)));
    const double radius = random.uniform(0.1, 0.4);
    std::vector<Polygon> obstacles;
    for (int i = 0; i < 16; ++i) {
        const Polygon box = rectangle(0, 0, random.uniform(0.5, 5), random.uniform(0.02, 1));
        obstacles.push_back(
            turned(box, random.uniform(0, pi), {random.uniform(1.5, 12), random.uniform(1.5, 12)}));
    }
    const FloorPlan plan = plan_of(rectangle(-6, -1, 12, 12), obstacles);
    const std::vector<Segment> gates{{{-5, 0}, {-5, 0}}};
    const FieldTo field(plan, radius, gates[0].from);
    const RouteMap map(plan, radius);
    std::vector<Hop> hops(map.corner_count());
    map.find_hops(plan, gates, hops);
    for (std::uint32_t node = 0; node < field.network.nodes().size(); node += 7) {
        const double exact = map.first_hop(plan, {gates, hops}, field.network.nodes()[node].place).distance;
        const double marched = field.times.lead_of(node).time;
        CAPTURE(node, exact, marched);
        REQUIRE(std::isinf(exact) == std::isinf(marched));
        if (!std::isinf(exact)) REQUIRE(abs(marched - exact) < 0.04 * exact + 0.1);
    }
}

TEST_CASE(
    "a slanted passage is open if the body fits, however it lies to the cells and however large they are") {
    const double angle = GENERATE(0.0, 0.3, 0.785, 1.2), half_side = GENERATE(8.0, 4000.0);
    const auto is_open = [&](double width) {
        const FloorPlan plan = plan_of(
            turned(rectangle(-half_side, -3, half_side, 3), angle),
            {turned(rectangle(-2, -4, 2, 0.3), angle), turned(rectangle(-2, 0.3 + width, 2, 4), angle)});
        const FieldTo field(plan, 0.2, turned_left({5, 0}, angle));
        return !std::isinf(
            field.times
                .lead_of(field.network.locate(field.building, field.raster, 0, turned_left({-5, 0}, angle)))
                .time);
    };
    if (half_side > 100 && angle != 0.3) return;  // a million cells take a while
    CHECK(is_open(0.42));
    CHECK(!is_open(0.39));
}

TEST_CASE("groups with the same goal and a like radius share a field") {
    Settings settings{.plan = plan_of(rectangle(0, 0, 10, 10))};
    for (const double radius : {0.2, 0.198, 0.3})
        settings.groups.push_back(
            {"some", block_of(1, 1, {5, 10 * radius}, radius), {}, exit_at(rectangle(9, 0, 10, 10))});
    const Model model(settings);
    CHECK(model.fields.count() == 2);
    CHECK(model.fields.field_of(0, 0) == model.fields.field_of(1, 0));
}

TEST_CASE("people who have a great many different goals take the shortest routes") {
    Settings settings{.plan = plan_of(rectangle(-60, -60, 60, 60), {rectangle(-1, -1, 1, 1)}),
                      .groups = {{"all", block_of(10, 5, {4, -1}, adult), {}, {.antipode = true}}}};
    Walk walk(settings);
    CHECK(walk.model.fields.count() == 0);
    CHECK(count_of(walk.steps(600).state, Status::arrived) == 50);
}

TEST_CASE("the quickest routes share two doors out by their flows, and the nearest do not", "[slow]") {
    Walk quickest(hall_with_two_doors(RouteChoice::quickest)),
        nearest(hall_with_two_doors(RouteChoice::nearest));
    CHECK(quickest.until_empty(200) < 0.55 * nearest.until_empty(200));
    CHECK(std::ranges::count(nearest.state.exit, 1) == 0);
    CHECK(static_cast<double>(std::ranges::count(quickest.state.exit, 1)) == test::near(70, 20));
    CHECK(std::ranges::max(quickest.state.record, {}, &Record::distance).distance < 35);
}

TEST_CASE("a narrow second exit costs a small crowd no time, since its queue is foreseen", "[slow]") {
    Settings both = hall_with_two_doors(RouteChoice::quickest);
    both.groups[0].people = block_of(GENERATE(5, 8), 10, {1, -3}, adult);
    Settings wide_only = both;
    std::vector<Exit>& exits = wide_only.groups[0].goals.exits;
    exits.erase(exits.begin());
    CHECK(Walk(both).until_empty(100) < Walk(wide_only).until_empty(100));
}

TEST_CASE("bottlenecks are found between the jambs of doors, and pass more the wider they are") {
    const Model model(hall_with_two_doors(RouteChoice::quickest));
    const Bottlenecks& bottlenecks = model.fields.bottlenecks();
    const auto flows_on = [&](const Segment& path) {
        std::vector<double> flows;
        bottlenecks.for_each_passed(0, path, [&](std::uint32_t number, const Segment& line) {
            flows.push_back(1 / bottlenecks.headway(number, line, adult, 1));
        });
        return flows;
    };
    CHECK(flows_on({{3, 0}, {17, 0}}).empty());
    const std::vector<double> west = flows_on({{1, 0}, {-1, 0}}), east = flows_on({{19, 0}, {21, 0}});
    REQUIRE(west.size() == 1);
    REQUIRE(east.size() == 1);
    CHECK(west[0] == test::near(1.35, 0.25));  // as measured at 0.8 m
    CHECK(east[0] > 2.5 * west[0]);
}

TEST_CASE("the other solvers weigh queues too", "[slow]") {
    Settings settings = hall_with_two_doors(RouteChoice::quickest);
    settings.solver = GENERATE(as<Solver>(), Orca(), SocialForce());
    Walk walk(settings);
    CHECK(walk.until_empty(60) < 60);
    CHECK(std::ranges::count(walk.state.exit, 1) > 20);
}

TEST_CASE("nobody leaves the only queue to walk round it", "[slow]") {
    const auto walked = [](RouteChoice choice) {
        Settings settings = hall_with_two_doors(choice);
        settings.groups[0].goals.exits.pop_back();
        Walk walk(settings);
        REQUIRE(walk.until_empty(200) < 200);
        double total = 0;
        for (const Record& record : walk.state.record) total += record.distance;
        return total;
    };
    CHECK(walked(RouteChoice::quickest) < 1.15 * walked(RouteChoice::nearest));
}

TEST_CASE("groups of one width share a graph of corners, and each has the routes that it has alone") {
    const auto settings_of = [](std::vector<GroupSettings> groups) {
        return Settings{
            .plan = plan_of(rectangle(0, 0, 12, 6), {rectangle(4, 1, 5, 4), rectangle(7, 2, 8, 5)}),
            .groups = std::move(groups),
            .solver = Orca()};
    };
    const auto group = [](const char* name, double y, double radius) {
        return GroupSettings{.name = name,
                             .people = block_of(1, 1, {1, y}, radius),
                             .goals = exit_at(rectangle(11, y, 12, y + 1)),
                             .route_choice = RouteChoice::nearest};
    };
    const std::vector groups{group("a", 1, 0.2), group("b", 2.5, 0.3), group("c", 4, 0.2)};
    const Model together(settings_of(groups));
    CHECK(&together.groups[0].map() == &together.groups[2].map());
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const Model alone(settings_of({groups[index]}));
        const std::span<const Hop> wanted = alone.groups[0].routes_to(0).hops;
        REQUIRE(!wanted.empty());
        CHECK(std::ranges::equal(together.groups[index].routes_to(0).hops, wanted, {}, &Hop::distance,
                                 &Hop::distance));
    }
}

}  // namespace sim::crowd
