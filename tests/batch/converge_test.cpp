#include "batch/converge/converge.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <random>

#include "batch/converge/report.hpp"
#include "formats/core/json.hpp"
#include "formats/run/run_folder.hpp"
#include "runs.hpp"

namespace sim::test {
namespace {

struct Studies : Runs {
    /// The JSON report of a scene that has these objects.
    formats::Json study(const std::string& objects, int frames) {
        formats::write_file(scene.file, R"({"objects": {)" + objects + "}}");
        scene.frames = std::to_string(frames);
        scene::Assets assets;
        const batch::StudyRuns runs = batch::plan_study(scene.source(), assets, monitor);
        const batch::Study found = batch::run_study(runs, assets, monitor);
        text = batch::format_study(runs, found);
        UNSCOPED_INFO(text);
        return formats::parse_json(batch::study_as_json(runs, found), "");
    }

    /// In the run with the scene's own steps.
    double last_value(const std::string& object, const std::string& column, int frames) {
        run("own", frames);
        const formats::Table table = formats::RunFolder(at("own")).read_table(object, frames);
        return std::ranges::find(table.columns, column, &formats::Table::Column::name)->values.front();
    }

    std::string text;
};

bool is_about(const formats::Json& value, double expected, double share) {
    UNSCOPED_INFO(value << " for " << expected);
    return value.is_number() && std::abs(value.get<double>() - expected) <= share * std::abs(expected);
}

std::string bob(const std::string& name, const std::string& keys) {
    return '"' + name + R"(": {"type": "rigid", "mass": 1, "shape": {"type": "sphere", "radius": 0.05}, )" +
           keys + '}';
}

std::string hinge(const std::string& name, const std::string& keys) {
    return '"' + name + R"(": {"type": "joint", "kind": "hinge", "axis": [0, 0, 1], )" + keys + '}';
}

}  // namespace

TEST_CASE_METHOD(Studies, "a liquid is judged by the deciles of its particles", "[slow]") {
    const formats::Json report = study(R"(water: {type: liquid, cell_size: 0.05,
        domain: {min: [0, 0, 0], max: [1, 0.6, 0.1]}, fill: [{type: box, size: [0.6, 0.8, 1]}]})",
                                       12);
    const double change = report["objects"]["water"]["position"]["changes"][0];
    CHECK((change > 1e-6 && change < 0.05));
    CHECK(report["objects"]["water"]["unmatched_rows"] == 0);
    CHECK(report["quantities"].contains("water.kinetic_energy"));
    CHECK(report["verdict"] != "unchanged");
}

TEST_CASE_METHOD(Studies, "semi-implicit Euler falls too far by g t h / 2, and exact flight has no order") {
    const formats::Json report = study(
        R"("spray": {"type": "particles", "rate": 60, "lifetime": 9, "solver": "semi_implicit"}, )" +
            bob("ball", R"("position": [900, 0, 0], "velocity": [1, 2, 0], "angular_velocity": [30, 2, 1])"),
        60);
    CHECK(is_about(report["quantities"]["spray.y"]["order"], 1, 0.02));
    CHECK(is_about(report["quantities"]["spray.y"]["error"], 9.81 / 60 / 2, 0.02));
    for (const char* exact : {"ball.x", "ball.y", "ball.qw", "ball.kinetic_energy", "spray.vy"})
        CHECK(report["quantities"][exact]["order"].is_null());
    CHECK(report["objects"]["ball"]["verdict"] == "unchanged");
    CHECK(report["verdict"] == "converges");
    CHECK_THAT(text, mentions("spray  position is off by about 0.08"));
}

TEST_CASE_METHOD(Studies,
                 "a spring, whose substeps the solver chooses, has second order and its true error") {
    const int frequency = GENERATE(5, 30, 60);
    scene.assignments = {"gravity=[0,0,0]"};
    const formats::Json found = study(
        bob("bob", R"("velocity": [1, 0, 0])") +
            R"(, "rail": {"type": "joint", "kind": "slider", "bodies": ["bob"], "axis": [1, 0, 0], "spring": {"stiffness": )" +
            std::to_string(frequency * frequency) + "}}",
        60)["quantities"]["bob.x"];
    CHECK(is_about(found["order"], 2, 0.1));
    CHECK(is_about(found["error"], std::abs(last_value("bob", "x", 60) - std::sin(frequency) / frequency),
                   0.1));
}

TEST_CASE_METHOD(Studies,
                 "a cloth's substeps are refined, although it would choose fewer in a shorter step") {
    scene.assignments = {std::string("objects.sheet.solver=") +
                         GENERATE("auto", "xpbd", "pbd", "explicit", "implicit")};
    const formats::Json found = study(
        R"("sheet": {"type": "cloth", "shape": {"type": "grid", "size": [1, 1], "resolution": [3, 3]}})",
        15)["quantities"]["sheet.y"];
    CHECK(is_about(found["order"], 1, 0.1));
    CHECK(is_about(found["error"], std::abs(last_value("sheet", "y", 15) + 9.81 / 32), 0.1));
}

