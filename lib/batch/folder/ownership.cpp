#include "batch/folder/ownership.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include "batch/folder/checkpoint.hpp"
#include "batch/folder/run_identity.hpp"
#include "batch/folder/signatures.hpp"
#include "batch/folder/statistics_files.hpp"
#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/parallel/parallel.hpp"
#include "sim/version.hpp"

namespace sim::batch {
namespace {

using formats::Json;
using Kind = RunFile::Kind;

constexpr std::string_view manifest_head = "{\n  \"format_version\": 1,\n  \"sim_version\": \"";
constexpr std::string_view resolved_head = "{\n  \"version\": 1,\n  \"time\": {\n    \"fps\": ";

std::shared_ptr<const Json> read_json_if_whole(const std::filesystem::path& path) {
    if (!is_plain_file(path)) return nullptr;
    try {
        return std::make_shared<const Json>(formats::parse_json(formats::read_file(path), ""));
    } catch (const InputError&) {
        return nullptr;
    }
}

std::optional<formats::Manifest> read_manifest_if_whole(const formats::RunFolder& folder) {
    if (!is_plain_file(folder.manifest_file())) refuse_to_replace(folder.manifest_file());
    try {
        return folder.read_manifest();
    } catch (const InputError&) {
        if (starts_like(folder.manifest_file(), manifest_head)) return std::nullopt;
        throw;
    }
}

const Json* setting_in(const std::shared_ptr<const Json>& resolved, std::string_view section,
                       std::string_view key) {
    const Json* found = resolved ? formats::find_member(*resolved, section) : nullptr;
    return found != nullptr ? formats::find_member(*found, key) : nullptr;
}

/// The frame files that the earlier run was to write, as far as its records tell.
class RecordedSchedule {
public:
    RecordedSchedule(const RunRecords& records, std::span<const RunFile> files)
        : formats_(setting_in(records.resolved, "output", "formats")),
          every_(setting_in(records.resolved, "output", "every")) {
        const Json* frames = setting_in(records.resolved, "time", "frames");
        const double bound =
            frames != nullptr && frames->is_number() ? frames->get<double>() : limits::most_frames;
        if (const auto& manifest = records.manifest) {
            for (const auto& object : manifest->objects) presentations_[object.name] = &object.presentation;
            reached_ = manifest->frames;
            has_stopped_ = manifest->status != formats::RunStatus::running &&
                           manifest->status != formats::RunStatus::failed;
            has_closing_frame_ = !has_stopped_ || manifest->status == formats::RunStatus::complete;
        }
        // A run that was killed may have gone on to its end, which a scene may bring forward.
        last_ = reached_;
        for (const RunFile& file : files) {
            if (!has_stopped_ && file.is_frame() && file.frame <= bound && has_format(file))
                last_ = std::max(last_, file.frame);
        }
    }

    bool includes(const RunFile& file) const {
        return has_format(file) && has_frame(*file.object, file.frame);
    }

    /// None unless the run came to a stop of its own, and both its records are whole.
    std::optional<std::size_t> file_count() const {
        if (!has_stopped_ || formats_ == nullptr || every_ == nullptr) return std::nullopt;
        std::size_t count = 0;
        for (const auto& [object, presentation] : presentations_) {
            std::size_t kinds = 0;
            for (RunFile file{.object = &object}; file.extension < std::size(formats::frame_extensions);
                 ++file.extension)
                kinds += has_format(file) ? 1 : 0;
            for (int frame = 0; frame <= last_; ++frame) count += has_frame(object, frame) ? kinds : 0;
        }
        return count;
    }

private:
    const formats::Presentation* presentation_of(const std::string& object) const {
        const auto found = presentations_.find(object);
        return found == presentations_.end() ? nullptr : found->second;
    }

    bool has_format(const RunFile& file) const {
        const std::string_view extension = formats::frame_extensions[file.extension];
        if (const formats::Presentation* shown = presentation_of(*file.object)) {
            if (shown->has_image != (extension == "png")) return false;
            if (extension == "obj" && shown->form == formats::Presentation::Form::none) return false;
            if (extension == "vtu" && !shown->has_cells) return false;
            if (extension == "vti" && !shown->has_fields) return false;
        }
        if (formats_ == nullptr || !formats_->is_array()) return true;
        return extension == "png" ? !formats_->empty()
                                  : std::count(formats_->begin(), formats_->end(), Json(extension)) > 0;
    }

    bool has_frame(const std::string& object, int frame) const {
        const formats::Presentation* shown = presentation_of(object);
        if (frame > last_ || (frame > 0 && shown != nullptr && shown->still)) return false;
        if (frame == 0 || every_ == nullptr || (has_closing_frame_ && (frame == last_ || frame == reached_)))
            return true;
        return every_->is_number() && std::fmod(frame, every_->get<double>()) == 0;
    }

    const Json *formats_, *every_;
    std::map<std::string, const formats::Presentation*> presentations_;
    int reached_ = -1;  ///< by the manifest
    int last_ = -1;
    bool has_stopped_ = false;
    bool has_closing_frame_ = true;
};

class Judge {
public:
    Judge(const formats::RunFolder& folder, const RunRecords& records, std::span<const RunFile> files)
        : folder_(folder), records_(records), list_(folder.checksums_file()), schedule_(records, files) {
        // A version that keeps no list leaves that of the run before it behind.
        if (records.manifest && records.manifest->sim_version != list_.sim_version()) list_ = {};
    }

