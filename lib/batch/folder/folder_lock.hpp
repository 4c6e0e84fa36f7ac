// One writer per folder.
#pragma once

#include <filesystem>

namespace sim::batch {

/// Holds a lock on the folder's temporary file .sim.lock, which works between the machines of a cluster too.
/// The system releases it when the process dies, so a killed run never blocks the next.
class FolderLock {
public:
    /// Makes the folder if need be. Throws InputError if another process holds it, or OutputError.
    explicit FolderLock(const std::filesystem::path& folder);
    FolderLock(const FolderLock&) = delete;
    FolderLock& operator=(const FolderLock&) = delete;
    ~FolderLock();

    /// Whether the folder has the file of a lock, which is held or was left by a killed process.
    static bool has_file(const std::filesystem::path& folder);

    /// Says that the folder is being changed. Until then a lock file that a killed process left is kept, so
    /// that a refusal leaves the folder as it was.
    void begin_writing() { removes_file_ = true; }

private:
    bool try_to_lock();

    std::filesystem::path file_;
    int descriptor_ = -1;
    bool removes_file_ = false;
};

}  // namespace sim::batch
