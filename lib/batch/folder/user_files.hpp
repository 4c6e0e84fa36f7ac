// Files that sim must never destroy: those that a command reads, and those that it cannot show to be its own.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <vector>

#include "batch/monitor.hpp"

namespace sim::batch {

/// Files are told by their device and inode, so no link or other spelling of a path hides one.
class InputFiles {
public:
    void add(const std::filesystem::path& path);

    bool includes(const std::filesystem::path& path) const { return find(path) != nullptr; }
    /// Throws InputError if the file is one of these.
    void refuse_to_touch(const std::filesystem::path& path) const;

private:
    const std::filesystem::path* find(const std::filesystem::path& path) const;

    std::map<std::pair<dev_t, ino_t>, std::filesystem::path> paths_;
};

/// Files that a resume must write again, and that may be damaged or edited. The functions throw OutputError.
class KeptFiles {
public:
    /// Renames the file to NAME.kept, with a number after that if need be.
    void set_aside(const std::filesystem::path& path);
    /// Once the files are written again, this removes the kept ones that hold nothing more, and warns of the
    /// rest.
    void settle(Monitor& monitor);

private:
    struct Move {
        std::filesystem::path from, to;
    };
    std::vector<Move> moves_;
};

}  // namespace sim::batch
