// Pictures of a run folder or a sweep folder. docs/pictures.md describes them.
#pragma once

#include <filesystem>

#include "render/stage/options.hpp"

namespace sim::render {

/// Writes `out`, of the kind that its extension says: .png, .gif or .html. A .png name that holds %d or %04d
/// gives a file for each frame. Throws InputError and OutputError.
void render_folder(const std::filesystem::path& folder, const std::filesystem::path& out,
                   const RenderOptions& options, Notify notify);

}  // namespace sim::render
