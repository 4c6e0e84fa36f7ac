#include "render/output.hpp"

#include <algorithm>

#include "formats/errors.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"
#include "formats/run/run_folder.hpp"
#include "formats/text.hpp"

namespace sim::render {

std::string kind_of_output(const std::filesystem::path& out, const std::vector<std::string>& kinds) {
    std::string kind = formats::in_lower_case(out.extension().string());
    if (std::ranges::count(kinds, kind) == 0)
        throw InputError("--out: " + formats::excerpt(out.filename().string()) + " must end in one of " +
                         formats::listed(kinds));
    return kind;
}

void require_outside_runs(const std::filesystem::path& out) {
    const auto refusal = [&](const std::string& cause) {
        return InputError("--out: " + out.string() + " is " + cause + "; write it elsewhere");
    };
    std::error_code error;
    const std::filesystem::path parent = weakly_canonical(absolute(out, error).parent_path(), error);
    const formats::SweepFolder sweep(parent);
    if (parent / out.filename() == sweep.results_file() && !sweep.runs().empty())
        throw refusal("the table of a sweep");
    for (std::filesystem::path folder = parent; folder.has_relative_path(); folder = folder.parent_path()) {
        const formats::RunFolder run(folder.parent_path());
        if ((folder == run.frames_folder() || folder == run.statistics_folder()) &&
            formats::is_present(run.manifest_file()))
            throw refusal("in " + folder.filename().string() +
                          "/ of a run, which holds only what the run wrote");
    }
}

void make_parent_folder(const std::filesystem::path& out) {
    if (out.has_parent_path()) formats::make_folder(out.parent_path());
}

void write_output(const std::filesystem::path& out, std::string_view bytes) {
    make_parent_folder(out);
    formats::write_file(out, bytes);
}

}  // namespace sim::render
