// The object types `boids` and `particles`.
#include "support/scene.hpp"

namespace sim::scene {
namespace {

const std::string hunt_scene = R"({"objects": {
    "herd": {"type": "boids", "spawn": {"type": "list", "items": [{"position": [-50, 0, 0]}, {"position": [9, 0, 0]}]}},
    "wolf": {"type": "boids", "spawn": {"type": "list", "items": [{"position": [0, 0, 0]}]},
             "behaviors": [{"type": "pursue", "object": "herd"}]}}})";

const std::string spray_scene =
    R"({"gravity": [0, 0, 0], "objects": {"spray": {"type": "particles", "drag": 1000}}})";

}  // namespace

TEST_CASE("a flock hunts the nearest member of another, not its centre") {
    CHECK(test::Scene(hunt_scene).run_to(60).column("wolf", "vx")[0] == Approx(2).epsilon(0.01));
}

TEST_CASE("a follower keeps the same station whether its leader is stepped before it or after") {
    const std::string leader = GENERATE("a", "z");
    test::Scene scene(R"({"objects": {")" + leader + R"(": {"type": "boids", "velocity": [1, 0, 0],
                                 "spawn": {"type": "list", "items": [{"position": [0, 0, 0]}]}},
        "m": {"type": "boids", "spawn": {"type": "list", "items": [{"position": [0, 0, 0]}]},
              "behaviors": [{"type": "offset_pursue", "object": ")" +
                      leader + R"("}]}}})");
    CHECK(scene.run_to(300).column("m", "x")[0] == test::near(5 - 1, 1e-4));
}

TEST_CASE("a quarry must be another object") {
    for (const std::string name : {"wolf", "hard"}) {
        CHECK_THROWS_WITH(test::Scene(hunt_scene, {"objects.wolf.behaviors.0.object=" + name}),
                          test::mentions("objects.wolf.behaviors.0.object"));
    }
}

TEST_CASE("separation ends at the perception radius") {
    const auto flown = [](const std::string& radius) {
        return test::Scene(hunt_scene, {"objects.herd.spawn.items.0.position.0=8.5",
                                        "objects.herd.separation_radius=" + radius})
            .run_to(10)
            .column("herd", "x");
    };
    CHECK(flown("3") == flown("1"));
    CHECK(flown("3")[0] < 8.5);
}

TEST_CASE("a boid's glyph points where it flies") {
    test::Scene scene(hunt_scene, {"objects.wolf.velocity=[0,2,0]", "objects.wolf.size=1"});
    const formats::FrameMesh mesh = scene.object("wolf").mesh();
    CHECK(mesh.vertices.front() == Vec3{0, 0.6, 0});
    double volume = 0;
    for (const auto& [a, b, c] : mesh.faces->triangles) {
        volume += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
    }
    CHECK(volume == Approx(0.02));
}

TEST_CASE("a wind may be a vector, one flow or a list of them") {
    const std::string wind = GENERATE("[3, 0, 0]", R"({"type": "uniform", "velocity": [3, 0, 0]})",
                                      R"([{"type": "uniform", "velocity": [1, 0, 0]},
            {"type": "grid", "min": [0, 0, 0], "max": [0, 0, 0], "resolution": [1, 1, 1], "velocities": [[2, 0, 0]]}])");
    test::Scene scene(spray_scene,
                      {"objects.spray.wind=" + wind, R"(objects.spray.emitter={"type": "point"})"});
    CHECK(scene.run_to(30).column("spray", "vx")[0] == Approx(3));
    CHECK(scene.statistic("spray", "born") == 50);
}

}  // namespace sim::scene
