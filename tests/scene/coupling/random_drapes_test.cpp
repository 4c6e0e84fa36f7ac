// Seeded random sheets fall over random bodies, with every setting at its default. None may cross anything,
// or gain energy.
#include <fmt/format.h>

#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "support/cloth_laws.hpp"

namespace sim::scene {
namespace {

constexpr const char* bunny_file = SIM_SOURCE_DIR "/scenes/assets/bunny.obj";
constexpr double bunny_reach = 0.17;  ///< m from its origin, at most

/// The text of a scene, and the meshes that it reads.
class RandomDrape {
public:
    explicit RandomDrape(int seed) : random_(static_cast<std::uint64_t>(seed)) {
        text = "{objects: {ground: {type: collider, shape: plane},\n";
        // The bodies start in balls of space of their own, which lie side by side.
        const double radius = random_.uniform(0.07, 0.16);
        const int count = below(3) + 1;
        for (int index = 0; index < count; ++index) {
            const bool is_rigid = below(3) > 0;
            const double angle = 2 * pi * index / count, away = count > 1 ? 1.2 * radius : 0;
            const std::string form = shape(radius, is_rigid),
                              mass = is_rigid
                                         ? fmt::format("mass: {}, ", math::pow(10, random_.uniform(-1.5, 1)))
                                         : "";
            text += fmt::format("body{}: {{type: {}, shape: {}, {}position: [{}, {}, {}], ", index,
                                is_rigid ? "rigid" : "collider", form, mass, away * math::cos(angle),
                                1.05 * radius, away * math::sin(angle));
            text += rotation(180) + "},\n";
        }
        const double side = random_.uniform(0.4, 0.8);
        const Vec3 at = random_.in_box({-0.08, 0, -0.08}, {0.08, 0.3, 0.08});
        const int columns = 10 + below(13), rows = 10 + below(13);
        const char* const material = std::array{"cotton", "wool", "silk", "denim"}[below(4)];
        text += fmt::format(
            "sheet: {{type: cloth, shape: {{type: grid, size: [{0}, {0}], resolution: [{1}, {2}]}}, "
            "material: {3}, position: [{4}, {5}, {6}], ",
            side, columns, rows, material, at.x, 2.1 * radius + 0.72 * side * 0.6 + at.y, at.z);
        text += rotation(35) + "}}}";
    }

    std::string text;
    std::map<std::string, std::string> files;

private:
    int below(int count) { return static_cast<int>(random_.uniform() * count); }

    std::string rotation(double most_degrees) {
        const Vec3 axis = random_.direction();
        return fmt::format("rotation: {{axis: [{}, {}, {}], angle_deg: {}}}", axis.x, axis.y, axis.z,
                           random_.uniform(0, most_degrees));
    }

    std::string primitive(double radius, const std::string& more = "") {
        const Vec3 size = random_.in_box({0.1, 0.1, 0.1}, {1, 1, 1}) * radius;
        switch (below(4)) {
            case 0: return fmt::format("{{type: sphere, radius: {}{}}}", radius, more);
            case 1:
                return fmt::format("{{type: box, size: [{}, {}, {}]{}}}", 1.15 * size.x, 1.15 * size.y,
                                   1.15 * size.z, more);
            case 2:
                return fmt::format("{{type: capsule, radius: {}, length: {}{}}}", size.x / 2,
                                   2 * radius - size.x, more);
            default:
                return fmt::format("{{type: cylinder, radius: {}, height: {}{}}}", 0.7 * size.x, 1.4 * size.y,
                                   more);
        }
    }

    /// A vase with two spikes, or without them a tube with open rims.
    std::string lathe(double radius, bool is_closed) {
        const int around = 3 + below(10);
        std::string obj;
        for (const double height : {-0.7, -0.3, 0.3, 0.7}) {
            const double width = radius * random_.uniform(0.1, 0.7);
            for (int k = 0; k < around; ++k)
                obj += fmt::format("v {} {} {}\n", width * math::cos(2 * pi * k / around), radius * height,
                                   -width * math::sin(2 * pi * k / around));
        }
        obj += fmt::format("v 0 {} 0\nv 0 {} 0\n", -radius, radius);
        for (int k = 0; k < around; ++k) {
            const int a = k + 1, b = (k + 1) % around + 1;
            for (int ring = 0; ring < 3 * around; ring += around)
                obj +=
                    fmt::format("f {} {} {} {}\n", ring + a, ring + b, ring + around + b, ring + around + a);
            if (is_closed)
                obj += fmt::format("f {} {} {}\nf {} {} {}\n", 4 * around + 1, b, a, 4 * around + 2,
                                   3 * around + a, 3 * around + b);
        }
        const std::string name = fmt::format("{}.obj", files.size());
        files[name] = obj;
        return fmt::format("{{type: mesh, file: {}}}", name);
    }

