// The public library, held to what the program does with the same settings.
#include <functional>
#include <sim/cloth.hpp>

#include "formats/errors.hpp"
#include "support/scene.hpp"

namespace sim::test {
namespace {

const std::string library_scene = R"({time: {frame_time: 0.01}, objects: {
    sheet: {type: cloth, shape: {type: grid, size: [1, 1], resolution: [3, 3]}}}})";

cloth::Settings library_sheet() { return {.shape = {Grid{{1, 1}, {3, 3}}}}; }

struct RangedSetting {
    std::string key;
    std::function<void(cloth::Settings&, double)> set;
    std::string context;  ///< what a scene needs to have the key
};

template <class Part, class Value>
RangedSetting setting_of(const std::string& key, Value Part::*member, Part part, const std::string& context) {
    const auto set = [=](cloth::Settings& settings, double number) {
        Part changed = part;
        if constexpr (std::is_same_v<Value, int> || std::is_same_v<Value, std::optional<int>>) {
            changed.*member = number == floor(number) && abs(number) < 1e9 ? static_cast<int>(number) : -1;
        } else {
            changed.*member = number;
        }
        if constexpr (std::is_same_v<Part, cloth::Settings>) {
            settings = changed;
        } else if constexpr (std::is_same_v<Part, cloth::Wind>) {
            settings.wind = changed;
        } else if constexpr (std::is_constructible_v<cloth::Material, Part>) {
            settings.material = changed;
        } else {
            settings.solver = changed;
        }
    };
    return {key, set, context};
}

std::vector<RangedSetting> ranged_settings() {
    using namespace cloth;
    const std::string springs = "material={type: springs, area_density: 1, structural_stiffness: 1}";
    return {
        setting_of("friction", &Settings::friction, library_sheet(), "weld=true"),
        setting_of("thickness", &Settings::thickness, library_sheet(), "weld=true"),
        setting_of("damping", &Settings::damping, library_sheet(), "weld=true"),
        setting_of("tear_strain", &Settings::tear_strain, library_sheet(), "weld=true"),
        setting_of("material.area_density", &Fabric::area_density, cotton, "material=cotton"),
        setting_of("material.stretch", &Fabric::stretch, cotton, "material=cotton"),
        setting_of("material.shear", &Fabric::shear, cotton, "material=cotton"),
        setting_of("material.bend", &Fabric::bend, cotton, "material=cotton"),
        setting_of("material.area_density", &Springs::area_density, Springs{1, 1}, springs),
        setting_of("material.structural_stiffness", &Springs::structural_stiffness, Springs{1, 1}, springs),
        setting_of("material.shear_stiffness", &Springs::shear_stiffness, Springs{1, 1}, springs),
        setting_of("material.bend_stiffness", &Springs::bend_stiffness, Springs{1, 1}, springs),
        setting_of("wind.air_density", &Wind::air_density, Wind{}, "wind={}"),
        setting_of("wind.drag", &Wind::drag, Wind{}, "wind={}"),
        setting_of("wind.lift", &Wind::lift, Wind{}, "wind={}"),
        setting_of("wind.gusts", &Wind::gusts, Wind{}, "wind={}"),
        setting_of("wind.gust_size", &Wind::gust_size, Wind{}, "wind={}"),
        setting_of("solver.substeps", &Xpbd::substeps, Xpbd{}, "solver=xpbd"),
        setting_of("solver.substeps", &Pbd::substeps, Pbd{}, "solver=pbd"),
        setting_of("solver.iterations", &Pbd::iterations, Pbd{}, "solver=pbd"),
        setting_of("solver.stiffness", &Pbd::stiffness, Pbd{}, "solver=pbd"),
        setting_of("solver.bend_stiffness", &Pbd::bend_stiffness, Pbd{}, "solver=pbd"),
        setting_of("solver.substeps", &Explicit::substeps, Explicit{}, "solver=explicit"),
        setting_of("solver.strain_limit", &Explicit::strain_limit, Explicit{}, "solver=explicit"),
        setting_of("solver.substeps", &Implicit::substeps, Implicit{}, "solver=implicit"),
        setting_of("solver.contact_substeps", &Implicit::contact_substeps, Implicit{}, "solver=implicit"),
        setting_of("solver.iterations", &Implicit::iterations, Implicit{}, "solver=implicit"),
        setting_of("solver.tolerance", &Implicit::tolerance, Implicit{}, "solver=implicit")};
}

bool scene_accepts(const RangedSetting& setting, double number) {
    const std::string value = formats::json_number(number);
    try {
        const Scene scene(library_scene,
                          {"objects.sheet." + setting.context, "objects.sheet." + setting.key + '=' + value});
        return true;
    } catch (const InputError&) {
        return false;
    }
}

/// The message of the refusal, or nothing.
std::string refusal_of(const std::function<void(cloth::Settings&)>& change) {
    cloth::Settings settings = library_sheet();
    change(settings);
    try {
        ClothSimulation(0.01).add_cloth(settings);
        return "";
    } catch (const InvalidSetting& error) {
        return error.what();
    }
}

