#include "batch/suite/baseline.hpp"

#include <unistd.h>

#include <algorithm>

#include "batch/diff/diff.hpp"
#include "batch/folder/checksum_list.hpp"
#include "batch/folder/folder_lock.hpp"
#include "batch/folder/signatures.hpp"
#include "batch/folder/user_files.hpp"
#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"

namespace sim::batch {
namespace {

/// Texts by their paths within the baseline.
using BaselineFiles = std::map<std::filesystem::path, std::string>;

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

BaselineFiles baseline_files(const formats::RunFolder& run, int most_rows) {
    const formats::RunFolder names("");
    const formats::Manifest manifest = run.read_manifest();
    BaselineFiles files{{names.manifest_file(), formats::read_file(run.manifest_file())},
                        {names.resolved_file(), formats::read_file(run.resolved_file())}};
    const ChecksumList written(run.checksums_file());
    const auto add_table = [&](const std::filesystem::path& name) {
        if (written.find(name)) files[name] = sample_of_table(run.root() / name, most_rows);
    };
    for (const auto& [object, type, presentation] : manifest.objects) {
        if (!presentation.still) add_table(names.statistics_file(object));
        add_table(names.frame_file(object, presentation.still ? 0 : manifest.frames, "csv"));
        add_table(names.report_file(object, {}));
        for (const formats::FloorPlan::Map& map : presentation.floor_plan.maps)
            add_table(names.map_file(object, map.name));
    }
    return files;
}

std::uint64_t checksum_of_text(std::string_view text) {
    formats::Checksum checksum;
    checksum.add(text);
    return checksum.value();
}

/// Git may have given the file other line ends.
std::string as_blessed(const std::filesystem::path& file) {
    std::string text = formats::read_file(file);
    std::erase(text, '\r');
    return text;
}

/// Replaces the files of a baseline. If it is killed while it renames them, each file is either listed or
/// what the next attempt writes, so that attempt takes them all for sim's.
class Blessing {
public:
    Blessing(const formats::RunFolder& baseline, BaselineFiles files)
        : baseline_(baseline), files_(std::move(files)), list_(baseline.checksums_file()) {
        for (const auto& [name, text] : files_) {
            const std::filesystem::path path = baseline.root() / name;
            if (is_plain_file(path) && as_blessed(path) == text) {
                unchanged_.insert(name);
            } else if (is_taken(path) && !is_as_listed(name)) {
                edited_.push_back(path);
            }
        }
        for (const auto& entry : std::filesystem::recursive_directory_iterator(baseline.root())) {
            const std::filesystem::path name = entry.path().lexically_relative(baseline.root());
            if (list_.find(name) && !files_.contains(name))
                (is_as_listed(name) ? stale_ : edited_).push_back(entry.path());
        }
        const std::filesystem::path list = baseline.checksums_file();
        if (is_taken(list) && !starts_like(list, checksum_list_title)) edited_.push_back(list);
    }

    bool changes_anything() const {
        return unchanged_.size() < files_.size() || !stale_.empty() || !edited_.empty();
    }

    void write(Monitor& monitor) const {
        std::vector<std::filesystem::path> staged;
        try {
            stage(staged);
        } catch (const OutputError&) {
            for (const auto& path : staged) ::unlink(formats::marked_temporary_name(path).c_str());
            throw;
        }
        KeptFiles kept;
        for (const std::filesystem::path& path : edited_) kept.set_aside(path);
        for (const std::filesystem::path& path : stale_) remove_with_empty_folders(path);
        for (const std::filesystem::path& path : staged) {
            std::error_code error;
            rename(formats::marked_temporary_name(path), path, error);
            if (error) throw OutputError(path.string() + ": cannot be written: " + error.message());
        }
        kept.settle(monitor);
    }

private:
    bool is_as_listed(const std::filesystem::path& name) const {
        const std::filesystem::path path = baseline_.root() / name;
        const std::optional<std::uint64_t> listed = list_.find(name);
        return is_plain_file(path) &&
               (listed == formats::read_checksum(path) || listed == checksum_of_text(as_blessed(path)));
    }

    /// The list comes last.
    void stage(std::vector<std::filesystem::path>& staged) const {
        ChecksumListWriter list(formats::marked_temporary_name(baseline_.checksums_file()));
        for (const auto& [name, text] : files_) {
            if (unchanged_.contains(name)) continue;
            const std::filesystem::path& path = staged.emplace_back(baseline_.root() / name);
            formats::make_folder(path.parent_path());
            formats::write_file(formats::marked_temporary_name(path), text);
        }
        staged.push_back(baseline_.checksums_file());
        for (const auto& [name, text] : files_) list.add(name, checksum_of_text(text));
        list.close();
    }

    void remove_with_empty_folders(const std::filesystem::path& path) const {
        formats::remove_file(path);
        std::filesystem::path folder = path.parent_path();
        while (folder != baseline_.root() && ::rmdir(folder.c_str()) == 0) folder = folder.parent_path();
    }

    const formats::RunFolder& baseline_;
    BaselineFiles files_;
    ChecksumList list_;
    std::set<std::filesystem::path> unchanged_;
    std::vector<std::filesystem::path> stale_;   ///< sim's, and of no use to the new baseline
    std::vector<std::filesystem::path> edited_;  ///< in its way, and not as sim wrote them
};

}  // namespace

bool bless(const formats::RunFolder& run, const formats::RunFolder& baseline, int most_rows,
           Monitor& monitor) {
    BaselineFiles files = baseline_files(run, most_rows);
    const FolderLock lock(baseline.root());
    const Blessing blessing(baseline, std::move(files));
    blessing.write(monitor);
    return blessing.changes_anything();
}

Findings compare_with_baseline(const formats::RunFolder& baseline, const formats::RunFolder& run,
                               const DiffRules& rules) {
    const formats::Manifest a = baseline.read_manifest(), b = run.read_manifest();
    DiffRules of_rows = rules;
    of_rows.subset = true;
    Findings findings = diff(baseline.root(), run.root(), of_rows);
    const auto add_defect = [&](const std::string& what) {
        findings.add(Defect{{.file = "manifest.json"}, what});
    };
    if (a.frames != b.frames)
        add_defect("A ends at frame " + std::to_string(a.frames) + " and B at " + std::to_string(b.frames));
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
