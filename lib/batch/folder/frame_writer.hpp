// Which frame files a run writes, and writing them from snapshots while the world steps on.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "batch/folder/checksum_list.hpp"
#include "batch/folder/write_queue.hpp"
#include "formats/run/run_folder.hpp"
#include "scene/world.hpp"

namespace sim::batch {

/// Whether the run ends with the frame that the world is at.
bool is_at_last_frame(const scene::World& world);

/// The memory that they take while they wait to be written.
std::size_t bytes_held_by(const formats::FrameCells& cells);
std::size_t bytes_held_by(const formats::Table& table);

/// The frame files that one object gets.
class FrameSchedule {
public:
    FrameSchedule(const scene::Object& object, const scene::OutputSettings& output);

    const std::vector<std::string>& extensions() const { return extensions_; }
    bool includes(int frame, bool is_last) const;
    /// How many frames it includes in a run that ends at `last_frame`.
    int count(int last_frame) const;

private:
    std::vector<std::string> extensions_;
    std::optional<int> every_;
    bool still_;
};

/// Sums over the frame files, which show whether each is still as it was written, in whatever order that was.
struct FrameChecksums {
    std::uint64_t regular = 0;
    std::uint64_t closing = 0;  ///< of the files that only the last frame gets, and a longer run lacks

    bool operator==(const FrameChecksums&) const = default;
};

/// What a file adds to such a sum. Its name counts too, so that two files cannot change places unnoticed.
std::uint64_t term_of_frame_sum(const std::filesystem::path& file, std::uint64_t checksum);

/// Failures to write are thrown as OutputError by the next call.
class FrameWriter {
public:
    /// `earlier` is of the frames that the folder holds already. The files go into `list` in the order in
    /// which they were queued.
    FrameWriter(const scene::World& world, formats::RunFolder folder, int threads, FrameChecksums earlier,
                ChecksumListWriter& list);

    /// Queues the files that the world's frame gets. Throws Diverged, having queued none, if one would hold
    /// NaN or infinity.
    void write_frame();
    /// Returns once all that was queued is written.
    FrameChecksums finish_all();

private:
    class FaceLines;
    struct Snapshot;
    struct Output {
        const scene::NamedObject* named;
        FrameSchedule schedule;
        std::shared_ptr<FaceLines> face_lines;
    };

    struct QueuedFile {
        std::filesystem::path name;  ///< within the folder
        bool is_regular = true;
        std::uint64_t checksum = 0;
        std::atomic<bool> is_written = false;
    };

    void list_written_files();
    Snapshot take_snapshot(Output& output) const;
    void submit(const Snapshot& snapshot, const std::string& extension);

    const scene::World& world_;
    formats::RunFolder folder_;
    std::vector<Output> outputs_;
    FrameChecksums sums_;
    ChecksumListWriter& list_;
    std::deque<QueuedFile> unlisted_;  ///< the jobs point into it, so it outlives the queue
    WriteQueue queue_;
};

}  // namespace sim::batch
