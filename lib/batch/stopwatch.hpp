// Wall time, which never reaches a run folder.
#pragma once

#include <chrono>

namespace sim::batch {

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
    void restart() { start_ = Clock::now(); }
    /// The seconds so far, and a restart.
    double take() {
        const double taken = seconds();
        restart();
        return taken;
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace sim::batch
