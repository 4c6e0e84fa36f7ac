// `sim converge`: a scene with its own steps, and with two and four times as many, side by side in memory.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "batch/converge/changes.hpp"
#include "batch/monitor.hpp"
#include "scene/files/assets.hpp"
#include "scene/keys/source.hpp"

namespace sim::batch {

/// The run with the scene's own steps, or a finer one.
struct StudyRun {
    int steps_per_frame = 1;
    scene::Source source;
    std::vector<std::string> settings;  ///< PATH=VALUE, by which it differs from the first
};

using StudyRuns = std::array<StudyRun, study_run_count>;

/// A solver that chooses its substeps would choose fewer in a shorter step, and be no finer for it. So the
/// finer runs are given all that was chosen in the first. If that is chosen anew in each step, this simulates
/// the scene to find out. Throws InputError.
StudyRuns plan_study(const scene::Source& source, scene::Assets& assets, Monitor& monitor);

struct Study {
    int frame = -1;  ///< the last, which is the same for all runs
    double time = 0;
    std::array<std::string, study_run_count> divergences;  ///< empty for a run that has reached it
    std::vector<ObjectChanges> objects;                    ///< those that can move; none if a run diverged

    bool has_diverged() const { return !std::ranges::all_of(divergences, &std::string::empty); }
};

/// A scene that can end by itself goes on until it has ended in all runs. Throws InputError.
Study run_study(const StudyRuns& runs, scene::Assets& assets, Monitor& monitor);

}  // namespace sim::batch
