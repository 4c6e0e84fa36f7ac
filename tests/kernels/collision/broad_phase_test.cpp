// The broad phase against a test of every pair.
#include "kernels/collision/broad_phase.hpp"

#include "kernels/math/random.hpp"
#include "support/catch.hpp"

namespace sim::collision {
namespace {

Vec3 any_point(Random& random, double extent) {
    return {random.uniform(-extent, extent), random.uniform(-extent, extent),
            random.uniform(-extent, extent)};
}

template <class Meets>
std::vector<Pair> every_pair(std::size_t active_count, std::size_t count, const Meets& meets) {
    std::vector<Pair> pairs;
    for (std::uint32_t a = 0; a < active_count; ++a) {
        for (std::uint32_t b = a + 1; b < count; ++b) {
            if (meets(a, b)) pairs.push_back({a, b});
        }
    }
    return pairs;
}

}  // namespace

TEST_CASE("a pair finder lists the boxes that overlap, as they move, come, go, empty and lose their ends") {
    Random random(4);
    const auto any_box = [&] {
        const Vec3 center = any_point(random, 4);
        Bounds box = Bounds{center, center}.grown(random.uniform(0, 0.6));
        const double choice = random.uniform(0, 1);
        if (choice < 0.03) box.low = {-infinity, -infinity, -infinity};
        return choice > 0.98 ? Bounds::everything() : choice > 0.95 ? Bounds{} : box;
    };
    PairFinder finder;
    std::vector<Bounds> boxes;
    for (int step = 0; step < 60; ++step) {
        if (step % 20 == 0) boxes.resize(step == 20 ? 170 : 300);
        for (Bounds& box : boxes) {
            const Vec3 shift = any_point(random, 0.03);
            box = step == 0 || random.uniform(0, 1) < 0.05 ? any_box()
                                                           : Bounds{box.low + shift, box.high + shift};
        }
        const std::size_t active_count = boxes.size() - (step < 50 ? 40 : 0);
        const std::vector<Pair> expected = every_pair(active_count, boxes.size(), [&](auto a, auto b) {
            return !boxes[a].is_empty() && !boxes[b].is_empty() && boxes[a].overlaps(boxes[b]);
        });
        REQUIRE(expected.size() > 100);
        REQUIRE(std::ranges::equal(finder.update(boxes, active_count), expected));
    }
    CHECK(finder.update({}, 0).empty());
}

TEST_CASE(
    "the broad phase lists the bodies near each other and near a floor that jumps, but not joined ones") {
    std::vector<std::string> notices;
    const CollisionShape cube = make_body_shape(make_solid({Box{{1, 1, 1}}}, notices), {}, 1);
    const CollisionShape floor = ColliderShape().update({make_solid({Plane{}}, notices)}, true);
    Random random(2);
    std::vector<SweptBody> bodies(60, {.shape = &cube});
    for (SweptBody& body : std::span(bodies).subspan(2)) body.center = any_point(random, 3);
    bodies.push_back({.shape = &floor, .is_collider = true, .is_at_rest = true});
    BroadPhase broad_phase({{0, 1}}, 1);
    const Step step;
    for (int count = 0; count < 20; ++count) {
        for (SweptBody& body : std::span(bodies).first(60)) {
            body.velocity = any_point(random, 4);
            body.pose.position = body.center += body.velocity * step.duration;
        }
        const double height = bodies.back().pose.position.y = count < 10 ? 0 : 2;
        broad_phase.update(bodies, step);
        const std::span<const Bounds> swept = broad_phase.swept();
        const std::vector<Pair> expected = every_pair(60, 61, [&](auto a, auto b) {
            return b == 60 ? swept[a].low.y <= height : b > 1 && swept[a].overlaps(swept[b]);
        });
        REQUIRE(expected.size() > 20);
        REQUIRE(std::ranges::equal(broad_phase.near_pairs(), expected));
    }
}

}  // namespace sim::collision