TEST_CASE_METHOD(Studies, "a double pendulum converges at first, and then does not") {
    const std::string objects = bob("a", R"("position": [0.3, 0.1, 0])") + ',' +
                                bob("b", R"("position": [0.4, 0.4, 0])") + ',' +
                                hinge("top", R"("bodies": ["a"], "anchor": [0, 0, 0])") + ',' +
                                hinge("knee", R"("bodies": ["b", "a"], "anchor": [0.3, 0.1, 0])");
    CHECK(study(objects, 20)["objects"]["b"]["verdict"] == "converges");
    const formats::Json late = study(objects, GENERATE(500, 700));
    CHECK(late["verdict"] == "does_not_converge");
    CHECK(late["quantities"]["b.vx"]["error"].is_null());
    CHECK(late["objects"]["b"]["position"]["agrees_until"] > 20);
    CHECK(late["objects"]["b"]["position"]["agrees_until"] < 500);
    CHECK(late["quantities"]["knee.coordinate"]["changes"][0] <= pi);
}

TEST_CASE_METHOD(Studies, "what finer steps cannot refine is not said to converge") {
    const std::string crowd =
        R"("it": {"type": "crowd", "groups": {"all": {"spawn": {"type": "circle", "count": 1, "radius": 5}, "goal": "antipode"}}})";
    const std::string box =
        R"("it": {"type": "rigid", "shape": {"type": "box", "size": [1, 2, 3]}, "angular_velocity": [10, 20, 3]})";
    const auto verdict_with = [&](const std::string& object, const std::vector<std::string>& assignments) {
        scene.assignments = assignments;
        return study(object, 20)["verdict"];
    };
    CHECK(verdict_with(crowd, {}) == "not_refined");
    CHECK_THAT(text, mentions("NOT MEASURED"));
    CHECK(verdict_with(crowd, {"objects.it.solver=social_force"}) == "not_refined");
    CHECK(verdict_with(crowd, {"objects.it.solver=social_force", "time.steps_per_frame=4"}) == "converges");
    CHECK(verdict_with(box, {}) == "not_refined");
    CHECK(verdict_with(box, {"time.steps_per_frame=4"}) == "converges");
    CHECK(verdict_with(box, {"time.steps_per_frame=4", "rigid_solver=penalty"}) == "not_refined");
}

TEST_CASE_METHOD(Studies, "a scene that ends by itself is compared once it has ended in all runs") {
    scene.assignments = {"time.fps=10"};
    const formats::Json report =
        study(R"("people": {"type": "crowd", "solver": "orca", "stop_when_empty": true, "groups": {"all": {
        "spawn": {"type": "circle", "count": 3, "radius": 2}, "goal": {"type": "exit", "points": [[5, -1], [6, -1], [6, 1], [5, 1]]}}}})",
              1000);
    CHECK(report["frame"] < 200);
    CHECK(report["quantities"]["people.evacuation_time"]["changes"][1].is_number());
    CHECK(report["quantities"]["people.x"]["changes"][0].is_null());
}

TEST_CASE_METHOD(Studies, "a run that diverges is named, and the finer ones go on") {
    const formats::Json report = study(R"("sheet": {"type": "cloth", "pins": [{"vertices": [0]}],
        "shape": {"type": "grid", "size": [1, 1], "resolution": [3, 3]}, "solver": {"type": "explicit", "substeps": 3, "strain_limit": null}})",
                                       60);
    CHECK(report["verdict"] == "diverged");
    CHECK(report["runs"][0]["status"] == "diverged");
    CHECK(report["runs"][2]["status"] == "complete");
    CHECK(report["quantities"].empty());
}

TEST_CASE("rows match by id, whatever the sign of a quaternion and the whole turns of an angle") {
    std::mt19937 random(GENERATE(range(0, 20)));
    const auto table_with = [&](double shift, std::set<std::uint64_t>& ids) {
        formats::Table table{{{"x"}, {"qw"}, {"qx"}, {"angle"}}};
        for (std::uint64_t id = 0; id < 30; ++id) {
            if (id > 0 && random() % 3 == 0) continue;
            const double value = static_cast<double>(id), sign = random() % 2 == 0 ? 1 : -1;
            const double row[] = {value + shift * value, sign * std::cos(value), sign * std::sin(value),
                                  value + shift + 7.0 * static_cast<double>(random() % 3)};
            for (std::size_t column = 0; column < 4; ++column)
                table.columns[column].values.push_back(row[column]);
            table.ids.push_back(id);
            ids.insert(id);
        }
        return table;
    };
    std::set<std::uint64_t> of_a, of_b;
    const formats::Table a = table_with(0, of_a), b = table_with(0.25, of_b);
    std::vector<std::uint64_t> both;
    std::ranges::set_intersection(of_a, of_b, std::back_inserter(both));
    CHECK(batch::largest_differences(a, b, {{"angle", 7}}) ==
          batch::Differences{0.25 * static_cast<double>(both.back()), 0, 0, 0.25});
    CHECK(batch::count_unmatched_rows(std::array{&a, &b}) == of_a.size() + of_b.size() - 2 * both.size());
}

TEST_CASE("an error of any order is found from three values") {
    const double order = GENERATE(1.0, 2.0, 4.0);
    batch::ObjectWatch watch("it");
    for (int frame = 0; frame < 3; ++frame) {
        std::array<batch::ObjectFrame, batch::study_run_count> runs;
        for (int run = 0; run < 3; ++run)
            runs[run].table = {{{"x", {frame * (1 + 1e-3 * std::pow(0.5, run * order))}}}};
        watch.add(frame, runs);
    }
    const batch::Changes changes = watch.changes(2).motions.at(0).changes;
    CHECK(is_about(changes.order.value_or(0), order, 1e-9));
    CHECK(is_about(changes.error.value_or(0), 2e-3, 1e-9));
}

}  // namespace sim::test
