// What holds for every valid scene, tried on random ones.
#include "random_scene.hpp"
#include "support/one_result.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

constexpr int last_random_frame = 12;

const std::map<std::string, std::string> random_scene_files{
    {"wedge.obj", "v -0.2 0 -0.2\nv 0.3 0 0\nv 0 0 0.3\nv 0 0.3 0\nf 1 2 3\nf 1 4 2\nf 2 4 3\nf 3 4 1\n"}};

/// Every number that a run would write for this frame.
std::vector<double> numbers_written(const World& world) {
    std::vector<double> numbers;
    for (const NamedObject& named : world.objects()) {
        for (const formats::Table::Column& column : named.object->table().columns)
            numbers.insert(numbers.end(), column.values.begin(), column.values.end());
        for (const Vec3& vertex : named.object->mesh().vertices)
            numbers.insert(numbers.end(), {vertex.x, vertex.y, vertex.z});
        for (const formats::Statistic& statistic : world.statistics(named))
            numbers.push_back(statistic.value.value_or(-1));
    }
    return numbers;
}

auto outcome_of(test::Scene& scene) {
    const World& world = scene.run_to(last_random_frame).world();
    return std::pair(world.digest(), numbers_written(world));
}

void check_random_scene(int seed, std::string (*draw)(Random) = test::random_scene) {
    const std::string text = draw(Random(seed));
    INFO("seed " << seed << ": " << text);
    test::Scene straight(text, {}, random_scene_files);
    const std::string resolved = straight.world().resolved();
    const std::string saved = straight.run_to(seed % last_random_frame).world().save();
    const auto outcome = outcome_of(straight);
    CHECK(std::ranges::all_of(outcome.second, [](double number) { return std::isfinite(number); }));

    test::Scene restored(text, {}, random_scene_files);
    restored.world().restore(saved);
    CHECK((outcome_of(restored) == outcome));

    test::check_one_result([&] {
        test::Scene again(resolved, {}, random_scene_files);
        CHECK((again.world().resolved() == resolved));
        auto repeated = outcome_of(again);
        CHECK((repeated == outcome));
        return repeated;
    });
}

}  // namespace

TEST_CASE("a random scene stays finite and has one result: on any threads, restored, or resolved") {
    check_random_scene(GENERATE(range(0, 4)));
}

// In 34 a body crushes particles that have a restitution of 1, which docs/particles.md says ends a run.
TEST_CASE("so do more random scenes", "[slow]") { check_random_scene(GENERATE(range(4, 34), range(35, 41))); }

TEST_CASE("so do random buildings") { check_random_scene(GENERATE(range(0, 8)), test::random_building); }

TEST_CASE("so do random scenes with soft bodies", "[slow]") {
    check_random_scene(GENERATE(0, 1, 2, 4, 6, 7, 8), test::random_soft_scene);
}

// Run by name: test_scene '[.solids]'
TEST_CASE("so do many scenes with soft bodies", "[.solids]") {
    check_random_scene(GENERATE(range(0, 200)), test::random_soft_scene);
}

TEST_CASE("so do random scenes with rods", "[slow]") {
    check_random_scene(GENERATE(range(0, 20), 34, 36), test::random_rod_scene);
}

// Run by name: test_scene '[.rods]'
TEST_CASE("so do many scenes with rods", "[.rods]") {
    check_random_scene(GENERATE(range(0, 200)), test::random_rod_scene);
}

TEST_CASE("so does a random scene with a liquid") {
    check_random_scene(GENERATE(0, 1), test::random_liquid_scene);
}

TEST_CASE("so do more scenes with liquids", "[slow]") {
    check_random_scene(GENERATE(range(2, 12)), test::random_liquid_scene);
}

// Run by name: test_scene '[.liquids]'
TEST_CASE("so do many scenes with liquids", "[.liquids]") {
    check_random_scene(GENERATE(range(0, 200)), test::random_liquid_scene);
}

// In 1 a hinge holds a body in the way of a turning collider, which ends a run.
TEST_CASE("so do random scenes with shallow water", "[slow]") {
    check_random_scene(GENERATE(0, range(2, 10)), test::random_waves_scene);
}

// Run by name: test_scene '[.waves]'
TEST_CASE("so do many scenes with shallow water", "[.waves]") {
    check_random_scene(GENERATE(range(0, 200)), test::random_waves_scene);
}

// Run by name: test_scene '[.search]'
TEST_CASE("so do hundreds of random scenes", "[.search]") { check_random_scene(GENERATE(range(40, 400))); }

}  // namespace sim::scene
