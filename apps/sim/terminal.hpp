// Everything that the program says on stderr: notices, errors and the progress bar.
#pragma once

#include <memory>
#include <string>

#include "batch/monitor.hpp"
#include "batch/stopwatch.hpp"

namespace spdlog {
class logger;
}

namespace sim::app {

enum class Verbosity { quiet, normal, verbose };

class Terminal : public batch::Monitor {
public:
    Terminal();
    ~Terminal() override;

    void set_verbosity(Verbosity verbosity);
    bool is_quiet() const;

    void error(const std::string& text);
    /// Shown even with --quiet.
    void warning(const std::string& text) override;
    void notice(const std::string& text) override;
    void say(const std::string& text);
    /// Shown with --verbose.
    void detail(const std::string& text) override;
    /// Shown on a terminal only.
    void progress(std::size_t done, std::size_t total, const char* unit) override;
    void clear_progress();

private:
    std::unique_ptr<spdlog::logger> log_;
    bool draws_progress_ = false;
    bool progress_is_drawn_ = false;
    std::string unit_;
    std::size_t done_at_start_ = 0;
    batch::Stopwatch since_start_, since_drawn_;
};

/// "850 ms", "12.3 s", "4 min 5 s" or "2 h 10 min".
std::string format_duration(double seconds);

}  // namespace sim::app
