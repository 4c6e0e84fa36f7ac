// Box against box, by the separating axis test (Gottschalk, Lin and Manocha, "OBBTree", 1996).
//
// Two boxes are apart if and only if their projections on one of fifteen axes are: the three face normals of
// each, and the nine cross products of their edges. The axis with the greatest separation is the contact
// normal. If it is a face's, that is the reference face, and the other box's most opposed face, the incident
// face, is clipped to it. What remains of the incident face has the contact points as its corners. If the
// axis is across two edges, their crossing is the contact point.
#include <algorithm>
#include <array>
#include <cassert>

#include "kernels/collision/solid/contact_points.hpp"
#include "kernels/geometry/mesh/closest.hpp"

namespace sim::collision {
namespace {

/// An axis must beat an earlier one by this share of the size, so that rounding does not pick between them.
constexpr double axis_preference = 1e-6;
/// Edges that cross with a normal this close to a face's (8°) are given the other corners of that face's
/// manifold.
constexpr double face_like_cosine = 0.99;
/// A corner of a manifold within this share of the size of two edges' crossing is that crossing.
constexpr double same_corner_share = 0.02;
/// Faces within this cosine (2.6°) may be flush.
constexpr double flush_cosine = 0.999;
/// Axes lie across each other below this cosine (73°).
constexpr double across_cosine = 0.3;

struct PlacedBox {
    Vec3 center;
    std::array<Vec3, 3> axes;
    std::array<double, 3> half;

    PlacedBox(const Pose& pose, const Vec3& half_sides)
        : center(pose.position), half{half_sides.x, half_sides.y, half_sides.z} {
        const Mat3 rows = to_matrix(inverse(pose.rotation));
        axes = {rows.x, rows.y, rows.z};
    }

    /// Returns the vector from the centre to the corner that lies farthest along `direction`, leaving out one
    /// axis.
    Vec3 corner_toward(const Vec3& direction, std::size_t left_out = 3) const {
        Vec3 corner;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (axis != left_out)
                corner += axes[axis] * std::copysign(half[axis], dot(direction, axes[axis]));
        }
        return corner;
    }

    /// Returns the vector to `point` from the nearest point of the box.
    Vec3 offset_of(const Vec3& point) const {
        Vec3 offset;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const double along = dot(point - center, axes[axis]);
            offset += axes[axis] * (along - clamp(along, -half[axis], half[axis]));
        }
        return offset;
    }
};

struct SeparatingAxis {
    double separation = -infinity;
    Vec3 normal;           ///< it points from b to a
    std::size_t of_a = 3;  ///< the axis of each box that made it, or 3 for none
    std::size_t of_b = 3;
};

/// Holds two boxes, with the second seen in the axes of the first.
class BoxPair {
public:
    BoxPair(const PlacedBox& a, const PlacedBox& b) : a_(a), b_(b), apart_(a.center - b.center) {
        for (std::size_t i = 0; i < 3; ++i) {
            along_a_[i] = dot(apart_, a.axes[i]);
            along_b_[i] = dot(apart_, b.axes[i]);
            for (std::size_t j = 0; j < 3; ++j) cosine_[i][j] = dot(a.axes[i], b.axes[j]);
        }
    }

    SeparatingAxis best_face(double preference) const {
        SeparatingAxis best;
        for (std::size_t i = 0; i < 3; ++i) {
            const double separation = separation_at_face_of_a(i);
            if (separation > best.separation)
                best = {separation, a_.axes[i] * std::copysign(1.0, along_a_[i]), i, 3};
        }
        for (std::size_t j = 0; j < 3; ++j) {
            const double separation = separation_at_face_of_b(j);
            if (separation > best.separation + preference)
                best = {separation, b_.axes[j] * std::copysign(1.0, along_b_[j]), 3, j};
        }
        return best;
    }

    /// Returns whether two faces across `normal` are flush within `tolerance`, so that the boxes can only
    /// graze.
    bool are_flush_across(const Vec3& normal, double tolerance) const {
        for (std::size_t i = 0; i < 3; ++i) {
            for (std::size_t j = 0; j < 3; ++j) {
                if (abs(cosine_[i][j]) < flush_cosine || abs(dot(a_.axes[i], normal)) > across_cosine)
                    continue;
                if (min(abs(separation_at_face_of_a(i)), abs(separation_at_face_of_b(j))) < tolerance)
                    return true;
            }
        }
        return false;
    }

