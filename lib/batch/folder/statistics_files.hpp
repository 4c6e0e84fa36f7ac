// stats/NAME.csv for every object. The files grow by whole rows, and can be cut back to a checkpoint.
#pragma once

#include <string>
#include <vector>

#include "batch/stopwatch.hpp"
#include "formats/run/run_folder.hpp"
#include "scene/world.hpp"

namespace sim::batch {

/// What `StatisticsFiles::hash` gave for these files, if they are as it wrote them.
std::string hash_of_statistics(const std::vector<std::filesystem::path>& paths);

class StatisticsFiles {
public:
    StatisticsFiles(const scene::World& world, const formats::RunFolder& folder);

    /// Each object's row for the world's frame, after the header at frame 0. Throws Diverged.
    std::vector<std::string> rows() const;
    /// The rows reach the disk within a second or so. Throws OutputError, as does `flush`.
    void add(const std::vector<std::string>& rows);
    void flush();

    /// A hash of every line so far.
    std::string hash() const;
    /// Goes on after this frame, if the lines on disk up to there have this hash. Changes nothing on disk.
    bool resume(int last_frame, const std::string& hash);
    /// Cuts the files back to the frame that `resume` was given. Throws OutputError.
    void drop_later_rows();

private:
    struct File {
        std::filesystem::path path;
        std::string unwritten;
        std::string hash;  ///< chained over the lines
        bool exists = false;
        std::uintmax_t resumed_bytes = 0;
    };

    const scene::World& world_;
    std::vector<File> files_;
    Stopwatch since_flush_;
};

}  // namespace sim::batch
