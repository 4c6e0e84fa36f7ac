// What `sim check` says about a scene, and `--json` about a run.
#pragma once

#include <string>

#include "scene/world.hpp"

namespace sim::batch {

/// The frames, the assets, each object's facts, and estimates of memory and disk.
struct Description {
    std::string json;
    std::string text;  ///< the same for a person to read
    double memory_bytes = 0;
};

/// Describes a run on so many threads. The world is of no more use afterwards.
Description describe(scene::World& world, int threads);

struct RunSummary;

/// Gives what `--json` prints.
std::string summary_as_json(const RunSummary& run, int threads);

}  // namespace sim::batch
