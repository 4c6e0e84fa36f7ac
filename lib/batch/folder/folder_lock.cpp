#include "batch/folder/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "formats/output_file.hpp"

namespace sim::batch {
namespace {

constexpr const char* lock_name = ".sim.lock";

}  // namespace

bool FolderLock::has_file(const std::filesystem::path& folder) {
    return formats::is_present(folder / lock_name);
}

FolderLock::FolderLock(const std::filesystem::path& folder) : file_(folder / lock_name) {
    // A process that was just killed takes a moment to let go.
    constexpr int attempts = 10;
    constexpr std::chrono::milliseconds pause(20);
    formats::make_folder(folder);
    for (int attempt = 1; !try_to_lock(); ++attempt) {
        if (attempt == attempts) {
            throw InputError(folder.string() + ": another sim is writing there; wait for it, or name " +
                             "another folder");
        }
        std::this_thread::sleep_for(pause);
    }
}

FolderLock::~FolderLock() {
    // One that holds anything is a user's.
    if (removes_file_ && ::lseek(descriptor_, 0, SEEK_END) == 0) ::unlink(file_.c_str());
    ::close(descriptor_);
}

bool FolderLock::try_to_lock() {
    removes_file_ = !formats::is_present(file_);
    descriptor_ = ::open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) {
        throw OutputError(file_.parent_path().string() +
                          ": cannot be written: " + std::generic_category().message(errno));
    }
    // Any other error comes from a file system without locks, where refusing would forbid every run.
    const bool is_held = ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // The last holder may have removed the file between our opening and our locking it.
    struct stat opened {
    }, named{};
    if (!is_held && ::fstat(descriptor_, &opened) == 0 && ::stat(file_.c_str(), &named) == 0 &&
        opened.st_ino == named.st_ino) {
        return true;
    }
    ::close(descriptor_);
    return false;
}

}  // namespace sim::batch
