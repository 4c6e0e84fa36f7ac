#include "batch/suite/baseline.hpp"

#include <algorithm>

#include "batch/diff/diff.hpp"
#include "batch/folder/checksum_list.hpp"
#include "batch/suite/blessing.hpp"
#include "formats/core/errors.hpp"
#include "formats/file.hpp"

namespace sim::batch {
namespace {

/// Each with its line break. One within quotes ends no row.
std::vector<std::string_view> csv_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    bool is_quoted = false;
    for (std::size_t start = 0, index = 0; index < text.size(); ++index) {
        if (text[index] == '"') is_quoted = !is_quoted;
        if (text[index] != '\n' || is_quoted) continue;
        lines.push_back(text.substr(start, index + 1 - start));
        start = index + 1;
    }
    return lines;
}

/// The header, and rows at even distances that end with the last. Rows that neither a frame nor an id tells
/// apart are compared in order, so of those it takes the first.
std::string sample_of_table(const std::filesystem::path& file, std::size_t most_rows) {
    const std::string text = formats::read_file(file);
    const std::vector<std::string_view> lines = csv_lines(text);
    const bool has_keys = text.starts_with("frame,") || text.starts_with("id,");
    const std::size_t rows = lines.size() - 1, kept = std::min(rows, most_rows);
    std::string sample(lines.at(0));
    for (std::size_t row = 1; row <= kept; ++row) sample += lines[has_keys ? row * rows / kept : row];
    return sample;
}

/// The paths, within the folder, of those tables of a baseline that its list of checksums has.
std::vector<std::filesystem::path> listed_tables(const formats::RunFolder& folder,
                                                 const formats::Manifest& manifest) {
    const formats::RunFolder names("");
    std::vector<std::filesystem::path> tables;
    for (const auto& [object, type, presentation] : manifest.objects) {
        if (!presentation.still) tables.push_back(names.statistics_file(object));
        tables.push_back(names.frame_file(object, presentation.still ? 0 : manifest.frames, "csv"));
        tables.push_back(names.report_file(object, {}));
        for (const formats::FloorPlan::Map& map : presentation.floor_plan.maps)
            tables.push_back(names.map_file(object, map.name));
    }
    const ChecksumList written(folder.checksums_file());
    std::erase_if(tables, [&](const std::filesystem::path& name) { return !written.find(name); });
    return tables;
}

BaselineFiles baseline_files(const formats::RunFolder& run, int most_rows) {
    const formats::RunFolder names("");
    BaselineFiles files{{names.manifest_file(), formats::read_file(run.manifest_file())},
                        {names.resolved_file(), formats::read_file(run.resolved_file())}};
    for (const std::filesystem::path& name : listed_tables(run, run.read_manifest()))
        files[name] = sample_of_table(run.root() / name, most_rows);
    return files;
}

/// Only what a baseline holds is compared, so one that has lost its tables would pass any run.
void require_tables(const formats::RunFolder& baseline, const formats::Manifest& manifest) {
    for (const std::filesystem::path& name : listed_tables(baseline, manifest)) {
        if (formats::is_present(baseline.root() / name)) continue;
        throw InputError((baseline.root() / name).string() +
                         ": was blessed, and is missing; restore it, or bless the scene again");
    }
}

}  // namespace

bool bless(const formats::RunFolder& run, const formats::RunFolder& baseline, int most_rows,
           Monitor& monitor) {
    return replace_baseline(baseline, baseline_files(run, most_rows), run, monitor);
}

Findings compare_with_baseline(const formats::RunFolder& baseline, const formats::RunFolder& run,
                               const DiffRules& rules) {
    const formats::Manifest a = baseline.read_manifest(), b = run.read_manifest();
    require_tables(baseline, a);
    DiffRules of_rows = rules;
    of_rows.subset = true;
    Findings findings = diff(baseline.root(), run.root(), of_rows);
    const auto add_defect = [&](const std::string& what) {
        findings.add(Defect{{.file = "manifest.json"}, what});
    };
    if (a.frames != b.frames) add_defect("the last frames differ");
    for (const formats::Manifest::Object& object : b.objects) {
        const bool is_new =
            !std::ranges::binary_search(a.objects, object.name, {}, &formats::Manifest::Object::name);
        if (is_new && !rules.subset && !rules.ignores(object.name, findings.used_patterns))
            add_defect("the object " + object.name + " is missing in A");
    }
    if (!findings.differ() && rules.is_exact() && a.sim_version == b.sim_version && a.digest != b.digest)
        add_defect("the digests differ, so the runs do, though not in the rows that the baseline keeps");
    return findings;
}

}  // namespace sim::batch
