#include "kernels/parallel/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <utility>

#include "kernels/parallel/team.hpp"

namespace sim {
namespace {

/// What this thread's parallel loops run on.
struct Pool {
    Team* team = nullptr;
    bool serial = false;
};
thread_local Pool pool;

class PoolScope {
public:
    explicit PoolScope(Pool inner) : outer_(std::exchange(pool, inner)) {}
    PoolScope(const PoolScope&) = delete;
    PoolScope& operator=(const PoolScope&) = delete;
    ~PoolScope() { pool = outer_; }

private:
    Pool outer_;
};

/// Containers limit processor time through this file rather than through the affinity mask.
std::optional<int> control_group_cores() {
    std::ifstream file("/sys/fs/cgroup/cpu.max");
    long quota = 0, period = 0;
    if (!(file >> quota >> period) || quota <= 0 || period <= 0) return std::nullopt;
    return static_cast<int>((quota + period - 1) / period);
}

}  // namespace

int available_cores() {
    const int cores = tbb::info::default_concurrency();
    return std::min(cores, control_group_cores().value_or(cores));
}

void with_threads(int threads, FunctionRef<void()> work) {
    const PoolScope scope({.serial = threads <= 1});
    if (threads <= 1) return work();
    std::optional<tbb::global_control> beyond_the_cores;
    if (threads > tbb::info::default_concurrency()) {
        beyond_the_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
    tbb::task_arena(threads).execute(work);
}

int thread_count() { return pool.serial ? 1 : tbb::this_task_arena::max_concurrency(); }

void parallel_blocks(std::size_t count, std::size_t grain, FunctionRef<void(std::size_t, std::size_t)> body) {
    const std::size_t blocks = (count + grain - 1) / grain;
    const auto block = [&](std::size_t index) { body(index * grain, std::min(count, (index + 1) * grain)); };
    if (blocks <= 1 || pool.serial) {
        for (std::size_t index = 0; index < blocks; ++index) block(index);
    } else if (Team* team = pool.team) {
        const PoolScope nested_loops({.serial = true});
        team->run(static_cast<std::uint32_t>(blocks), block);
    } else {
        // Isolated, so that a thread that waits here takes up no unrelated task, such as one that stands by.
        tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, blocks, block); });
    }
}

void with_threads_standing_by(FunctionRef<void()> work) {
    const int size = thread_count();
    if (size == 1 || pool.team != nullptr) return work();
    tbb::this_task_arena::isolate([&] {
        Team team(size);
        tbb::task_group members;
        for (int member = 1; member < size; ++member) {
            members.run([&team, member] {
                const PoolScope nested_loops({.serial = true});
                team.stand_by(member);
            });
        }
        std::exception_ptr failure;
        try {
            const PoolScope scope({.team = &team});
            work();
        } catch (...) {
            failure = std::current_exception();
        }
        team.dismiss();
        members.wait();
        if (failure) std::rethrow_exception(failure);
    });
}

}  // namespace sim
