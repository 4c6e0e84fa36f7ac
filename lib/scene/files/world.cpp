#include "sim/world.hpp"

#include "formats/core/text.hpp"
#include "scene/files/assets.hpp"
#include "scene/files/bases.hpp"

namespace sim {
namespace {

std::unique_ptr<scene::Assets> assets_with(std::map<std::string, Mesh>&& meshes,
                                           const scene::Source& source) {
    auto assets = std::make_unique<scene::Assets>();
    for (auto& [name, mesh] : meshes) {
        try {
            const auto shared = std::make_shared<const Mesh>(std::move(mesh));
            for (const std::filesystem::path& file : source.files())
                assets->put(file.parent_path() / name, shared);
        } catch (const InvalidSetting& error) {
            throw InputError("meshes: " + formats::excerpt(name) + ": " + error.what());
        }
    }
    return assets;
}

scene::Source with_assignments(scene::Source source, const std::vector<std::string>& assignments) {
    for (const std::string& assignment : assignments)
        source.overrides.push_back(scene::parse_override(assignment));
    return source;
}

}  // namespace

World::World(const std::filesystem::path& file, WorldOptions options)
    : World(scene::read_source(file), std::move(options)) {}

World World::from_json(std::string_view text, const std::filesystem::path& file, WorldOptions options) {
    return {scene::with_bases(scene::parse_source(formats::decode_text(text, file.string()), file)),
            std::move(options)};
}

World::World(const scene::Source& source, WorldOptions options)
    : Simulation(with_assignments(source, options.overrides), assets_with(std::move(options.meshes), source),
                 std::move(options.execution)) {}

}  // namespace sim
