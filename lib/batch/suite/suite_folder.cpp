#include "batch/suite/suite_folder.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>

#include "formats/core/errors.hpp"
#include "formats/core/number_text.hpp"
#include "formats/core/text.hpp"
#include "formats/file.hpp"
#include "kernels/core/limits.hpp"

namespace sim::batch {
namespace {

/// A shell's completion gives the scene's path, which will do for its name.
bool names_scene(const std::string& glob, const std::string& name, const std::filesystem::path& file) {
    std::error_code error;
    return glob == name || glob == file.filename() || fnmatch(glob.c_str(), name.c_str(), 0) == 0 ||
           equivalent(glob, file, error);
}

int count_in_flag(const std::string& flag, const std::string& value, int least) {
    const double count = formats::parse_number(value, false).value_or(-1);
    if (count >= least && count <= limits::most_frames && count == std::floor(count))
        return static_cast<int>(count);
    throw InputError(flag + ' ' + value + ": expected a whole number from " + std::to_string(least) + " to " +
                     std::to_string(limits::most_frames));
}

/// `line` is a flag and its value, which may be in quotes as on a command line.
void read_suite_flag(const std::string& line, SuiteOptions& options) {
    const std::string flag = line.substr(0, line.find_first_of(" \t="));
    std::string value(formats::trim_blanks(line.substr(std::min(line.size(), flag.size() + 1))));
    if (value.size() > 1 && value.front() == value.back() && (value[0] == '\'' || value[0] == '"'))
        value = value.substr(1, value.size() - 2);
    if (value.find(" --") != value.npos) throw InputError("a line holds one flag");
    if (flag == "--atol") return options.rules.add_absolute(value);
    if (flag == "--rtol") return options.rules.add_relative(value);
    if (flag == "--ignore" && !value.empty()) return options.rules.add_ignored(value);
    if (flag == "--frames") {
        options.frames = count_in_flag(flag, value, 0);
    } else if (flag == "--rows") {
        options.rows = count_in_flag(flag, value, 1);
    } else if (line == "--subset") {
        options.rules.subset = true;
    } else {
        throw InputError(
            "expected --frames N, --rows N, --atol X, --rtol X, --ignore GLOB or --subset, not " +
            formats::excerpt(line));
    }
}

}  // namespace

SuiteFolder::SuiteFolder(std::filesystem::path root) : root_(std::move(root)) {
    if (std::error_code error; !is_directory(root_, error)) {
        throw InputError(root_.string() + (formats::is_present(root_)
                                               ? ": is not a folder; name the suite's, and then its scenes"
                                               : ": there is no such folder"));
    }
    formats::for_each_name(root_, [&](const std::string& entry) {
        const std::filesystem::path file = root_ / entry;
        std::error_code error;
        if (entry.starts_with('.') || formats::in_lower_case(file.extension().string()) != ".json" ||
            is_directory(file, error))
            return;
        if (const auto [other, is_new] = files_.emplace(file.stem().string(), file); !is_new)
            throw InputError(file.string() + " and " + other->second.string() + " would share a baseline");
    });
    if (files_.empty()) throw InputError(root_.string() + ": holds no scene NAME.json, so there is no test");
}

std::vector<SuiteScene> SuiteFolder::scenes(const std::vector<std::string>& globs) const {
    std::vector<SuiteScene> chosen;
    std::set<std::string> unused(globs.begin(), globs.end());
    for (const auto& [name, file] : files_) {
        bool is_chosen = globs.empty();
        for (const std::string& glob : globs) {
            if (!names_scene(glob, name, file)) continue;
            is_chosen = true;
            unused.erase(glob);
        }
        if (is_chosen) chosen.push_back({name, file, baselines_folder() / name});
    }
    if (!unused.empty())
        throw InputError(root_.string() + ": has no scene " + formats::excerpt(*unused.begin()));
    return chosen;
}

std::vector<std::string> SuiteFolder::baselines_without_scenes() const {
    std::vector<std::string> names;
    formats::for_each_name(baselines_folder(), [&](const std::string& name) {
        std::error_code error;
        if (!name.starts_with('.') && !files_.contains(name) &&
            is_directory(baselines_folder() / name, error))
            names.push_back(name);
    });
    std::ranges::sort(names);
    return names;
}

void SuiteFolder::add_flags(SuiteOptions& options) const {
    constexpr std::size_t most_bytes = 1 << 20;
    const std::filesystem::path file = root_ / "suite.flags";
    if (!formats::is_present(file)) return;
    const std::string text = formats::decode_text(formats::read_input(file, most_bytes), file.string());
    SuiteOptions of_file;
    int number = 0;
    for (const std::string& line : formats::split_list(text, '\n')) {
        ++number;
        try {
            if (!line.empty() && !line.starts_with('#')) read_suite_flag(line, of_file);
        } catch (const InputError& error) {
            throw InputError(file.string(), number, error.what());
        }
    }
    of_file.rules.append(options.rules);
    options.rules = std::move(of_file.rules);
    if (!options.frames) options.frames = of_file.frames;
    if (!options.rows) options.rows = of_file.rows;
}

}  // namespace sim::batch
