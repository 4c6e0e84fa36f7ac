#include "kernels/parallel/team.hpp"

#include <cassert>
#include <optional>
#include <thread>

namespace sim {
namespace {

template <class Condition>
void spin_until(const Condition& holds) {
    for (int spins = 0; !holds(); ++spins) {
        if (spins > 1000) std::this_thread::yield();
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    }
}

/// The owner takes from the front of a share and others from the back, so that they meet as late as possible.
std::optional<std::uint32_t> take_block(std::atomic<std::uint64_t>& range, bool from_front) {
    constexpr std::uint64_t one_from_back = std::uint64_t{1} << 32;
    std::uint64_t seen = range.load(std::memory_order_relaxed);
    while (true) {
        const auto first = static_cast<std::uint32_t>(seen), end = static_cast<std::uint32_t>(seen >> 32);
        if (first >= end) return std::nullopt;
        if (range.compare_exchange_weak(seen, from_front ? seen + 1 : seen - one_from_back,
                                        std::memory_order_acquire)) {
            return from_front ? first : end - 1;
        }
    }
}

}  // namespace

void Team::run(std::uint32_t count, FunctionRef<void(std::size_t)> block) {
    assert(unfinished_.load(std::memory_order_relaxed) == 0);
    block_ = &block;
    unfinished_.store(count, std::memory_order_relaxed);
    const std::uint64_t size = shares_.size();
    const auto start_of = [&](std::uint64_t member) { return (count * member + size - 1) / size; };
    for (std::uint64_t member = 0; member < size; ++member) {
        shares_[member].range.store(start_of(member) | start_of(member + 1) << 32, std::memory_order_release);
    }
    loops_started_.fetch_add(1, std::memory_order_release);
    work(0);
    spin_until([&] { return unfinished_.load(std::memory_order_acquire) == 0; });
}

void Team::stand_by(int member) {
    std::uint64_t loops_seen = 0;
    while (!dismissed_.load(std::memory_order_acquire)) {
        loops_seen = loops_started_.load(std::memory_order_acquire);
        work(member);
        spin_until([&] {
            return loops_started_.load(std::memory_order_relaxed) != loops_seen ||
                   dismissed_.load(std::memory_order_relaxed);
        });
    }
}

void Team::work(int member) {
    std::uint32_t finished = 0;
    for (std::size_t turn = 0; turn < shares_.size(); ++turn) {
        Share& share = shares_[(member + turn) % shares_.size()];
        while (const auto index = take_block(share.range, turn == 0)) {
            (*block_)(*index);
            ++finished;
        }
    }
    if (finished > 0) unfinished_.fetch_sub(finished, std::memory_order_release);
}

}  // namespace sim
