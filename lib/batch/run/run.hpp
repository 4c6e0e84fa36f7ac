// The main job: a scene in, a run folder out.
#pragma once

#include <filesystem>
#include <string>

#include "batch/monitor.hpp"
#include "formats/manifest.hpp"
#include "scene/assets.hpp"
#include "scene/source.hpp"

namespace sim::batch {

struct RunOptions {
    std::filesystem::path out;
    int threads = 1;
    bool resume = false;
    double checkpoint_seconds = 30;  ///< of wall time between checkpoints
};

/// The times are wall times of this process, on the thread that steps.
struct RunSummary {
    formats::Manifest manifest;  ///< complete, interrupted or diverged
    int first_frame = 0;         ///< the first that this process computed
    double load_seconds = 0;
    double step_seconds = 0;   ///< inside the solvers
    double write_seconds = 0;  ///< on statistics, snapshots and checkpoints, and waiting for the writers
    double total_seconds = 0;
};

/// Throws InputError before anything on disk has changed. Any other exception, such as OutputError, leaves
/// the run marked as failed, and able to be resumed.
RunSummary run(const scene::Source& source, scene::Assets& assets, const RunOptions& options,
               Monitor& monitor);

}  // namespace sim::batch
