#include "support/scene.hpp"

namespace sim::scene {
namespace {

/// A corridor of 20 m with an exit at either end, and somebody near each.
const char* const corridor_scene = R"({"time": {"fps": 10, "frames": 400}, "objects": {"people": {
    "type": "crowd", "solver": "orca", "walkable": [[0, 0], [20, 0], [20, 4], [0, 4]],
    "groups": {"all": {
        "spawn": {"type": "list", "items": [{"position": [3.05, 1]}, {"position": [14.95, 2]}]}, "speed": 1,
        "goal": [{"type": "exit", "points": [[0, 0], [1, 0], [1, 4], [0, 4]]},
                 {"type": "exit", "points": [[19, 0], [19.01, 0], [19.01, 4], [19, 4]]}]}}}}})";

test::Scene corridor_with(std::vector<std::string> assignments,
                          const std::map<std::string, std::string>& files = {}) {
    for (std::string& assignment : assignments) assignment.insert(0, "objects.people.");
    return test::Scene(corridor_scene, assignments, files);
}

const char* const ten_at_random =
    R"(groups.all.spawn={"type": "box", "count": 10, "min": [8, -1], "max": [11, 5]})";

}  // namespace

TEST_CASE("each takes the nearest exit after the delay, however thin it is") {
    test::Scene scene = corridor_with({"groups.all.delay=2", "stop_when_empty=true"});
    CHECK(scene.run_to(50).object("people").table().ids == std::vector<std::uint64_t>{1});
    CHECK(scene.object("people").is_finished() == false);
    CHECK_THROWS(scene.statistic("people", "evacuation_time"));
    CHECK(scene.run_to(61).statistic("people", "evacuation_time") == test::near(6.1, 1e-9));
    CHECK(scene.object("people").is_finished() == true);
}

TEST_CASE("the nearest exit is the nearest on foot") {
    const auto [assignment, file] = GENERATE(table<std::string, std::string>({
        {"obstacles=[[[2, 0.3], [2.2, 0.3], [2.2, 3.7], [2, 3.7]]]", ""},
        {R"(walkable={"points": [[0, 0], [20, 0], [20, 4], [0, 4]], "holes": [[[2, 0.3], [2.2, 0.3], [2.2, 3.7], [2, 3.7]]]})",
         ""},
        {R"(walkable={"file": "plan.wkt"})",
         "POLYGON ((0 0, 0 4, 20 4, 20 0, 0 0), (2 0.3, 2.2 0.3, 2.2 3.7, 2 3.7, 2 0.3))"},
    }));
    test::Scene scene = corridor_with({assignment}, {{"plan.wkt", file}});
    CHECK(scene.run_to(165).statistic("people", "evacuation_time") == test::near(16, 0.11));
}

TEST_CASE("a plan in centimetres is routed like one in metres") {
    test::Scene scene = corridor_with(
        {"walkable=[[0, 0], [2000, 0], [2000, 400], [0, 400]]",
         "obstacles=[[[600, 0], [620, 0], [620, 300], [600, 300]]]",
         R"(groups.all={spawn: {type: list, items: [{position: [200, 25]}]}, radius: 25, speed: 100,
                        goal: {type: exit, points: [[1900, 0], [2000, 0], [2000, 400], [1900, 400]]}})"});
    // Along the tangent to the circle round the wall's corner, along that circle, and then straight on.
    const double to_corner = std::hypot(400, 275), turn = std::atan2(275, 400) + std::asin(25 / to_corner);
    const double way = sqrt(square(to_corner) - square(25.0)) + 25 * turn + 1300;
    CHECK(scene.run_to(200).statistic("people", "evacuation_time") == test::near(way / 100, 0.2));
}

TEST_CASE("waypoints come first, and measures see who passes") {
    test::Scene scene = corridor_with({R"(groups.all.waypoints=[{"position": [8, 2]}])",
                                       R"(measure={"west": {"type": "line", "points": [[5, 0], [5, 4]]},
                                                   "east": {"type": "area", "points": [[10, 0], [20, 0], [20, 4], [10, 4]]}})"});
    CHECK(scene.run_to(10).statistic("people", "east_density") == 1.0 / 40);
    CHECK(scene.statistic("people", "east_speed") == test::near(1, 1e-6));
    CHECK(scene.run_to(200).statistic("people", "west_crossings") == 2);
    CHECK(scene.statistic("people", "exited") == 2);
}

TEST_CASE("a goal may be nearer to a wall than a body can stand") {
    test::Scene scene = corridor_with({R"(groups.all.goal={"type": "point", "position": [5, 0.05]})"});
    CHECK(scene.run_to(40).statistic("people", "arrived") == 1);
}

TEST_CASE("a source adds people at its rate, and never on top of others") {
    test::Scene scene = corridor_with({ten_at_random, R"(groups.all.source={"rate": 2, "start": 1})"});
    CHECK(scene.run_to(9).statistic("people", "active") == 0);
    CHECK_THROWS(scene.statistic("people", "evacuation_time"));
    CHECK(scene.run_to(20).statistic("people", "active") == 3);

    test::Scene rush =
        corridor_with({R"(groups.all.spawn={"type": "sphere", "count": 10, "center": [5, 2], "radius": 0.1})",
                       "groups.all.source.rate=1000"});
    for (int frame = 1; frame <= 150; ++frame) {
        REQUIRE(rush.run_to(frame).statistic("people", "max_overlap") < 0.01);
        REQUIRE(std::ranges::is_sorted(rush.object("people").table().ids));
    }
    CHECK(rush.statistic("people", "exited") == 10);
}

