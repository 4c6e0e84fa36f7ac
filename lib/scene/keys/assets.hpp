// The files that scenes name, each read once.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "kernels/core/bitmap.hpp"
#include "kernels/geometry/mesh/mesh.hpp"

namespace sim::scene {

struct Asset {
    std::string text;  ///< from normalize_text, so its encoding is still to be checked
    std::string hash;  ///< of the file's bytes
};

struct ImageAsset {
    std::shared_ptr<const Bitmap> bitmap;
    std::string hash;  ///< of the file's bytes
};

/// May serve one scene after another, as in a sweep. Failures throw InputError.
class Assets {
public:
    const Asset& file(const std::filesystem::path& path);
    std::shared_ptr<const Mesh> mesh(const std::filesystem::path& path);
    const ImageAsset& image(const std::filesystem::path& path);

    /// The files that were asked for since the last call.
    std::set<std::filesystem::path> take_used() { return std::exchange(used_, {}); }

private:
    std::set<std::filesystem::path> used_;
    std::map<std::filesystem::path, Asset> files_;
    std::map<std::filesystem::path, std::shared_ptr<const Mesh>> meshes_;
    std::map<std::filesystem::path, ImageAsset> images_;
};

}  // namespace sim::scene
