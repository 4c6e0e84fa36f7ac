// How a resumed sweep knows its finished runs without building their scenes.
//
// A resolved scene holds automatic choices, which only building makes. So the sweep's checksums.sim has a
// seal for each finished run, which ties what its folder says to the settings as they were before building.
#pragma once

#include "batch/sweep/results.hpp"
#include "scene/world.hpp"

namespace sim::batch {

/// Stands for this version, the settings with their defaults, and the assets, however a scene spells them.
Fingerprint fingerprint_of_settings(scene::Contents& unbuilt);

std::uint64_t seal_of(Fingerprint settings, const RunOutcome& outcome);

/// The name under which a run's seal is listed.
std::filesystem::path sealed_name(int run);

/// Whether the folder holds all that the run wrote, unchanged, and nothing in the way or left half written.
bool is_untouched(const formats::RunFolder& folder, const formats::Manifest& manifest);

}  // namespace sim::batch
