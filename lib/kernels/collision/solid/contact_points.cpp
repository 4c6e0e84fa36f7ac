// The dispatch of the narrow phase. Shapes are taken part by part. Two boxes, anything against a plane, and a
// ball against a convex part have methods of their own, and all other pairs go to the search by features.
// That holds while the overlap is shallow. A deeper one is left to the search for the way out.
#include "kernels/collision/solid/contact_points.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/collision/solid/feature_search.hpp"
#include "kernels/collision/solid/seams.hpp"

namespace sim::collision {
namespace {

/// Parts of unions that overlap by more than this share of the size may each have another way out.
constexpr double deep_part_share = 0.1;

/// Within a wider margin than this, only a ball or a plane is given more than its nearest contact points.
constexpr double wide_margin_share = 2;

void reverse_from(std::size_t first, std::vector<ContactPoint>& contacts) {
    for (ContactPoint& contact : std::span(contacts).subspan(first)) contact = contact.reversed();
}

bool is_ball(const Part& part) { return part.kind == Part::Kind::round && part.half.y == 0; }

SIM_INLINE void find_ball_contact(const Part& ball, const Pose& pose, const Part& convex,
                                  const Pose& its_pose, double margin, std::vector<ContactPoint>& contacts) {
    assert(is_ball(ball) && convex.is_convex());
    const Vec3 center = pose.to_world(ball.pose.position);
    const SurfaceDistance at = convex.solid->distance_to(its_pose.to_local(center));
    if (at.distance - ball.radius > margin) return;
    const Vec3 normal = rotate(its_pose.rotation, at.normal);
    contacts.push_back({center - normal * ball.radius, normal, at.distance - ball.radius});
}

SearchLimits limits_of(const Part& a, const Part& b, const Vec3& offset, const ContactQuery& query) {
    // A round part has passed nothing until its core has.
    const auto core_depth = [](const Part& part) {
        return part.kind == Part::Kind::round ? 0.95 * part.radius : 0;
    };
    const double shallow = shallow_share * query.size;
    return {query.size, max(query.margin, shallow), max(shallow, core_depth(a) + core_depth(b)),
            1e-9 * query.size + 1e-14 * length(offset)};
}

/// Runs the search by features, in the axes of the second shape. Returns false if the overlap is deep.
bool find_feature_contacts(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b,
                           const ContactQuery& query, std::vector<ContactPoint>& contacts) {
    thread_local std::vector<Feature> of_a, of_b;
    thread_local Findings findings;
    of_a.clear();
    of_b.clear();
    findings.clear();
    const Pose a_in_b{pose_b.to_local(pose_a.position), inverse(pose_b.rotation) * pose_a.rotation};
    const PlacedPart first(a, a_in_b, query.size), second(b, {}, query.size);
    const SearchLimits limits = limits_of(a, b, a_in_b.position, query);
    gather_features(first, second, limits, of_a, of_b, findings);
    if (findings.is_deep) return false;
    pair_features(first, of_a, second, of_b, limits, findings);
    if (!filter_candidates(first, second, limits, findings)) return false;
    const auto add = [&](const ContactPoint& contact) {
        if (contact.separation <= query.margin)
            contacts.push_back({pose_b.to_world(contact.point), rotate(pose_b.rotation, contact.normal),
                                contact.separation});
    };
    for (const Candidate& candidate : findings.candidates) add(candidate.contact);
    for (const ContactPoint& contact : findings.distant) add(contact);
    return true;
}

/// Returns a contact point whose separation is a lower bound, from the first part's bounding sphere. The
/// parts are known to be `least_separation` apart.
ContactPoint bounding_contact(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b,
                              double least_separation, double size) {
    const PlacedPart first(a, inverse(pose_b) * pose_a, size);
    const SurfaceDistance at = PlacedPart(b, {}, size).distance_to(first.center(), infinity);
    const double separation = max(least_separation, at.distance - first.extent());
    return {pose_b.to_world(first.center() - at.normal * (at.distance - separation)),
            rotate(pose_b.rotation, at.normal), separation};
}

/// A wide margin would take in every pair of features, so it is approached in strides until something is
/// found.
bool find_nearest_feature_contacts(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b,
                                   const ContactQuery& query, std::vector<ContactPoint>& contacts) {
    const std::size_t first = contacts.size();
    double margin = query.margin;
    if (margin > wide_margin_share * query.size && !is_ball(a) && !is_ball(b))
        margin = (is_fine(a) || is_fine(b) ? shallow_share : 1) * query.size;
    for (double growth = 2;; margin *= growth, growth *= 2) {
        if (!find_feature_contacts(a, pose_a, b, pose_b, {min(margin, query.margin), query.size}, contacts))
            return false;
        if (contacts.size() > first || !(margin < query.margin)) return true;
        if (is_fine(a) && margin > query.size / 4) break;  // the next stride would take in all of it
    }
    const ContactPoint bound = bounding_contact(a, pose_a, b, pose_b, margin, query.size);
    if (bound.separation <= query.margin) contacts.push_back(bound);
    return true;
}

/// Returns false if the overlap is too deep to tell the way out.
bool find_part_contacts(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b,
                        const ContactQuery& query, std::vector<ContactPoint>& contacts) {
    using Kind = Part::Kind;
    if (a.kind == Kind::box && b.kind == Kind::box) {
        find_box_contacts(pose_a * a.pose, a.half, pose_b * b.pose, b.half, query, contacts);
    } else if (b.kind == Kind::plane) {
        const Pose plane = pose_b * b.pose;
        find_plane_contacts(a, pose_a, plane.position, rotate(plane.rotation, Vec3{0, 1, 0}), query,
                            contacts);
    } else if (is_ball(a) && b.is_convex()) {
        find_ball_contact(a, pose_a, b, pose_b, query.margin, contacts);
    } else if (is_ball(b) && a.is_convex()) {
        const std::size_t first = contacts.size();
        find_ball_contact(b, pose_b, a, pose_a, query.margin, contacts);
        reverse_from(first, contacts);
    } else {
        return find_nearest_feature_contacts(a, pose_a, b, pose_b, query, contacts);
    }
    return true;
}

/// Drops the contact points from `first` on, of `visitor` against `part`, that the rest of the part's union
/// hides.
void mend_inner_seams(const Part& visitor, const Pose& pose, const Part& part, const PlacedShape& whole,
                      const ContactQuery& query, std::size_t first, std::vector<ContactPoint>& contacts) {
    if (whole.shape->parts.size() == 1 || visitor.kind == Part::Kind::plane || part.kind == Part::Kind::plane)
        return;
    const auto own = [&](const Vec3& point, double reach) {
        const SurfaceDistance local = part.solid->distance_to(whole.pose.to_local(point), reach);
        return SurfaceDistance{local.distance, rotate(whole.pose.rotation, local.normal)};
    };
    const auto siblings = [&](const Vec3& point, double reach) {
        return distance_to(whole, point, reach, &part);
    };
    drop_hidden_contacts({&visitor, 1}, pose, own, siblings, query, first, contacts);
}

template <class Visit>
void for_each_part_near(const CollisionShape& shape, const Bounds& region, const Visit& visit) {
    const auto try_part = [&](std::uint32_t index) {
        if (shape.parts[index].solid->bounds().overlaps(region)) visit(shape.parts[index]);
    };
    if (shape.parts.size() == 1) try_part(0);
    shape.tree.for_each_near(region, try_part);
}

bool find_union_contacts(const PlacedShape& a, const PlacedShape& b, const ContactQuery& query,
                         std::vector<ContactPoint>& contacts) {
    const Pose a_in_b = inverse(b.pose) * a.pose;
    bool is_shallow = true;
    const auto meet = [&](const Part& part_a, const Part& part_b) {
        const std::size_t first = contacts.size();
        is_shallow = is_shallow && find_part_contacts(part_a, a.pose, part_b, b.pose, query, contacts);
        if (contacts.size() == first) return;
        const auto is_deep = [&](const ContactPoint& contact) {
            return contact.separation < -deep_part_share * query.size;
        };
        if (!b.shape->is_plane() && std::ranges::any_of(std::span(contacts).subspan(first), is_deep))
            is_shallow = false;
        mend_inner_seams(part_a, a.pose, part_b, b, query, first, contacts);
        reverse_from(first, contacts);
        mend_inner_seams(part_b, b.pose, part_a, a, query, first, contacts);
        reverse_from(first, contacts);
    };
    for_each_part_near(
        *a.shape, b.shape->bounds.placed(inverse(a_in_b)).grown(query.margin), [&](const Part& part_a) {
            for_each_part_near(*b.shape, part_a.solid->bounds().placed(a_in_b).grown(query.margin),
                               [&](const Part& part_b) { meet(part_a, part_b); });
        });
    return is_shallow;
}

/// Returns false if the overlap is deep. What was added is then of no use.
bool find_shallow_contacts(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b,
                           const Pose& pose_b, const ContactQuery& query,
                           std::vector<ContactPoint>& contacts) {
    if (a.parts.size() == 1 && b.parts.size() == 1)
        return find_part_contacts(a.parts.front(), pose_a, b.parts.front(), pose_b, query, contacts);
    return find_union_contacts({&a, pose_a}, {&b, pose_b}, query, contacts);
}

}  // namespace

void find_contact_points(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b,
                         const Pose& pose_b, const ContactQuery& query, std::vector<ContactPoint>& contacts) {
    assert(query.margin >= 0 && query.size > 0 && query.size < infinity);
    const std::size_t first = contacts.size();
    if (find_shallow_contacts(a, pose_a, b, pose_b, query, contacts)) return;
    contacts.resize(first);
    const auto look = [&](const Vec3& shift, double margin, std::vector<ContactPoint>& seen) {
        return find_shallow_contacts(a, {pose_a.position + shift, pose_a.rotation}, b, pose_b,
                                     {margin, query.size}, seen);
    };
    find_penetration_contacts({&a, pose_a}, {&b, pose_b}, query, look, contacts);
}

}  // namespace sim::collision
