// Pages label their axes with these units.
#include <nlohmann/json.hpp>

#include "formats/run/column_units.hpp"
#include "scene/key_units.hpp"
#include "support/catch.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

TEST_CASE("every column and statistic of the examples has a declared unit", "[slow]") {
    for (const auto& entry : std::filesystem::directory_iterator(SIM_SOURCE_DIR "/scenes")) {
        if (entry.path().extension() != ".json") continue;
        Source source = parse_source(formats::read_file(entry.path()), entry.path().string());
        source.file = entry.path();
        source.overrides.push_back(parse_override("time.preroll_frames=0"));
        Assets assets;
        World world(std::move(source), assets);
        world.advance();
        for (const auto& named : world.objects()) {
            std::vector<std::string> names;
            for (const auto& column : named.object->table().columns) names.push_back(column.name);
            for (const auto& statistic : named.object->statistics()) names.push_back(statistic.name);
            for (const std::string& name : names) {
                INFO(name << " of " << entry.path() << " needs a place in formats/run/column_units.cpp");
                CHECK(formats::unit_of_column(name));
            }
        }
    }
}

TEST_CASE("a user's name in a statistic does not change its unit") {
    CHECK(formats::unit_of_column("weight_high_energy") == "");
    CHECK(formats::unit_of_column("hall_density") == "1/m²");
    CHECK(formats::unit_of_column("angular_momentum_x") == "kg·m²/s");
    CHECK_FALSE(formats::unit_of_column("height"));
}

TEST_CASE("a key's unit is that of its declaration, for the type that the scene gives") {
    const formats::Json scene = formats::parse_json(
        "{objects: {b: {type: rigid, shape: {type: sphere}}, c: {type: cloth}, p: {type: particles}}}",
        "scene");
    const auto [path, unit] = GENERATE(table<std::string, std::string>({
        {"gravity", "m/s²"},
        {"gravity.1", "m/s²"},
        {"time.fps", "1/s"},
        {"seed", ""},
        {"objects.b.shape.radius", "m"},
        {"objects.b.density", "kg/m³"},
        {"objects.b.friction", ""},
        {"objects.b.rotation.angle_deg", "°"},
        {"objects.c.material.stretch", "N/m"},
        {"objects.p.rate", "1/s"},
        {"objects.p.position.keys.1.time", "s"},
        {"objects.p.position.keys.1.value.0", "m"},
        {"objects.b.no_such_key", ""},
    }));
    INFO(path);
    CHECK(units_of_keys(scene, {&path, 1}) == std::vector{unit});
}

}  // namespace
}  // namespace sim::scene
