// The checkpoint file: a saved world, what it belongs to, and hashes that show any damage.
#pragma once

#include <optional>
#include <string>

#include "batch/folder/frame_writer.hpp"
#include "formats/run/run_folder.hpp"

namespace sim::batch {

struct Checkpoint {
    std::string statistics_hash;  ///< of the statistics up to the saved frame
    FrameChecksums frames;
    std::string world;  ///< empty once the run has diverged
};

/// Throws OutputError.
void write_checkpoint(const formats::RunFolder& folder, const formats::Manifest& run,
                      const Checkpoint& checkpoint);

/// None if the file is missing or damaged, or belongs to another scene, other assets or another version.
std::optional<Checkpoint> read_checkpoint(const formats::RunFolder& folder, const formats::Manifest& run);

}  // namespace sim::batch
