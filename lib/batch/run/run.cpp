#include "batch/run/run.hpp"

#include <algorithm>

#include "batch/describe.hpp"
#include "batch/run/checkpoint.hpp"
#include "batch/run/earlier_run.hpp"
#include "batch/run/folder_lock.hpp"
#include "batch/run/frame_writer.hpp"
#include "batch/run/statistics_files.hpp"
#include "formats/errors.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::batch {
namespace {

using formats::RunStatus;

/// Whether the folder has all the frame files of a run that has come as far as the world. One that lost its
/// content in a power cut is empty.
bool has_every_frame(const formats::RunFolder& folder, const scene::World& world) {
    const bool has_ended = is_at_last_frame(world);
    for (const scene::NamedObject& named : world.objects()) {
        const FrameSchedule schedule(*named.object, world.settings().output);
        for (int frame = 0; frame <= world.frame(); ++frame) {
            if (!schedule.includes(frame, has_ended && frame == world.frame())) continue;
            for (const std::string& extension : schedule.extensions()) {
                std::error_code error;
                if (file_size(folder.frame_file(named.name, frame, extension), error) == 0 || error)
                    return false;
            }
        }
    }
    return true;
}

/// Those after the world's frame, and the last of a shorter run.
void remove_surplus_frames(const formats::RunFolder& folder, const scene::World& world) {
    const bool has_ended = is_at_last_frame(world);
    for (const scene::NamedObject& named : world.objects()) {
        const FrameSchedule schedule(*named.object, world.settings().output);
        remove_frames(folder, named.name, [&](const formats::FrameFile& file) {
            return file.frame <= world.frame() &&
                   schedule.includes(file.frame, has_ended && file.frame == world.frame());
        });
    }
}

class Runner {
public:
    Runner(const scene::Source& source, scene::Assets& assets, const RunOptions& options, Monitor& monitor)
        : source_(source), assets_(assets), options_(options), monitor_(monitor), folder_(options.out) {
        load();
        pass_on_notices();
        identity_ = identify(*world_);
        resolved_text_ = formats::format_json(identity_.resolved);
        summary_.manifest = identity_.manifest;
        summary_.load_seconds = since_start_.seconds();
    }

    RunSummary run() {
        if (monitor_.wants_stop()) {
            summary_.manifest.status = RunStatus::interrupted;
            return summary_;
        }
        require_room_for_folder(folder_.root());
        FolderLock lock(folder_.root());
        const std::optional<formats::Manifest> earlier = find_earlier_run(folder_, identity_);
        const bool resumable = options_.resume && earlier && can_resume(folder_, *earlier, identity_);
        lock.begin_writing();
        const bool restored = resumable && restore_checkpoint();
        if (resumable && has_nothing_left_to_do(*earlier, restored)) {
            summary_.manifest = *earlier;
            summary_.first_frame = earlier->frames + 1;
        } else {
            if (earlier && !restored) start_again(*earlier);
            compute();
        }
        summary_.step_seconds = world_->step_seconds();
        summary_.total_seconds = since_start_.seconds();
        return summary_;
    }

private:
    void load() {
        world_.emplace(source_, assets_);
        statistics_.emplace(*world_, folder_);
    }

    void pass_on_notices() {
        for (const std::string& notice : world_->take_notices()) monitor_.notice(notice);
    }

    /// Brings the world and the folder to the checkpoint, if it and all that was written before it are whole.
    bool restore_checkpoint() {
        const std::optional<Checkpoint> checkpoint = read_checkpoint(folder_, identity_.manifest);
        if (!checkpoint) return false;
        bool is_whole = false;
        try {
            world_->restore(checkpoint->world);
            is_whole = world_->frame() <= identity_.frames && has_every_frame(folder_, *world_) &&
                       statistics_->resume(checkpoint->statistics_hash);
        } catch (const InputError&) {
            is_whole = false;  // a build with other fields saved it
        }
        if (!is_whole) {
            load();
            world_->take_notices();
            return false;
        }
        note_frame_reached();
        return true;
    }

    bool has_nothing_left_to_do(const formats::Manifest& earlier, bool restored) const {
        const bool has_ended =
            earlier.status == RunStatus::diverged ||
            (earlier.status == RunStatus::complete && restored && is_at_last_frame(*world_));
        return has_ended && formats::is_present(folder_.resolved_file()) &&
               formats::read_file(folder_.resolved_file()) == resolved_text_;
    }

