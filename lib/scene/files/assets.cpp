#include "scene/files/assets.hpp"

#include <algorithm>

#include "formats/core/errors.hpp"
#include "formats/core/hash.hpp"
#include "formats/core/text.hpp"
#include "formats/file.hpp"
#include "formats/images/bitmap_file.hpp"
#include "formats/meshes/mesh_file.hpp"
#include "formats/plans/overlay.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/core/text.hpp"
#include "kernels/geometry/mesh/polygon.hpp"
#include "scene/files/bases.hpp"
#include "sim/crowd.hpp"

namespace sim::scene {
namespace {

void require_sound(const formats::PlanPolygon& polygon, const std::string& path) {
    try {
        for (const formats::Ring& ring : polygon.rings) crowd::checked_polygon(ring, "");
    } catch (const InvalidSetting& error) {
        throw InputError(path, polygon.line, error.what());
    }
    const auto is_inside = [&](const Vec2& corner) { return contains(polygon.rings.front(), corner); };
    for (const formats::Ring& hole : std::span(polygon.rings).subspan(1)) {
        if (std::ranges::none_of(hole, is_inside))
            throw InputError(path, polygon.line,
                             "the hole at " + text_of(hole[0]) + " is outside its outline");
    }
}

std::vector<formats::PlanPolygon> read_plan(const TextFile& file, const PlanFile& plan) {
    constexpr std::array metres{0.001, 0.01, 1.0, 0.0254, 0.3048};
    formats::PlanRequest request{file.path, plan.layer};
    if (plan.unit) request.unit = metres.at(static_cast<std::size_t>(*plan.unit));
    std::vector<formats::PlanPolygon> polygons = formats::parse_plan(file.text, request);
    for (const formats::PlanPolygon& polygon : polygons) require_sound(polygon, file.path);
    return polygons;
}

template <class Content, class Parse>
ModelAsset<Content> read_model(const Assets& assets, const std::filesystem::path& path, const Parse& parse) {
    const std::string bytes = formats::read_input(path, limits::most_asset_bytes);
    ModelHashes hashes{formats::hash_of(bytes)};
    const auto read_buffer = [&](const std::string& name) {
        const std::filesystem::path part = path.parent_path() / name;
        if (const std::string obstacle = assets.obstacle_to(part, false); !obstacle.empty())
            throw InputError(path.string() + ": needs a buffer, but " + obstacle);
        std::string content = formats::read_input(part, limits::most_asset_bytes);
        hashes.parts[name] = formats::hash_of(content);
        return content;
    };
    auto content = std::make_shared<const Content>(parse(bytes, path.string(), read_buffer));
    return {std::move(content), std::move(hashes)};
}

}  // namespace

Source read_source(const std::filesystem::path& file) {
    const std::string bytes = formats::read_input(file, limits::most_scene_bytes);
    return with_bases(parse_source(formats::decode_text(bytes, file.string()), file));
}

std::string Assets::obstacle_to(const std::filesystem::path& path, bool is_relative) const {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) return "";
    if (std::filesystem::exists(path, ignored)) return path.string() + " is not a regular file";
    return "there is no file " + path.string() + (is_relative ? " (paths start at the scene's folder)" : "");
}

std::vector<crowd::Region> Assets::regions_of(const TextFile& file, const PlanFile& plan) const {
    std::vector<crowd::Region> regions;
    for (const auto& [rings, line] : formats::united(read_plan(file, plan), file.path))
        regions.push_back({rings.front(), {rings.begin() + 1, rings.end()}});
    return regions;
}

std::vector<crowd::Polygon> Assets::polygons_of(const TextFile& file, const PlanFile& plan) const {
    return formats::without_holes(read_plan(file, plan), file.path);
}

Asset Assets::read_text(const std::filesystem::path& path) const {
    const std::string bytes = formats::read_input(path, limits::most_asset_bytes);
    return {formats::normalize_text(bytes, path.string()), formats::hash_of(bytes)};
}

ModelAsset<Mesh> Assets::read_mesh(const std::filesystem::path& path) const {
    return read_model<Mesh>(*this, path, formats::parse_mesh);
}

ModelAsset<formats::Character> Assets::read_character(const std::filesystem::path& path) const {
    return read_model<formats::Character>(*this, path, formats::parse_gltf_character);
}

ImageAsset Assets::read_image(const std::filesystem::path& path) const {
    const std::string bytes = formats::read_input(path, limits::most_asset_bytes);
    return {std::make_shared<const Bitmap>(formats::parse_bitmap(bytes, path.string())),
            formats::hash_of(bytes)};
}

}  // namespace sim::scene
