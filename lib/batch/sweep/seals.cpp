#include "batch/sweep/seals.hpp"

#include "batch/folder/checkpoint.hpp"
#include "batch/folder/earlier_run.hpp"
#include "batch/folder/folder_lock.hpp"
#include "batch/folder/statistics_files.hpp"
#include "formats/core/hash.hpp"
#include "scene/loader.hpp"
#include "sim/version.hpp"

namespace sim::batch {

Fingerprint fingerprint_of_settings(scene::Contents& unbuilt) {
    return fingerprint({.sim_version = version(), .assets = unbuilt.assets}, scene::write_resolved(unbuilt));
}

std::uint64_t seal_of(Fingerprint settings, const RunOutcome& outcome) {
    formats::Checksum seal;
    seal.add(std::to_string(settings) + ' ' + std::to_string(outcome.fingerprint) + ' ' + outcome.status +
             std::to_string(outcome.manifest.frames) + ' ' + outcome.manifest.digest);
    return seal.value();
}

std::filesystem::path sealed_name(int run) { return formats::SweepFolder("").run(run).root(); }

bool is_untouched(const formats::RunFolder& folder, const formats::Manifest& manifest) {
    if (FolderLock::has_file(folder.root())) return false;
    EarlierRun earlier(folder);
    earlier.examine();
    const ChecksumList list(folder.checksums_file());
    std::size_t listed = 0;
    for (const RunFile& file : earlier.files()) {
        if (!file.is_own || file.is_temporary) return false;
        if (list.find(file.name()) == file.checksum) ++listed;
    }
    if (!list.is_closed() || listed != list.size()) return false;
    // After a power cut the checkpoint may be whole, and yet an earlier one.
    std::vector<std::filesystem::path> statistics;
    statistics.reserve(manifest.objects.size());
    for (const formats::Manifest::Object& object : manifest.objects)
        statistics.push_back(folder.statistics_file(object.name));
    const std::optional<Checkpoint> checkpoint = read_checkpoint(folder, manifest);
    return checkpoint && checkpoint->statistics_hash == hash_of_statistics(statistics);
}

}  // namespace sim::batch
