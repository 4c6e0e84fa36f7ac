#include <algorithm>

#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "kernels/morph/polygon/polygon_morph.hpp"
#include "support/one_result.hpp"

namespace sim::morph {
namespace {

using test::mentions;
using test::near;

const Polygon ell{{0, 0}, {4, 0}, {4, 1}, {1, 1}, {1, 3}, {0, 3}};
const Polygon unit_square{{0, 0}, {1, 0}, {1, 1}, {0, 1}};

PolygonMorph polygon_morph(PolygonSettings settings) {
    std::vector<std::string> notices;
    return {std::move(settings), notices};
}

Polygon turned(Polygon polygon, double angle, double scale = 1, Vec2 shift = {}) {
    for (Vec2& p : polygon) p = (p * math::cos(angle) + perpendicular(p) * math::sin(angle)) * scale + shift;
    return polygon;
}

Polygon random_polygon(Random& random, std::size_t count) {
    Polygon polygon(count);
    for (std::size_t i = 0; i < count; ++i) {
        const double angle = 2 * pi * (double(i) + random.uniform(0, 0.4)) / double(count);
        polygon[i] = Vec2{math::cos(angle), math::sin(angle)} * random.uniform(0.2, 1);
    }
    return polygon;
}

double farthest_apart(const Polygon& a, const Polygon& b) {
    REQUIRE(a.size() == b.size());
    double farthest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) farthest = max(farthest, distance(a[i], b[i]));
    return farthest;
}

/// Whether `refined` is `polygon` with more corners along its edges.
bool refines(const Polygon& refined, const Polygon& polygon) {
    return std::ranges::all_of(polygon, [&](const Vec2& p) { return std::ranges::count(refined, p) > 0; }) &&
           abs(perimeter(refined) - perimeter(polygon)) < 1e-12 * perimeter(polygon) &&
           abs(abs(signed_area(refined)) - abs(signed_area(polygon))) < 1e-12 * perimeter(polygon);
}

}  // namespace

TEST_CASE("a turned and scaled polygon keeps its shape, takes the shorter way, and is held at its anchor") {
    const double degrees = GENERATE(0.0, 30.0, 179.0, 180.0, -100.0, -179.0);
    const Polygon to = turned(ell, radians(degrees), 3, {5, 2});
    const PolygonMorph morph = polygon_morph({.from = ell, .to = to, .anchor = 0});
    CHECK(morph.at(0).corners == ell);
    CHECK(morph.at(1).corners == to);
    CHECK(farthest_apart(morph.at(0.25).corners, turned(ell, radians(degrees / 4), 1.5, {1.25, 0.5})) <
          1e-12);
}

TEST_CASE("linear blending shrinks a turning polygon by the cosine of half its turn") {
    const PolygonMorph morph = polygon_morph({ell, turned(ell, 2), PolygonMethod::linear});
    CHECK(farthest_apart(morph.at(0.5).corners, turned(ell, 1, math::cos(1))) < 1e-12);
}

TEST_CASE("tweaking keeps every angle, and changes the lengths as Lagrange's conditions say") {
    const Polygon from{{0, 0}, {3, 0}, {4, 2}, {1, 4}, {-1, 2}}, to{{0, 0}, {5, 1}, {3, 3}, {2, 7}, {0, 1}};
    const PolygonFrame frame = polygon_morph({from, to}).at(0.4);
    const Outline a(from), b(to), blended(frame.corners);
    CHECK(frame.gap > 0.1);
    // Each change over its squared weight is one vector's component along the edge.
    std::vector<double> components;
    for (std::size_t i = 0; i < from.size(); ++i) {
        CHECK(blended.turns[i] == near(mix(a.turns[i], b.turns[i], 0.4), 1e-12));
        components.push_back((blended.lengths[i] - mix(a.lengths[i], b.lengths[i], 0.4)) /
                             square(a.lengths[i] - b.lengths[i]));
    }
    const auto sine = [&](int i, int j) { return math::sin(blended.headings[j] - blended.headings[i]); };
    for (int k = 2; k < 5; ++k)
        CHECK(components[0] * sine(1, k) + components[1] * sine(k, 0) + components[k] * sine(0, 1) ==
              near(0, 1e-12));
}

TEST_CASE("any two polygons are reproduced at the ends, and joined without a jump") {
    Random random(1);
    for (int trial = 0; trial < 40; ++trial) {
        const Polygon from = random_polygon(random, 3 + random.bits() % 14);
        Polygon to = random_polygon(random, 3 + random.bits() % 14);
        if (trial % 2 == 0) std::ranges::reverse(to);
        const PolygonMorph morph = polygon_morph({from, to});
        CAPTURE(trial);
        CHECK(morph.at(0).corners.front() == from.front());
        CHECK(refines(morph.at(0).corners, from));
        CHECK(refines(morph.at(1).corners, to));
        double largest_step = 0;
        for (int k = 0; k < 200; ++k)
            largest_step = max(
                largest_step, farthest_apart(morph.at(k / 200.0).corners, morph.at((k + 1) / 200.0).corners));
        CHECK(largest_step < 0.05);
    }
}

