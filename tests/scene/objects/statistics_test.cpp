// A gate on statistics alone has to notice a change of motion, in an object of any type.
#include "formats/images/png.hpp"
#include "scene/object_types.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "support/one_result.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

/// The object "it" of a scene, in which S stands for 1 or −1, N for −S, and X for 0 or 1. S mirrors the
/// motion, where possible so that even its means and deviations stay as they are, and X shifts it.
struct MotionTrial {
    std::string objects;
    std::string first_columns;  ///< which stay first, for scripts that count columns
};

std::string ramp(const std::string& from, const std::string& to) {
    return "{keys: [{time: 0, value: " + from + "}, {time: 0.2, value: " + to + "}]}";
}

const std::map<std::string, MotionTrial>& motion_trials() {
    static const std::string turn = ramp("{euler_deg: [0, 0, 0]}", "{axis: [0, S, 0], angle_deg: 40}");
    static const std::string pair =
        "{type: list, items: [{position: [X, 0, -2], velocity: [S, 0, 0]}, {position: [X, 0, 2], velocity: "
        "[N, 0, 0]}]}";
    static const std::string ball = "type: rigid, shape: {type: sphere, radius: 0.5}";
    static const std::map<std::string, MotionTrial> trials{
        {"cloth",
         {"it: {type: cloth, position: [X, 0, 0], shape: {type: grid, size: [1, 1], resolution: [3, 3]},"
          " pins: [{vertices: [1], offset: " +
              ramp("[0, 0, 0]", "[Se-1, 0, 0]") +
              "}, {vertices: [7], offset: " + ramp("[0, 0, 0]", "[Ne-1, 0, 0]") + "}]}",
          "kinetic_energy,potential_energy,elastic_energy,mean_strain,max_strain,min_y,volume,pieces,"
          "momentum_x,momentum_y,momentum_z"}},
        {"soft",
         {"it: {type: soft, shape: {type: box, size: [1, 1, 1]}, element_size: 1, position: [X, 0, 0], "
          "angular_velocity: [0, S, 0]}",
          "kinetic_energy,potential_energy,elastic_energy,momentum_x,momentum_y,momentum_z,volume"}},
        {"rod",
         {"it: {type: rod, points: [[X, 0, -1], [X, 0, 1]], start: {type: pinned, offset: " +
              ramp("[0, 0, 0]", "[Se-1, 0, 0]") +
              "}, end: {type: pinned, offset: " + ramp("[0, 0, 0]", "[Ne-1, 0, 0]") + "}}",
          "kinetic_energy,potential_energy,elastic_energy,momentum_x,momentum_y,momentum_z,length,max_"
          "tension"}},
        {"liquid",
         {"it: {type: liquid, domain: {min: [X, -1, -1], max: [4, 1, 1]}, cell_size: 0.5, fill: [plane], "
          "velocity: [0, 0, S]}",
          "mass,volume,kinetic_energy,potential_energy,momentum_x,momentum_y,momentum_z,max_speed"}},
        {"waves",
         {"it: {type: waves, domain: {min: [X, -1], max: [4, 1]}, cell_size: 0.5, level: 1, velocity: [0, 0, "
          "S]}",
          "mass,volume,kinetic_energy,potential_energy,momentum_x,momentum_z,max_speed"}},
        {"collider", {"it: {type: collider, shape: plane, position: [X, 0, 0], rotation: " + turn + "}", ""}},
        {"rigid",
         {"it: {" + ball + ", position: [X, 0, 0], rotation: {axis: [0, S, 0], angle_deg: 40}}",
          "kinetic_energy,potential_energy,momentum_x,momentum_y,momentum_z,angular_momentum_x,angular_"
          "momentum_y,angular_momentum_z,max_penetration,max_speed"}},
        {"joint",
         {"it: {type: joint, kind: ball, bodies: [b]}, b: {" + ball +
              ", position: [X, 0, 0], angular_velocity: [0, S, 0]}",
          "max_separation"}},
        {"contacts",
         {"it: {type: contacts}, floor: {type: collider, shape: {type: plane, offset: -0.5}}, b: {" + ball +
              ", spawn: " + pair + "}",
          "points,max_impulse"}},
        {"boids", {"it: {type: boids, spawn: " + pair + "}", "polarization,mean_speed,mean_neighbors"}},
        {"particles", {"it: {type: particles, position: [X, 0, 0], velocity: [S, 0, 0]}", "alive,born"}},
        {"crowd",
         {"it: {type: crowd, groups: {all: {spawn: {type: list, items: [{position: [X, -5], goal: [S, -5]}, "
          "{position: [X, 5], goal: [N, 5]}]}}}}",
          "active,exited,arrived,evacuation_time,mean_speed,max_overlap"}},
        {"polygon_morph",
         {"it: {type: polygon_morph, from: [[-2, 0], [2, 0], [0, 1]], to: [[-2, X], [2, X], [S, 3]]}",
          "blend,area,perimeter,gap"}},
        {"image_morph",
         {"it: {type: image_morph, from: dot.png, to: dot.png, dissolve: 0, blend: " + ramp("0", "1") +
              ", method: {type: lines, pairs: [{from: [[0, 0], [0, 4]], to: [[S, X], [S, 4]]}]}}",
          "blend,mean_red,mean_green,mean_blue,mean_alpha"}},
        {"mesh_morph",
         {"it: {type: mesh_morph, from: {type: box, size: [1, 1, 1]}, to: {type: box, size: [1, 1, 1], "
          "position: [S, 0, X]}}",
          "blend,volume,area,euler_characteristic"}},
        {"skeleton",
         {"it: {type: skeleton, radius: 0.1, position: [X, 0, 0], joints: [{name: head, rotation: " + turn +
              "}]}",
          "max_speed"}},
        {"animated_mesh",
         {"it: {type: animated_mesh, shape: {type: box, size: [1, 1, 1]}, position: [X, 0, 0], deformers: "
          "[{type: twist, rate_deg: " +
              ramp("0", "S0") + "}]}",
          "min_y,max_y,volume"}},
    };
    return trials;
}

