// Rods are thrown at colliders, bodies, cloth, soft bodies and each other, and must obey the laws.
#include <cmath>

#include "kernels/math/random.hpp"
#include "rods.hpp"
#include "support/one_result.hpp"

namespace sim::test {
namespace {

constexpr int last_rods_frame = 12;
constexpr std::array rod_partners{"collider", "rigid", "cloth", "soft", "rod"};

/// The rod "it" flies at "other", which it meets within a few frames.
class RandomRods {
public:
    explicit RandomRods(int seed) : random_(static_cast<std::uint64_t>(seed)) {}

    /// With gravity, the two also land on a floor.
    std::string scene(const std::string& partner, bool has_gravity) {
        const Vec3 velocity = random_.in_box({-0.2, -4, -0.2}, {0.2, -2, 0.2});
        const double heading = random_.uniform(0, 2 * pi);
        const std::string it = rod(0.3, heading);
        return filled(
            "{# it: {#, velocity: #},\nother: {#}}}",
            has_gravity ? "objects: {floor: {type: collider, shape: plane}," : weightless + " objects: {", it,
            velocity, partner == "rod" ? rod(0.12, heading + random_.uniform(0.6, 2.5)) : other(partner));
    }

    /// The rod hangs from its start, and the body "other", which is thrown and spun, from its end.
    std::string pendulum() {
        const Wire wire{.radius = on_log_scale(2e-4, 5e-3), .modulus = on_log_scale(1e7, 2e11)};
        const Vec3 way = random_.direction(), velocity = random_.in_unit_ball(),
                   spin = random_.in_unit_ball() * 5.0;
        const double size = random_.uniform(0.3, 2);
        // At rest, the load stretches it by no more than a twentieth.
        const double mass = min(on_log_scale(0.01, 100), wire.stretching() / (20 * g));
        const std::string start = one_of({"pinned", "clamped"}), end = one_of({"pinned", "clamped"}),
                          segments = one_of({"3", "10", "25"}), damping = one_of({"0", "0", "1", "50"});
        return filled(
            "{objects: {it: {#, points: [[0, 0, 0], #], segments: #, start: #, end: {type: #, follow: "
            "{object: other}}},\n"
            "other: {type: rigid, shape: {type: sphere, radius: 0.05}, mass: #, position: #, velocity: #,"
            " angular_velocity: #, linear_damping: #}}}",
            wire, way * size, segments, start, end, mass, way * (size + 0.05), velocity, spin, damping);
    }

    double thinnest() const { return thinnest_; }

private:
    std::string one_of(const std::vector<std::string>& texts) { return texts[random_.bits() % texts.size()]; }
    double on_log_scale(double low, double high) { return low * std::pow(high / low, random_.uniform()); }

    /// Straight or wavy, from hair to rope and from rubber to nylon, with its middle above the origin.
    std::string rod(double height, double heading) {
        const Wire wire{.radius = on_log_scale(1e-4, 5e-3), .modulus = on_log_scale(1e6, 4e9)};
        thinnest_ = min(thinnest_, wire.radius);
        const double wave = random_.uniform() < 0.5 ? 0 : random_.uniform(0, 0.02),
                     slope = random_.uniform(-0.15, 0.15);
        const Quat turn = from_axis_angle({0, 1, 0}, heading);
        const Line points = sampled(static_cast<int>(random_.uniform(6, 25)), -0.2, 0.21, [&](double x) {
            return rotate(turn,
                          Vec3{x, height + slope * x + wave * std::cos(30 * x), wave * std::sin(30 * x)});
        });
        return filled("#, points: #, segments: #, friction: #", wire, points, points.size() - 1,
                      one_of({"0", "0.5", "1"}));
    }

    std::string other(const std::string& partner) {
        if (partner == "cloth")
            return "type: cloth, shape: {type: grid, size: [0.3, 0.3], resolution: [6, 6]}, position: [0, "
                   "0.12, 0], material: " +
                   one_of({"cotton", "wool", "denim"});
        const double size = random_.uniform(0.05, 0.08);
        const std::string box = filled("box, size: #", Vec3{2, 1, 1.5} * size);
        const std::string shape =
            one_of({box, filled("sphere, radius: #", size),
                    filled("capsule, radius: #, length: #", 0.7 * size, size),
                    filled("cylinder, radius: #, height: #", size, size),
                    filled("union, shapes: [{type: #}, {type: box, size: #}]", box, Vec3{1, 2, 1} * size)});
        const Vec3 angles = random_.in_box({}, {180, 180, 180});
        const std::string own = partner == "rigid"  ? filled("mass: #", on_log_scale(0.001, 5))
                                : partner == "soft" ? "element_size: 0.1, material: {youngs_modulus: 1e5}"
                                                    : "";
        return filled(
            "type: #, shape: {type: #}, position: [0, 0.12, 0], rotation: {euler_deg: #}, friction: #, #",
            partner, shape, angles, one_of({"0", "0.5", "1"}), own);
    }

