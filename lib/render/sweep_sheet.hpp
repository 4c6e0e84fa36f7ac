// One picture of all the runs of a sweep.
#pragma once

#include "formats/images/image.hpp"
#include "render/stage/options.hpp"

namespace sim::render {

/// The last frame of each run, captioned with the run's values, under one camera.
formats::Image draw_sweep_sheet(const formats::SweepFolder& folder, const RenderOptions& options,
                                Notify notify);

}  // namespace sim::render
