// Soft bodies are thrown at colliders, bodies, cloth and each other, and must obey the laws.
#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#include "kernels/math/random.hpp"
#include "support/cloth_laws.hpp"
#include "support/one_result.hpp"

namespace sim::scene {
namespace {

constexpr int last_solids_frame = 12;
constexpr std::array solid_partners{"collider", "rigid", "cloth", "soft"};

/// The soft body "it" flies at "other", which it meets within a few frames. Each fits in a ball of 0.11 m.
class RandomSolids {
public:
    explicit RandomSolids(int seed) : random_(static_cast<std::uint64_t>(seed)) {}

    /// With gravity, the two also land on a floor.
    std::string scene(const std::string& partner, const std::string& stepping, bool has_gravity) {
        const Vec3 start = random_.in_box({-0.04, 0.35, -0.04}, {0.04, 0.35, 0.04});
        const Vec3 velocity = random_.in_box({-0.2, -3, -0.2}, {0.2, -2, 0.2});
        const std::string it = soft(stepping), spin = listed(random_.in_unit_ball() * 5.0);
        return fmt::format(
            "{{{} it: {{{}, position: {}, velocity: {}, angular_velocity: {}}},\n"
            "other: {{{}, position: [0, 0.12, 0]}}}}}}",
            has_gravity ? "objects: {floor: {type: collider, shape: plane},"
                        : "gravity: [0, 0, 0], objects: {",
            it, listed(start), listed(velocity), spin, other(partner, stepping));
    }

private:
    std::string one_of(const std::vector<std::string>& texts) { return texts[random_.bits() % texts.size()]; }
    static std::string listed(const Vec3& v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }

    std::string turned_shape() {
        const double size = random_.uniform(0.05, 0.08);
        const std::string box = "box, size: " + listed(Vec3{2, 1, 1.5} * size);
        const std::string shape =
            one_of({box, fmt::format("sphere, radius: {}", size),
                    fmt::format("capsule, radius: {}, length: {}", 0.7 * size, size),
                    fmt::format("cylinder, radius: {0}, height: {0}", size),
                    fmt::format("union, shapes: [{{type: {}}}, {{type: box, size: {}}}]", box,
                                listed(Vec3{1, 2, 1} * size))});
        const Vec3 angles = random_.in_box({}, {180, 180, 180});
        return fmt::format("shape: {{type: {}}}, rotation: {{euler_deg: {}}}, friction: {}", shape,
                           listed(angles), one_of({"0", "0.5", "1"}));
    }

    /// StVK is left out: a hard blow turns it inside out.
    std::string soft(const std::string& stepping) {
        const std::string shape = turned_shape(), model = one_of({"neo_hookean", "corotated"});
        const double modulus = random_.uniform(1e5, 4e5);
        return fmt::format(
            "type: soft, {}, element_size: 0.1, stepping: {}, material: {{model: {}, youngs_modulus: {}, "
            "poisson_ratio: {}}}",
            shape, stepping, model, modulus, one_of({"0", "0.3", "0.45"}));
    }

    std::string other(const std::string& partner, const std::string& stepping) {
        if (partner == "soft") return soft(stepping);
        if (partner == "collider") return "type: collider, " + turned_shape();
        if (partner == "rigid") {
            const double mass = random_.uniform(0.1, 5);
            return fmt::format("type: rigid, mass: {}, {}", mass, turned_shape());
        }
        return "type: cloth, shape: {type: grid, size: [0.4, 0.4], resolution: [7, 7]}, material: " +
               one_of({"cotton", "wool", "denim"});
    }

    Random random_;
};

void require_no_deep_overlap(test::Scene& scene, const std::string& partner, bool has_floor) {
    constexpr double deep = 0.005;  // m, a twentieth of an element
    const formats::FrameMesh it = scene.object("it").mesh(), other = scene.object("other").mesh();
    REQUIRE(test::deepest_vertex_in(other, it) < deep);
    if (partner != "cloth") REQUIRE(test::deepest_vertex_in(it, other) < deep);
    if (has_floor) REQUIRE(min(bounds_of(it.vertices).low.y, bounds_of(other.vertices).low.y) > -deep);
}

Vec3 momentum_of_solid(const test::Scene& scene, const std::string& name) {
    return {scene.statistic(name, "momentum_x"), scene.statistic(name, "momentum_y"),
            scene.statistic(name, "momentum_z")};
}

/// Twelve seeds in a row have each partner with each stepping.
void check_solids(int seed) {
    const std::string partner = solid_partners[seed % 4];
    const bool has_gravity = partner == "collider" || (seed / 4 + seed / 12 + seed) % 2 == 0;
    const std::string text = RandomSolids(seed).scene(
        partner, std::array{"explicit", "implicit", "automatic"}[seed / 4 % 3], has_gravity);
    CAPTURE(seed, text);

    test::Scene scene(text);
    const double energy = test::whole_energy(scene);
    const Vec3 momentum = momentum_of_solid(scene, "it");
    std::string saved;
    for (int frame = 1; frame <= last_solids_frame; ++frame) {
        CAPTURE(frame);
        require_no_deep_overlap(scene.run_to(frame), partner, has_gravity);
        REQUIRE(test::whole_energy(scene) < 1.005 * energy);
        if (!has_gravity) {
            const Vec3 now = momentum_of_solid(scene, "it") + momentum_of_solid(scene, "other");
            REQUIRE(distance(now, momentum) < 1e-4 * length(momentum));
        }
        if (frame == last_solids_frame / 2) saved = scene.world().save();
    }
    if (!has_gravity) CHECK(length(momentum_of_solid(scene, "other")) > 1e-3 * length(momentum));

    // Each way of running takes over in the middle, and must end where the straight run did.
    test::check_one_result([&] {
        test::Scene restored(text);
        restored.world().restore(saved);
        auto digest = restored.run_to(last_solids_frame).world().digest();
        CHECK((digest == scene.world().digest()));
        return digest;
    });
}

}  // namespace

TEST_CASE("a soft body that hits a collider or a body obeys the laws, and has one result") {
    check_solids(GENERATE(0, 5));
}

TEST_CASE("so does one that hits anything, with any stepping", "[slow]") {
    check_solids(GENERATE(1, 2, 3, 4, 6, 7, 9, 11));
}

// Run by name: test_scene_coupling '[.solids]'
TEST_CASE("so do hundreds of soft bodies", "[.solids]") { check_solids(GENERATE(range(12, 300))); }

}  // namespace sim::scene
