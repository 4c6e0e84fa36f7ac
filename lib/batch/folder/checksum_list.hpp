// checksums.sim, which shows what sim wrote in a folder: the version, a line for each file, and an end mark.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "batch/stopwatch.hpp"

namespace sim::batch {

inline constexpr std::string_view checksum_list_title = "checksums of sim ";

/// Files are named by their paths within the folder.
class ChecksumList {
public:
    ChecksumList() = default;
    /// Takes the lines before any damage. A list that is missing has none.
    explicit ChecksumList(const std::filesystem::path& path);

    const std::string& sim_version() const { return sim_version_; }
    /// Whether it names every file that was written. That of a run that was killed does not.
    bool is_closed() const { return is_closed_; }
    std::size_t size() const { return entries_.size(); }
    std::optional<std::uint64_t> find(const std::filesystem::path& file) const;

private:
    std::string sim_version_;
    std::vector<std::pair<std::size_t, std::uint64_t>> entries_;  ///< sorted by a hash of the name
    bool is_closed_ = false;
};

/// Replaces any earlier list when it first writes. Throws OutputError.
class ChecksumListWriter {
public:
    explicit ChecksumListWriter(std::filesystem::path path);

    /// The line reaches the disk with the first that is added a second or so later.
    void add(const std::filesystem::path& file, std::uint64_t checksum);
    void flush();
    void close();

private:
    std::filesystem::path path_;
    std::string unwritten_;
    bool exists_ = false;
    Stopwatch since_flush_;
};

}  // namespace sim::batch