    /// Returns the best axis across two edges, if any leaves a greater separation than `to_beat`.
    SeparatingAxis best_edges(double to_beat) const {
        SeparatingAxis best{to_beat};
        for (std::size_t i = 0; i < 3; ++i) {
            const std::size_t i1 = (i + 1) % 3, i2 = (i + 2) % 3;
            for (std::size_t j = 0; j < 3; ++j) {
                const std::size_t j1 = (j + 1) % 3, j2 = (j + 2) % 3;
                const double squared_sine = 1 - square(cosine_[i][j]);
                if (squared_sine < 1e-8) continue;
                const double along = along_a_[i2] * cosine_[i1][j] - along_a_[i1] * cosine_[i2][j];
                const double widths = a_.half[i1] * abs(cosine_[i2][j]) + a_.half[i2] * abs(cosine_[i1][j]) +
                                      b_.half[j1] * abs(cosine_[i][j2]) + b_.half[j2] * abs(cosine_[i][j1]);
                const double sine = sqrt(squared_sine);
                if (abs(along) - widths <= best.separation * sine) continue;
                best = {(abs(along) - widths) / sine,
                        cross(a_.axes[i], b_.axes[j]) / std::copysign(sine, along), i, j};
            }
        }
        return best;
    }

private:
    double separation_at_face_of_a(std::size_t i) const {
        double separation = abs(along_a_[i]) - a_.half[i];
        for (std::size_t j = 0; j < 3; ++j) separation -= b_.half[j] * abs(cosine_[i][j]);
        return separation;
    }
    double separation_at_face_of_b(std::size_t j) const {
        double separation = abs(along_b_[j]) - b_.half[j];
        for (std::size_t i = 0; i < 3; ++i) separation -= a_.half[i] * abs(cosine_[i][j]);
        return separation;
    }

    const PlacedBox &a_, &b_;
    Vec3 apart_;
    std::array<double, 3> along_a_, along_b_;
    std::array<std::array<double, 3>, 3> cosine_;
};

/// It starts as a quadrilateral, and gains at most one corner from each of four clipping planes.
struct ClipPolygon {
    std::array<Vec3, 8> corners;
    std::size_t count = 0;

    /// Writes to `kept` the part where side · point[axis] ≤ limit.
    void clip(int axis, double side, double limit, ClipPolygon& kept) const {
        kept.count = 0;
        for (std::size_t i = 0, last = count - 1; i < count; last = i++) {
            const double before = side * corners[last][axis] - limit, now = side * corners[i][axis] - limit;
            if ((before > 0) != (now > 0) && kept.count < corners.size()) {
                kept.corners[kept.count++] = mix(corners[last], corners[i], before / (before - now));
            }
            if (now <= 0 && kept.count < corners.size()) kept.corners[kept.count++] = corners[i];
        }
    }
};

/// Returns the axis of the face of `other` that is most opposed to `outward`.
std::size_t incident_axis(const PlacedBox& other, const Vec3& outward) {
    std::size_t incident = 0;
    for (std::size_t j = 1; j < 3; ++j) {
        if (abs(dot(other.axes[j], outward)) > abs(dot(other.axes[incident], outward))) incident = j;
    }
    return incident;
}

/// Returns the `incident` face of `other`, clipped to what lies over the reference face of `box`. The corners
/// are (across, across, height) from the middle of that face.
ClipPolygon clip_incident_face(const PlacedBox& box, std::size_t axis, const Mat3& face_axes,
                               const PlacedBox& other, std::size_t incident) {
    const auto half_side = [&](std::size_t j) { return face_axes * other.axes[j % 3] * other.half[j % 3]; };
    const Vec3 depth = half_side(incident), u = half_side(incident + 1), v = half_side(incident + 2);
    const Vec3 middle =
        face_axes * (other.center - box.center) - Vec3{0, 0, box.half[axis]} + (depth.z > 0 ? -depth : depth);
    ClipPolygon polygon{{middle + u + v, middle - u + v, middle - u - v, middle + u - v}, 4}, partly;
    for (int across = 0; across < 2; ++across) {
        const double limit = box.half[(axis + 1 + across) % 3];
        polygon.clip(across, 1, limit, partly);
        partly.clip(across, -1, limit, polygon);
    }
    return polygon;
}

/// Adds the corners of the clipped face. Returns the least separation of any, within the margin or not.
double add_face_contacts(const PlacedBox& a, const PlacedBox& b, const SeparatingAxis& face, double margin,
                         std::vector<ContactPoint>& contacts) {
    assert((face.of_a < 3) != (face.of_b < 3));
    const bool is_on_a = face.of_a < 3;
    const PlacedBox &box = is_on_a ? a : b, &other = is_on_a ? b : a;
    const std::size_t axis = is_on_a ? face.of_a : face.of_b;
    const Mat3 face_axes{box.axes[(axis + 1) % 3], box.axes[(axis + 2) % 3],
                         is_on_a ? -face.normal : face.normal};
    const std::size_t incident = incident_axis(other, face_axes.z);
    const ClipPolygon polygon = clip_incident_face(box, axis, face_axes, other, incident);
    const double cosine = dot(other.axes[incident], face.normal);
    const Vec2 inside = Vec2{box.half[(axis + 1) % 3], box.half[(axis + 2) % 3]} * (1 - 1e-12);
    const Vec3 middle = box.center + face_axes.z * box.half[axis];
    double least = infinity;
    for (const Vec3& corner : std::span(polygon.corners).first(polygon.count)) {
        least = min(least, corner.z);
        if (corner.z > margin) continue;
        const Vec3 foot = middle + Vec3{corner.x, corner.y, 0} * face_axes;
        ContactPoint contact{foot, -face_axes.z, corner.z};  // here `box` is the first shape
        if (abs(corner.x) >= inside.x && abs(corner.y) >= inside.y && corner.z > face.separation) {
            // The box's own corner meets the other's face, if it is over that.
            const ContactPoint own{foot,
                                   other.axes[incident] * std::copysign(1.0, is_on_a ? cosine : -cosine),
                                   corner.z * abs(cosine)};
            if (squared_length(other.offset_of(own.point_on_second())) < 1e-18 * squared_length(inside))
                contact = own;
        }
        contacts.push_back(is_on_a ? contact : contact.reversed());
    }
    return least;
}

