#include "batch/monitor.hpp"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace sim::batch {
namespace {

std::atomic<int> first_signal{0};
std::atomic<std::int64_t> first_signal_milliseconds{0};
std::atomic<int> scopes_with_nothing_to_save{0};

[[noreturn]] void exit_for(int signal) {
    constexpr int status_of_signals = 128;
    std::_Exit(status_of_signals + signal);
}

void on_stop_signal(int signal) {
    if (scopes_with_nothing_to_save > 0) exit_for(signal);
    // Terminals, `timeout` and schedulers send one request along several routes, which is no impatience.
    constexpr std::int64_t same_request_milliseconds = 1000;
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const std::int64_t milliseconds = std::int64_t{now.tv_sec} * 1000 + now.tv_nsec / 1'000'000;
    if (first_signal == 0) {
        first_signal_milliseconds = milliseconds;
        first_signal = signal;
    } else if (milliseconds - first_signal_milliseconds >= same_request_milliseconds) {
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
}

}  // namespace

void catch_stop_signals() {
    for (const int signal : {SIGINT, SIGTERM}) {
        struct sigaction action {};
        sigaction(signal, nullptr, &action);
        if (action.sa_handler == SIG_IGN) continue;
        action.sa_handler = on_stop_signal;
        action.sa_flags = SA_RESTART;
        sigaction(signal, &action, nullptr);
    }
}

int stop_signal() { return first_signal; }

NothingToSave::NothingToSave() {
    ++scopes_with_nothing_to_save;
    if (first_signal != 0) exit_for(first_signal);
}

NothingToSave::~NothingToSave() { --scopes_with_nothing_to_save; }

}  // namespace sim::batch
