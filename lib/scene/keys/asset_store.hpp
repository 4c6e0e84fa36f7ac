// What a scene names by file: texts, meshes and images, each under its path. This class reads no file, and
// has only what was put into it; scene/files/assets.hpp adds the disk.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "formats/core/text_file.hpp"
#include "kernels/core/bitmap.hpp"
#include "kernels/geometry/mesh/mesh.hpp"

namespace sim {

struct PlanFile;
namespace formats {
struct Character;
}
namespace crowd {
struct Region;
}

namespace scene {

struct Asset {
    std::string text;  ///< from normalize_text, so its encoding is still to be checked
    std::string hash;  ///< of the file's bytes
};

/// The hashes of a file's bytes, and of the files that it names, by their paths from its folder.
struct ModelHashes {
    std::string own;
    std::map<std::string, std::string> parts;
};

template <class Content>
struct ModelAsset {
    std::shared_ptr<const Content> content;
    ModelHashes hashes;
};

struct ImageAsset {
    std::shared_ptr<const Bitmap> bitmap;
    std::string hash;  ///< of the file's bytes
};

/// May serve one scene after another, as in a sweep. Failures throw InputError.
class AssetStore {
public:
    AssetStore() = default;
    AssetStore(const AssetStore&) = default;
    AssetStore& operator=(const AssetStore&) = default;
    virtual ~AssetStore() = default;

    /// Each takes what a program has in memory. It throws InvalidSetting, with no key, for what no file could
    /// hold.
    void put(const std::filesystem::path& path, const TextFile& file);
    void put(const std::filesystem::path& path, std::shared_ptr<const Mesh> mesh);
    void put(const std::filesystem::path& path, std::shared_ptr<const Bitmap> bitmap);
    /// `wish`, unless that is empty or taken.
    std::string free_name(const std::string& wish) const;

    bool holds(const std::filesystem::path& path) const {
        return files_.contains(path) || meshes_.contains(path) || images_.contains(path);
    }
    /// For a path that is not held: why it cannot be read, or nothing if it can.
    virtual std::string obstacle_to(const std::filesystem::path& path, bool is_relative) const;

    const Asset& file(const std::filesystem::path& path);
    const ModelAsset<Mesh>& mesh(const std::filesystem::path& path);
    const ModelAsset<formats::Character>& character(const std::filesystem::path& path);
    const ImageAsset& image(const std::filesystem::path& path);

    /// The union of a floor plan's polygons, and the same as polygons that have no holes.
    virtual std::vector<crowd::Region> regions_of(const TextFile& file, const PlanFile& plan) const;
    virtual std::vector<std::vector<Vec2>> polygons_of(const TextFile& file, const PlanFile& plan) const;

    /// The files that were asked for since the last call.
    std::set<std::filesystem::path> take_used() { return std::exchange(used_, {}); }

private:
    virtual Asset read_text(const std::filesystem::path& path) const;
    virtual ModelAsset<Mesh> read_mesh(const std::filesystem::path& path) const;
    virtual ModelAsset<formats::Character> read_character(const std::filesystem::path& path) const;
    virtual ImageAsset read_image(const std::filesystem::path& path) const;

    void use(const std::filesystem::path& path, const ModelHashes& hashes);

    std::set<std::filesystem::path> used_;
    std::map<std::filesystem::path, Asset> files_;
    std::map<std::filesystem::path, ModelAsset<Mesh>> meshes_;
    std::map<std::filesystem::path, ModelAsset<formats::Character>> characters_;
    std::map<std::filesystem::path, ImageAsset> images_;
};

}  // namespace scene
}  // namespace sim
