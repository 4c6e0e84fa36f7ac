#include "kernels/collision/solid/manifold.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/collision/solid/near_pairs.hpp"
#include "kernels/collision/solid/seams.hpp"

namespace sim::collision {
namespace {

/// Normals within this cosine (8°) make one manifold, which has one normal for all of its points.
constexpr double manifold_cosine = 0.99;
/// Beside the deepest contact point, within this share of the size, normals within `spot_cosine` add nothing.
constexpr double spot_share = 0.1;
constexpr double spot_cosine = 0.85;
/// Separations that differ by less than this share of the size count as level, so rounding picks no point.
constexpr double level_share = 2e-3;
/// A point must widen the manifold by this share of the size, or its constraint would repeat another.
constexpr double least_spread_share = 5e-3;

/// Moves the contact points that `belongs` accepts to the front, in their order, and narrows `contacts` to
/// the rest.
template <class Belongs>
std::span<ContactPoint> take_front(std::span<ContactPoint>& contacts, const Belongs& belongs) {
    const std::span<ContactPoint> front = bring_forward(contacts, belongs);
    contacts = contacts.subspan(front.size());
    return front;
}

/// Returns how far `point` lies outside what the manifold spans so far.
double spread_by(const Manifold& manifold, const Vec3& point) {
    const Vec3 &normal = manifold.points[0]->normal, &first = manifold.points[0]->point;
    if (manifold.count == 1) return length(cross(point - first, normal));
    const auto left_of = [&](const Vec3& from, const Vec3& to, const Vec3& other) {
        return dot(cross(to - from, other - from), normal) / distance(from, to);
    };
    const Vec3& second = manifold.points[1]->point;
    if (manifold.count == 2) return abs(left_of(first, second, point));
    const Vec3& third = manifold.points[2]->point;
    const double outside = left_of(first, second, third) > 0 ? -1 : 1;
    return max(outside * left_of(first, second, point),
               max(outside * left_of(second, third, point), outside * left_of(third, first, point)));
}

constexpr double spread_of_line = 0.5, spread_of_disc = 2.0 / 3;
/// A square's spread is (√2 + ln(1 + √2)) / (3 √2). A rectangle's lies between that and a line's.
constexpr double spread_of_square = 0.541075;

/// Returns whether all of the points are on the rim of a cylinder.
bool spans_rim(std::span<const ContactPoint* const> contacts, const PlacedShape& placed) {
    const Shape& shape = placed.shape->parts.front().solid->shape();
    const auto* cylinder = std::get_if<Cylinder>(&shape.form);
    if (cylinder == nullptr) return false;
    const Pose pose = placed.pose * shape.pose;
    return std::ranges::all_of(contacts, [&](const ContactPoint* contact) {
        const Vec3 point = pose.to_local(contact->point);
        return length(Vec2{point.x, point.z}) > 0.95 * cylinder->radius;
    });
}

}  // namespace

Manifold take_manifold(std::span<ContactPoint>& contacts, double size) {
    assert(!contacts.empty());
    if (contacts.size() == 1) {
        const Manifold only{{contacts.data()}, 1};
        contacts = {};
        return only;
    }
    std::swap(contacts.front(), *std::ranges::min_element(contacts, {}, &ContactPoint::separation));
    const ContactPoint& deepest = contacts.front();
    const std::span<ContactPoint> coplanar = take_front(contacts, [&](const ContactPoint& contact) {
        return &contact == &deepest || dot(contact.normal, deepest.normal) > manifold_cosine;
    });
    take_front(contacts, [&](const ContactPoint& contact) {
        return dot(contact.normal, deepest.normal) > spot_cosine &&
               squared_length(contact.point - deepest.point) < square(spot_share * size);
    });

    // Each further point is the one that the body would meet first by tilting: far out, and little higher.
    Manifold manifold{{&deepest}, 1};
    while (manifold.count < min(most_points, coplanar.size())) {
        const ContactPoint* best = nullptr;
        double best_merit = 0;
        for (const ContactPoint& contact : coplanar.subspan(1)) {
            const double spread = spread_by(manifold, contact.point);
            const double higher =
                contact.separation - deepest.separation - max(0.0, contact.closing - deepest.closing);
            const double merit = spread / (max(higher, 0.0) + level_share * size);
            if (spread < least_spread_share * size || merit <= best_merit) continue;
            best = &contact;
            best_merit = merit;
        }
        if (best == nullptr) break;
        manifold.points[manifold.count++] = best;
    }
    return manifold;
}

double spread_of(const Manifold& manifold, const PlacedShape& a, const PlacedShape& b, double size) {
    assert(manifold.count >= 1 && manifold.count <= most_points);
    if (manifold.count == 1) return 1;
    const auto contacts = std::span(manifold.points).first(manifold.count);
    if (!a.shape->is_convex() || !b.shape->is_convex()) {
        Vec3 middle;
        for (const ContactPoint* contact : contacts)
            middle += contact->point / static_cast<double>(contacts.size());
        if (!is_filled(a, b, middle, size)) return 1;
    }
    if (manifold.count == 2) return spread_of_line;
    return spans_rim(contacts, a) || spans_rim(contacts, b) ? spread_of_disc : spread_of_square;
}

RigidMotion fit_rigid_motion(const Manifold& manifold, FunctionRef<Vec3(const ContactPoint&)> velocity_at,
                             double least_arm) {
    const auto contacts = std::span(manifold.points).first(manifold.count);
    Vec3 middle, velocity, moment;
    for (const ContactPoint* contact : contacts)
        middle += contact->point / static_cast<double>(contacts.size());
    Mat3 inertia = Mat3::identity() * square(least_arm);
    for (const ContactPoint* contact : contacts) {
        const Vec3 arm = contact->point - middle, own = velocity_at(*contact);
        velocity += own / static_cast<double>(contacts.size());
        moment += cross(arm, own);
        inertia += Mat3::identity() * squared_length(arm) - outer(arm, arm);
    }
    return {middle, velocity, inverse(inertia) * moment};
}

}  // namespace sim::collision
