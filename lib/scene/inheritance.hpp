// The key `extends`: one scene laid over another.
#pragma once

#include <optional>

#include "scene/keys/source.hpp"

namespace sim::scene {

/// The value of a file's `extends`.
struct BaseName {
    std::filesystem::path path;  ///< from the folder of the file that names it
    int line = 0;
};

/// Throws InputError unless the value is a path. `source` has no bases yet.
std::optional<BaseName> base_named_by(const Source& source);

/// Merges `child`, which is one file, into `base`, which it names as `name`. Objects merge key by key, null
/// removes a key, and any other value replaces. Throws InputError if `base` is no scene of this version.
Source extended(Source base, const BaseName& name, Source child);

}  // namespace sim::scene
