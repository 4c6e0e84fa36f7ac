#include "kernels/collision/solid/seams.hpp"

#include <algorithm>
#include <optional>

namespace sim::collision {
namespace {

// The neighbours are looked for this share of the size out along a contact point's normal.
constexpr double lookout_share = 0.02;
/// A shallow contact point is not replaced by one deeper than this share of the size.
constexpr double sunk_share = 0.1;
/// A point this share of the size under a solid is still lifted onto it.
constexpr double under_ramp_share = 5e-3;
/// The middle of a manifold touches if it is within this share of the size.
constexpr double filled_share = 5e-3;

/// Normals within this cosine (0.08°) are the same.
constexpr double same_normal_cosine = 1 - 1e-6;
/// No contact point leans by more than this cosine.
constexpr double leaning_cosine = 0.85;
/// A face that is steeper than this cosine (84°) beside a seam is a wall.
constexpr double wall_cosine = 0.1;

struct TangentPlane {
    Vec3 point, normal;
};

/// Holds one solid and its neighbours, as one body meets them.
struct Seams {
    DistanceFunction own, neighbors;
    Vec3 body_center;
    double size = 0;
    double graze = graze_share * size, height = lookout_share * size;

    /// If the contact point is hidden, returns the face of its own solid that goes on from the neighbour.
    std::optional<TangentPlane> surface_over(const ContactPoint& contact) const {
        const Vec3 point = contact.point_on_second(), lookout = point + contact.normal * height;
        if (neighbors(point, graze).distance > graze) return std::nullopt;
        const SurfaceDistance of_own = own(lookout, height), of_others = neighbors(lookout, height);
        if (min(of_own.distance, of_others.distance) > height * same_normal_cosine) return std::nullopt;
        // An edge is reported before it is the nearest, with a normal that leans over its own face.
        if (of_own.distance < of_others.distance && dot(of_own.normal, contact.normal) > leaning_cosine)
            return plane_under(lookout, of_own, own);
        if (of_others.distance > height * same_normal_cosine) return std::nullopt;
        const std::optional<TangentPlane> cover = cover_near(lookout, of_others);
        return cover ? face_past_seam(contact, *cover) : std::nullopt;
    }

    /// Returns the tangent plane under `point`. There is none beside an edge of an intersection or a
    /// difference, where the distance is only a lower bound.
    std::optional<TangentPlane> plane_under(const Vec3& point, const SurfaceDistance& seen,
                                            DistanceFunction field) const {
        const Vec3 foot = point - seen.normal * seen.distance;
        if (field(foot, graze).distance > 1e-3 * graze) return std::nullopt;
        return TangentPlane{foot, seen.normal};
    }

    /// Returns the open surface of the neighbours. From inside, the nearest might be where two of them meet.
    std::optional<TangentPlane> cover_near(const Vec3& lookout, const SurfaceDistance& seen) const {
        if (seen.distance > 1e-3 * graze) return plane_under(lookout, seen, neighbors);
        const Vec3 inward = body_center - lookout;
        for (const Vec3& way : {neighbors(body_center, infinity).normal, normalized(inward)}) {
            for (const double stride : {height, 10 * height}) {
                const Vec3 raised = lookout + way * stride;
                const SurfaceDistance open = neighbors(raised, size);
                if (open.distance > graze && open.distance <= size)
                    return plane_under(raised, open, neighbors);
            }
        }
        return plane_under(lookout, seen, neighbors);
    }