TEST_CASE("the library takes the numbers that a scene takes, and names one that it refuses") {
    for (const RangedSetting& setting : ranged_settings()) {
        const auto refusal = [&](double number) {
            return refusal_of([&](cloth::Settings& settings) { setting.set(settings, number); });
        };
        for (const double number :
             {-1., 0., 9e-7, 1e-6, 1., 2., 10., 11., 1e6, 2e6, 1e9, 2e9, 1e15, 2e15, 1e31}) {
            CAPTURE(setting.key, setting.context, number);
            CHECK(refusal(number).empty() == scene_accepts(setting, number));
        }
        CHECK(refusal(std::nan("")).starts_with(setting.key + ": expected a number"));
    }
    CHECK(refusal_of([](auto& settings) { settings.material = cloth::Fabric{1}; }) ==
          "material.stretch: expected a number ≥ 1e-06 and ≤ 1e+15, not 0");
}

TEST_CASE("the library refuses what no scene can even say") {
    const auto refusal_of_mesh = [](const Mesh& mesh) {
        return refusal_of(
            [&](auto& settings) { settings.shape = {MeshShape{std::make_shared<Mesh>(mesh)}}; });
    };
    const std::vector<Vec3> corners{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}};
    CHECK(refusal_of_mesh({{{{0, 1, 2}}}, corners}).empty());
    CHECK_THAT(refusal_of_mesh({{}, corners}), mentions("shape.mesh.triangles: a mesh needs a triangle"));
    CHECK_THAT(refusal_of_mesh({{{{0, 1, 3}}}, corners}), mentions("triangles.0: expected indices below 3"));
    CHECK_THAT(refusal_of_mesh({{{{0, 1, 2}}, {}, {{0, 0, 0}}}, corners}), mentions("uv_triangles.0"));
    CHECK_THAT(refusal_of_mesh({{{{0, 0, 0}}}, {{0, std::nan(""), 0}}}), mentions("vertices.0.y"));
    CHECK_THAT(refusal_of([](auto& settings) { settings.shape = {MeshShape{}}; }),
               mentions("shape.mesh: is null"));
    CHECK_THAT(refusal_of([](auto& settings) {
                   settings.shape = {Grid{{1, 1}}};
               }),
               mentions("shape.resolution"));
    CHECK_THAT(refusal_of([](auto& settings) { settings.pose.rotation.w = 2; }),
               mentions("pose.rotation: expected a length of 1, not 2"));
    CHECK_THAT(refusal_of([](auto& settings) { settings.wind.emplace().velocity.keys.clear(); }),
               mentions("wind.velocity.keys"));
    CHECK_THAT(refusal_of([](auto& settings) { settings.pins.emplace_back().offset.keys.push_back({}); }),
               mentions("pins.0.offset.keys.1.time"));
    CHECK_THAT(refusal_of([](auto& settings) { settings.pins.emplace_back().vertices = {9}; }),
               mentions("pins.0.vertices.0: there is no vertex 9"));

    CHECK_THROWS_WITH(ClothSimulation(0), mentions("step_duration"));
    CHECK_THROWS_WITH(ClothSimulation(0.01, {0, infinity, 0}), mentions("gravity.y"));
    ClothSimulation simulation;
    CHECK_THROWS_WITH(simulation.add_collider({Plane{}}, -1), mentions("friction"));
    CHECK_THROWS_WITH(simulation.add_collider({Union{}}), mentions("shape.shapes: needs a shape"));
    CHECK_THROWS_WITH(simulation.add_collider({Union{{{Plane{}}, {Sphere{}}}}}),
                      mentions("shape.shapes.1.radius"));
    CHECK_THROWS_WITH(simulation.mesh(0), mentions("there is no cloth 0"));
}

TEST_CASE("the library gives the program's bits while a pin moves") {
    cloth::Settings settings = library_sheet();
    settings.pins.push_back({.vertices = {0}});
    settings.pins[0].offset.keys.push_back({1, {1, 0, 0}});
    ClothSimulation simulation(0.01);
    simulation.add_cloth(settings);
    for (int step = 0; step < 70; ++step) simulation.step();

    Scene scene(library_scene, {"objects.sheet.pins=[{vertices: [0], offset: {keys: "
                                "[{time: 0, value: [0, 0, 0]}, {time: 1, value: [1, 0, 0]}]}}]"});
    CHECK(simulation.mesh(0).vertices == scene.run_to(70).object("sheet").mesh().vertices);
    CHECK(simulation.time() == scene.world().time());
}

TEST_CASE("a simulation that has diverged stays so") {
    cloth::Settings settings = library_sheet();
    settings.material = cloth::Springs{1e-6, 1e15};
    settings.solver = cloth::Explicit{.substeps = 1, .strain_limit = std::nullopt};
    settings.pins.push_back({.vertices = {0}});
    ClothSimulation simulation;
    simulation.add_cloth(settings);
    const auto run = [&] {
        for (int step = 0; step < 100; ++step) simulation.step();
    };
    CHECK_THROWS_AS(run(), Divergence);
    const double time = simulation.time();
    CHECK_THROWS_AS(simulation.step(), Divergence);
    CHECK(simulation.time() == time);
}

}  // namespace
}  // namespace sim::test
