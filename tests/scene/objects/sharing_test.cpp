// Objects that share what is prepared for them still do what each does alone.
#include "support/scene.hpp"

namespace sim::scene {
namespace {

const std::map<std::string, std::string> two_wedges{
    {"wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"},
    {"other.obj", "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"}};

/// All the numbers of the object's table at frame 40.
std::vector<double> outcome_among(const std::string& objects, const std::string& name) {
    test::Scene scene("{objects: {" + objects + "}}", {}, two_wedges);
    std::vector<double> numbers;
    for (const formats::Table::Column& column : scene.run_to(40).object(name).table().columns)
        numbers.insert(numbers.end(), column.values.begin(), column.values.end());
    return numbers;
}

}  // namespace

TEST_CASE("a body does as it does alone beside one of its shape, whichever is built first") {
    const std::string wedge = "shape: {type: mesh, file: 'wedge.obj'";
    const std::string own = GENERATE_COPY(
        wedge + "}, friction: 0.1", wedge + "}, ignore: [floor]",
        wedge + "}, center_of_mass: [0.1, 0.6, 0.1]", wedge + "}, density: 50", wedge + ", scale: 0.5}",
        wedge + ", position: [0, 0.2, 0]}", wedge + ", rotation: {euler_deg: [0, 40, 0]}}",
        std::string("shape: {type: mesh, file: 'other.obj'}"));
    INFO(own);
    const auto body = [](const std::string& name, const std::string& z, const std::string& keys) {
        return name + ": {type: rigid, velocity: [2, 0, 0], force: [50, 0, 0], position: [0, 0.1, " + z +
               "], " + keys + "},";
    };
    const std::string floor = "floor: {type: collider, shape: plane},", plain = wedge + "}";
    const std::vector<double> alone = outcome_among(floor + body("b", "0", own), "b");
    CHECK(alone != outcome_among(floor + body("b", "0", plain), "b"));
    const std::string all = floor + body("a", "-9", plain) + body("b", "0", own) + body("c", "9", plain);
    CHECK(outcome_among(all, "b") == alone);
    CHECK(outcome_among(all, "c") == outcome_among(floor + body("c", "9", plain), "c"));
}

TEST_CASE("a collider acts as it does alone beside one of its shape") {
    const std::string slab = "shape: {type: box, size: [6, 1, 6]";
    const std::string own =
        GENERATE_COPY(slab + "}, friction: 0.01", slab + "}, restitution: 0.8",
                      slab + "}, rotation: {euler_deg: [0, 0, 9]}", slab + ", position: [0, -0.2, 0]}");
    const std::string thrown =
        GENERATE("rigid, shape: {type: box, size: [0.2, 0.2, 0.2]}", "particles, rate: 10",
                 "cloth, shape: {type: grid, size: [0.3, 0.3], resolution: [3, 3]}");
    if (thrown.starts_with("cloth") && own.ends_with("restitution: 0.8")) return;  // it never bounces
    INFO(own + ", " + thrown);
    const std::string rest =
        "it: {position: [0, 0.7, 0], velocity: [2, 0, 0], type: " + thrown + "}, b: {type: collider, ";
    const std::vector<double> alone = outcome_among(rest + own + "}", "it");
    CHECK(alone != outcome_among(rest + slab + "}}", "it"));
    CHECK(outcome_among(rest + own + "}, a: {type: collider, position: [0, 0, 20], " + slab + "}}", "it") ==
          alone);
}

TEST_CASE("emitters and flocks each meet their own obstacles, as they do alone") {
    const auto obstacles = [](bool has_ghost) {
        return R"(floor: {type: collider, shape: plane},
            sheet: {type: cloth, shape: {type: grid, size: [3, 3], resolution: [4, 4]}, position: [0, 2, 0]},
            lid: {type: rigid, shape: {type: box, size: [3, 0.1, 3]}, position: [0, 3, 0], ignore: [)" +
               std::string(has_ghost ? "ghost" : "") + "]},";
    };
    const std::string
        emitter = "type: particles, position: [0, 3.5, 0], velocity: [0.3, -9, 0], rate: 10",
        flock =
            "type: boids, spawn: {type: list, items: [{position: [0.1, 4, 0]}]}, velocity: [0.3, -6, 0], "
            "max_speed: 6, behaviors: [avoid_obstacles]";
    const std::string points = GENERATE_COPY(emitter, flock);
    const std::map<std::string, std::string> keys_by_name{
        {"all", ""}, {"ghost", ""}, {"past", ", meets_bodies: false, meets_cloth: false"}};
    const auto entry = [&](const std::string& name) {
        return name + ": {" + points + keys_by_name.at(name) + "},";
    };
    std::string together = obstacles(true) + "a_flock: {" + flock + "}, an_emitter: {" + emitter + "},";
    for (const auto& [name, keys] : keys_by_name) together += entry(name);
    std::set<std::vector<double>> outcomes;
    for (const auto& [name, keys] : keys_by_name) {
        INFO(entry(name));
        const std::vector<double> alone = outcome_among(obstacles(name == "ghost") + entry(name), name);
        CHECK(outcome_among(together, name) == alone);
        outcomes.insert(alone);
    }
    CHECK(outcomes.size() == keys_by_name.size());
}

TEST_CASE("a cloth meets a collider among many as it does when that is the only one") {
    const std::string motion =
        GENERATE("position: [0, -0.5, 0]",
                 "position: {keys: [{time: 0, value: [0, -9, 0]}, {time: 0.6, value: [0, 3, 0]}]}",
                 "position: [0, -1.2, 0], rotation: {keys: [{time: 0, value: {euler_deg: [0, 0, 0]}}, {time: "
                 "0.2, value: {euler_deg: [0, 0, 170]}}]}");
    INFO(motion);
    const std::string sheet = "it: {type: cloth, shape: {type: grid, size: [0.6, 0.6], resolution: [6, 6]}},";
    const std::string beam =
        "beam: {type: collider, shape: {type: box, size: [3, 0.2, 0.3]}, " + motion + "},";
    std::string others;
    for (int index = 0; index < 30; ++index) {
        const std::string place = std::to_string(50 + index);
        others.append(index % 2 == 0 ? "a" : "z").append(place);
        others.append(": {type: collider, shape: {type: sphere, radius: 0.3}, position: [")
            .append(place)
            .append(", 0, 0]},");
    }
    const std::vector<double> alone = outcome_among(sheet + beam, "it");
    CHECK(alone != outcome_among(sheet, "it"));
    CHECK(outcome_among(sheet + beam + others, "it") == alone);
}

TEST_CASE("a cloth falls on a union of many spikes as on those of them that are under it") {
    const auto spikes = [](int first, int end) {
        std::string parts;
        for (int index = first; index < end; ++index)
            parts += "{type: box, size: [0.02, 1, 0.02], position: [" + std::to_string(0.3 * index) +
                     ", -0.8, 0.03]},";
        return "it: {type: cloth, shape: {type: grid, size: [0.8, 0.8], resolution: [6, 6]}, velocity: [0.5, "
               "-3, 0]},"
               "spikes: {type: collider, shape: {type: union, shapes: [" +
               parts + "]}}";
    };
    const std::vector<double> on_few = outcome_among(spikes(-7, 8), "it");
    CHECK(on_few != outcome_among(spikes(30, 31), "it"));
    CHECK(outcome_among(spikes(-30, 30), "it") == on_few);
}

TEST_CASE("the pins of several cloths each keep their place on the mesh that they share") {
    const std::string rag =
        "type: cloth, shape: {type: grid, size: [0.5, 0.5], resolution: [2, 2]}, pins: ["
        "{vertices: [0, 1], follow: {object: floor}}, {vertices: [2, 3], follow: {object: floor}}]";
    test::Scene scene("{objects: {a: {position: [1.03, 0, 0.52], " + rag +
                      "}, b: {position: [-0.9, 0, -1.1], " + rag + R"(},
        floor: {type: animated_mesh, collides: false, shape: {type: grid, size: [4, 4], resolution: [30, 30]},
                deformers: [{type: squash, factor: {keys: [{time: 0, value: 1}, {time: 0.2, value: 0.64}]}}]}}})");
    std::map<std::pair<std::string, std::string>, std::vector<double>> starts;
    for (const char* name : {"a", "b"}) {
        for (const char* axis : {"x", "z"}) starts[{name, axis}] = scene.column(name, axis);
    }
    scene.run_to(15);
    // Only a place inside its triangle widens with the floor.
    for (const auto& [key, start] : starts) {
        for (std::size_t vertex = 0; vertex < start.size(); ++vertex)
            CHECK(scene.column(key.first, key.second)[vertex] == test::near(start[vertex] / 0.8, 1e-5));
    }
}

}  // namespace sim::scene
