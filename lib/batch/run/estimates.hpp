// How much disk and memory a run will take, judged from its world before the first frame.
#pragma once

#include <filesystem>

#include "batch/monitor.hpp"
#include "scene/world.hpp"

namespace sim::batch {

/// The bytes of the whole run folder.
double estimate_disk_bytes(scene::World& world);

/// The most that this process would hold in a run. Takes a step, after which the world is of no more use.
double estimate_memory_bytes(scene::World& world, int threads);

/// The least that the elements which are yet to be born will take: their state, and its copy in a checkpoint.
double estimate_unborn_bytes(const scene::World& world);

/// Warns if the disk of `folder`, which need not exist yet, has less room. That is no refusal,
/// because a scene may end early and a file system may compress.
void warn_of_a_small_disk(const std::filesystem::path& folder, double needed_bytes, Monitor& monitor);

}  // namespace sim::batch
