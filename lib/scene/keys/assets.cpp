#include "scene/keys/assets.hpp"

#include "formats/assets/obj_reader.hpp"
#include "formats/file.hpp"
#include "formats/hash.hpp"
#include "formats/images/bitmap_file.hpp"
#include "formats/text.hpp"
#include "kernels/core/limits.hpp"

namespace sim::scene {

const Asset& Assets::file(const std::filesystem::path& path) {
    used_.insert(path);
    if (const auto known = files_.find(path); known != files_.end()) return known->second;
    const std::string bytes = formats::read_input(path, limits::most_asset_bytes);
    return files_.emplace(path, Asset{formats::normalize_text(bytes, path.string()), formats::hash_of(bytes)})
        .first->second;
}

std::shared_ptr<const Mesh> Assets::mesh(const std::filesystem::path& path) {
    used_.insert(path);
    std::shared_ptr<const Mesh>& mesh = meshes_[path];
    if (!mesh) mesh = std::make_shared<const Mesh>(formats::parse_obj(file(path).text, path.string()));
    return mesh;
}

const ImageAsset& Assets::image(const std::filesystem::path& path) {
    used_.insert(path);
    if (const auto known = images_.find(path); known != images_.end()) return known->second;
    const std::string bytes = formats::read_input(path, limits::most_asset_bytes);
    auto bitmap = std::make_shared<const Bitmap>(formats::parse_bitmap(bytes, path.string()));
    return images_.emplace(path, ImageAsset{std::move(bitmap), formats::hash_of(bytes)}).first->second;
}

}  // namespace sim::scene
