// The limits of a container, as files under a root of the test's own.
#include "batch/run/memory.hpp"

#include <csignal>

#include "batch/sweep/sweep.hpp"
#include "batch/sweep/workers.hpp"
#include "formats/output_file.hpp"
#include "kernels/parallel/control_groups.hpp"
#include "kernels/parallel/parallel.hpp"
#include "runs.hpp"

namespace sim::test {
namespace {

struct Container {
    Container() { put("proc/meminfo", "MemTotal: 90000000 kB\nMemAvailable: 80000000 kB\nSwapFree: 0 kB\n"); }

    void put(const std::string& name, const std::string& text) const {
        formats::make_folder((root() / name).parent_path());
        formats::write_file(root() / name, text);
    }
    std::filesystem::path root() const { return folder.path(); }

    TemporaryFolder folder;
};

/// What tasks 1 and then 0 return, or how they end, in one worker at a time.
std::vector<std::string> results_of(FunctionRef<std::string(int)> work) {
    std::vector<std::string> results;
    const auto note = [&](const batch::TaskResult& result) {
        results.push_back(result.text);
        return true;
    };
    batch::Monitor monitor;
    batch::run_in_workers(std::vector{1, 0}, 1, work, note, monitor);
    return results;
}

}  // namespace

TEST_CASE_METHOD(Container, "without a quota, the machine's memory and cores count") {
    put("proc/self/cgroup", "0::/a\n");
    put("sys/fs/cgroup/a/memory.max", "max\n");
    put("sys/fs/cgroup/a/cpu.max", "max 100000\n");
    CHECK(batch::physical_room(root()).left == 80000000.0 * 1024);
    CHECK(batch::physical_room(root()).set_by == "the machine");
    CHECK_FALSE(control_group_cores(root()));
}

TEST_CASE_METHOD(Container, "the tightest quota of the v2 groups around the process counts") {
    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/memory.max", "30000000000\n");
    put("sys/fs/cgroup/job/memory.stat", "anon 19000000000\nfile 9000000000\nshmem 1000000000\n");
    put("sys/fs/cgroup/job/step/memory.max", "50000000000\n");
    put("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    put("sys/fs/cgroup/job/step/cpu.max", "800000 100000\n");
    CHECK(batch::physical_room(root()).left == 10e9);
    CHECK(control_group_cores(root()) == 3);
    put("proc/meminfo", "MemAvailable: 80000000 kB\nSwapFree: 9000000 kB\n");
    put("sys/fs/cgroup/job/memory.swap.max", "2000000000\n");
    CHECK(batch::physical_room(root()).left == 12e9);
}

TEST_CASE_METHOD(Container, "a v1 quota counts, also where a container mounts its group as the outermost") {
    put("proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n0::/\n");
    const std::string group = GENERATE("", "docker/ab/");
    put("sys/fs/cgroup/memory/docker/memory.limit_in_bytes", "9223372036854771712\n");
    put("sys/fs/cgroup/memory/" + group + "memory.limit_in_bytes", "30000000000\n");
    put("sys/fs/cgroup/memory/" + group + "memory.stat", "rss 1\ntotal_cache 5\ntotal_rss 20000000000\n");
    put("sys/fs/cgroup/cpu/docker/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/" + group + "cpu.cfs_quota_us", "50000\n");
    put("sys/fs/cgroup/cpu/" + group + "cpu.cfs_period_us", "100000\n");
    CHECK(batch::physical_room(root()).left == 10e9);
    CHECK(control_group_cores(root()) == 1);
}

#ifdef __linux__
TEST_CASE_METHOD(Container, "work that fills the quota is ended, and work within it is not") {
    put("proc/self/cgroup", "0::/\n");
    const auto fill = [&](int is_too_much) {
        put("sys/fs/cgroup/memory.max", is_too_much != 0 ? "30000000" : "30000000000");
        const batch::MemoryWatch watch("scene.json", root());
        // NOLINTNEXTLINE(bugprone-string-constructor): it is meant to be large
        const std::string filled(100'000'000, 'x');
        if (is_too_much != 0) std::this_thread::sleep_for(std::chrono::minutes(1));
        return filled.substr(filled.find_first_not_of('y'), 1);
    };
    CHECK(results_of(fill) == std::vector<std::string>{"out of memory", "x"});
}

TEST_CASE_METHOD(Container, "a sweep has no more runs side by side than fit in the quota, unless told to") {
    put("proc/self/cgroup", "0::/\n");
    put("scene.json", small_scene);
    batch::SweepOptions options{
        .scene = {root() / "scene.json"}, .axes = {{.text = "seed=1,2"}}, .system_root = root()};
    options.scene.frames = "1";
    options.run.out = root() / "out";
    const auto jobs_with_room_for = [&](long bytes) {
        constexpr long used = 100'000'000'000;
        put("sys/fs/cgroup/memory.stat", "anon " + std::to_string(used));
        put("sys/fs/cgroup/memory.max", std::to_string(used + bytes));
        batch::Monitor monitor;
        const batch::SweepSummary summary = batch::sweep(options, monitor);
        CHECK(summary.runs_by_status == std::map<std::string, int>{{"complete", 2}});
        return summary.parallelism.jobs;
    };
    CHECK(jobs_with_room_for(50'000'000'000) == std::min(2, available_cores()));
    CHECK(jobs_with_room_for(1'000'000) == 1);
    options.jobs = 2;
    CHECK(jobs_with_room_for(1'000'000) == 2);
}
#endif

TEST_CASE("a worker that has nothing to save ends at a signal, and another goes on to save") {
    const auto work = [](int is_loading) {
        std::signal(SIGTERM, SIG_DFL);
        batch::catch_stop_signals();
        std::optional<batch::NothingToSave> loading;
        if (is_loading != 0) loading.emplace();
        std::raise(SIGTERM);
        return std::to_string(batch::stop_signal());
    };
    CHECK(results_of(work) == std::vector<std::string>{"exit status 143", "15"});
}

}  // namespace sim::test
