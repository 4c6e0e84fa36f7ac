// The object types `rigid`, `joint` and `contacts`.
#include <numeric>

#include "scene/objects/rigid/rigid_system.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

const std::string crate_scene = R"({"objects": {
    "ground": {"type": "collider", "shape": "plane"},
    "crate": {"type": "rigid", "shape": {"type": "box", "size": [1, 1, 1]}, "mass": 10, "position": [0, 0.5, 0]},
    "touching": {"type": "contacts"}}})";

const std::string beads_scene = R"({"objects": {
    "beads": {"type": "rigid", "shape": {"type": "sphere", "radius": 0.1},
              "spawn": {"type": "grid", "count": [4, 1, 1], "spacing": [0.3, 1, 1], "center": [0.45, 0, 0]}},
    "hook": {"type": "joint", "kind": "ball", "bodies": ["beads.0"]},
    "string": {"type": "joint", "kind": "distance", "bodies": ["beads.0", "beads.1"], "count": 3}}})";

}  // namespace

TEST_CASE("the contacts of a frame bear a crate's weight, awake or asleep") {
    test::Scene scene(crate_scene, {"time.steps_per_frame=2"});
    for (const int frame : {20, 60}) {
        const std::vector<double> impulses = scene.run_to(frame).column("touching", "impulse_y");
        CHECK(std::accumulate(impulses.begin(), impulses.end(), 0.0) == Approx(10 * 9.81 / 60).epsilon(1e-3));
    }
    const formats::Table::Column others = scene.object("touching").table().columns.at(2);
    CHECK(others.labels.at(static_cast<std::size_t>(others.values.at(0))) == "ground");
    CHECK(scene.statistic("crate", "max_speed") == 0);
}

TEST_CASE("a distance joint shows as a rod between its ends") {
    test::Scene scene(beads_scene);
    const std::vector<Vec3> corners = scene.run_to(10).object("string").mesh().vertices;
    REQUIRE(corners.size() == 3 * 8);
    for (std::size_t corner = 0; corner < corners.size(); ++corner) {
        const std::size_t bead = corner / 8 + corner % 2;
        const Vec3 center{scene.column("beads", "x")[bead], scene.column("beads", "y")[bead], 0};
        CHECK(distance(corners[corner], center) == Approx(0.005 * 0.3).epsilon(0.01));
    }
    CHECK(scene.object("hook").mesh().vertices.empty());
}

TEST_CASE("a body that starts in the ground is reported") {
    test::Scene scene(crate_scene, {"objects.crate.position.1=0.2"});
    CHECK(scene.statistic("crate", "max_penetration") == Approx(0.3));
    CHECK_THAT(scene.world().take_notices().at(0), test::mentions("\"crate\" starts deep"));
}

TEST_CASE("bodies spawned at random do not overlap, or are refused") {
    const auto spawn = [](int count) {
        return R"(objects.crate.spawn={"type": "box", "min": [0, 0, 0], "max": [5, 5, 5], "count": )" +
               std::to_string(count) + "}";
    };
    const test::Scene scene(crate_scene, {spawn(40)});
    CHECK(scene.statistic("crate", "max_penetration") == 0);
    CHECK(scene.object("crate").mesh().faces->triangles.size() == 40 * 12);
    CHECK_THROWS_WITH(test::Scene(crate_scene, {spawn(400)}), test::mentions("objects.crate.spawn.count"));
}

TEST_CASE("a later system sees a body's step") {
    test::Scene scene(crate_scene, {"objects.crate.position.1=5"});
    const std::span objects = scene.run_to(1).world().objects();
    auto& system = dynamic_cast<RigidSystem&>(*objects.front().system);
    CHECK(system.moving_body(0).after(1.0 / 60).pose.position.y == Approx(scene.column("crate", "y")[0]));
}

TEST_CASE("a body that is crushed ends the run, which names it and what crushes it") {
    test::Scene scene(R"({"objects": {
        "ground": {"type": "collider", "shape": "plane"},
        "nuts": {"type": "rigid", "shape": {"type": "sphere", "radius": 0.1},
                 "spawn": {"type": "list", "items": [{"position": [5, 0.1, 0]}, {"position": [0, 0.1, 0]}]}},
        "press": {"type": "collider", "shape": {"type": "box", "size": [1, 1, 1]},
                  "position": {"keys": [{"time": 0, "value": [0, 0.71, 0]}, {"time": 0.5, "value": [0, 0.5, 0]}]}}}})");
    CHECK_THROWS_WITH(scene.run_to(30), test::mentions("cannot go, between \"nuts.1\" and \""));
}

TEST_CASE("an animated obstacle of any width is no crash, and no step without end") {
    const std::string width = GENERATE("1e12", "3e24");
    const auto run = [&] {
        test::Scene(R"({"objects": {
            "beam": {"type": "animated_mesh", "shape": {"type": "box", "size": [1, 0.3, 0.3]}, "deformers": [
                {"type": "twist", "rate_deg": {"keys": [{"time": 0, "value": 0}, {"time": 1, "value": 200}]}}]},
            "wheel": {"type": "rigid", "shape": {"type": "cylinder", "radius": 0.1, "height": 0.1}}}})",
                    {"objects.beam.shape.size.0=" + width})
            .run_to(3);
    };
    CHECK_THROWS_AS(run(), Diverged);
}

TEST_CASE("a joint is repeated along a spawn") {
    test::Scene scene(beads_scene);
    const std::vector<double> lengths = scene.run_to(20).column("string", "coordinate");
    REQUIRE(lengths.size() == 3);
    for (const double length : lengths) CHECK(length == test::near(0.3, 1e-3));
    CHECK(scene.column("beads", "y")[3] < -0.4);
    CHECK(scene.statistic("hook", "max_separation") < 1e-3);
}

TEST_CASE("a mistake in a joint is named by its key") {
    using Mistake = std::pair<std::string, std::string>;
    const auto [assignment, key] = GENERATE(
        Mistake{"hook.bodies.0=beads", "hook.bodies.0"}, Mistake{"hook.bodies.0=beads.4", "hook.bodies.0"},
        Mistake{"hook.bodies.0=string", "hook.bodies.0"}, Mistake{"hook.bodies.0=baeds.0", "hook.bodies.0"},
        Mistake{"string.count=4", "string.count"}, Mistake{"string.bodies.1=beads.0", "string.bodies"},
        Mistake{"hook.kind=hinge", "hook.axis"}, Mistake{"hook.limits=[0,1]", "hook.limits"},
        Mistake{"string.limits=[2,1]", "string.limits"}, Mistake{"hook.motor={\"speed\":1}", "hook.motor"});
    CHECK_THROWS_WITH(test::Scene(beads_scene, {"objects." + assignment}), test::mentions("objects." + key));
}

}  // namespace sim::scene
