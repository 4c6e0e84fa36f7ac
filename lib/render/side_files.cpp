#include "render/side_files.hpp"

#include <cassert>

#include "formats/file.hpp"
#include "render/output.hpp"
#include "render/sources.hpp"

namespace sim::render {

SideFiles::SideFiles(const Recording& recording, std::vector<std::filesystem::path> paths,
                     formats::StampSyntax syntax)
    : paths_(std::move(paths)), syntax_(syntax) {
    assert(!paths_.empty());
    require_outside_runs(paths_.front());
    for (const std::filesystem::path& path : paths_) {
        std::error_code error;
        const std::filesystem::file_status status = symlink_status(path, error);
        if (!exists(status)) continue;
        if (is_regular_file(status) && formats::has_valid_stamp(formats::read_file(path), syntax_)) continue;
        throw InputError(path.string() +
                         ": is in the way, and is not as sim wrote it; move it, or name another --out");
    }
    require_no_sources(recording.folder().root(), paths_);
}

void SideFiles::write(std::size_t index, std::string bytes) const {
    write_output(paths_.at(index), formats::with_stamp(std::move(bytes), syntax_));
}

}  // namespace sim::render