    std::string shape(double radius, bool is_rigid) {
        switch (below(7)) {
            case 0: return lathe(radius, true);
            case 1: return lathe(radius, is_rigid);
            case 2: {
                const std::string left =
                    primitive(0.6 * radius, fmt::format(", position: [{}, 0, 0]", -0.4 * radius));
                return fmt::format(
                    "{{type: union, shapes: [{}, {}]}}", left,
                    primitive(0.6 * radius, fmt::format(", position: [{}, 0, 0]", 0.4 * radius)));
            }
            case 3:
                return fmt::format(
                    "{{type: difference, shapes: [{{type: box, size: [{0}, {0}, {0}]}}, {{type: cylinder, "
                    "radius: {1}, height: 1}}]}}",
                    1.1 * radius, radius * random_.uniform(0.2, 0.53));
            case 4:
                return fmt::format(R"({{type: mesh, file: "{}", scale: {}}})", bunny_file,
                                   radius / bunny_reach);
            default: return primitive(radius);
        }
    }

    Random random_;
};

void check_fall(test::Scene scene) {
    const double first = test::whole_energy(scene);
    double lowest = first;
    for (int frame = 1; frame <= 60; ++frame) {
        const double now = test::whole_energy(scene.run_to(frame));
        CAPTURE(frame);
        REQUIRE(now < lowest + 0.005 * first);
        lowest = min(lowest, now);
        if (frame % 5 == 0) test::require_no_crossing(scene);
    }
}

void check_drape(int seed) {
    const RandomDrape drape(seed);
    CAPTURE(seed, drape.text);
    check_fall(test::Scene(drape.text, {}, drape.files));
}

}  // namespace

TEST_CASE("the blunt bumps of a mesh do not come through a coarse sheet", "[slow]") {
    const auto [vertices, turn] = GENERATE(std::pair(12, 0), std::pair(21, 20));
    check_fall(test::Scene(fmt::format(
        R"({{objects: {{bunny: {{type: collider, shape: {{type: mesh, file: "{0}", scale: 3.25}}}},
        sheet: {{type: cloth, shape: {{type: grid, size: [1, 1], resolution: [{1}, {1}]}}, position: [0, 1, 0],
                 rotation: {{euler_deg: [0, {2}, 0]}}}}}}}})",
        bunny_file, vertices, turn)));
}

TEST_CASE("finely meshed paper falls on a box and gains no energy", "[slow]") {
    check_fall(test::Scene(R"({time: {fps: 300}, objects: {ground: {type: collider, shape: plane},
        box: {type: collider, shape: {type: box, size: [0.01, 0.02, 0.01]}, position: [0.002, 0.01, 0]},
        sheet: {type: cloth, shape: {type: grid, size: [0.03, 0.03], resolution: [11, 11]}, position: [0, 0.05, 0],
                material: {type: fabric, area_density: 0.08, stretch: 3e5, shear: 1.5e5, bend: 3e-4}}}})"));
}

TEST_CASE("random sheets fall over bodies, cross nothing and gain no energy", "[slow]") {
    check_drape(GENERATE(range(0, 8)));
}

TEST_CASE("so do the hard ones among them", "[slow]") {
    check_drape(GENERATE(2178,    // a heavy ball rolls over a taut fold
                         2532,    // a capsule settles on several layers
                         2649,    // a crest of a bunny faces the floor over a fold
                         3814,    // a pleat closes at the edge of a flat part
                         4081,    // a heavy vase topples onto a pile of folds
                         5546,    // a vertex slips past its contacts in a calm fold
                         5692,    // folds are drawn under a bunny
                         8797));  // a bunny has one foot on a fold, and another on the bare floor
}

// Run by name: test_scene_coupling '[.drapes]'
TEST_CASE("so do a thousand more", "[.drapes]") { check_drape(GENERATE(range(9000, 10000))); }

}  // namespace sim::scene
