// One picture of all the runs of a sweep.
#pragma once

#include <deque>

#include "render/pictures.hpp"

namespace sim::render {

/// Gives the row's label, and "PATH = VALUE" for each varied path that it does not leave blank,
/// but for `left_out`.
std::vector<std::string> varied_values(const SweepTable& table, const std::vector<std::string>& row,
                                       std::string_view left_out = {});

/// The frame to show of each of some runs of a sweep: its last, or that of --at.
struct SweepPanels {
    /// Leaves out, with a notice, the runs that failed or are missing. Throws InputError if that is all of
    /// them.
    SweepPanels(const SweepTable& table, std::span<const int> wanted_rows, const RenderOptions& options,
                Notify notify);
    SweepPanels(const SweepPanels&) = delete;

    bool are_images() const;

    std::deque<Recording> recordings;
    std::vector<FrameSelection> selections;
    std::vector<Panel> panels;
    std::vector<int> rows;  ///< of the table, one for each panel
};

/// The last frame of each run, captioned with the run's values, under one camera.
formats::Image draw_sweep_sheet(const formats::SweepFolder& folder, const RenderOptions& options,
                                Notify notify);

}  // namespace sim::render
