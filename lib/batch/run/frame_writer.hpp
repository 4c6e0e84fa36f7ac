// Which frame files a run writes, and writing them from snapshots while the world steps on.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "batch/run/write_queue.hpp"
#include "formats/run_folder.hpp"
#include "scene/world.hpp"

namespace sim::batch {

/// Whether the run ends with the frame that the world is at.
bool is_at_last_frame(const scene::World& world);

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

/// The bytes of all frame files, if every frame is as large as the present one.
double estimate_frame_bytes(const scene::World& world);

/// Failures to write are thrown as OutputError by the next call.
class FrameWriter {
public:
    FrameWriter(const scene::World& world, formats::RunFolder folder, int threads);

    /// Queues the files that the world's frame gets. Throws Diverged, having queued none, if one would hold
    /// NaN or infinity.
    void write_frame();
    /// Returns once all that was queued is on disk.
    void finish_all() { queue_.finish_all(); }

private:
    class FaceLines;
    struct Snapshot;
    struct Output {
        const scene::NamedObject* named;
        FrameSchedule schedule;
        std::shared_ptr<FaceLines> face_lines;
    };

    Snapshot take_snapshot(Output& output) const;
    void submit(const Snapshot& snapshot, const std::string& extension);

    const scene::World& world_;
    formats::RunFolder folder_;
    std::vector<Output> outputs_;
    WriteQueue queue_;
};

}  // namespace sim::batch
