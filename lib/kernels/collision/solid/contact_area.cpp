#include "kernels/collision/solid/contact_area.hpp"

namespace sim::collision {
namespace {

constexpr double spread_of_line = 0.5, spread_of_disc = 2.0 / 3;
/// (√2 + ln(1 + √2)) / (3 √2). That of a rectangle lies between it and a line's.
constexpr double spread_of_square = 0.541075;

/// Whether all of the points are on the rim of a cylinder.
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

double spread_of(const Manifold& manifold, const PlacedShape& a, const PlacedShape& b, double size) {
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

}  // namespace sim::collision
