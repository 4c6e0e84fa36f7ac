#include "kernels/rigid/given_contacts.hpp"

#include <algorithm>
#include <cassert>

namespace sim::rigid {
namespace {

/// A manifold is built round its deepest point. Among level ones rounding might choose one in the middle,
/// over which the body would tip, so points count as deeper by this share of their distance from there.
constexpr double outward_bias = 1e-4;
/// A surface's spin is not inferred from points that are within this share of the size.
constexpr double least_arm_share = 1e-4;

/// m: the mean distance of some points from their middle.
double mean_radius(std::span<const collision::ContactPoint> points) {
    Vec3 middle;
    double radius = 0;
    for (const collision::ContactPoint& point : points)
        middle += point.point / static_cast<double>(points.size());
    for (const collision::ContactPoint& point : points)
        radius += distance(point.point, middle) / static_cast<double>(points.size());
    return radius;
}

}  // namespace

std::span<const GivenManifold> GivenSearch::find(const GivenPair& pair, const std::array<Pose, 2>& now,
                                                 double age, double size) {
    std::array<Vec3, 2> shifts, turns;
    for (std::size_t side = 0; side < (pair.other == the_world ? 1 : 2); ++side) {
        shifts[side] = now[side].position - pair.start[side].position;
        turns[side] = to_rotation_vector(now[side].rotation * inverse(pair.start[side].rotation));
    }
    placed_.clear();
    Vec3 middle;
    for (const coupling::GivenContact& contact : pair.contacts) {
        assert(abs(squared_length(contact.normal) - 1) < 1e-3);
        const auto way_of = [&](std::size_t side) {
            return shifts[side] + cross(turns[side], contact.point - pair.start[side].position);
        };
        const Vec3 surface = pair.other == the_world ? contact.surface_velocity : Vec3{};
        placed_.push_back({pair.first + static_cast<std::uint32_t>(placed_.size()), contact.point + shifts[0],
                           normalized(contact.normal), surface,
                           contact.separation + dot(contact.normal, way_of(0) - way_of(1) - surface * age)});
        middle += placed_.back().position / static_cast<double>(pair.contacts.size());
    }
    const auto candidate_of = [&](const GivenManifold::Point& point) -> collision::ContactPoint {
        return {point.position, point.normal,
                point.separation - outward_bias * distance(point.position, middle)};
    };
    contacts_.clear();
    for (const GivenManifold::Point& point : placed_) contacts_.push_back(candidate_of(point));
    // The reduction reorders the candidates.
    const auto source_of = [&](const collision::ContactPoint& contact) -> const GivenManifold::Point& {
        return *std::ranges::find_if(placed_, [&](const GivenManifold::Point& point) {
            return point.position == contact.point && point.normal == contact.normal &&
                   !(candidate_of(point).separation > contact.separation);
        });
    };

    manifolds_.clear();
    for (std::span<collision::ContactPoint> left = contacts_; !left.empty();) {
        const std::span<const collision::ContactPoint> before = left;
        const collision::Manifold taken = take_manifold(left, size);
        GivenManifold& manifold = manifolds_.emplace_back();
        manifold.count = taken.count;
        manifold.slide = pair.other == the_world ? Vec3{} : shifts[0] - shifts[1];
        std::array<collision::ContactPoint, most_points> corners;
        for (std::size_t index = 0; index < taken.count; ++index) {
            corners[index] = *taken.points[index];
            manifold.points[index] = source_of(corners[index]);
            manifold.friction +=
                pair.contacts[manifold.points[index].index - pair.first].friction / taken.count;
        }
        if (const double radius = mean_radius(std::span(corners).first(taken.count)); radius > 0)
            manifold.spread = min(mean_radius(before.first(before.size() - left.size())) / radius, 1.0);
        manifold.surface = fit_rigid_motion(
            taken,
            [&](const collision::ContactPoint& contact) { return source_of(contact).surface_velocity; },
            least_arm_share * size);
    }
    return manifolds_;
}

}  // namespace sim::rigid
