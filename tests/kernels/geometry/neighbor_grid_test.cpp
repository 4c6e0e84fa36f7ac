#include "kernels/geometry/search/neighbor_grid.hpp"

#include <algorithm>
#include <tuple>

#include "kernels/math/random.hpp"
#include "support/one_result.hpp"

namespace sim {
namespace {

/// Points in cubes of side 5, which lie `apart` metres from each other along the diagonal.
std::vector<Vec3> clustered_points(std::size_t count, double apart) {
    Random random(count);
    std::vector<Vec3> points;
    for (std::size_t id = 0; id < count; ++id) {
        points.push_back(random.in_box({}, {5, 5, 5}) +
                         Vec3{1, -1, 1} * (apart * static_cast<double>(id % 3)));
    }
    return points;
}

/// Checks the ids within 1 m of each point against a search of every point and its nearest copy.
void check_against_every_pair(const std::vector<Vec3>& points, const Wrap& wrap) {
    NeighborGrid grid;
    grid.build(points, {0.25, 1, 0.7}, wrap);
    for (const Vec3& center : points) {
        std::vector<std::uint32_t> found, expected;
        grid.for_each_copy(Bounds{center, center}.grown(1), [&](const Vec3& shift) {
            grid.for_each_run(Bounds{center - shift, center - shift}.grown(1), [&](NeighborGrid::Run run) {
                for (const std::uint32_t id : grid.ids().subspan(run.begin, run.end - run.begin)) {
                    if (distance(points[id] + shift, center) < 1) found.push_back(id);
                }
            });
        });
        for (std::uint32_t id = 0; id < points.size(); ++id) {
            const Vec3 gap = abs(points[id] - center);
            if (length(min(gap, abs(wrap.period - gap))) < 1) expected.push_back(id);
        }
        std::ranges::sort(found);
        REQUIRE(found == expected);
    }
}

}  // namespace

TEST_CASE("the neighbour grid finds what a search of every pair finds") {
    const std::size_t count = GENERATE(1, 2, 200);
    for (const double apart : {0.0, 30.0, 1e6, 1e13})
        check_against_every_pair(clustered_points(count, apart), {});
    check_against_every_pair(clustered_points(count, 0), {{}, {5, 5, 5}});
    check_against_every_pair(clustered_points(count, 0), {{}, {5, 0, 5}});
}

TEST_CASE("the neighbour grid sorts by cell and then by id, on any number of threads", "[slow]") {
    const std::vector<Vec3> points = clustered_points(30'000, GENERATE(0.0, 1e6));
    NeighborGrid grid;
    test::check_one_result([&] {
        grid.build(points, {0.1, 0.2, 0.2});
        return std::vector(grid.ids().begin(), grid.ids().end());
    });
    const auto rank = [&](std::uint32_t id) {
        const NeighborGrid::Cell cell = grid.cell_of(points[id]);
        return std::tuple(cell.z, cell.y, cell.x, id);
    };
    CHECK(std::ranges::adjacent_find(grid.ids(), std::greater_equal(), rank) == grid.ids().end());
}

TEST_CASE("a flat neighbour grid gives the runs of any row") {
    NeighborGrid grid;
    grid.build(std::vector<Vec2>{{2.5, 0}, {0, 1.5}, {0.5, 0.5}, {GENERATE(3.0, 1e9), 1}}, {1, 1});
    CHECK(std::ranges::equal(grid.ids(), std::vector<std::uint32_t>{2, 0, 1, 3}));
    CHECK(grid.run(-5, 2, 0).end == 2);
    CHECK(grid.run(1, 2, 0).begin == 1);
    CHECK(grid.run(0, 9, 7).end == 0);

    grid.build(std::vector<Vec2>{}, {1, 1});
    CHECK(grid.run(0, 0, 0).end == 0);
}

TEST_CASE("a growing grid finds what a search of every point finds") {
    GrowingGrid grid(0.2);
    for (const Vec3& place : clustered_points(1500, GENERATE(0.0, 1e7))) {
        const auto is_near = [&](const Vec3& point) { return distance(point, place) < 0.2; };
        REQUIRE(grid.any_near(place, [&](std::size_t id) { return is_near(grid.points()[id]); }) ==
                std::ranges::any_of(grid.points(), is_near));
        grid.add(place);
    }
}

}  // namespace sim
