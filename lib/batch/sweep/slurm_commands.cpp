#include "batch/sweep/slurm_commands.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <limits>
#include <optional>
#include <thread>

#include "formats/errors.hpp"
#include "formats/text.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): POSIX has it in no header

namespace sim::batch {
namespace {

/// The other SBATCH_ variables, such as an account or a partition, are meant for this job too.
bool gets_in_the_way(std::string_view variable, const std::string& program) {
    if (program == "sbatch") return variable == "SBATCH_ARRAY_INX" || variable == "SBATCH_WAIT";
    return variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_") ||
           variable.starts_with("SCONTROL_") || variable == "SLURM_CLUSTERS";
}

/// The number after `name` and an equals sign, in what `scontrol show config` prints.
std::optional<int> slurm_setting(const std::string& settings, const std::string& name) {
    const std::size_t found = settings.find(name);
    const std::size_t start =
        found == settings.npos ? found : settings.find_first_not_of(" =", found + name.size());
    int value = 0;
    if (start == settings.npos ||
        std::from_chars(&settings[start], settings.data() + settings.size(), value).ec != std::errc()) {
        return std::nullopt;
    }
    return value;
}

/// As sbatch takes them: from its last such argument, or else from the environment. "" is the usual one.
std::vector<std::string> chosen_clusters(const std::vector<std::string>& arguments) {
    std::string names;
    for (const char* variable : {"SLURM_CLUSTERS", "SBATCH_CLUSTERS"}) {
        if (const char* value = std::getenv(variable)) names = value;
    }
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string& word = arguments[index];
        if (word == "-M" || word == "--clusters" || word == "--cluster") {
            if (++index < arguments.size()) names = arguments[index];
        } else if (word.starts_with("--clusters=") || word.starts_with("--cluster=")) {
            names = word.substr(word.find('=') + 1);
        } else if (word.starts_with("-M")) {
            names = word.substr(2);
        }
    }
    return names.empty() || names == "all" ? std::vector<std::string>{""} : formats::split_list(names, ',');
}

}  // namespace

ShellResult call_slurm(std::vector<std::string> words, const std::string& cluster, const std::string& input) {
    std::vector<std::string> start{"env"};
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view assignment(*entry);
        const std::string variable(assignment.substr(0, assignment.find('=')));
        if (gets_in_the_way(variable, words.front())) start.insert(start.end(), {"-u", variable});
    }
    if (!cluster.empty()) words.insert(words.begin() + 1, "--clusters=" + cluster);
    words.insert(words.begin(), start.begin(), start.end());
    return run_program(words, input);
}

ShellResult call_slurm_patiently(const std::vector<std::string>& words, const std::string& cluster) {
    constexpr int attempts = 5;
    std::chrono::milliseconds pause(250);
    for (int attempt = 1;; ++attempt, pause *= 2) {
        ShellResult result = call_slurm(words, cluster);
        if (result.succeeded || result.is_missing || attempt == attempts) return result;
        std::this_thread::sleep_for(pause);
    }
}

void require_harmless_sbatch_arguments(const std::vector<std::string>& arguments) {
    for (const std::string& word : arguments) {
        const std::string flag = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
        for (const char* own : {"--array", "-a", "--wait", "-W", "--quiet", "-Q", "--wrap"}) {
            if (flag != own) continue;
            throw InputError("--sbatch-arg " + word +
                             ": the sweep makes the array, needs its id and waits for it itself");
        }
    }
}

int slurm_array_limit(const std::vector<std::string>& sbatch_arguments) {
    int limit = std::numeric_limits<int>::max();
    for (const std::string& cluster : chosen_clusters(sbatch_arguments)) {
        const ShellResult settings = call_slurm_patiently({"scontrol", "show", "config"}, cluster);
        if (!settings.succeeded)
            throw InputError("--executor slurm: Slurm does not answer: " + settings.output);
        const int size = slurm_setting(settings.output, "MaxArraySize").value_or(0);
        limit = std::min({limit, size, slurm_setting(settings.output, "max_array_tasks").value_or(size)});
    }
    if (limit < 1)
        throw InputError("--executor slurm: the cluster allows no job arrays; use --shard instead");
    return limit;
}

}  // namespace sim::batch
