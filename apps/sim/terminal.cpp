#include "terminal.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

namespace sim::app {
namespace {

std::size_t terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Terminal::Terminal()
    : log_(std::make_unique<spdlog::logger>("sim", std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
    log_->set_pattern("%v");
    set_verbosity(Verbosity::normal);
}

Terminal::~Terminal() { clear_progress(); }

void Terminal::set_verbosity(Verbosity verbosity) {
    constexpr spdlog::level::level_enum levels[] = {spdlog::level::err, spdlog::level::info,
                                                    spdlog::level::debug};
    log_->set_level(levels[static_cast<int>(verbosity)]);
    draws_progress_ = verbosity != Verbosity::quiet && isatty(STDERR_FILENO) != 0;
}

bool Terminal::is_quiet() const { return !log_->should_log(spdlog::level::info); }

void Terminal::error(const std::string& text) {
    clear_progress();
    log_->log(spdlog::level::err, spdlog::string_view_t(text));
}

void Terminal::warning(const std::string& text) { error("warning: " + text); }

void Terminal::notice(const std::string& text) {
    clear_progress();
    log_->log(spdlog::level::warn, spdlog::string_view_t("note: " + text));
}

void Terminal::say(const std::string& text) {
    clear_progress();
    log_->log(spdlog::level::info, spdlog::string_view_t(text));
}

void Terminal::detail(const std::string& text) {
    clear_progress();
    log_->log(spdlog::level::debug, spdlog::string_view_t(text));
}

void Terminal::progress(std::size_t done, std::size_t total, const char* unit) {
    constexpr double seconds_between_drawings = 0.1;
    constexpr std::size_t bar_width = 30;
    if (!draws_progress_ || total == 0) return;
    if (unit != unit_) {
        unit_ = unit;
        done_at_start_ = done;
        since_start_.restart();
        since_drawn_.restart();
    }
    if (since_drawn_.seconds() < seconds_between_drawings) return;
    since_drawn_.restart();
    const std::size_t filled = std::min(bar_width, bar_width * done / total);
    std::string line = '[' + std::string(filled, '#') + std::string(bar_width - filled, '-') + "] " +
                       std::to_string(done) + '/' + std::to_string(total) + ' ' + unit;
    if (done > done_at_start_ && done <= total) {
        const double seconds_each = since_start_.seconds() / static_cast<double>(done - done_at_start_);
        line += ", " + format_duration(seconds_each * static_cast<double>(total - done)) + " left";
    }
    std::fprintf(stderr, "\r%s\x1b[K", line.substr(0, terminal_width() - 1).c_str());
    progress_is_drawn_ = true;
}

void Terminal::clear_progress() {
    if (progress_is_drawn_) std::fputs("\r\x1b[K", stderr);
    progress_is_drawn_ = false;
}

std::string format_duration(double seconds) {
    const auto whole = static_cast<long long>(seconds);
    char text[64];
    if (seconds < 0.9995) {
        std::snprintf(text, sizeof text, "%.3g ms", seconds * 1000);
    } else if (seconds < 60) {
        std::snprintf(text, sizeof text, "%.1f s", seconds);
    } else if (seconds < 3600) {
        std::snprintf(text, sizeof text, "%lld min %lld s", whole / 60, whole % 60);
    } else {
        std::snprintf(text, sizeof text, "%lld h %lld min", whole / 3600, whole % 3600 / 60);
    }
    return text;
}

}  // namespace sim::app