    /// Returns the face that is a step past the seam, at the height of the highest ledge that is slid over,
    /// unless that is a wall or the very face of the contact point.
    std::optional<TangentPlane> face_past_seam(const ContactPoint& contact, const TangentPlane& cover) const {
        const Vec3 point = contact.point_on_second();
        Vec3 past = point + cover.normal * (graze + dot(cover.point - point, cover.normal));
        SurfaceDistance face{0, contact.normal};
        // The first step may end beside an edge.
        for (const double step : {graze / 2, graze}) {
            const Vec3 onward = cover.normal * dot(face.normal, cover.normal) - face.normal;
            if (length(onward) > 1e-9) past += normalized(onward) * step;
            face = own(past, size);
            if (face.distance <= 0 || face.distance > size) return std::nullopt;
        }
        if (dot(face.normal, cover.normal) < wall_cosine ||
            dot(face.normal, contact.normal) > same_normal_cosine)
            return std::nullopt;
        return TangentPlane{past - face.normal * face.distance, face.normal};
    }
};

/// Returns the contact points of a body with a plane, wherever that is the surface of `own`.
std::vector<ContactPoint> level_contacts(std::span<const Part> body, const Pose& pose,
                                         const TangentPlane& plane, DistanceFunction own,
                                         DistanceFunction neighbors, const ContactQuery& query) {
    std::vector<ContactPoint> contacts;
    for (const Part& part : body) find_plane_contacts(part, pose, plane.point, plane.normal, query, contacts);
    const double graze = graze_share * query.size;
    const auto is_within = [&](DistanceFunction field, const Vec3& point) {
        return field(point, graze).distance < graze;
    };
    std::erase_if(contacts, [&](const ContactPoint& contact) {
        if (abs(own(contact.point_on_second(), graze).distance) > graze) return true;
        if (contact.separation >= 0 || is_within(own, contact.point)) return false;
        // What has sunk into a floor is under the thin end of a ramp.
        return contact.separation < -under_ramp_share * query.size || !is_within(neighbors, contact.point);
    });
    return contacts;
}

/// Returns the distance from `point` to a face that has something behind it, or infinity.
double distance_to_face(const PlacedShape& placed, const Vec3& point, double near) {
    const SurfaceDistance at = distance_to(placed, point, near);
    if (at.distance > near) return infinity;
    // The mouth of a hole that was cut flush has no distance either.
    const double step = 1e-3 * near;
    const bool is_backed =
        distance_to(placed, point - at.normal * (at.distance + step), near).distance < step / 2;
    const auto is_mesh = [](const Part& part) { return part.mesh != nullptr; };
    return is_backed || std::ranges::any_of(placed.shape->parts, is_mesh) ? at.distance : infinity;
}

}  // namespace

SurfaceDistance distance_to(const PlacedShape& placed, const Vec3& point, double reach,
                            const Part* left_out) {
    const SurfaceDistance local = placed.shape->distance_to(placed.pose.to_local(point), reach, left_out);
    return {local.distance, rotate(placed.pose.rotation, local.normal)};
}

void drop_hidden_contacts(std::span<const Part> body, const Pose& pose, DistanceFunction own,
                          DistanceFunction neighbors, const ContactQuery& query, std::size_t first,
                          std::vector<ContactPoint>& contacts) {
    const double graze = graze_share * query.size;
    Bounds bounds;
    for (const Part& part : body) bounds.add(part.solid->bounds());
    const Seams seams{own, neighbors, pose.to_world(bounds.is_finite() ? bounds.center() : Vec3{}),
                      query.size};
    std::vector<ContactPoint> level;  // these are with the surface that is the shortest way out
    double level_separation = -infinity;
    Vec3 tried_normal;
    const auto is_hidden = [&](const ContactPoint& contact) {
        const std::optional<TangentPlane> surface = seams.surface_over(contact);
        if (!surface) return false;
        if (contact.separation >= graze || dot(surface->normal, tried_normal) > same_normal_cosine)
            return true;
        tried_normal = surface->normal;
        std::vector<ContactPoint> found = level_contacts(body, pose, *surface, own, neighbors, query);
        if (found.empty()) return true;
        const double separation = std::ranges::min(found, {}, &ContactPoint::separation).separation,
                     sunk = -sunk_share * query.size;
        if (separation > level_separation && (separation > sunk || contact.separation < sunk)) {
            level = std::move(found);
            level_separation = separation;
        }
        return true;
    };
    contacts.erase(
        std::remove_if(contacts.begin() + static_cast<std::ptrdiff_t>(first), contacts.end(), is_hidden),
        contacts.end());
    for (const ContactPoint& contact : level) {
        const auto is_same = [&](const ContactPoint& known) {
            return dot(known.normal, contact.normal) > same_normal_cosine &&
                   distance(known.point, contact.point) < graze &&
                   known.separation <= contact.separation + 1e-6 * graze;
        };
        if (std::ranges::none_of(std::span(contacts).subspan(first), is_same)) contacts.push_back(contact);
    }
}

void drop_hidden_contacts(const PlacedShape& body, const PlacedShape& collider,
                          std::span<const PlacedShape> neighbors, const ContactQuery& query,
                          std::vector<ContactPoint>& contacts) {
    if (contacts.empty() || neighbors.empty() || collider.shape->is_plane()) return;
    const auto own = [&](const Vec3& point, double reach) { return distance_to(collider, point, reach); };
    const auto nearest = [&](const Vec3& point, double reach) {
        SurfaceDistance best;
        for (const PlacedShape& neighbor : neighbors) {
            const SurfaceDistance found = distance_to(neighbor, point, reach);
            if (found.distance < best.distance) best = found;
        }
        return best;
    };
    drop_hidden_contacts(body.shape->parts, body.pose, own, nearest, query, 0, contacts);
}

bool is_filled(const PlacedShape& a, const PlacedShape& b, const Vec3& middle, double size) {
    const double near = skin_share * size;
    return distance_to_face(a, middle, near) + distance_to_face(b, middle, near) <= filled_share * size;
}

}  // namespace sim::collision
