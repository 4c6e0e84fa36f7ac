// Runs in a temporary folder, which can be stopped at a chosen frame.
#pragma once

#include <limits>
#include <utility>

#include "batch/run/run.hpp"
#include "batch/scene_flags.hpp"
#include "support/catch.hpp"
#include "support/folders.hpp"
#include "support/temporary_folder.hpp"

namespace sim::test {

class StoppingMonitor : public batch::Monitor {
public:
    void notice(const std::string& text) override { notices += text + '\n'; }
    void progress(std::size_t done, std::size_t /*total*/, const char* /*unit*/) override {
        if (done == crash_at) throw std::runtime_error("a crash");
        has_arrived_ = done >= stop_at;
    }
    bool wants_stop() override { return has_arrived_; }

    std::size_t stop_at = std::numeric_limits<std::size_t>::max();
    std::size_t crash_at = std::numeric_limits<std::size_t>::max();
    std::string notices;

private:
    bool has_arrived_ = false;
};

/// Runs `scene`, which is the small one at first, with `options` and under `monitor`.
struct Runs {
    Runs() { formats::write_file(scene.file, small_scene); }

    std::filesystem::path at(const std::string& name) const { return temporary.path() / name; }

    /// The monitor is a new one afterwards, and its notices are kept here.
    batch::RunSummary run(const std::string& folder, int frames) {
        scene.frames = std::to_string(frames);
        options.out = at(folder);
        scene::Assets assets;
        StoppingMonitor used = std::exchange(monitor, {});
        batch::RunSummary summary = batch::run(scene.source(), assets, options, used);
        notices = used.notices;
        return summary;
    }

    batch::RunSummary resume(const std::string& folder, int frames) {
        options.resume = true;
        return run(folder, frames);
    }

    TemporaryFolder temporary;
    batch::SceneFlags scene{at("scene.json")};
    batch::RunOptions options;
    StoppingMonitor monitor;
    std::string notices;
};

}  // namespace sim::test
