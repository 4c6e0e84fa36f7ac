// A run in the formats of other programs. docs/exports.md describes them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "recording/recording.hpp"

namespace sim::exports {

/// Writes `out`, of the kind that its extension says: .glb, .usda, .pvd, .pc2, .bvh, .txt, .csv or .npz.
/// Without `object_names`, every object that suits the kind is taken. `level` is for .txt. Throws InputError
/// and OutputError.
void export_folder(const std::filesystem::path& folder, const std::filesystem::path& out,
                   const std::vector<std::string>& object_names, recording::Notify notify,
                   const std::optional<std::string>& level = std::nullopt);

}  // namespace sim::exports
