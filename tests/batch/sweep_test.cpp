#include "batch/sweep/sweep.hpp"

#include <unistd.h>

#include <csignal>

#include "batch/shell.hpp"
#include "batch/sweep/seals.hpp"
#include "batch/sweep/slurm.hpp"
#include "batch/sweep/values.hpp"
#include "batch/sweep/workers.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "runs.hpp"
#include "scene/loader.hpp"

namespace sim::test {

TEST_CASE("values are lists, JSON or ranges, with short decimals where those are meant") {
    const auto [text, wanted] = GENERATE(table<std::string, std::string>({
        {"1, .5,wool,true", R"([1, 0.5, "wool", true])"},
        {"[[0,1,0],[0,2,0]]", "[[0, 1, 0], [0, 2, 0]]"},
        {"[0,1],[0,2]", "[[0, 1], [0, 2]]"},
        {R"("a,b",{"type":"c"})", R"(["a,b", {"type": "c"}])"},
        {"-1..1,7..6", "[-1, 0, 1, 7, 6]"},
        {"../a.obj", R"(["../a.obj"])"},
        {"lin:0:0.8:5", "[0, 0.2, 0.4, 0.6, 0.8]"},
        {"lin:-0.3:0.6:4", "[-0.3, 0, 0.3, 0.6]"},
        {"lin:0:1:4", "[0, 0.3333333333333333, 0.6666666666666666, 1]"},
        {"log:1e-6:1e-2:5", "[1e-6, 1e-5, 1e-4, 1e-3, 1e-2]"},
        {"log:-8:-1:4", "[-8, -4, -2, -1]"},
    }));
    CHECK('[' + formats::listed(batch::parse_values(text, "")) + ']' == scene::value_as_json(wanted));
}

TEST_CASE("bad values are refused") {
    const std::string text = GENERATE("", "1,,2", "[]", "[1,2", "0.5..3", "0..1e12", "lin:0:1", "lin:0:1:1",
                                      "lin:0:1:2.5", "lin:0:nan:3", "log:0:1:3", "log:-1:1:3");
    CHECK_THROWS_WITH(batch::parse_values(text, "--vary x"), mentions("--vary x: "));
}

TEST_CASE_METHOD(Runs, "a plan is the product of its axes, the last changing fastest") {
    using Kind = batch::AxisFlag::Kind;
    formats::write_file(at("runs.csv"), "a.b;c\n0,5;TRUE\n1,5;wool\n");
    const batch::SweepPlan plan({{Kind::table, at("runs.csv")}, {Kind::vary, "seed=4..6"}});
    CHECK(plan.run_count() == 6);
    CHECK(plan.title(1) == "run 1 (a.b=0.5, c=true, seed=5)");
    CHECK(plan.title(3) == "run 3 (a.b=1.5, c=\"wool\", seed=4)");

    const auto refusal = [](const std::vector<batch::AxisFlag>& flags) { return batch::SweepPlan(flags); };
    formats::write_file(at("latin.csv"), "c\nW\xFCrfel\n");
    CHECK_THROWS_WITH(refusal({{Kind::table, at("latin.csv")}}),
                      mentions("latin.csv:2: this file is not in UTF-8"));
    CHECK_THROWS_WITH(refusal({{Kind::vary, "c=W\xFCrfel"}}), mentions("this text is not in UTF-8"));
    CHECK_THROWS_WITH(refusal({{Kind::table, at("runs.csv")}, {Kind::vary, "c=1"}}),
                      mentions("varied twice"));
    CHECK_THROWS_WITH(refusal({{Kind::vary, "a=1..2000"}, {Kind::vary, "b=1..2000"}}), mentions("at most"));
    CHECK_THROWS_WITH(refusal({{Kind::vary, "a.b=1"}, {Kind::vary, "a=1"}}), mentions("a would replace a.b"));
    CHECK(refusal({{Kind::vary, "a=1"}, {Kind::vary, "a.b=1"}, {Kind::vary, "a.bc=1"}}).columns().size() ==
          3);
    CHECK_THROWS_WITH(refusal({{Kind::vary, "a..b=1"}}), mentions("not a path"));
    for (const char* shard : {"3/3", "-1/3", "1", "1/2/3", "0/0", "a/b"}) {
        CHECK_THROWS_AS(batch::parse_shard(shard), InputError);
    }
}

TEST_CASE_METHOD(Runs, "labels stay text, and a blank cell overrides nothing") {
    using Kind = batch::AxisFlag::Kind;
    formats::write_file(at("a.csv"), "Label;a;b\n007;1;\n=1+1, or so;;\n;2;x\n");
    formats::write_file(at("b.csv"), "label\nwet\n");
    const batch::SweepPlan plan({{Kind::table, at("a.csv")}, {Kind::table, at("b.csv")}});
    using Cells = std::vector<std::string>;
    CHECK(plan.columns() == Cells{"a", "b", "label"});
    CHECK(plan.cells(0) == Cells{"1", "", "007 wet"});
    CHECK(plan.cells(1) == Cells{"", "", "\"'=1+1, or so wet\""});
    CHECK(plan.cells(2) == Cells{"2", "x", "wet"});
    CHECK(plan.title(0) == "run 0 (\"007 wet\", a=1)");
    CHECK(plan.overrides(1).empty());
}

TEST_CASE("the settings of every example have a fingerprint before they are built") {
    std::set<batch::Fingerprint> seen;
    scene::Assets assets;
    for (const auto& entry : std::filesystem::directory_iterator(SIM_SOURCE_DIR "/scenes")) {
        if (entry.path().extension() != ".json") continue;
        const auto fingerprint = [&] {
            scene::Contents unbuilt = scene::read_unbuilt(scene::read_source(entry.path()), assets);
            return batch::fingerprint_of_settings(unbuilt);
        };
        CHECK(seen.insert(fingerprint()).second);
        CHECK(seen.contains(fingerprint()));
    }
    CHECK(seen.size() > 1);
}

TEST_CASE("jobs and threads together stay within the cores") {
    for (int runs = 1; runs <= 20; ++runs) {
        for (const std::optional<int> given : {std::optional<int>(), std::optional(1), std::optional(3)}) {
            for (const batch::Parallelism shared :
                 {batch::share_cores(16, runs, given, {}), batch::share_cores(16, runs, {}, given)}) {
                CHECK(shared.jobs * shared.threads <= 16);
                CHECK(shared.jobs <= runs);
            }
        }
    }
    CHECK(batch::share_cores(16, 100, {}, {}).jobs == 16);
    CHECK(batch::share_cores(16, 2, {}, {}).threads == 8);
}

TEST_CASE("a task that crashes its worker is reported, and the others are done") {
    const std::vector tasks{0, 1, 2, 3, 4, 5, 6};
    const auto work = [](int task) {
        if (task == 1 || task == 2) {
            std::signal(SIGSEGV, SIG_DFL);
            std::raise(SIGSEGV);
        }
        if (task == 6) _exit(9);
        return std::string(100'000 * static_cast<std::size_t>(task), 'a');
    };
    std::map<int, std::string> results;
    batch::Monitor monitor;
    const auto note = [&](const batch::TaskResult& result) {
        results[result.task] = result.crashed ? result.text : std::to_string(result.text.size());
        return true;
    };
    batch::run_in_workers(tasks, 2, work, note, monitor);
    CHECK(results.size() == tasks.size());
    CHECK_THAT(results[2], mentions("Segmentation fault"));
    CHECK(results[5] == "500000");
    CHECK(results[6] == "exit status 9");
}

TEST_CASE("a worker's report comes back whole, whatever bytes its messages hold") {
    const batch::RunReport report = batch::read_report({.text = batch::report_on([](batch::RunReport& own) {
                                                            own.figures.disk_bytes = 0.1;
                                                            own.inputs = {" a b.obj "};
                                                            own.notices = {"one", "two\nlines"};
                                                            throw InputError("caf\xE9.obj", 3, "wrong");
                                                        })});
    CHECK(report.verdict == batch::RunReport::Verdict::bad_input);
    CHECK(report.cause == "caf\xE9.obj:3: wrong");
    CHECK(report.figures.disk_bytes == 0.1);
    CHECK(report.inputs == std::vector<std::string>{" a b.obj "});
    CHECK(report.notices == std::vector<std::string>{"one", "two\nlines"});
}

TEST_CASE("any text reaches a program through the shell as it is") {
    const std::string text =
        GENERATE("", "a b", "it's", "\"$HOME\" `true` $(true); * ~ \\ %s", "a=b", "-x=[1]\ny");
    CHECK(batch::run_program({"printf", "<%s>", text}).output == '<' + text + '>');
    CHECK(batch::run_program({"cat"}, text).output == text);
}

TEST_CASE("tasks are listed as ranges") { CHECK(batch::format_ranges({0, 1, 2, 5, 7, 8}) == "0-2,5,7-8"); }

}  // namespace sim::test