/// Returns the crossing of two edges, or nothing if the boxes are apart and the edges end before they cross.
std::optional<ContactPoint> edge_contact(const PlacedBox& a, const PlacedBox& b,
                                         const SeparatingAxis& edges) {
    assert(edges.of_a < 3 && edges.of_b < 3);
    const Vec3 on_a = a.center + a.corner_toward(-edges.normal, edges.of_a);
    const Vec3 on_b = b.center + b.corner_toward(edges.normal, edges.of_b);
    const Vec3 half_a = a.axes[edges.of_a] * a.half[edges.of_a],
               half_b = b.axes[edges.of_b] * b.half[edges.of_b];
    const auto [first, second] =
        closest_between_segments(on_a - half_a, on_a + half_a, on_b - half_b, on_b + half_b);
    if (edges.separation > 0 && (min(first, second) == 0 || max(first, second) == 1)) return std::nullopt;
    return ContactPoint{on_a + half_a * (2 * first - 1), edges.normal, edges.separation};
}

/// Returns the contact point of the corner of `box` that is nearest to `other`. The boxes must be apart.
ContactPoint corner_contact(const PlacedBox& box, const PlacedBox& other) {
    Vec3 nearest, offset;
    double least = infinity;
    for (int index = 0; index < 8; ++index) {
        Vec3 corner = box.center;
        for (std::size_t axis = 0; axis < 3; ++axis)
            corner += box.axes[axis] * ((index >> axis & 1) != 0 ? box.half[axis] : -box.half[axis]);
        const Vec3 own = other.offset_of(corner);
        if (squared_length(own) >= least) continue;
        least = squared_length(own);
        nearest = corner;
        offset = own;
    }
    return {nearest, normalized(offset), sqrt(least)};
}

/// Adds a contact point that is nearer than any of the manifold from `first` on, in place of a corner that
/// stands for it.
void add_nearest(const ContactPoint& nearest, const ContactQuery& query, std::size_t first,
                 std::vector<ContactPoint>& contacts) {
    if (nearest.separation > query.margin) return;
    const auto manifold = std::span(contacts).subspan(first);
    const auto same = std::ranges::find_if(manifold, [&](const ContactPoint& contact) {
        return squared_length(contact.point - nearest.point) < square(same_corner_share * query.size);
    });
    (same != manifold.end() ? *same : contacts.emplace_back()) = nearest;
}

}  // namespace

void find_box_contacts(const Pose& pose_a, const Vec3& half_a, const Pose& pose_b, const Vec3& half_b,
                       const ContactQuery& query, std::vector<ContactPoint>& contacts) {
    const PlacedBox a(pose_a, half_a), b(pose_b, half_b);
    const BoxPair pair(a, b);
    const double preference = axis_preference * query.size;
    const SeparatingAxis face = pair.best_face(preference);
    if (face.separation > query.margin) return;
    const SeparatingAxis edges = pair.best_edges(face.separation + preference);
    const bool edges_are_better = edges.of_a < 3;
    const SeparatingAxis& best = edges_are_better ? edges : face;
    if (best.separation > query.margin || pair.are_flush_across(best.normal, graze_share * query.size))
        return;

    const std::size_t first = contacts.size();
    const double least = dot(best.normal, face.normal) < face_like_cosine
                             ? infinity
                             : add_face_contacts(a, b, face, query.margin, contacts);
    if (least <= best.separation + preference && !edges_are_better) return;
    if (const std::optional<ContactPoint> crossing =
            edges_are_better ? edge_contact(a, b, edges) : std::nullopt) {
        add_nearest(*crossing, query, first, contacts);
    } else if (best.separation > 0) {
        // No axis gives the distance from a corner to an edge or to another corner.
        const ContactPoint of_a = corner_contact(a, b), of_b = corner_contact(b, a);
        const ContactPoint nearest = of_a.separation <= of_b.separation ? of_a : of_b.reversed();
        if (nearest.separation < least - preference) add_nearest(nearest, query, first, contacts);
    }
}

}  // namespace sim::collision
