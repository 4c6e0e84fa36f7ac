#include "kernels/rigid/collision/seams.hpp"

#include <algorithm>
#include <optional>

namespace sim::rigid {
namespace {

// Lengths, as shares of the smaller body's size.
/// The neighbours are looked for this far out along a touch's normal, and then farther if that is inside one.
constexpr std::array<double, 2> lookout_shares{0.02, 0.5};
/// The middle of a patch touches if it is this near.
constexpr double filled_share = 5e-3;

/// Normals within this cosine (0.08°) are the same.
constexpr double same_normal_cosine = 1 - 1e-6;
/// A face that is steeper than this cosine (84°) beside a seam is a wall.
constexpr double wall_cosine = 0.1;

struct TangentPlane {
    Vec3 point, normal;
};

/// The surface of a neighbour that comes up to `point`, and rises over the plane there that has this
/// `normal`.
std::optional<TangentPlane> covering_surface(const Vec3& point, const Vec3& normal, DistanceField neighbors,
                                             double size) {
    const double graze = graze_share * size;
    if (neighbors(point, graze).distance > graze) return std::nullopt;
    TangentPlane cover;
    for (const double share : lookout_shares) {
        const double height = share * size;
        const Vec3 lookout = point + normal * height;
        const SurfaceDistance seen = neighbors(lookout, height);
        if (seen.distance > height * same_normal_cosine) return std::nullopt;
        cover = {lookout - seen.normal * seen.distance, seen.normal};
        if (seen.distance > 0 || dot(seen.normal, normal) > -0.5) break;
    }
    // Beside an edge of an intersection or a difference, the distance is only a lower bound.
    if (neighbors(cover.point, graze).distance > 1e-3 * graze) return std::nullopt;
    return cover;
}

/// If the touch is hidden, the face of its own solid that goes on from the neighbour.
std::optional<TangentPlane> surface_over(const Touch& touch, DistanceField own, DistanceField neighbors,
                                         double size) {
    const Vec3 point = touch.point_on_second();
    const std::optional<TangentPlane> cover = covering_surface(point, touch.normal, neighbors, size);
    if (!cover) return std::nullopt;
    // A step past the seam, as high as the highest ledge that is slid over.
    const double graze = graze_share * size;
    const Vec3 onward = normalized(cover->normal * dot(touch.normal, cover->normal) - touch.normal);
    const Vec3 past =
        point + cover->normal * (graze + dot(cover->point - point, cover->normal)) + onward * graze;
    const SurfaceDistance face = own(past, size);
    if (face.distance <= 0 || face.distance > size || dot(face.normal, cover->normal) < wall_cosine)
        return std::nullopt;
    if (dot(face.normal, touch.normal) > same_normal_cosine) return std::nullopt;
    return TangentPlane{past - face.normal * face.distance, face.normal};
}

/// m from `point` to a face that has something behind it, or infinity.
double distance_to_face(const PlacedForm& placed, const Vec3& point, double near) {
    const SurfaceDistance at = distance_to(placed, point, near);
    if (at.distance > near) return infinity;
    // The mouth of a hole that was cut flush has no distance either.
    const double step = 1e-3 * near;
    const bool is_backed =
        distance_to(placed, point - at.normal * (at.distance + step), near).distance < step / 2;
    const auto is_mesh = [](const Part& part) { return part.mesh != nullptr; };
    return is_backed || std::ranges::any_of(placed.form->parts, is_mesh) ? at.distance : infinity;
}

}  // namespace

SurfaceDistance distance_to(const PlacedForm& placed, const Vec3& point, double reach, const Part* left_out) {
    const SurfaceDistance local = placed.form->distance_to(placed.pose.to_local(point), reach, left_out);
    return {local.distance, rotate(placed.pose.rotation, local.normal)};
}

void drop_hidden_touches(std::span<const Part> body, const Pose& pose, DistanceField own,
                         DistanceField neighbors, const Scrutiny& scrutiny, std::size_t first,
                         std::vector<Touch>& touches) {
    const double graze = graze_share * scrutiny.size;
    std::optional<TangentPlane> sunk_under;
    const auto is_hidden = [&](const Touch& touch) {
        const std::optional<TangentPlane> surface = surface_over(touch, own, neighbors, scrutiny.size);
        if (surface && touch.gap < graze) sunk_under = surface;
        return surface.has_value();
    };
    touches.erase(
        std::remove_if(touches.begin() + static_cast<std::ptrdiff_t>(first), touches.end(), is_hidden),
        touches.end());
    if (!sunk_under) return;

    std::vector<Touch> level;
    for (const Part& part : body)
        find_plane_touches(part, pose, sunk_under->point, sunk_under->normal, scrutiny, level);
    for (const Touch& touch : level) {
        const auto is_known = [&](const Touch& known) {
            return dot(known.normal, touch.normal) > same_normal_cosine &&
                   distance(known.point, touch.point) < graze;
        };
        const auto is_within = [&](DistanceField field, const Vec3& point) {
            return field(point, graze).distance < graze;
        };
        if (!is_within(own, touch.point_on_second()) ||
            std::ranges::any_of(std::span(touches).subspan(first), is_known))
            continue;
        if (touch.gap >= 0 || is_within(own, touch.point) || is_within(neighbors, touch.point))
            touches.push_back(touch);
    }
}

void drop_hidden_touches(const PlacedForm& body, const PlacedForm& collider,
                         std::span<const PlacedForm> neighbors, const Scrutiny& scrutiny,
                         std::vector<Touch>& touches) {
    if (neighbors.empty() || collider.form->is_plane()) return;
    const auto own = [&](const Vec3& point, double reach) { return distance_to(collider, point, reach); };
    const auto nearest = [&](const Vec3& point, double reach) {
        SurfaceDistance best;
        for (const PlacedForm& neighbor : neighbors) {
            const SurfaceDistance found = distance_to(neighbor, point, reach);
            if (found.distance < best.distance) best = found;
        }
        return best;
    };
    drop_hidden_touches(body.form->parts, body.pose, own, nearest, scrutiny, 0, touches);
}

bool is_filled(const PlacedForm& a, const PlacedForm& b, const Vec3& middle, double size) {
    const double near = skin_share * size;
    return distance_to_face(a, middle, near) + distance_to_face(b, middle, near) <= filled_share * size;
}

}  // namespace sim::rigid
