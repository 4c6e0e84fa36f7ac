// What a rod refuses, what it warns of, and what it chooses when a key is left out.
#include "rods.hpp"

namespace sim::test {
namespace {

const std::string plain_rod =
    "{objects: {it: {type: rod, points: [[0, 0, 0], [1, 0, 0]]},"
    " head: {type: collider, shape: {type: sphere, radius: 0.1}, position: [0, 2, 0]}}}";
const std::string grown_rod =
    "{objects: {it: {type: rod, radius: 1e-4, grow: {object: head, count: 10, length: 0.1}},"
    " head: {type: collider, shape: {type: sphere, radius: 0.1}},"
    " ball: {type: rigid, shape: {type: sphere, radius: 0.1}, position: [2, 0, 0]},"
    " spray: {type: particles}}}";

/// `changes` are what would follow `--set objects.it.`, with semicolons between them.
Scene changed_rod(const std::string& text, const std::string& changes) {
    std::vector<std::string> assignments;
    for (std::size_t start = 0, end = 0; start < changes.size(); start = end + 1) {
        end = min(changes.find(';', start), changes.size());
        assignments.push_back("objects.it." + changes.substr(start, end - start));
    }
    return Scene(text, assignments);
}

std::string notices_of(Scene& scene) {
    return fmt::format("{}", fmt::join(scene.world().take_notices(), "\n"));
}

TEST_CASE("a rod's mistakes are refused by name") {
    const auto [changes, named] = GENERATE(table<std::string, std::string>({
        {"points=[[0, 0, 0]]", "it.points"},
        {"points=[[0, 0, 0], [1, 0, 0], [1, 0, 0], [2, 0, 0]]",
         "points.2: this point repeats the one before it"},
        {"points=[[0, 0, 0], [1, 0, 0], [0, 0, 0]];segments=1", "segments: the segment at"},
        {"points=[[1e6, 0, 0], [1e6, 1e-9, 0]]", "has next to no length"},
        {"points=[[0, 0, 0], [1, 0, 0], [1, 1, 0]];radius=0.051",
         "radius: the radius is larger than the curve allows"},
        {"points=[[0, 0, 0], [1, 0, 0], [0, 0, 0]]", "radius: the radius is larger than the curve allows"},
        {"points=[[0, 0, 0], [2, 0, 0], [2, 1, 0], [1, 1, 0], [1, -1, 0]]",
         "points: segment 3 of \"it\" starts through segment 16"},
        {"segments=0", "it.segments"},
        {"segments=100001", "it.segments"},
        {"radius=0", "it.radius"},
        {"material.density=0", "material.density"},
        {"material.youngs_modulus=0", "material.youngs_modulus"},
        {"material.poisson_ratio=0.5", "material.poisson_ratio"},
        {"friction=-1", "it.friction"},
        {"damping=-1", "it.damping"},
        {"substeps=0", "it.substeps"},
        {"wind={drag: -1}", "wind.drag"},
        {"start=glued", "clamped"},
        {"start={offset: [0, 1, 0]}", "start.offset: a free end cannot be moved"},
        {"end={type: free, follow: {object: head}}", "end.follow: a free end follows nothing"},
        {"end={type: pinned, twist_deg: 10}", "end.twist_deg: only a `clamped` end can be twisted"},
        {"end={type: clamped, twist_deg: 1e7}", "end.twist_deg"},
        {"end={type: pinned, follow: {object: haed}}", "end.follow.object"},
        {"end={type: pinned, follow: {object: it}}", "end.follow.object: a pin cannot follow its own object"},
        {"start={type: pinned, follow: {object: head, id: 3}}", "start.follow.id"},
    }));
    CAPTURE(changes);
    CHECK_THROWS_WITH(changed_rod(plain_rod, changes), mentions(named));
}

TEST_CASE("so are those of growth") {
    const auto [changes, named] = GENERATE(table<std::string, std::string>({
        {"grow.object=haed", "grow.object"},
        {"grow.object=it", "grow.object"},
        {"grow.object=spray", "grow.object: \"spray\" has no surface to grow on"},
        {"grow.object=ball;grow.id=1", "grow.id: the object has no id 1"},
        {"grow.count=0", "grow.count"},
        {"grow.count=1000001", "grow.count"},
        {"grow.count=1000000;segments=10", "grow.count: the rods of a scene may have 10000000 nodes"},
        {"grow.length=0", "grow.length"},
        {"grow.variation=1", "grow.variation"},
        {"grow.inside={type: sphere, radius: 0.05}",
         "grow.inside: this shape holds next to none of the surface"},
        {"grow.inside={type: plane, offset: -1}",
         "grow.inside: this shape holds next to none of the surface"},
        {"grow.curl={radius: 0}", "grow.curl.radius"},
        {"grow.curl={radius: 0.001, pitch: 0.002};segments=20",
         "segments: a strand curls 15.2 times, which takes at least 61"},
        {"grow.curl={radius: 0.001, pitch: 0.002};radius=0.002",
         "radius: the radius is larger than the curve allows"},
        {"grow.curl={radius: 1e-9, pitch: 1e-9}", "the rods of a scene may have"},
        {"start=pinned", "start: grown strands are clamped to their object"},
        {"end=clamped", "end: grown strands are clamped to their object"},
    }));
    CAPTURE(changes);
    CHECK_THROWS_WITH(changed_rod(grown_rod, changes), mentions(named));
}

TEST_CASE("a rod needs points or growth, and not both") {
    CHECK_THROWS_WITH(
        Scene("{objects: {it: {type: rod, points: [[0, 0, 0], [1, 0, 0]], grow: {object: head, count: 1, "
              "length: 1}}, head: {type: collider, shape: {type: sphere, radius: 1}}}}"),
        mentions("points") && mentions("grow"));
    CHECK_THROWS_WITH(Scene("{objects: {it: {type: rod}}}"), mentions("a rod needs `points` or `grow`"));
}

TEST_CASE(
    "rods that start through each other are refused, unless one collides with none or they share a hook") {
    const std::string crossed =
        "{objects: {it: {type: rod, points: [[0, 0, 0], [1, 0, 0]]},"
        " other: {type: rod, points: [[0.52, 0, 0], [0.52, 0, 1]], start: pinned}}}";
    CHECK_THROWS_WITH(Scene(crossed),
                      mentions("other.points: segment 10 of \"it\" starts through segment 0 of \"other\""));
    const std::string changes = GENERATE("self_collision=false", "points=[[0, 0.01, 0], [1, 0.01, 0]]",
                                         "points.0=[0.52, 0, 0];start=pinned");
    CAPTURE(changes);
    Scene scene = changed_rod(crossed, changes);
    CHECK(notices_of(scene).empty());
    const double energy = whole_energy(scene);
    CHECK(whole_energy(scene.run_to(6)) < energy + 1e-3);
}

TEST_CASE("grown strands that start through each other get a notice, and crowded roots are refused") {
    const std::string thicket =
        "grow.count=40;grow.inside={type: sphere, radius: 0.01, position: [0, 0.1, 0]};grow.variation=0.9;"
        "grow.length=0.1;segments=40;";
    Scene scene = changed_rod(grown_rod, thicket + "radius=0.0006");
    CHECK_THAT(notices_of(scene),
               mentions("starts through segment") && mentions("they pass through each other there"));
    CHECK_THROWS_WITH(changed_rod(grown_rod, thicket + "radius=0.005"),
                      mentions("grow.count") && mentions("no room"));
}

TEST_CASE("a rod that starts inside a solid gets a notice and is pushed out, unless it is held there") {
    Scene scene = changed_rod(plain_rod, "points=[[-0.5, 2.09, 0], [0.5, 2.09, 0]]");
    CHECK_THAT(notices_of(scene),
               mentions("segment 9 of \"it\" starts inside \"head\", and will be pushed out"));
    CHECK(least_distance(nodes_of(scene.run_to(25)), {{0, 2, 0}, {0, 2, 0}}) > 0.104);
    CHECK(scene.statistic("it", "centroid_y") < 2.11);

    Scene buried = changed_rod(plain_rod, "points=[[0, 2, 0], [0, 1, 0]];start=clamped");
    CHECK(notices_of(buried).empty());
    CHECK(distance(nodes_of(buried.run_to(10))[1], Vec3{0, 1.95, 0}) < 1e-4);
}

TEST_CASE("points are cut into equal segments: twenty, or as many as the points or the curls need") {
    Scene uneven = changed_rod(plain_rod, "points=[[0, 0, 0], [0.01, 0, 0], [0.7, 0, 0], [2, 0, 0]]");
    const Line nodes = nodes_of(uneven);
    REQUIRE(nodes.size() == 21);
    for (int node = 0; node <= 20; ++node) CHECK(nodes[node].x == near(0.1 * node, 1e-12));
    const Line points = sampled(50, 0, 1, [](double x) { return Vec3{x, x * x, 0}; });
    CHECK(nodes_of(changed_rod(plain_rod, filled("points=#", points))).size() == 51);
    // Ten for each of 15.2 turns.
    CHECK(nodes_of(changed_rod(grown_rod, "grow.curl={radius: 0.001, pitch: 0.002}")).size() == 10 * 153);
}

TEST_CASE("a rod of one segment swings, stretches and twists") {
    const Wire wire;
    Scene scene =
        rod_scene(wire,
                  filled("points: [[0, 0, 0], [1, 0, 0]], segments: 1, damping: 100, start: clamped,"
                         " end: {type: clamped, twist_deg: #, offset: [1e-3, 0, 0]}",
                         eased_to(60.0, 0.1)),
                  weightless);
    CHECK(scene.run_to(20).statistic("it", "elastic_energy") ==
          Approx((wire.twisting() * square(radians(60)) + wire.stretching() * 1e-6) / 2).epsilon(1e-3));
    Scene pendulum =
        rod_scene(wire, "points: [[0, 0, 0], [1, 0, 0]], segments: 1, damping: 6, start: pinned");
    CHECK(distance(nodes_of(pendulum.run_to(240)).back(), Vec3{0, -1, 0}) < 1e-3);
}

}  // namespace
}  // namespace sim::test