    Random random_;
    double thinnest_ = infinity;
};

Line finely_cut(const Line& nodes) {
    Line points;
    for (std::size_t node = 1; node < nodes.size(); ++node) {
        for (int cut = 0; cut <= 16; ++cut) points.push_back(mix(nodes[node - 1], nodes[node], cut / 16.0));
    }
    return points;
}

/// Each way of running takes over from `saved`, and must end where the straight run did.
void check_rods_end_alike(const std::string& text, const std::string& saved, Scene& straight) {
    check_one_result([&] {
        Scene restored(text);
        restored.world().restore(saved);
        auto digest = restored.run_to(straight.world().frame()).world().digest();
        CHECK((digest == straight.world().digest()));
        return digest;
    });
}

/// Ten seeds in a row have each partner with gravity and without.
void check_rods(int seed) {
    const std::string partner = rod_partners[seed % 5];
    const bool has_gravity = partner == "collider" || seed % 2 == 1;
    RandomRods random(seed);
    const std::string text = random.scene(partner, has_gravity);
    CAPTURE(seed, text);

    Scene scene(text);
    const double energy = whole_energy(scene), thrown = scene.statistic("it", "kinetic_energy");
    const Vec3 momentum = momentum_of(scene, "it");
    std::string saved;
    for (int frame = 1; frame <= last_rods_frame; ++frame) {
        CAPTURE(frame);
        const Line nodes = nodes_of(scene.run_to(frame));
        if (partner == "rod") {
            REQUIRE(least_distance(nodes, nodes_of(scene, "other")) > random.thinnest());
        } else if (const formats::FrameMesh other = scene.object("other").mesh();
                   passes_through(nodes, other) > 0) {
            REQUIRE(partner != "cloth");
            REQUIRE(deepest_vertex_in({.vertices = finely_cut(nodes)}, other) < allowed_dip);
        }
        REQUIRE(whole_energy(scene) < 1.005 * energy + 0.005 * thrown);
        if (has_gravity) {
            REQUIRE(bounds_of(nodes).low.y > 0);
        } else {
            REQUIRE(distance(momentum_of(scene, "it") + momentum_of(scene, "other"), momentum) <
                    1e-4 * length(momentum));
        }
        if (frame == last_rods_frame / 2) saved = scene.world().save();
    }
    if (!has_gravity) CHECK(length(momentum_of(scene, "other")) > 1e-5 * length(momentum));
    check_rods_end_alike(text, saved, scene);
}

void check_pendulum(int seed) {
    const std::string text = RandomRods(seed).pendulum();
    CAPTURE(seed, text);
    Scene scene(text);
    const double energy = whole_energy(scene);
    double most_kinetic = scene.statistic("other", "kinetic_energy");
    std::string saved;
    for (int frame = 1; frame <= 40; ++frame) {
        CAPTURE(frame);
        scene.run_to(frame);
        most_kinetic = max(most_kinetic, scene.statistic("it", "kinetic_energy") +
                                             scene.statistic("other", "kinetic_energy"));
        REQUIRE(whole_energy(scene) - energy < 0.01 * most_kinetic);
        REQUIRE(length(nodes_of(scene).front()) < 1e-4);
        const Vec3 ball{scene.column("other", "x")[0], scene.column("other", "y")[0],
                        scene.column("other", "z")[0]};
        REQUIRE(distance(nodes_of(scene).back(), ball) == near(0.05, 1e-4));
        if (frame == 37) saved = scene.world().save();
    }
    check_rods_end_alike(text, saved, scene);
}

}  // namespace

TEST_CASE("a rod that hits anything obeys the laws, and has one result") {
    check_rods(GENERATE(range(0, 5)));
}

TEST_CASE("so do more rods", "[slow]") { check_rods(GENERATE(range(5, 20))); }

// Run by name: test_scene_rods '[.rods]'
TEST_CASE("so do hundreds of rods", "[.rods]") { check_rods(GENERATE(range(20, 400))); }

TEST_CASE("a load that is thrown on a rod stays tied, gains no energy, and has one result", "[slow]") {
    check_pendulum(GENERATE(range(0, 10)));
}

TEST_CASE("so do hundreds of loads", "[.rods]") { check_pendulum(GENERATE(range(10, 200))); }

}  // namespace sim::test
