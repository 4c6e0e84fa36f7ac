// The files that a command reads, and so must never remove or replace.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>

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

}  // namespace sim::batch