StatisticsRow statistics_after(const MotionTrial& trial, int sign, int shift) {
    std::string objects;
    for (const char letter : trial.objects) {
        objects += letter == 'S'   ? std::to_string(sign)
                   : letter == 'N' ? std::to_string(-sign)
                   : letter == 'X' ? std::to_string(shift)
                                   : std::string(1, letter);
    }
    Bitmap dot(9, 9);
    dot.at(4, 4) = {255, 255, 255, 255};
    test::Scene scene("{objects: {" + objects + "}}", {}, {{"dot.png", formats::format_png(dot)}});
    return scene.run_to(12).object("it").statistics();
}

double largest_change(const StatisticsRow& a, const StatisticsRow& b) {
    REQUIRE(a.size() == b.size());
    double largest = 0;
    for (std::size_t column = 0; column < a.size(); ++column)
        largest = max(largest, abs(a[column].value.value_or(0) - b[column].value.value_or(0)));
    return largest;
}

TEST_CASE("the statistics of every type notice a mirrored motion and a shifted one") {
    for (const ObjectType& type : object_types()) {
        DYNAMIC_SECTION(type.name) {
            INFO("Each type needs a line in motion_trials.");
            REQUIRE(motion_trials().contains(std::string(type.name)));
            const MotionTrial& trial = motion_trials().at(std::string(type.name));
            const StatisticsRow plain = statistics_after(trial, 1, 0);
            constexpr double more_than_rounding = 1e-3;
            CHECK(largest_change(plain, statistics_after(trial, -1, 0)) > more_than_rounding);
            CHECK(largest_change(plain, statistics_after(trial, 1, 1)) > more_than_rounding);

            std::string header;
            for (const formats::Statistic& statistic : plain) header += statistic.name + ',';
            CHECK(header.starts_with(trial.first_columns));
        }
    }
}

TEST_CASE("a fountain's centroid and spread are those of its living particles") {
    const std::string gravity = GENERATE("-9.81", "9.81");
    test::Scene scene(
        "{objects: {it: {type: particles, rate: 1e5, lifetime: 0.2, lifetime_spread: 0.1,"
        " position: [1e8, 1, 0], velocity: [1, 2, 0], velocity_spread: 1}}}",
        {"gravity.1=" + gravity});
    CHECK_FALSE(scene.object("it").statistics().back().value);
    scene.run_to(20);
    for (const std::string axis : {"x", "y", "z"}) {
        const std::vector<double> values = scene.column("it", axis);
        REQUIRE(values.size() > 2 * statistics_grain);
        const auto count = static_cast<double>(values.size());
        double offset = 0, variance = 0;
        for (const double value : values) offset += (value - values[0]) / count;
        for (const double value : values)
            variance += (value - values[0] - offset) * (value - values[0] - offset) / count;
        CHECK(scene.statistic("it", "centroid_" + axis) == test::near(values[0] + offset, 1e-7));
        CHECK(scene.statistic("it", "spread_" + axis) == test::near(sqrt(variance), 1e-10));
    }
    test::check_one_result([&] {
        std::vector<std::optional<double>> values;
        for (const formats::Statistic& statistic : scene.object("it").statistics())
            values.push_back(statistic.value);
        return values;
    });
}

TEST_CASE("a signature changes by about the root mean square of the displacements") {
    constexpr int patterns = 400, count = 500;
    constexpr double displacement = 0.01;
    Random random(7);
    double squares = 0;
    for (int pattern = 0; pattern < patterns; ++pattern) {
        StatisticsRow row;
        append_places(row, count, [&](std::size_t) { return random.direction() * displacement; });
        squares += row.back().value.value() * row.back().value.value();
    }
    CHECK(sqrt(squares / patterns) == test::near(displacement, 0.1 * displacement));
}

TEST_CASE("a collider that stays still has no statistics") {
    CHECK(test::Scene("{objects: {it: {type: collider, shape: plane}}}").object("it").statistics().empty());
}

}  // namespace
}  // namespace sim::scene
