// Files that a resume must write again, but cannot show to be sim's. They may be damaged, or edited.
#pragma once

#include <filesystem>
#include <vector>

#include "batch/monitor.hpp"

namespace sim::batch {

/// Throws OutputError.
class KeptFiles {
public:
    /// Renames the file to NAME.kept, with a number after that if need be.
    void set_aside(const std::filesystem::path& path);
    /// Once they are written again: removes those that hold nothing of their own, and warns of the others.
    void settle(Monitor& monitor);

private:
    struct Move {
        std::filesystem::path from, to;
    };
    std::vector<Move> moves_;
};

}  // namespace sim::batch