    void start_again(const formats::Manifest& earlier) {
        const std::string again = folder_.root().string() + " is computed again from frame 0: ";
        if (options_.resume && earlier.sim_version != identity_.manifest.sim_version) {
            monitor_.notice(again + "it is a run of sim " + earlier.sim_version);
        } else if (options_.resume && earlier.frames >= 0 && earlier.status != RunStatus::diverged) {
            monitor_.notice(again + "its checkpoint, or a file written before it, is damaged or missing");
        }
        remove_run(folder_, earlier);
    }

    void compute() {
        summary_.first_frame = world_->frame() + 1;
        formats::Manifest on_disk = summary_.manifest;
        try {
            write_manifest(on_disk);
            formats::write_file(folder_.resolved_file(), resolved_text_);
            if (world_->frame() >= 0) remove_surplus_frames(folder_, *world_);
            warn_of_a_small_disk();
            step_to_the_end(on_disk);
        } catch (...) {
            mark_as_failed(on_disk);
            throw;
        }
    }

    /// `on_disk` follows the manifest that was written last.
    void step_to_the_end(formats::Manifest& on_disk) {
        FrameWriter frames(*world_, folder_, options_.threads);
        RunStatus& status = summary_.manifest.status;
        Stopwatch since_checkpoint;
        while (status == RunStatus::running) {
            if (world_->frame() < 0 || !is_at_last_frame(*world_)) take_frame(frames);
            if (status == RunStatus::running && is_at_last_frame(*world_)) status = RunStatus::complete;
            if (status == RunStatus::running && monitor_.wants_stop()) status = RunStatus::interrupted;
            if (status == RunStatus::running && since_checkpoint.seconds() < options_.checkpoint_seconds)
                continue;
            save(frames);
            on_disk = summary_.manifest;
            since_checkpoint.restart();
        }
    }

    void take_frame(FrameWriter& frames) {
        try {
            world_->advance();
            const Stopwatch writing;
            const std::vector<std::string> rows = statistics_->rows();
            frames.write_frame();
            statistics_->add(rows);
            summary_.write_seconds += writing.seconds();
            note_frame_reached();
        } catch (const scene::Diverged& divergence) {
            summary_.manifest.status = RunStatus::diverged;
            summary_.manifest.cause = divergence.what();
        }
        pass_on_notices();
    }

    void note_frame_reached() {
        summary_.manifest.frames = world_->frame();
        summary_.manifest.digest = world_->digest();
        monitor_.progress(world_->frame(), identity_.frames, "frames");
    }

    /// In this order, so that neither the checkpoint nor the manifest is ever ahead of the files.
    void save(FrameWriter& frames) {
        const Stopwatch writing;
        frames.finish_all();
        statistics_->flush();
        if (summary_.manifest.status == RunStatus::diverged) {
            // Which frame it holds depends on the clock, and nothing in a finished folder may.
            formats::remove_file(folder_.checkpoint_file());
        } else {
            write_checkpoint(folder_, identity_.manifest, {statistics_->hash(), world_->save()});
        }
        write_manifest(summary_.manifest);
        summary_.write_seconds += writing.seconds();
    }

    void write_manifest(const formats::Manifest& manifest) const {
        formats::write_file(folder_.manifest_file(), formats::format_manifest(manifest));
    }

    void mark_as_failed(formats::Manifest manifest) {
        manifest.status = RunStatus::failed;
        try {
            write_manifest(manifest);
        } catch (const OutputError& error) {
            monitor_.notice(error.what());
        }
    }

    void warn_of_a_small_disk() {
        const double share_left = 1 - summary_.first_frame / (identity_.frames + 1.0);
        const double needed = estimate_frame_bytes(*world_) * share_left;
        std::error_code error;
        const auto available = static_cast<double>(std::filesystem::space(folder_.root(), error).available);
        if (error || needed <= available) return;
        monitor_.notice("the frames will take about " + format_bytes(needed) + ", and the disk has " +
                        format_bytes(available) + " free; --every and --formats write less");
    }

    const scene::Source& source_;
    scene::Assets& assets_;
    const RunOptions& options_;
    Monitor& monitor_;
    formats::RunFolder folder_;
    Stopwatch since_start_;
    std::optional<scene::World> world_;
    std::optional<StatisticsFiles> statistics_;
    RunIdentity identity_;
    std::string resolved_text_;
    RunSummary summary_;
};

}  // namespace

RunSummary run(const scene::Source& source, scene::Assets& assets, const RunOptions& options,
               Monitor& monitor) {
    RunSummary summary;
    with_threads(options.threads, [&] { summary = Runner(source, assets, options, monitor).run(); });
    return summary;
}

}  // namespace sim::batch
