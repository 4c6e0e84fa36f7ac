#include "kernels/parallel/control_groups.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace sim {

std::vector<std::filesystem::path> control_groups(std::string_view controller,
                                                  const std::filesystem::path& root) {
    std::filesystem::path folder = root / "sys/fs/cgroup", group;
    // A line is "NUMBER:CONTROLLERS:GROUP". That of v2 names no controllers, and has those that v1 has not.
    std::ifstream file(root / "proc/self/cgroup");
    for (std::string number, controllers, path; std::getline(file, number, ':') &&
                                                std::getline(file, controllers, ':') &&
                                                std::getline(file, path);) {
        const bool is_of_v1 =
            (',' + controllers + ',').find(',' + std::string(controller) + ',') != path.npos;
        if (is_of_v1 || controllers.empty()) group = path;
        if (!is_of_v1) continue;
        folder /= controller;
        break;
    }
    // A container may have its own group mounted as the outermost, whatever the path says.
    std::vector<std::filesystem::path> folders{folder};
    for (const std::filesystem::path& part : group.relative_path()) {
        if (part == "..") break;
        folders.push_back(folder /= part);
    }
    return folders;
}

std::optional<int> control_group_cores(const std::filesystem::path& root) {
    std::optional<int> cores;
    for (const std::filesystem::path& group : control_groups("cpu", root)) {
        // No quota is "max" in v2, and -1 in v1.
        long long quota = 0, period = 0;
        if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
            std::ifstream(group / "cpu.cfs_quota_us") >> quota;
            if (quota > 0) std::ifstream(group / "cpu.cfs_period_us") >> period;
        }
        if (quota <= 0 || period <= 0) continue;
        const long long most = cores.value_or(std::numeric_limits<int>::max());
        cores = static_cast<int>(std::min(most, (quota + period - 1) / period));
    }
    return cores;
}

}  // namespace sim
