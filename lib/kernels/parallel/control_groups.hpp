// The control groups by which Linux limits a container, a service or a cluster's job.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace sim {

/// The folders in which a controller, such as "memory", may limit this process: those of its own group and of
/// each around it, v1 or v2. Some may not exist. /proc and /sys are looked for in `root`.
std::vector<std::filesystem::path> control_groups(std::string_view controller,
                                                  const std::filesystem::path& root);

/// The tightest quota of processor time, in cores, rounded up.
std::optional<int> control_group_cores(const std::filesystem::path& root = "/");

}  // namespace sim
