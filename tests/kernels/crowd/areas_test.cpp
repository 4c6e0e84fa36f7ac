// Many areas on one floor, against a test of every person or cell in every area.
#include "kernels/crowd/crowds.hpp"
#include "kernels/crowd/floor_grid.hpp"
#include "kernels/geometry/mesh/polygon.hpp"

namespace sim::crowd {
namespace {

std::vector<Polygon> scattered_triangles() {
    Random random(3);
    std::vector<Polygon> triangles;
    while (triangles.size() < 60) {
        const Vec2 at{random.uniform(-3, 11), random.uniform(-3, 11)};
        triangles.push_back(
            {at, at + Vec2{random.uniform(1, 3), 0.3}, at + Vec2{-0.4, random.uniform(1, 3)}});
    }
    return triangles;
}

Settings full_room() {
    return {.plan = plan_of(rectangle(0, 0, 10, 10)),
            .groups = {{"all", block_of(14, 14, {1, 1}), {}, exit_at(rectangle(9, 9, 10, 10))}}};
}

}  // namespace

TEST_CASE("each of many areas measures the people inside it on its level") {
    Walk walk(full_room());
    const State& state = walk.steps(5).state;
    const std::vector<Polygon> triangles = scattered_triangles();
    std::vector<MeasuredArea> areas;
    areas.reserve(triangles.size());
    for (const Polygon& triangle : triangles) areas.push_back({triangle, areas.size() % 7 == 0 ? 1U : 0U});
    const std::vector<AreaMeasure> measures = measure_areas(walk.model, state, areas);
    for (std::size_t area = 0; area < areas.size(); ++area) {
        double count = 0, speed = 0;
        for (std::size_t index = 0; index < state.size(); ++index) {
            if (areas[area].level != 0 || !contains(triangles[area], state.position[index])) continue;
            count += 1;
            speed += length(state.velocity[index]);
        }
        CHECK(measures[area].density == count / signed_area(triangles[area]));
        CHECK(measures[area].mean_speed.value_or(-1) == (count > 0 ? speed / count : -1));
    }
}

TEST_CASE("a cell's discomfort is the sum of the areas that hold its centre") {
    Continuum continuum;
    for (const Polygon& triangle : scattered_triangles()) continuum.discomfort.push_back({triangle, 2});
    const FloorGrid grid(continuum, full_room().plan, {});
    for (std::size_t cell = 0; cell < grid.cell_count(); ++cell) {
        float sum = 0;
        for (const Discomfort& each : continuum.discomfort)
            sum += contains(each.area, grid.center(cell)) ? 2.0F : 0.0F;
        REQUIRE(grid.discomfort(cell) == sum);
    }
}

TEST_CASE("of many exits, each person leaves by the first that is listed at the nearest place") {
    Goals goals;
    std::vector<Person> people;
    for (int index = 0; index < 60; ++index) {
        const double x = 4 * (index % 30);
        goals.exits.push_back({rectangle(x, 2, x + 1, 3)});
        if (index < 30) people.push_back({.position = {x + 0.5, 1}, .radius = adult});
    }
    Walk walk({.plan = plan_of(rectangle(-1, 0, 120, 4)), .groups = {{"all", people, {}, goals}}});
    REQUIRE(walk.until_empty(5) < infinity);
    for (std::uint32_t id = 0; id < people.size(); ++id) CHECK(walk.state.exit[id] == id);
}

}  // namespace sim::crowd
