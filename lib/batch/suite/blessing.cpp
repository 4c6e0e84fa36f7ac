#include "batch/suite/blessing.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "batch/folder/checksum_list.hpp"
#include "batch/folder/earlier_run.hpp"
#include "batch/folder/folder_lock.hpp"
#include "batch/folder/signatures.hpp"
#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"

namespace sim::batch {
namespace {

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

/// Whether `diff` reads a frame or a table of this path within a run's folder.
bool is_compared(const std::filesystem::path& name) {
    const formats::RunFolder names("");
    const std::filesystem::path folder = name.parent_path();
    if (folder.parent_path() == names.frames_folder())
        return formats::parse_frame_name(name.filename().string(), folder.filename().string()).has_value();
    return name.extension() == ".csv" &&
           (folder == names.statistics_folder() || folder == names.people_folder() ||
            folder.parent_path() == names.maps_folder());
}

/// Whether the file is staged, or on its way to be.
bool is_staged(const std::filesystem::path& path) {
    const auto is_marked = [](const std::filesystem::path& name) {
        return name.string().starts_with('.') &&
               name.extension() == formats::marked_temporary_name(name).extension();
    };
    return is_marked(path.filename()) || (path.extension() == ".tmp" && is_marked(path.stem()));
}

/// The paths of sim's files, if the folder is that of a whole run, which has a checkpoint.
std::set<std::filesystem::path> files_of_a_whole_run(const formats::RunFolder& folder) {
    std::set<std::filesystem::path> names;
    if (!is_taken(folder.checkpoint_file())) return names;
    EarlierRun earlier(folder);
    earlier.examine();
    for (const RunFile& file : earlier.files()) {
        if (file.is_own) names.insert(file.name());
    }
    return names;
}

/// All new files are staged, and then renamed, their list last. If it is killed meanwhile, each file is in
/// the old list or in the staged one, so the next attempt takes them all for sim's.
class Blessing {
public:
    Blessing(const formats::RunFolder& baseline, BaselineFiles files, const formats::RunFolder& run)
        : baseline_(baseline),
          files_(std::move(files)),
          lists_{ChecksumList(baseline.checksums_file()),
                 ChecksumList(formats::marked_temporary_name(baseline.checksums_file()))},
          of_a_whole_run_(files_of_a_whole_run(baseline)) {
        for (const auto& [name, text] : files_) {
            const std::filesystem::path path = baseline.root() / name;
            if (is_plain_file(path) && as_blessed(path) == text) {
                unchanged_.insert(name);
            } else if (is_taken(path) && !is_own(name)) {
                edited_.push_back(path);
            }
        }
        const std::filesystem::path list = baseline.checksums_file();
        for (const auto& entry : std::filesystem::recursive_directory_iterator(baseline.root())) {
            const std::filesystem::path name = entry.path().lexically_relative(baseline.root());
            if (!files_.contains(name) && entry.path() != list) judge_other_file(name, run);
        }
        std::ranges::sort(edited_);
        if (is_taken(list) && !starts_like(list, checksum_list_title)) edited_.push_back(list);
    }

    bool changes_anything() const {
        return unchanged_.size() < files_.size() || !stale_.empty() || !edited_.empty();
    }

    void write(Monitor& monitor) const {
        for (const std::filesystem::path& path : left_staged_) remove_with_empty_folders(path);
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
    /// A frame or a table of the user's would fail the very run that is blessed, unless that has it too.
    void judge_other_file(const std::filesystem::path& name, const formats::RunFolder& run) {
        const std::filesystem::path path = baseline_.root() / name, in_run = run.root() / name;
        const auto agrees = [&] {
            return is_plain_file(path) && is_plain_file(in_run) && as_blessed(path) == as_blessed(in_run);
        };
        if (is_staged(path) && is_plain_file(path)) {
            left_staged_.push_back(path);
        } else if (is_own(name)) {
            stale_.push_back(path);
        } else if (is_compared(name) && !agrees()) {
            edited_.push_back(path);
        }
    }

    bool is_own(const std::filesystem::path& name) const {
        const std::filesystem::path path = baseline_.root() / name;
        const auto lists_it = [&](const ChecksumList& list) {
            const std::optional<std::uint64_t> listed = list.find(name);
            return listed && is_plain_file(path) &&
                   (listed == formats::read_checksum(path) || listed == checksum_of_text(as_blessed(path)));
        };
        return of_a_whole_run_.contains(name) || std::ranges::any_of(lists_, lists_it);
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
    std::array<ChecksumList, 2> lists_;
    std::set<std::filesystem::path> of_a_whole_run_;
    std::set<std::filesystem::path> unchanged_;
    std::vector<std::filesystem::path> left_staged_;  ///< by an attempt that was killed
    std::vector<std::filesystem::path> stale_;        ///< sim's, and of no use to the new baseline
    std::vector<std::filesystem::path> edited_;       ///< in its way, and not as sim wrote them
};

}  // namespace

bool replace_baseline(const formats::RunFolder& baseline, BaselineFiles files, const formats::RunFolder& run,
                      Monitor& monitor) {
    FolderLock lock(baseline.root());
    const Blessing blessing(baseline, std::move(files), run);
    lock.begin_writing();
    blessing.write(monitor);
    return blessing.changes_anything();
}

}  // namespace sim::batch
