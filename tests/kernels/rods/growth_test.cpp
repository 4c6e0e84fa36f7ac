#include <algorithm>
#include <cmath>

#include "kernels/rods/shapes.hpp"
#include "support/one_result.hpp"

namespace sim::rods {
namespace {

/// The unit square in x and z, facing up, in triangles of very unequal sizes.
const std::vector<Vec3> lawn_vertices{{0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {1, 0, 0}, {0.05, 0, 0.2}};
const std::vector<Triangle> lawn_triangles{{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}};

using GrownStrands = std::vector<std::vector<Vec3>>;

GrownStrands grown_on_lawn(const Growth& growth, int segments = 2, std::uint64_t seed = 0) {
    const std::vector<Vec3> nodes =
        grow_strands({.grow = growth, .segments = segments}, {lawn_vertices, lawn_triangles}, Random(seed));
    REQUIRE(nodes.size() == growth.count * (segments + std::size_t{1}));
    GrownStrands strands;
    for (auto first = nodes.begin(); first != nodes.end(); first += segments + 1)
        strands.emplace_back(first, first + segments + 1);
    return strands;
}

double distance_to_a_root(const GrownStrands& strands, const Vec3& place) {
    double least = infinity;
    for (const std::vector<Vec3>& strand : strands) {
        if (strand[0] != place) least = min(least, distance(strand[0], place));
    }
    return least;
}

}  // namespace

TEST_CASE("strands stand straight along the normal, with no two crowded and no bald spot") {
    const std::uint32_t count = GENERATE(1, 7, 100, 333);
    CAPTURE(count);
    const GrownStrands strands = grown_on_lawn({.count = count, .length = 0.2});
    // Of 100 roots at random, two would be within a tenth of this, and some place twice this from all.
    const double pitch = 1 / std::sqrt(count);
    for (const std::vector<Vec3>& strand : strands) {
        REQUIRE(Bounds{{0, 0, 0}, {1, 0, 1}}.contains(strand[0]));
        REQUIRE(distance(strand[1], strand[0] + Vec3{0, 0.1, 0}) < 1e-12);
        REQUIRE(distance(strand[2], strand[0] + Vec3{0, 0.2, 0}) < 1e-12);
        REQUIRE(distance_to_a_root(strands, strand[0]) > pitch / 3);
    }
    Random random(1);
    for (int trial = 0; trial < 500; ++trial)
        REQUIRE(distance_to_a_root(strands, random.in_box({}, {1, 0, 1})) < 1.25 * pitch);
}

TEST_CASE("strands grow out of a closed mesh, whichever way it is wound") {
    const std::vector<Vec3> corners{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    std::vector<Triangle> triangles{{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}};
    const std::size_t flipped = GENERATE(0, 1, 4);
    for (Triangle& triangle : std::span(triangles).first(flipped)) std::swap(triangle[1], triangle[2]);
    const std::vector<Vec3> nodes =
        grow_strands({.grow = Growth{.count = 40}, .segments = 1}, {corners, triangles}, Random(1));
    for (std::size_t root = 0; root < nodes.size(); root += 2)
        CHECK(dot(nodes[root + 1] - nodes[root], nodes[root]) > 0);
}

TEST_CASE("roots fill just the part of a surface that is inside a shape, be it far smaller than a triangle") {
    const double radius = GENERATE(0.3, 1e-4);
    const Vec3 middle{0.4, 0, 0.35};
    const GrownStrands strands = grown_on_lawn({.count = 400, .inside = Shape{Sphere{radius}, {middle}}});
    int inner = 0;
    for (const std::vector<Vec3>& strand : strands) {
        REQUIRE(distance(strand[0], middle) <= radius);
        inner += distance(strand[0], middle) < radius / std::sqrt(2) ? 1 : 0;
    }
    CHECK(inner == test::near(200, 12));
}

TEST_CASE("a curl leaves along the normal, and has its length, its radius and its pitch") {
    const Curl curl = GENERATE(Curl{0.01, 0.03}, Curl{0.002, 0.05}, Curl{0.02, 0.01});
    constexpr int in_a_turn = 40;
    const double turn = std::hypot(2 * pi * curl.radius, curl.pitch);
    for (const auto& strand : grown_on_lawn({.count = 3, .length = 4 * turn, .curl = curl}, 4 * in_a_turn)) {
        CHECK(distance(normalized(strand[1] - strand[0]), Vec3{0, 1, 0}) < 1e-12);
        for (std::size_t node = 1; node < strand.size(); ++node)
            REQUIRE(distance(strand[node], strand[node - 1]) == Approx(turn / in_a_turn).epsilon(1e-9));
        for (int node = in_a_turn / 2; node <= 3 * in_a_turn; ++node) {
            REQUIRE(distance(strand[node + in_a_turn], strand[node] + Vec3{0, curl.pitch, 0}) < 1e-12);
            REQUIRE(distance(strand[node + in_a_turn / 2], strand[node] + Vec3{0, curl.pitch / 2, 0}) ==
                    Approx(2 * curl.radius).epsilon(0.002));
        }
    }
}

TEST_CASE("variation spreads lengths and leans up to its share, and moves no root") {
    const GrownStrands plain = grown_on_lawn({.count = 500, .length = 1}),
                       varied = grown_on_lawn({.count = 500, .length = 1, .variation = 0.3});
    std::vector<double> lengths, leans;
    for (std::size_t strand = 0; strand < varied.size(); ++strand) {
        REQUIRE(varied[strand][0] == plain[strand][0]);
        const Vec3 whole = varied[strand][2] - varied[strand][0];
        lengths.push_back(length(whole));
        leans.push_back(std::hypot(whole.x, whole.z) / whole.y);
    }
    CHECK(std::ranges::min(lengths) == test::near(0.705, 0.005));
    CHECK(std::ranges::max(lengths) == test::near(1.295, 0.005));
    CHECK(std::ranges::max(leans) == test::near(0.29, 0.01));
}

TEST_CASE("growth depends on the seed, and not on the threads") {
    const Growth growth{.count = 300, .curl = Curl{}, .variation = 0.2};
    CHECK((grown_on_lawn(growth, 10, 1) != grown_on_lawn(growth, 10, 2)));
    test::check_one_result([&] { return grown_on_lawn(growth, 10, 1); });
}

}  // namespace sim::rods
