#include "sim/world.hpp"
#include "support/scene.hpp"

namespace sim::test {
namespace {

const std::string resting_ball =
    "ball: {type: rigid, shape: {type: sphere, radius: 0.1}, position: [0, 0.1, 0]";
const std::string resting_sheet =
    "sheet: {type: cloth, shape: {type: grid, size: [1, 1], resolution: [5, 5]}, position: [0, 0.1, 0]";
const std::string waiting_person =
    R"(people: {type: crowd, walkable: [[-1, -1], [6, -1], [6, 1], [-1, 1]], groups: {all: {
    spawn: {type: list, items: [{position: [0, 0]}]}, goal: {type: exit, points: [[2, -1], [3, -1], [3, 1], [2, 1]]})";

World over_a_floor(const std::string& objects, const std::vector<std::string>& overrides = {}) {
    return World::from_json(
        "{time: {stop_at_rest: true}, objects: {floor: {type: collider, shape: plane}, " + objects + "}}", "",
        {.overrides = overrides, .execution = {1}});
}

/// None if it takes longer than `seconds`.
std::optional<double> time_of_rest(World& world, double seconds) {
    while (!world.is_finished() && world.time() < seconds) world.step();
    return world.is_finished() ? std::optional(world.time()) : std::nullopt;
}

/// A track that changes at 5 s.
std::string later(const std::string& from, const std::string& to) {
    return "{keys: [{time: 5, value: " + from + "}, {time: 5.1, value: " + to +
           "}, {time: 5.2, value: " + from + "}, {time: 99, value: " + from + "}]}";
}

}  // namespace

TEST_CASE("a scene comes to rest after its last event, and would then have stayed as it is") {
    const auto [objects, last_event] = GENERATE(table<std::string, double>({
        {resting_ball + ", restitution: 0.5, velocity: [0, 3, 0]}", 1},
        {resting_sheet + "}", 0.1},
        {resting_ball + ", force: " + later("[0, 0, 0]", "[0, 300, 0]") + "}", 5.2},
        {resting_ball + ", start_time: 5}", 5},
        {resting_ball + ", end_time: 5}", 5},
        {resting_ball +
             ", ignore: [floor]}, hinge: {type: joint, kind: hinge, bodies: [ball], axis: [0, 1, 0], " +
             "motor: {speed: " + later("0", "3") + "}}",
         5.2},
        {resting_sheet + ", wind: {velocity: " + later("[0, 0, 0]", "[0, 3, 0]") + "}}", 5.2},
        {"dust: {type: particles, position: [0, 1, 0], lifetime: 99, rate: " + later("0", "50") + "}", 5.5},
        {"wall: {type: collider, shape: plane, position: " + later("[0, 0, 0]", "[0, 1, 0]") + "}", 5.2},
        {"shape: {type: polygon_morph, from: [[0, 0], [1, 0], [0, 1]], to: [[0, 0], [2, 0], [0, 1]], "
         "blend: " +
             later("0", "1") + "}",
         5.2},
        {"bar: {type: animated_mesh, shape: {type: box, size: [1, 1, 1]}, deformers: [{type: twist, "
         "rate_deg: " +
             later("0", "9") + "}]}",
         5.2},
        {"arm: {type: skeleton, joints: [{name: a, tip: [0, 1, 0], rotation: " +
             later("{}", "{euler_deg: [9, 0, 0]}") + "}]}",
         5.2},
        {waiting_person + ", delay: 5}}}", 6},
        {waiting_person + ", waypoints: [{position: [1, 0], wait: 5}]}}}", 6},
        {waiting_person + "}}, doors: {door: {points: [[1, -1], [1, 1]], opens: 5}}}", 5.5},
    }));
    INFO(objects);
    World world = over_a_floor(objects);
    CHECK(time_of_rest(world, last_event + 5).value_or(0) > last_event);
    const auto vertices = [&] {
        std::vector<Vec3> all;
        for (const auto& [name, type] : world.objects())
            std::ranges::copy(world.mesh(name).vertices, std::back_inserter(all));
        return all;
    };
    const std::vector<Vec3> at_rest = vertices();
    world.step(300);
    CHECK(std::ranges::equal(at_rest, vertices(),
                             [](const Vec3& a, const Vec3& b) { return distance(a, b) < 1e-3; }));
}

TEST_CASE("what moves slowly, or is only still for a moment, is not at rest") {
    using Overrides = std::vector<std::string>;
    const std::string high = "ball: {type: rigid, shape: {type: sphere, radius: 0.1}, position: [0, 1, 0]";
    const auto [objects, overrides] = GENERATE_COPY(table<std::string, Overrides>({
        {high + "}", {"gravity.1=-1e-5"}},
        {high + ", velocity: [0, 0.004, 0]}", {"gravity.1=-1e-3"}},
        {high + ", velocity: [0.001, 0, 0]}", {"gravity.1=0"}},
        {high + ", angular_velocity: [0, 0.01, 0]}", {"gravity.1=0"}},
        {high + ", angular_velocity: [0, 12.566370614359172, 0]}", {"gravity.1=0", "time.fps=1"}},
        {high + "}, rod: {type: joint, kind: ball, bodies: [ball], anchor: [0.005, 20, 0]}", {}},
        {resting_ball + ", velocity: [0.0028, 0, 0]}", {"gravity.0=-0.001"}},
        {resting_sheet + ", velocity: [0.0005, 0, 0]}", {"gravity.1=0"}},
        {resting_sheet + ", wind: {velocity: [0.01, 0, 0], gusts: 1}}", {}},
        {"dust: {type: particles, rate: 0.01}", {}},
        {"birds: {type: boids, spawn: {type: box, count: 3, min: [0, 1, 0], max: [1, 2, 1]}}", {}},
    }));
    INFO(objects);
    World world = over_a_floor(objects, overrides);
    CHECK_FALSE(time_of_rest(world, 10));
}

TEST_CASE("a clip that pauses is at rest only after its end, and one that loops never") {
    const std::string clip =
        "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n"
        "MOTION\nFrames: 3\nFrame Time: 4\n0\n0\n1\n";
    const bool loops = GENERATE(false, true);
    Scene scene("{time: {stop_at_rest: true}, objects: {a: {type: skeleton, file: 'a.bvh'}}}",
                {loops ? "objects.a.loop={to: 4}" : "seed=0"}, {{"a.bvh", clip}});
    CHECK_FALSE(scene.run_to(3 * 60 + 50).world().is_finished());
    CHECK(scene.run_to(9 * 60).world().is_finished() == !loops);
}

TEST_CASE("rest is saved with the state, changes no result, and ends when a key is set") {
    World world = over_a_floor(resting_ball + "}"), other = over_a_floor(resting_ball + "}");
    World plain = over_a_floor(resting_ball + "}", {"time.stop_at_rest=false"});
    world.step(20);
    other.restore(world.save());
    CHECK(time_of_rest(other, 9) == time_of_rest(world, 9).value());
    plain.step(world.frame());
    CHECK((plain.digest() == world.digest() && !plain.is_finished()));
    world.set_json("objects.ball.force", later("[0, 0, 0]", "[0, 300, 0]"));
    CHECK(time_of_rest(world, 12).value_or(0) > 5.2);
}

}  // namespace sim::test
