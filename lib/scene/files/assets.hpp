// Scenes and their assets from the disk.
#pragma once

#include "scene/keys/asset_store.hpp"
#include "scene/keys/source.hpp"

namespace sim::scene {

/// Reads the file and those that it extends. Throws InputError.
Source read_source(const std::filesystem::path& file);

/// Reads each file when it is first asked for.
class Assets final : public AssetStore {
public:
    std::string obstacle_to(const std::filesystem::path& path, bool is_relative) const override;
    std::vector<crowd::Region> regions_of(const TextFile& file, const PlanFile& plan) const override;
    std::vector<std::vector<Vec2>> polygons_of(const TextFile& file, const PlanFile& plan) const override;

private:
    Asset read_text(const std::filesystem::path& path) const override;
    ModelAsset<Mesh> read_mesh(const std::filesystem::path& path) const override;
    ModelAsset<formats::Character> read_character(const std::filesystem::path& path) const override;
    ImageAsset read_image(const std::filesystem::path& path) const override;
};

}  // namespace sim::scene