    bool has_closed_list() const { return list_.is_closed(); }

    bool is_own(RunFile& file) const {
        const std::filesystem::path path = file.path_in(folder_);
        if (!is_plain_file(path)) return false;
        if (file.kind == Kind::manifest)
            return records_.has_manifest_file || starts_like(path, manifest_head);
        if (file.is_temporary) return records_.has_manifest_file;
        if (!records_.has_run || (file.object != nullptr && !records_.objects.contains(*file.object)))
            return false;
        if (file.kind == Kind::checkpoint) return starts_like(path, "sim checkpoint ");
        if (file.kind == Kind::checksums) return starts_like(path, checksum_list_title);
        const std::optional<std::uint64_t> listed = list_.find(file.name());
        if (!listed && (list_.is_closed() || (file.is_frame() && !schedule_.includes(file)))) return false;
        file.checksum = formats::read_checksum(path);
        if (!listed) return looks_like(file, path);
        return file.checksum == *listed || is_blank(path) ||
               (is_text(file) && is_torn(path) && looks_like(file, path));
    }

    /// A run of 0.1.0 has no list, but its checkpoint has a sum over the frames and one over the statistics.
    void check_against_checkpoint(const formats::Manifest& manifest, std::span<const RunFile> files) const {
        std::vector<RunFile> frames, tables;
        for (const RunFile& file : files) {
            if (!file.is_own || file.is_temporary || file.object == nullptr || file.report != nullptr)
                continue;
            const std::filesystem::path path = file.path_in(folder_);
            if (is_blank(path) || (is_text(file) && is_torn(path))) continue;
            (file.is_frame() ? frames : tables).push_back(file);
        }
        const std::optional<std::size_t> frame_count = schedule_.file_count();
        const std::optional<Checkpoint> checkpoint = read_checkpoint(folder_, manifest);
        if (!checkpoint || !frame_count) return;
        std::uint64_t sum = 0;
        for (const RunFile& file : frames) sum += term_of_frame_sum(file.name(), file.checksum);
        if (frames.size() == frame_count && sum != checkpoint->frames.regular + checkpoint->frames.closing)
            refuse_one_of(frames);
        std::vector<std::filesystem::path> paths;
        paths.reserve(tables.size());
        for (const RunFile& file : tables) paths.push_back(file.path_in(folder_));
        if (tables.size() != manifest.objects.size()) return;
        if (hash_of_statistics(paths) != checkpoint->statistics_hash) refuse_one_of(tables);
    }

private:
    static bool is_text(const RunFile& file) {
        const std::string_view extension = formats::frame_extensions[file.extension];
        return !file.is_frame() || (extension != "npy" && extension != "png");
    }

    bool looks_like(const RunFile& file, const std::filesystem::path& path) const {
        if (file.is_frame()) return looks_like_frame(path, *file.object, file.frame_file());
        if (file.kind == Kind::statistics) return looks_like_table(path, "frame,time");
        if (file.kind == Kind::report)
            return file.report->map.empty() ? looks_like_table(path, "id,group,radius")
                                            : starts_like(path, "x,y,mean_density");
        const bool has_hash = records_.manifest && !records_.manifest->scene_hash.empty();
        if (has_hash && records_.resolved)
            return hash_of_scene(formats::read_file(path)) == records_.manifest->scene_hash;
        return starts_like(path, resolved_head);
    }

    [[noreturn]] void refuse_one_of(const std::vector<RunFile>& suspects) const {
        const RunFile& newest = *std::ranges::max_element(suspects, {}, [&](const RunFile& file) {
            std::error_code error;
            return last_write_time(file.path_in(folder_), error);
        });
        throw InputError(folder_.root().string() +
                         ": one or more files have changed since sim wrote them, and the newest is " +
                         newest.name().string() +
                         "; move or delete all that you have edited, or name another folder");
    }

    const formats::RunFolder& folder_;
    const RunRecords& records_;
    ChecksumList list_;
    RecordedSchedule schedule_;
};

}  // namespace

RunRecords::RunRecords(const formats::RunFolder& folder)
    : has_manifest_file(is_taken(folder.manifest_file())) {
    if (!has_manifest_file) return;
    manifest = read_manifest_if_whole(folder);
    has_run = manifest || starts_like(folder.resolved_file(), resolved_head) ||
              starts_like(folder.checksums_file(), checksum_list_title);
    if (has_run) resolved = read_json_if_whole(folder.resolved_file());
    if (manifest) {
        for (const formats::Manifest::Object& object : manifest->objects) objects.insert(object.name);
    } else if (const Json* named = resolved ? formats::find_member(*resolved, "objects") : nullptr;
               named && named->is_object()) {
        for (const auto& [name, object] : named->get_ref<const Json::object_t&>()) {
            if (formats::is_object_name(name)) objects.insert(name);
        }
    }
}

bool judge_ownership(const formats::RunFolder& folder, const RunRecords& records, std::span<RunFile> files) {
    constexpr std::size_t files_per_task = 16;
    const Judge judge(folder, records, files);
    parallel_for(files.size(), files_per_task,
                 [&](std::size_t index) { files[index].is_own = judge.is_own(files[index]); });
    if (!judge.has_closed_list() && records.manifest && records.manifest->sim_version != version())
        judge.check_against_checkpoint(*records.manifest, files);
    return judge.has_closed_list();
}

}  // namespace sim::batch
