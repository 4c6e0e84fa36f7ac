#include "kernels/rigid/collision/manifold.hpp"

#include <algorithm>

#include "kernels/rigid/collision/near_pairs.hpp"

namespace sim::rigid {
namespace {

/// Normals within this cosine (8°) make one patch.
constexpr double patch_cosine = 0.99;
/// Beside the deepest touch, within this share of the size, normals within `spot_cosine` add nothing.
constexpr double spot_share = 0.1;
constexpr double spot_cosine = 0.85;
/// Gaps that differ by less than this share of the size count as level.
constexpr double level_share = 2e-3;
/// A point must widen the patch by this share of the size.
constexpr double least_spread_share = 5e-3;

/// Moves the touches that `belongs` accepts to the front, in their order, and narrows `touches` to the rest.
template <class Belongs>
std::span<Touch> take_front(std::span<Touch>& touches, const Belongs& belongs) {
    const std::span<Touch> front = bring_forward(touches, belongs);
    touches = touches.subspan(front.size());
    return front;
}

/// How far `point` lies outside what the manifold spans so far.
double spread_by(const Manifold& manifold, const Vec3& point) {
    const Vec3 &normal = manifold.touches[0]->normal, &first = manifold.touches[0]->point;
    if (manifold.count == 1) return length(cross(point - first, normal));
    const auto left_of = [&](const Vec3& from, const Vec3& to, const Vec3& other) {
        return dot(cross(to - from, other - from), normal) / distance(from, to);
    };
    const Vec3& second = manifold.touches[1]->point;
    if (manifold.count == 2) return abs(left_of(first, second, point));
    const Vec3& third = manifold.touches[2]->point;
    const double outside = left_of(first, second, third) > 0 ? -1 : 1;
    return max(outside * left_of(first, second, point),
               max(outside * left_of(second, third, point), outside * left_of(third, first, point)));
}

}  // namespace

Manifold take_manifold(std::span<Touch>& touches, double size) {
    if (touches.size() == 1) {
        const Manifold only{{touches.data()}, 1};
        touches = {};
        return only;
    }
    std::swap(touches.front(), *std::ranges::min_element(touches, {}, &Touch::gap));
    const Touch& deepest = touches.front();
    const std::span<Touch> patch = take_front(touches, [&](const Touch& touch) {
        return &touch == &deepest || dot(touch.normal, deepest.normal) > patch_cosine;
    });
    take_front(touches, [&](const Touch& touch) {
        return dot(touch.normal, deepest.normal) > spot_cosine &&
               squared_length(touch.point - deepest.point) < square(spot_share * size);
    });

    // Each further point is the one that the body would meet first by tilting: far out, and little higher.
    Manifold manifold{{&deepest}, 1};
    while (manifold.count < min(most_points, patch.size())) {
        const Touch* best = nullptr;
        double best_merit = 0;
        for (const Touch& touch : patch.subspan(1)) {
            const double spread = spread_by(manifold, touch.point);
            const double higher = touch.gap - deepest.gap - max(0.0, touch.closing - deepest.closing);
            const double merit = spread / (max(higher, 0.0) + level_share * size);
            if (spread < least_spread_share * size || merit <= best_merit) continue;
            best = &touch;
            best_merit = merit;
        }
        if (best == nullptr) break;
        manifold.touches[manifold.count++] = best;
    }
    return manifold;
}

}  // namespace sim::rigid
