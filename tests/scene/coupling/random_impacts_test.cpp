// Solids hit one or more coarse sheets hard, with every setting at its default. The load on each vertex is
// then far more than one sweep over the contacts passes on.
#include <fmt/format.h>

#include "kernels/math/random.hpp"
#include "support/cloth_laws.hpp"

namespace sim::scene {
namespace {

class RandomImpact {
public:
    explicit RandomImpact(int seed) : random_(static_cast<std::uint64_t>(seed)) {}

    /// A body falls on loose napkins that lie in a hammock.
    std::string on_napkins() {
        std::string text = "{objects: {" + sheet("hammock", 1, 15, "position: [0, 1, 0], " + pins(15, true));
        for (int layer = 1, count = 1 + below(2); layer <= count; ++layer) {
            text += sheet(fmt::format("napkin{}", layer), 0.6, 11,
                          fmt::format("position: [0, {}, 0], rotation: {{euler_deg: [0, {}, 0]}}",
                                      1 + 0.02 * layer, random_.uniform(0, 90)));
        }
        const Vec3 start = random_.in_box({-0.1, 1.3, -0.1}, {0.1, 1.3, 0.1});
        return text + body(start, {0, -random_.uniform(2, 5), 0}) + "}}";
    }

    /// A body or a collider flies into curtains.
    std::string into_curtains(bool is_body) {
        std::string text = "{time: {fps: 240}, objects: {";
        for (int layer = 0, count = 1 + below(2); layer < count; ++layer) {
            text += sheet(fmt::format("curtain{}", layer), 1, 15,
                          fmt::format("position: [0, 1, {}], rotation: {{euler_deg: [90, 0, 0]}}, {}",
                                      0.02 * layer, pins(15, false)));
        }
        const Vec3 start = random_.in_box({-0.2, 0.8, -0.3}, {0.2, 1.1, -0.3});
        const Vec3 velocity{0, 0, random_.uniform(5, is_body ? 25 : 12)};
        return text + (is_body ? body(start, velocity) : collider(start, velocity)) + "}}";
    }

private:
    int below(int count) { return static_cast<int>(random_.uniform() * count); }

    static std::string listed(const Vec3& vector) {
        return fmt::format("[{}, {}, {}]", vector.x, vector.y, vector.z);
    }

    /// Of the first row, and perhaps of the last.
    static std::string pins(int side, bool has_both_ends) {
        std::string vertices;
        for (int column = 0; column < side; ++column) {
            vertices += fmt::format("{}, ", column);
            if (has_both_ends) vertices += fmt::format("{}, ", side * (side - 1) + column);
        }
        return "pins: [{vertices: [" + vertices + "]}]";
    }

    std::string sheet(const std::string& name, double width, int side, const std::string& more) {
        return fmt::format(
            "{0}: {{type: cloth, shape: {{type: grid, size: [{1}, {1}], resolution: [{2}, {2}]}}, material: "
            "{3}, {4}}},\n",
            name, width, side, std::array{"cotton", "wool", "silk", "denim"}[below(4)], more);
    }

    std::string turned_shape() {
        const double size = random_.uniform(0.03, 0.12);
        const std::array shapes{fmt::format("sphere, radius: {}", size),
                                fmt::format("box, size: {}", listed(Vec3{2, 1, 1.5} * size)),
                                fmt::format("capsule, radius: {}, length: {}", size / 2, 3 * size),
                                fmt::format("cylinder, radius: {0}, height: {0}", size)};
        const Vec3 angles = random_.in_box({}, {180, 180, 180});
        return fmt::format("shape: {{type: {}}}, rotation: {{euler_deg: {}}}", shapes[below(4)],
                           listed(angles));
    }

    std::string body(const Vec3& start, const Vec3& velocity) {
        const double mass = random_.uniform(0.2, 2);
        return fmt::format("solid: {{type: rigid, {}, mass: {}, position: {}, velocity: {}}}", turned_shape(),
                           mass, listed(start), listed(velocity));
    }

    std::string collider(const Vec3& start, const Vec3& velocity) {
        return fmt::format(
            "solid: {{type: collider, {}, position: {{keys: [{{time: 0, value: {}}}, {{time: 0.1, value: "
            "{}}}]}}}}",
            turned_shape(), listed(start), listed(start + velocity * 0.1));
    }

    Random random_;
};

void check_impact(const std::string& text, bool is_driven = false) {
    CAPTURE(text);
    test::Scene scene(text);
    const double first = test::whole_energy(scene);
    for (int frame = 1; frame <= 24; ++frame) {
        CAPTURE(frame);
        test::require_no_crossing(scene.run_to(frame));
        if (!is_driven) REQUIRE(test::whole_energy(scene) < 1.005 * first);
    }
}

void check_impacts(int seed) {
    CAPTURE(seed);
    SECTION("a body on napkins") { check_impact(RandomImpact(seed).on_napkins()); }
    SECTION("a body into curtains") { check_impact(RandomImpact(seed).into_curtains(true)); }
    SECTION("a collider into curtains") { check_impact(RandomImpact(seed).into_curtains(false), true); }
}

}  // namespace

TEST_CASE("solids that hit layers of cloth hard stay out of them", "[slow]") {
    check_impacts(GENERATE(range(0, 6)));
}

// Run by name: test_scene_coupling '[.impacts]'
TEST_CASE("so do many more", "[.impacts]") { check_impacts(GENERATE(range(100, 300))); }

}  // namespace sim::scene
