#include "kernels/geometry/mesh/polygon.hpp"

#include <algorithm>

#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "support/catch.hpp"

namespace sim::test {
namespace {

void check_triangles_cover(const std::vector<Vec2>& polygon, Random& random) {
    const std::vector<Triangle> triangles = triangulate(polygon);
    REQUIRE(triangles.size() == polygon.size() - 2);
    const auto corners = [&](const Triangle& t) {
        return std::array{polygon[t[0]], polygon[t[1]], polygon[t[2]]};
    };
    for (const Triangle& triangle : triangles)
        REQUIRE(signed_area(corners(triangle)) * signed_area(polygon) > 0);
    for (int trial = 0; trial < 20; ++trial) {
        const Vec2 point = polygon[0] + Vec2{random.uniform(-3, 3), random.uniform(-3, 3)};
        const auto covering =
            std::ranges::count_if(triangles, [&](const Triangle& t) { return contains(corners(t), point); });
        REQUIRE(covering == (contains(polygon, point) ? 1 : 0));
    }
}

}  // namespace

TEST_CASE("An L has its area and its inside, in either winding") {
    std::vector<Vec2> shape{{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}};
    for (const double area : {3, -3}) {
        CHECK(signed_area(shape) == area);
        CHECK(contains(shape, {0.5, 1}));
        CHECK_FALSE(contains(shape, {1.5, 1.5}));
        CHECK_FALSE(contains(shape, {-1, 1}));
        std::ranges::reverse(shape);
    }
}

TEST_CASE("Triangles cover a concave polygon once, far from the origin too") {
    Random random(11);
    for (int count = 4; count < 40; ++count) {
        std::vector<Vec2> star;
        for (int i = 0; i < count; ++i) {
            const double angle = (count % 2 == 0 ? 2 : -2) * pi * i / count;
            star.push_back(Vec2{1e4, -1e4} +
                           Vec2{math::cos(angle), math::sin(angle)} * random.uniform(0.2, 2));
        }
        check_triangles_cover(star, random);
    }
}

TEST_CASE("Corners in line and a slit to a hole leave no flat triangle") {
    Random random(12);
    check_triangles_cover({{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}, random);
    check_triangles_cover({{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},
                          random);
}

}  // namespace sim::test
