#include "batch/folder/kept_files.hpp"

#include <utility>

#include "batch/folder/signatures.hpp"
#include "formats/errors.hpp"
#include "formats/output_file.hpp"

namespace sim::batch {

void KeptFiles::set_aside(const std::filesystem::path& path) {
    std::filesystem::path kept = path.string() + ".kept";
    for (int number = 2; is_taken(kept); ++number) kept = path.string() + ".kept" + std::to_string(number);
    std::error_code error;
    rename(path, kept, error);
    if (error) throw OutputError(path.string() + ": cannot be moved: " + error.message());
    moves_.push_back({path, kept});
}

void KeptFiles::settle(Monitor& monitor) {
    std::vector<Move> left;
    for (Move& move : std::exchange(moves_, {})) {
        is_remnant_of(move.to, move.from) ? formats::remove_file(move.to) : left.push_back(std::move(move));
    }
    if (left.empty()) return;
    monitor.warning(left.front().from.string() + " was not as sim wrote it, and is kept as " +
                    left.front().to.filename().string() +
                    (left.size() > 1 ? "; likewise " + std::to_string(left.size() - 1) + " more" : ""));
}

}  // namespace sim::batch
