#include "batch/folder/earlier_run.hpp"

#include <unistd.h>

#include <algorithm>
#include <cassert>
#include <fstream>

#include "batch/folder/signatures.hpp"
#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"

namespace sim::batch {
namespace {

/// A full disk has no room for a second copy of a file, but takes new text in the blocks of the old.
bool overwrite_in_place(const std::filesystem::path& path, std::string text) {
    std::error_code error;
    const std::uintmax_t size = file_size(path, error);
    if (error || size < text.size() || hard_link_count(path, error) != 1) return false;
    text.resize(size, '\n');
    std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
    return (file << text).flush().good();
}

}  // namespace

void require_room_for_folder(const std::filesystem::path& path) {
    std::error_code error;
    if (path.empty()) throw InputError("the name of the output folder is empty");
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (exists(status) && !is_directory(status)) throw InputError(path.string() + ": is not a folder");
}

void force_manifest(const formats::RunFolder& folder, const formats::Manifest& manifest) {
    const std::string text = formats::format_manifest(manifest);
    try {
        formats::write_file(folder.manifest_file(), text);
    } catch (const OutputError&) {
        if (!overwrite_in_place(folder.manifest_file(), text)) throw;
    }
}

EarlierRun::EarlierRun(formats::RunFolder folder, const RunIdentity* next)
    : folder_(std::move(folder)), next_(next), records_(folder_), objects_(records_.objects) {
    if (!formats::is_present(folder_.root())) return;
    if (next_ != nullptr) {
        for (const auto& path : {folder_.root(), folder_.frames_folder(), folder_.statistics_folder()})
            require_room_for_folder(path);
        if (!exists() && !formats::SweepFolder(folder_.root()).runs().empty())
            throw InputError(folder_.root().string() + ": holds a sweep; name another folder for this run");
        for (const auto& [object, schedule] : next_->schedules) {
            require_room_for_folder(folder_.frames_folder(object));
            objects_.insert(object);
        }
        for (const auto& [object, name] : next_->reports) {
            require_room_for_folder(name.map.empty() ? folder_.people_folder() : folder_.maps_folder());
            require_room_for_folder(folder_.report_file(object, name).parent_path());
        }
        if (!names_its_objects()) records_.objects = objects_;
    }
    files_ = find_run_files(folder_, objects_, report_names_);

    // Pictures and grids that a user keeps beside the frames of a mesh concern neither run.
    std::set<std::string_view> images, solids, fluids;
    for (const formats::Manifest* run :
         {manifest() ? &*manifest() : nullptr, next_ ? &next_->manifest : nullptr}) {
        if (run == nullptr) continue;
        for (const formats::Manifest::Object& object : run->objects) {
            if (object.presentation.has_image) images.insert(object.name);
            if (object.presentation.has_cells) solids.insert(object.name);
            if (object.presentation.has_fields) fluids.insert(object.name);
        }
    }
    const ChecksumList list = manifest() ? ChecksumList() : ChecksumList(folder_.checksums_file());
    std::erase_if(files_, [&](const RunFile& file) {
        if (file.kind != RunFile::Kind::frame) return false;
        const std::string extension = file.frame_file().extension;
        const bool is_foreign = (extension == "png" && !images.contains(*file.object)) ||
                                (extension == "vtu" && !solids.contains(*file.object)) ||
                                (extension == "vti" && !fluids.contains(*file.object));
        return is_foreign && !list.find(file.name());
    });
}

bool EarlierRun::is_the_unchanged_scene(const RunFile& file) const {
    return file.kind == RunFile::Kind::resolved && !file.is_temporary && next_ != nullptr &&
           next_->inputs.includes(folder_.resolved_file()) &&
           formats::read_file(folder_.resolved_file()) == next_->resolved_text;
}

void EarlierRun::protect(const InputFiles& inputs) const {
    for (const RunFile& file : files_) {
        if (!is_the_unchanged_scene(file)) inputs.refuse_to_touch(file.path_in(folder_));
    }
}

std::string EarlierRun::scene_change(const scene::Source& source) const {
    const auto& [has_manifest_file, has_run, earlier, resolved, objects] = records_;
    if (earlier && earlier->scene_hash == next_->manifest.scene_hash) return "";
    if (!resolved) return earlier ? "the scene has changed" : "";
    if (earlier && earlier->sim_version == next_->manifest.sim_version) {
        const std::string change = first_change(*resolved, next_->resolved_text);
        return change.empty() ? "the scene has changed" : change;
    }
    return first_change_across_versions(*resolved, next_->resolved_text, source);
}

bool EarlierRun::can_resume(const scene::Source& source) const {
    assert(next_ != nullptr);
    const std::optional<formats::Manifest>& earlier = manifest();
    if (!exists() || (earlier && earlier->scene_hash.empty())) return false;
    const auto refusal = [&](const std::string& cause) {
        return InputError(folder_.root().string() + ": cannot be resumed: " + cause +
                          "; leave out --resume to start again");
    };
    if (const std::string change = scene_change(source); !change.empty()) throw refusal(change);
    if (!earlier) return true;
    for (const auto& [name, hash] : next_->manifest.assets) {
        const auto before = earlier->assets.find(name);
        if (before != earlier->assets.end() && before->second != hash) throw refusal(name + " has changed");
    }
    if (earlier->frames > next_->frames && earlier->status != formats::RunStatus::diverged) {
        throw refusal("it has reached frame " + std::to_string(earlier->frames) + ", beyond --frames " +
                      std::to_string(next_->frames));
    }
    return earlier->sim_version == next_->manifest.sim_version;
}

void EarlierRun::examine() {
    if (!files_.empty()) is_as_listed_ = judge_ownership(folder_, records_, files_);
    is_examined_ = true;
}

bool EarlierRun::is_wanted(const RunFile& file) const {
    if (file.object == nullptr) return !is_the_unchanged_scene(file);
    if (file.report != nullptr) return next_->reports.contains({*file.object, *file.report});
    const auto found = next_->schedules.find(*file.object);
    if (found == next_->schedules.end()) return false;
    // Any frame may turn out to be the last.
    const FrameSchedule& schedule = found->second;
    return file.kind == RunFile::Kind::statistics ||
           (file.frame <= next_->frames && schedule.includes(file.frame, true) &&
            std::ranges::count(schedule.extensions(), file.frame_file().extension) > 0);
}

bool EarlierRun::has_all_reports() const {
    const auto is_there = [&](const RunFile& file) {
        return file.report != nullptr && file.is_own && !file.is_temporary && is_wanted(file);
    };
    return static_cast<std::size_t>(std::ranges::count_if(files_, is_there)) == next_->reports.size();
}

void EarlierRun::require_clear_way() const {
    assert(is_examined_ && next_ != nullptr);
    for (const RunFile& file : files_) {
        const bool would_be_read = file.is_frame() && next_->schedules.contains(*file.object);
        if (!file.is_own && (would_be_read || is_wanted(file))) refuse_to_replace(file.path_in(folder_));
    }
}

void EarlierRun::clear_the_way(KeptFiles& kept) {
    assert(is_examined_ && next_ != nullptr);
    const auto moves = [&](const RunFile& file) { return !file.is_own && is_wanted(file); };
    for (const RunFile& file : files_) {
        if (moves(file)) kept.set_aside(file.path_in(folder_));
        is_as_listed_ = is_as_listed_ && !moves(file);
    }
    std::erase_if(files_, moves);
}

void EarlierRun::remove_own_files(FunctionRef<bool(const RunFile&)> is_doomed) {
    assert(is_examined_);
    const auto goes = [&](const RunFile& file) { return file.is_own && is_doomed(file); };
    for (const RunFile& file : files_) {
        if (!goes(file)) continue;
        std::error_code error;
        std::filesystem::remove(file.path_in(folder_), error);
        if (error)
            throw OutputError(file.path_in(folder_).string() + ": cannot be removed: " + error.message());
    }
    std::erase_if(files_, goes);
}

void EarlierRun::remove_frames(FunctionRef<bool(const RunFile&)> keep) {
    remove_own_files([&](const RunFile& file) {
        return file.is_temporary || file.report != nullptr || (file.is_frame() && !keep(file));
    });
}

void EarlierRun::remove() {
    using enum RunFile::Kind;
    // The first change is a manifest that still names what is left and claims nothing about it. So whenever
    // this is killed, the folder holds either the whole earlier run or one that any scene may resume.
    remove_own_files([](const RunFile& file) { return file.is_temporary; });
    if (const auto& earlier = records_.manifest) {
        const formats::Manifest blank{.sim_version = earlier->sim_version,
                                      .objects = earlier->objects,
                                      .defaults_of = next_ != nullptr ? next_->manifest.defaults_of : ""};
        try {
            force_manifest(folder_, blank);
        } catch (const OutputError&) {
            // The checkpoint's blocks make room on a full disk.
            remove_own_files([](const RunFile& file) { return file.kind == checkpoint; });
            force_manifest(folder_, blank);
        }
    }
    const bool had_reports = std::ranges::count(files_, report, &RunFile::kind) > 0;
    const bool spares_scene = next_ != nullptr && next_->inputs.includes(folder_.resolved_file());
    remove_own_files([&](const RunFile& file) {
        return file.kind == RunFile::Kind::manifest ? next_ == nullptr
                                                    : !(file.kind == resolved && spares_scene);
    });
    if (!exists()) return;
    for (const std::string& object : records_.objects) {
        ::rmdir(folder_.frames_folder(object).c_str());
        if (had_reports) ::rmdir(folder_.maps_folder(object).c_str());
    }
    for (const auto& path : {folder_.frames_folder(), folder_.statistics_folder()}) ::rmdir(path.c_str());
    if (!had_reports) return;
    for (const auto& path : {folder_.people_folder(), folder_.maps_folder()}) ::rmdir(path.c_str());
}

}  // namespace sim::batch
