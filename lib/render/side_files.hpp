// Files that are written although --out does not name them: a series of pictures or grids, or a cache's mesh.
#pragma once

#include <filesystem>
#include <vector>

#include "formats/exports/stamp.hpp"
#include "render/recording.hpp"

namespace sim::render {

/// Each is stamped, and replaces only a file whose stamp is valid.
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

}  // namespace sim::render
