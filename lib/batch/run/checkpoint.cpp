#include "batch/run/checkpoint.hpp"

#include "formats/errors.hpp"
#include "formats/file.hpp"
#include "formats/hash.hpp"

namespace sim::batch {
namespace {

constexpr std::string_view checkpoint_title = "sim checkpoint 1\n";
constexpr std::size_t hash_line_size = 33;

/// The title, and then a line for the statistics' hash and one for a seal over everything.
std::string checkpoint_header(const formats::Manifest& run, const Checkpoint& checkpoint) {
    std::string sealed = run.sim_version + run.scene_hash + checkpoint.statistics_hash;
    for (const auto& [name, hash] : run.assets) sealed += hash;
    sealed += formats::hash_of(checkpoint.world);
    return std::string(checkpoint_title) + checkpoint.statistics_hash + '\n' + formats::hash_of(sealed) +
           '\n';
}

}  // namespace

void write_checkpoint(const formats::RunFolder& folder, const formats::Manifest& run,
                      const Checkpoint& checkpoint) {
    const std::string header = checkpoint_header(run, checkpoint);
    const std::string_view parts[] = {header, checkpoint.world};
    formats::write_file(folder.checkpoint_file(), parts);
}

std::optional<Checkpoint> read_checkpoint(const formats::RunFolder& folder, const formats::Manifest& run) {
    Checkpoint checkpoint;
    try {
        checkpoint.world = formats::read_file(folder.checkpoint_file());
    } catch (const InputError&) {
        return std::nullopt;
    }
    const std::size_t header_size = checkpoint_title.size() + 2 * hash_line_size;
    if (checkpoint.world.size() < header_size) return std::nullopt;
    const std::string header = checkpoint.world.substr(0, header_size);
    checkpoint.world.erase(0, header_size);
    checkpoint.statistics_hash = header.substr(checkpoint_title.size(), hash_line_size - 1);
    if (header != checkpoint_header(run, checkpoint)) return std::nullopt;
    return checkpoint;
}

}  // namespace sim::batch