TEST_CASE("least work finds a shape in its copy, wherever the list starts and however its edges are cut") {
    Random random(2);
    const std::size_t count = GENERATE(7, 30);
    const Polygon from = random_polygon(random, count);
    Polygon cut;
    for (std::size_t i = 0; i < count; ++i) {
        cut.push_back(from[i]);
        for (std::size_t k = 0; k < i % 4; ++k)
            cut.push_back(mix(from[i], from[(i + 1) % count], 0.1 + 0.2 * double(k)));
    }
    Polygon to = turned(cut, 2, 5);
    std::rotate(to.begin(), to.begin() + 5, to.end());
    const Correspondence matched = match_by_least_work(from, to, {}, 0.1);
    CHECK(farthest_apart(matched.from, cut) < 1e-12);
    CHECK(matched.to == turned(cut, 2, 5));
    CHECK(farthest_apart(match_by_least_work(to, from, {}, 0.1).from, to) == 0);
}

TEST_CASE("the search finds the least work that any choice of corners takes") {
    Random random(3);
    for (int trial = 0; trial < 10; ++trial) {
        const Polygon triangle = random_polygon(random, 3), other = random_polygon(random, 8);
        const Outline a(triangle), b(other);
        double least = infinity;
        for (std::size_t j = 1; j < 7; ++j) {
            for (std::size_t k = j + 1; k < 8; ++k) {
                const std::size_t ends[] = {0, j, k, 8};
                double work = 0;
                for (std::size_t edge = 0; edge < 3; ++edge) {
                    double share = 0;
                    for (std::size_t i = ends[edge]; i < ends[edge + 1]; ++i) {
                        share += b.lengths[i] / perimeter(other);
                        work += 0.3 * abs(b.turns[i] - (i == ends[edge] ? a.turns[edge] : 0));
                    }
                    const double own = a.lengths[edge] / perimeter(triangle);
                    work += 2 * square(own - share) / (own + share);
                }
                least = min(least, work);
            }
        }
        // The search may also leave a corner of the triangle unmatched.
        const Correspondence found = match_by_least_work(triangle, other, {{0, 0}}, 0.3);
        CHECK((found.from.size() == 8 ? abs(found.work - least) < 1e-12 : found.work < least));
    }
}

TEST_CASE("long outlines are matched alike on any threads", "[slow]") {
    const auto flower = [](std::size_t count, double start) {
        Polygon polygon(count);
        for (std::size_t i = 0; i < count; ++i) {
            const double angle = start + 2 * pi * double(i) / double(count);
            polygon[i] = Vec2{math::cos(angle), math::sin(angle)} *
                         (2 + math::sin(3 * angle) / 2 + math::cos(2 * angle) / 3);
        }
        return polygon;
    };
    test::check_one_result([&] {
        const Correspondence matched = match_by_least_work(flower(200, 0), flower(330, 2), {}, 0.1);
        // Corner goes with corner, so along a smooth curve the match wanders a little.
        CHECK(farthest_apart(matched.from, matched.to) < 0.03 * perimeter(matched.from));
        return matched.to;
    });
}

TEST_CASE("given pairs are kept, also where a corner is in two or the windings differ") {
    const Polygon backwards(ell.rbegin(), ell.rend());
    for (const auto& [to, pairs] :
         {std::pair(ell, std::vector<CornerPair>{{2, 0}, {0, 3}, {0, 4}}), {backwards, {{1, 4}, {3, 1}}}}) {
        const PolygonMorph morph = polygon_morph({.from = unit_square, .to = to, .pairs = pairs});
        const Polygon first = morph.at(0).corners, last = morph.at(1).corners;
        CHECK((refines(first, unit_square) && refines(last, ell)));
        for (const auto& [i, j] : pairs)
            CHECK(first[std::ranges::find(last, to[j]) - last.begin()] == unit_square[i]);
        CHECK(farthest_apart(morph.at(1e-9).corners, first) < 1e-7);
    }
    CHECK_THROWS_WITH(polygon_morph({.from = unit_square, .to = ell, .pairs = {{0, 0}, {1, 3}, {2, 1}}}),
                      mentions("crosses"));
    CHECK_THROWS_WITH(polygon_morph({.from = unit_square, .to = ell, .pairs = {{0, 6}}}), mentions("0 to 5"));
}

TEST_CASE("a polygon that crosses, touches or doubles back on itself is refused") {
    for (const Polygon& bad :
         {Polygon{{0, 0}, {1, 1}, {1, 0}, {0, 1}}, Polygon{{0, 0}, {2, 0}, {2, 2}, {1, 0}, {0, 2}},
          Polygon{{0, 0}, {1, 1}, {2, 2}, {2, 0}, {1, 1}, {0, 2}}, Polygon{{0, 0}, {1, 0}, {2, 0}}})
        CHECK_THROWS_WITH(polygon_morph({unit_square, bad}), mentions("crosses itself"));
    CHECK_THROWS_WITH(polygon_morph({{{0, 0}, {0, 0}, {1, 0}}, ell}), mentions("three different"));
    const Polygon repeated{{0, 0}, {0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    CHECK(farthest_apart(polygon_morph({repeated, ell}).at(1e-9).corners, repeated) < 1e-7);
}

}  // namespace sim::morph
