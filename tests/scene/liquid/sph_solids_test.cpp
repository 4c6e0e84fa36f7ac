// SPH water with what yields to it. Its other tests are in tests/kernels/liquid.
#include "support/scene.hpp"

namespace sim::test {
namespace {

/// 0.24 m square and filled to 0.12 m, with another object that is called "solid".
Scene sph_pool(const std::string& solid, const std::vector<std::string>& assignments = {}) {
    return Scene(R"({"objects": {"water": {"type": "liquid", "solver": "sph", "cell_size": 0.03,
        "domain": {"min": [-0.12, 0, -0.12], "max": [0.12, 0.3, 0.12]},
        "fill": [{"type": "plane", "offset": 0.12}]}, "solid": )" +
                     solid + "}}",
                 assignments);
}

TEST_CASE("a box floats in SPH water as Archimedes says", "[slow]") {
    const double density = GENERATE(100.0, 600.0), draught = 0.06 * density / 1000;
    Scene scene = sph_pool(R"({"type": "rigid", "shape": {"type": "box", "size": [0.12, 0.06, 0.12]},
        "position": [0.003, 0.155, 0], "linear_damping": 8, "density": )" +
                           std::to_string(density) + "}");
    double height = 0;
    for (int frame = 41; frame <= 70; ++frame) height += scene.run_to(frame).column("solid", "y")[0] / 30;
    CHECK(std::abs(height - (0.12 + draught / 4 - draught + 0.03)) < 0.004);
}

TEST_CASE("SPH water and a light body keep their momentum between them") {
    Scene scene =
        sph_pool(R"({"type": "rigid", "shape": {"type": "sphere", "radius": 0.03}, "density": 100,
        "position": [0, 0.06, 0], "velocity": [1, 0, 0]})",
                 {"gravity=[0,0,0]", "objects.water.viscosity=5", "objects.water.domain.sides.x_min=periodic",
                  "objects.water.domain.sides.x_max=periodic"});
    const double given = scene.statistic("solid", "momentum_x");
    scene.run_to(6);
    CHECK(scene.statistic("solid", "momentum_x") < given / 10);
    CHECK(std::abs((scene.statistic("solid", "momentum_x") + scene.statistic("water", "momentum_x")) / given -
                   1) < 0.01);
}

TEST_CASE("a sheet sags under SPH water, and holds it", "[slow]") {
    Scene scene = sph_pool(
        R"({"type": "cloth", "position": [0, 0.09, 0],
        "shape": {"type": "grid", "size": [0.32, 0.32], "resolution": [5, 5]},
        "pins": [{"vertices": [0, 1, 2, 3, 4, 5, 9, 10, 14, 15, 19, 20, 21, 22, 23, 24]}]})",
        {R"(objects.water.fill=[{"type": "box", "size": [1, 0.045, 1], "position": [0, 0.1125, 0]}])"});
    const double lowest = scene.run_to(40).statistic("solid", "min_y");
    CHECK(lowest < 0.085);
    CHECK(std::ranges::min(scene.column("water", "y")) > lowest);
}

}  // namespace
}  // namespace sim::test