TEST_CASE("a random spawn keeps clear of walls and people") {
    const test::Scene scene = corridor_with(
        {ten_at_random, R"(groups.all.radius={"uniform": [0.3, 0.4]})",
         R"(groups.big={"spawn": {"type": "list", "items": [{"position": [9, 2]}]}, "radius": 0.8, "goal": {"type": "point", "position": [5, 2]}})"});
    CHECK(scene.statistic("people", "max_overlap") == 0);
    for (const double y : scene.column("people", "y")) CHECK(abs(y - 2) <= 1.7);
    CHECK(scene.column("people", "group").back() == 1);
}

TEST_CASE("a person is drawn on the floor, with y running away along −z") {
    const formats::FrameMesh mesh = corridor_with({}).object("people").mesh();
    CHECK(distance(mesh.vertices.front(), Vec3{3.3, 0, -1}) < 1e-12);
    CHECK(mesh.faces->triangles.back()[2] == mesh.vertices.size() - 1);
}

TEST_CASE("a crowd that cannot be simulated is refused at its key") {
    const auto [assignment, words] = GENERATE(table<std::string, std::string>({
        {R"(groups.all.goal={"type": "point", "position": [30, 2]})",
         "groups.all.goal: the goal is unreachable for person 0"},
        {R"(groups.all.waypoints=[{"position": [5, 9]}])",
         "groups.all.waypoints.0: the waypoint is unreachable"},
        {"groups.all.goal.0.points=[[0, 0], [0.1, 0], [0.1, 4], [0, 4]]",
         "groups.all.goal: the exit at (0, 0) is unreachable"},
        {R"(groups.all.goal={"type": "point", "position": [19.95, 3.95]})",
         "groups.all.goal: (19.95, 3.95) is unreachable: within 0.25 m of it there is no room"},
        {R"(groups.all.waypoints=[{"position": [5, 0.1], "radius": 0.1}])",
         "groups.all.waypoints.0: (5, 0.1) is unreachable"},
        {"groups.all.goal=null", "has no goal"},
        {"groups.all.spawn.items.1.position=[3, 5]",
         "groups.all.spawn: person 1 at (3, 5) is in an obstacle or outside"},
        {"groups.all.spawn.items.1.position=[3, 0]", "groups.all.spawn: person 1 at (3, 0) is on a wall"},
        {R"(groups.all.spawn={"type": "box", "count": 90, "min": [2, 0], "max": [4, 4]})",
         "groups.all.spawn: there is room for only"},
        {"obstacles=[[[5, 1], [7, 3], [7, 1], [5, 2]]]", "obstacles.0: the edge from"},
        {R"(solver={"type": "continuum", "cell_size": 0.0001})", "solver.cell_size"},
        {R"(solver={"type": "continuum", "max_density": 0.1})", "solver.max_density"},
    }));
    CHECK_THROWS_WITH(corridor_with({assignment}), test::mentions(words));
}

TEST_CASE("the radius follows the solver, and settings without a type are those of orca") {
    const auto [solver, type, radius] = GENERATE(table<std::string, std::string, std::string>(
        {{"", "anticipation", "0.16"},
         {"solver: {max_neighbors: 3},", "orca", "0.25"},
         {"solver: rvo,", "rvo", "0.25"},
         {"solver: {type: anticipation, time_gap: 1},", "anticipation", "0.16"}}));
    test::Scene scene("{objects: {people: {type: crowd, " + solver +
                      " groups: {all: {spawn: {type: grid, count: [1, 1], spacing: 1}, goal: antipode}}}}}");
    CHECK_THAT(scene.world().resolved(), test::mentions("\"type\": \"" + type + '"'));
    CHECK_THAT(scene.world().resolved(), test::mentions("\"radius\": " + radius + ','));
}

TEST_CASE("a person's own radius, speed and delay come before the group's") {
    const std::string spawn = R"(groups.all.spawn={"type": "csv", "file": "a.csv"})";
    test::Scene scene = corridor_with({spawn, "groups.all.delay=7"},
                                      {{"a.csv", "x,y,Radius,speed,delay\n3,1,0.3,2,0\n4,3,,,\n"}});
    const formats::Table people = scene.run_to(120).object("people").report({});
    CHECK(people.columns[2].values == std::vector{0.3, 0.25});
    CHECK(people.columns[3].values == std::vector{2.0, 1.0});
    CHECK(people.columns[6].values[0] == test::near(1, 0.11));
    CHECK(people.columns[6].values[1] == test::near(10, 0.11));
    CHECK_THROWS_WITH(corridor_with({spawn}, {{"a.csv", "x,y,speed\n3,1,1\n4,3,-1\n"}}),
                      test::mentions("a.csv:3: speed: -1 is not a number ≥ 0"));
}

TEST_CASE("every solver waits at a waypoint") {
    const std::string solver = GENERATE("anticipation", "orca", "social_force", "continuum");
    const auto time_with = [&](const std::string& wait) {
        return corridor_with({"solver=" + solver, "groups.all.spawn.items=[{position: [3, 2]}]",
                              "groups.all.waypoints=[{position: [8, 2], wait: " + wait + "}]"})
            .run_to(250)
            .statistic("people", "evacuation_time");
    };
    CHECK(time_with("8") - time_with("0") == test::near(8, 0.7));
}

TEST_CASE("an area's name cannot repeat a statistic") {
    CHECK_THROWS_WITH(corridor_with({"measure={mean: {type: area, points: [[0, 0], [1, 0], [0, 1]]}}"}),
                      test::mentions("measure.mean: the crowd has a statistic mean_speed"));
}

}  // namespace sim::scene
