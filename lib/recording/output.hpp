// The files that pictures and exports write: the one that --out names, and those that go with it. None may
// replace a file that it is made from, or one that sim did not write.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "formats/exports/stamp.hpp"
#include "recording/recording.hpp"

namespace sim::recording {

/// The extension of `out`, in lower case. Throws InputError unless that is one of `kinds`.
std::string kind_of_output(const std::filesystem::path& out, const std::vector<std::string>& kinds);

// These throw OutputError.
void make_parent_folder(const std::filesystem::path& out);
/// Makes the parent folder, and then the whole file.
void write_output(const std::filesystem::path& out, std::string_view bytes);

/// Throws InputError if `out` is, or could become, a frame, a file of statistics or the table of a sweep.
void require_outside_runs(const std::filesystem::path& out);

/// Throws InputError if one of `outputs` is there already, and the run or sweep in `folder` links to it or
/// its scene read it.
void require_no_sources(const std::filesystem::path& folder, std::span<const std::filesystem::path> outputs);

/// Files that --out does not name, such as a series of pictures. Each is stamped, and replaces only a file
/// whose stamp is valid.
class SideFiles {
public:
    /// `paths` are in one folder. Throws InputError, before anything is written, if another file has one.
    SideFiles(const Recording& recording, std::vector<std::filesystem::path> paths,
              formats::StampSyntax syntax);

    /// May be called from several threads. Throws OutputError.
    void write(std::size_t index, std::string bytes) const;

private:
    std::vector<std::filesystem::path> paths_;
    formats::StampSyntax syntax_;
};

}  // namespace sim::recording
