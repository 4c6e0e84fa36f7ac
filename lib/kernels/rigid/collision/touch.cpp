#include "kernels/rigid/collision/touch.hpp"

#include <algorithm>

#include "kernels/rigid/collision/escape.hpp"
#include "kernels/rigid/collision/findings.hpp"
#include "kernels/rigid/collision/seams.hpp"

namespace sim::rigid {
namespace {

/// Parts of unions that overlap by more than this share of the size may each have another way out.
constexpr double deep_part_share = 0.1;

/// Within a wider margin than this, only a ball or a plane is given more than its nearest touches.
constexpr double wide_margin_share = 2;

void reverse_from(std::size_t first, std::vector<Touch>& touches) {
    for (Touch& touch : std::span(touches).subspan(first)) touch = touch.reversed();
}

bool is_ball(const Part& part) { return part.kind == Part::Kind::round && part.half.y == 0; }

void find_ball_touch(const Part& ball, const Pose& pose, const Part& convex, const Pose& its_pose,
                     double margin, std::vector<Touch>& touches) {
    const Vec3 center = pose.to_world(ball.pose.position);
    const SurfaceDistance at = convex.solid->distance_to(its_pose.to_local(center));
    if (at.distance - ball.radius > margin) return;
    const Vec3 normal = rotate(its_pose.rotation, at.normal);
    touches.push_back({center - normal * ball.radius, normal, at.distance - ball.radius});
}

Limits limits_of(const Part& a, const Part& b, const Vec3& offset, const Scrutiny& scrutiny) {
    // A round part has passed nothing until its core has.
    const auto core_depth = [](const Part& part) {
        return part.kind == Part::Kind::round ? 0.95 * part.radius : 0;
    };
    const double shallow = shallow_share * scrutiny.size;
    return {scrutiny.size, max(scrutiny.margin, shallow), max(shallow, core_depth(a) + core_depth(b)),
            1e-9 * scrutiny.size + 1e-14 * length(offset)};
}

/// Works in the axes of the second's form. False if the overlap is deep.
bool find_feature_touches(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b,
                          const Scrutiny& scrutiny, std::vector<Touch>& touches) {
    thread_local std::vector<Feature> of_a, of_b;
    thread_local Findings findings;
    of_a.clear();
    of_b.clear();
    findings.clear();
    const Pose a_in_b{pose_b.to_local(pose_a.position), inverse(pose_b.rotation) * pose_a.rotation};
    const PlacedPart first(a, a_in_b, scrutiny.size), second(b, {}, scrutiny.size);
    const Limits limits = limits_of(a, b, a_in_b.position, scrutiny);
    gather_features(first, second, limits, of_a, of_b, findings);
    if (findings.is_deep) return false;
    pair_features(first, of_a, second, of_b, limits, findings);
    if (!sift_candidates(first, second, limits, findings)) return false;
    const auto add = [&](const Touch& touch) {
        if (touch.gap <= scrutiny.margin)
            touches.push_back(
                {pose_b.to_world(touch.point), rotate(pose_b.rotation, touch.normal), touch.gap});
    };
    for (const Candidate& candidate : findings.candidates) add(candidate.touch);
    for (const Touch& touch : findings.distant) add(touch);
    return true;
}

/// A lower bound for two parts that are known to be `least_gap` apart, from the ball that holds the first.
Touch bounding_touch(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b, double least_gap,
                     double size) {
    const PlacedPart first(a, inverse(pose_b) * pose_a, size);
    const SurfaceDistance at = PlacedPart(b, {}, size).distance_to(first.center(), infinity);
    const double gap = max(least_gap, at.distance - first.extent());
    return {pose_b.to_world(first.center() - at.normal * (at.distance - gap)),
            rotate(pose_b.rotation, at.normal), gap};
}

/// A wide margin would take in every pair of features, so it is approached in strides until something is
/// found.
bool find_nearest_feature_touches(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b,
                                  const Scrutiny& scrutiny, std::vector<Touch>& touches) {
    const std::size_t first = touches.size();
    double margin = scrutiny.margin;
    if (margin > wide_margin_share * scrutiny.size && !is_ball(a) && !is_ball(b))
        margin = (is_fine(a) || is_fine(b) ? shallow_share : 1) * scrutiny.size;
    for (double growth = 2;; margin *= growth, growth *= 2) {
        if (!find_feature_touches(a, pose_a, b, pose_b, {min(margin, scrutiny.margin), scrutiny.size},
                                  touches))
            return false;
        if (touches.size() > first || !(margin < scrutiny.margin)) return true;
        if (is_fine(a) && margin > scrutiny.size / 4) break;  // the next stride would take in all of it
    }
    const Touch bound = bounding_touch(a, pose_a, b, pose_b, margin, scrutiny.size);
    if (bound.gap <= scrutiny.margin) touches.push_back(bound);
    return true;
}

/// False if the overlap is too deep to tell the way out.
bool find_part_touches(const Part& a, const Pose& pose_a, const Part& b, const Pose& pose_b,
                       const Scrutiny& scrutiny, std::vector<Touch>& touches) {
    using Kind = Part::Kind;
    if (a.kind == Kind::box && b.kind == Kind::box) {
        find_box_touches(pose_a * a.pose, a.half, pose_b * b.pose, b.half, scrutiny, touches);
    } else if (b.kind == Kind::plane) {
        const Pose plane = pose_b * b.pose;
        find_plane_touches(a, pose_a, plane.position, rotate(plane.rotation, Vec3{0, 1, 0}), scrutiny,
                           touches);
    } else if (is_ball(a) && b.is_convex()) {
        find_ball_touch(a, pose_a, b, pose_b, scrutiny.margin, touches);
    } else if (is_ball(b) && a.is_convex()) {
        const std::size_t first = touches.size();
        find_ball_touch(b, pose_b, a, pose_a, scrutiny.margin, touches);
        reverse_from(first, touches);
    } else {
        return find_nearest_feature_touches(a, pose_a, b, pose_b, scrutiny, touches);
    }
    return true;
}

/// Drops the touches from `first` on, of `toucher` against `part`, that the rest of the part's union hides.
void mend_inner_seams(const Part& toucher, const Pose& pose, const Part& part, const PlacedForm& whole,
                      const Scrutiny& scrutiny, std::size_t first, std::vector<Touch>& touches) {
    if (whole.form->parts.size() == 1 || toucher.kind == Part::Kind::plane || part.kind == Part::Kind::plane)
        return;
    const auto own = [&](const Vec3& point, double reach) {
        const SurfaceDistance local = part.solid->distance_to(whole.pose.to_local(point), reach);
        return SurfaceDistance{local.distance, rotate(whole.pose.rotation, local.normal)};
    };
    const auto siblings = [&](const Vec3& point, double reach) {
        return distance_to(whole, point, reach, &part);
    };
    drop_hidden_touches({&toucher, 1}, pose, own, siblings, scrutiny, first, touches);
}

template <class Visit>
void for_each_part_near(const Form& form, const Bounds& region, const Visit& visit) {
    const auto try_part = [&](std::uint32_t index) {
        if (form.parts[index].solid->bounds().overlaps(region)) visit(form.parts[index]);
    };
    if (form.parts.size() == 1) try_part(0);
    form.tree.for_each_near(region, try_part);
}

bool find_union_touches(const PlacedForm& a, const PlacedForm& b, const Scrutiny& scrutiny,
                        std::vector<Touch>& touches) {
    const Pose a_in_b = inverse(b.pose) * a.pose;
    bool is_shallow = true;
    const auto meet = [&](const Part& part_a, const Part& part_b) {
        const std::size_t first = touches.size();
        is_shallow = is_shallow && find_part_touches(part_a, a.pose, part_b, b.pose, scrutiny, touches);
        if (touches.size() == first) return;
        const auto is_deep = [&](const Touch& touch) { return touch.gap < -deep_part_share * scrutiny.size; };
        if (!b.form->is_plane() && std::ranges::any_of(std::span(touches).subspan(first), is_deep))
            is_shallow = false;
        mend_inner_seams(part_a, a.pose, part_b, b, scrutiny, first, touches);
        reverse_from(first, touches);
        mend_inner_seams(part_b, b.pose, part_a, a, scrutiny, first, touches);
        reverse_from(first, touches);
    };
    for_each_part_near(
        *a.form, b.form->bounds.placed(inverse(a_in_b)).grown(scrutiny.margin), [&](const Part& part_a) {
            for_each_part_near(*b.form, part_a.solid->bounds().placed(a_in_b).grown(scrutiny.margin),
                               [&](const Part& part_b) { meet(part_a, part_b); });
        });
    return is_shallow;
}

/// False if the overlap is deep, and what was added is then of no use.
bool find_shallow_touches(const Form& a, const Pose& pose_a, const Form& b, const Pose& pose_b,
                          const Scrutiny& scrutiny, std::vector<Touch>& touches) {
    if (a.parts.size() == 1 && b.parts.size() == 1)
        return find_part_touches(a.parts.front(), pose_a, b.parts.front(), pose_b, scrutiny, touches);
    return find_union_touches({&a, pose_a}, {&b, pose_b}, scrutiny, touches);
}

}  // namespace

void find_touches(const Form& a, const Pose& pose_a, const Form& b, const Pose& pose_b,
                  const Scrutiny& scrutiny, std::vector<Touch>& touches) {
    const std::size_t first = touches.size();
    if (find_shallow_touches(a, pose_a, b, pose_b, scrutiny, touches)) return;
    touches.resize(first);
    const auto look = [&](const Vec3& shift, double margin, std::vector<Touch>& seen) {
        return find_shallow_touches(a, {pose_a.position + shift, pose_a.rotation}, b, pose_b,
                                    {margin, scrutiny.size}, seen);
    };
    find_escape_touches({&a, pose_a}, {&b, pose_b}, scrutiny, look, touches);
}

}  // namespace sim::rigid
