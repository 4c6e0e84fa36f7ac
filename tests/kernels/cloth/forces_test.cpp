// Wind, balloons and tearing.
#include "kernels/math/functions.hpp"
#include "rig.hpp"
#include "support/one_result.hpp"

namespace sim::cloth {
namespace {

Settings pulled_strip(double pull) {
    Settings strip = sheet({0.2, 0.5}, 5, 11);
    strip.pins = {pin_run(0, 5), pin_run(50, 5)};
    strip.pins[1].offset.keys = {{0, {}}, {0.5, {0, 0, pull}}};
    strip.tear_strain = 0.2;
    strip.damping = 2;
    return strip;
}

}  // namespace

TEST_CASE("a flat sheet falls through still air at its terminal speed") {
    Settings settings = sheet({1, 1}, 3, 3);
    settings.wind = Wind{};
    Rig rig;
    const Cloth& cloth = rig.add(settings);
    rig.run(60);
    const double exact = sqrt(2 * cotton.area_density * standard_gravity / (1.225 * 1.2));
    CHECK(-mean_of(cloth.particles().velocity).y == Approx(exact).epsilon(0.01));
}

TEST_CASE("a plate at an angle of attack has its drag and its lift") {
    const double angle = 0.4, pressure = 0.5 * 1.225 * square(10.0);
    Settings settings = sheet({1, 1}, 3, 3);
    settings.material = Fabric{1000, 100, 50, 0};
    settings.pose.rotation = from_axis_angle({0, 0, 1}, -angle);
    settings.wind = Wind{.velocity = Vec3{10, 0, 0}, .drag = 1, .lift = 2};
    Rig rig;
    rig.step.gravity = {};
    const Cloth& cloth = rig.add(settings);
    rig.run(1);
    const Vec3 force = cloth.statistics({}).momentum / rig.step.duration;
    CHECK(force.x == Approx(pressure * square(math::sin(angle))).epsilon(1e-3));
    CHECK(force.y == Approx(2 * pressure * math::sin(angle) * math::cos(angle)).epsilon(1e-3));
}

TEST_CASE("a balloon takes its volume and keeps its momentum", "[slow]") {
    Rig rig;
    rig.step.gravity = {};
    const Cloth& cloth = rig.add(Settings{
        .shape = {Sphere{0.5}}, .velocity = {1, 0, 0}, .material = isotropic(50, 1e-6), .volume_ratio = 1.5});
    const Statistics first = cloth.statistics({});
    rig.run(30);
    CHECK(cloth.statistics({}).volume == Approx(1.5 * first.volume).epsilon(1e-3));
    CHECK(distance(cloth.statistics({}).momentum, first.momentum) < 1e-3 * length(first.momentum));
}

TEST_CASE("a strip tears only beyond its limit, and keeps its mass and triangles") {
    const double pull = GENERATE(0.05, 0.4);
    Rig rig;
    rig.step.gravity = {};
    const Cloth& cloth = rig.add(pulled_strip(pull));
    rig.run(40);
    const Model& model = cloth.model();
    CHECK((model.pieces > 1) == (pull > 0.1));
    CHECK(model.pieces < 5);
    CHECK(model.elements.size() == 80);
    CHECK(std::accumulate(model.mass.begin(), model.mass.end(), 0.0) == Approx(0.1 * cotton.area_density));
}

TEST_CASE("a half-torn strip goes on from its listed state alone") {
    Rig original, restored;
    const Cloth& torn = original.add(pulled_strip(0.4));
    restored.add(pulled_strip(0.4));
    original.run(9);
    REQUIRE(torn.model().particle_count() > 55);

    std::vector<std::vector<std::byte>> fields;
    original.coupling.list_fields(StateVisitor(
        [&](const StateField& field) { fields.emplace_back(field.bytes().begin(), field.bytes().end()); }));
    auto saved = fields.begin();
    restored.coupling.list_fields(StateVisitor([&](const StateField& field) {
        field.resize(saved->size() / field.element_size);
        std::ranges::copy(*saved++, field.bytes().begin());
    }));
    restored.coupling.state_was_replaced();
    restored.step = original.step;
    original.run(10);
    restored.run(10);
    CHECK((test::bytes_of(original.coupling) == test::bytes_of(restored.coupling)));
}

}  // namespace sim::cloth
