// The second stage of the search by features: each near pair of features proposes its contact points.
//
// Every feature is a core with a radius, so two of them face each other where their cores are nearest, or in
// a concave wall where they are farthest. That is a contact point if it lies on each feature, and if the line
// between the two is a normal of each, which is to say in its Voronoi region (Lin and Canny 1991). The second
// test has some slack, the lean, so that the corners of a face that is about to land flat are known before
// they are the nearest. Edges that pass through faces are noted as witnesses of an overlap.
#include <cassert>

#include "kernels/collision/solid/feature_search.hpp"
#include "kernels/collision/solid/near_pairs.hpp"

namespace sim::collision {
namespace {

/// Straight edges within this sine of each other are left to their ends.
constexpr double parallel_sine = 1e-7;

/// A ball within this share of its radius from the middle of a hollow may be held all round.
constexpr double snug_share = 0.05;

/// Holds a feature together with the part that has it.
struct PartFeature {
    const PlacedPart& part;
    const Feature& feature;

    const Feature* operator->() const { return &feature; }

    /// Returns the curvature in 1/m. For a cut it is that of its faces.
    double curvature() const {
        const auto of = [](double radius) { return radius != 0 ? 1 / abs(radius) : 0; };
        if (feature.role != Feature::Role::rim) return of(feature.radius);
        const Rim& rim = part.rim_of(feature);
        return max(of(rim.radius), max(of(rim.sides[0].radius), of(rim.sides[1].radius)));
    }
};

/// Returns the sine by which `own` may lean when it meets `other`. `sine` is that of the angle between two
/// edges.
double allowed_lean(const Feature& own, const Feature& other, double sine) {
    // What is round or pointed meets the neighbouring face just as well.
    if (other.core == Core::point && other.radius >= 0) return no_lean;
    if (own.core == Core::point) return own.is_surface() || other.is_surface() ? widest_lean : no_lean;
    if (own.core == Core::curve && other.is_surface()) return widest_lean;
    return max(no_lean, widest_lean * sine);
}

class FeaturePairer {
public:
    FeaturePairer(const PlacedPart& a, const PlacedPart& b, const SearchLimits& limits, Findings& findings)
        : a_(a), b_(b), limits_(limits), findings_(findings) {}

    void meet(const Feature& of_a, const Feature& of_b) {
        if (of_a.core <= of_b.core) {
            meet({a_, of_a}, {b_, of_b});
        } else {
            meet({b_, of_b}, {a_, of_a});
        }
    }

private:
    void meet(const PartFeature& x, const PartFeature& y) {
        assert(x->core <= y->core && x->core != Core::plane);
        if (x->radius < 0 && y->radius < 0) return;
        if (x->core == Core::curve || y->core == Core::curve) {
            // The nearest point of a circle is found more readily than that of a cut.
            const bool is_y_swept =
                y->core == Core::curve && (x->core != Core::curve || x.part.rim_of(x.feature).radius != 0);
            meet_rim(is_y_swept ? y : x, is_y_swept ? x : y);
            return;
        }
        if (y->is_surface() && x->core == Core::line && !x->is_surface()) find_crossings(x, y);
        if (x->is_surface() && y->core == Core::line && !y->is_surface()) find_crossings(y, x);
        if (x->role == Feature::Role::face && x->core == Core::line && y->is_surface()) find_girdle(x, y);
        if (y->role == Feature::Role::face && y->core == Core::line && x->is_surface()) find_girdle(y, x);
        if (x->core == Core::point) {
            meet_point(x, y);
        } else if (y->core == Core::line) {
            meet_lines(x, y);
        } else if (x->role == Feature::Role::ridge && x->is_surface()) {
            find_crossings(x, y);  // the axis of a capsule may pass through the face
        }
    }

    void meet_point(const PartFeature& x, const PartFeature& y) {
        const Vec3 offset = y->offset_of(x->origin), nearest = x->origin - offset;
        if (x->radius == 0 && y->radius == 0 && !may_hold(y.feature, nearest)) return;
        if (y->core == Core::plane) {
            if (x->radius >= 0) propose(x, x->origin, y, nearest, y->axis);
            // A plane may cut all round what is left of a sphere.
            if (const double room = square(x->radius) - squared_length(offset);
                room > 0 && x->role == Feature::Role::face) {
                if (const Vec3 point = nearest + any_perpendicular(y->axis) * sqrt(room); is_on(x, point))
                    note_crossing(y, point);
            }
            return;
        }
        const double apart = length(offset), radii = x->radius + y->radius;
        const bool is_hollow = x->radius < 0 || y->radius < 0;
        if (is_hollow && radii > root_share * limits_.size) return;  // the ball is too large to go in
        const Vec3 axis = y->core == Core::line ? y->axis : Vec3{0, 0, 1};
        const bool is_centred = apart <= limits_.rounding;
        if (is_centred && !x->is_surface() && !y->is_surface()) return;
        const Vec3 normal = is_centred ? any_perpendicular(axis) : offset / (is_hollow ? -apart : apart);
        propose(x, x->origin, y, nearest, normal);
        if (!is_hollow || apart > snug_share * max(x->radius, y->radius) || -radii - apart > limits_.range)
            return;
        // The ball nearly fills the hollow, and so is held all round.
        const Vec3 aside = y->core == Core::line ? cross(axis, normal) : any_perpendicular(normal);
        for (const Vec3& way : {-normal, aside, -aside}) propose(x, x->origin, y, nearest, way);
        if (y->core == Core::line) return;
        for (const double side : {-1.0, 1.0}) propose(x, x->origin, y, nearest, cross(normal, aside) * side);
    }

    void meet_lines(const PartFeature& x, const PartFeature& y) {
        if (x->radius < 0 || y->radius < 0) return;  // what is straight meets a hollow with its ends
        const Vec3 across = cross(x->axis, y->axis), offset = y->origin - x->origin;
        const double squared_sine = squared_length(across);
        if (squared_sine < square(parallel_sine)) return;
        const double per_square = 1 / squared_sine;
        const Vec3 on_x = x->origin + x->axis * (dot(cross(offset, y->axis), across) * per_square);
        if (!may_hold(x.feature, on_x)) return;
        const Vec3 on_y = on_x - y->offset_of(on_x);
        if (!may_hold(y.feature, on_y)) return;
        const double sine = sqrt(squared_sine);
        propose_across(x, on_x, y, on_y, across * (sine * per_square), sine);
    }

    /// Two edges may have passed each other, so only their faces can say which way the normal points.
    void propose_across(const PartFeature& x, const Vec3& on_x, const PartFeature& y, const Vec3& on_y,
                        Vec3 normal, double sine) {
        if (dot(on_x - on_y, normal) < 0) normal = -normal;
        propose(x, on_x, y, on_y, normal, sine);
        if (!x->is_surface() && !y->is_surface()) propose(x, on_x, y, on_y, -normal, sine);
    }

    void meet_rim(const PartFeature& x, const PartFeature& y) {
        search_rim(x.part, x.feature, y.part, y.feature, limits_,
                   [&](RimPlace::Kind kind, const RimPlace& place) {
                       const Vec3 &on_x = place.on_rim.position, &on_y = place.on_other.position;
                       if (kind == RimPlace::Kind::crossing) {
                           note_crossing(y, y->foot_of(on_x), place.on_rim.tangent);
                       } else if (y->is_surface()) {
                           const Vec3 normal = y->distance_to(on_x).normal;
                           const double slope =
                               kind == RimPlace::Kind::level ? abs(dot(normal, place.on_rim.tangent)) : 0;
                           if (normal != Vec3{})
                               propose(x, on_x, y, on_y, normal, length(cross(place.on_rim.tangent, y->axis)),
                                       slope);
                       } else {
                           // There are two ways to the normal. This takes the one that rounding spoils less.
                           const Vec3 across = cross(place.on_rim.tangent, place.on_other.tangent);
                           const double sine = length(across), apart = distance(on_x, on_y);
                           if (sine > 1e-5 && square(sine) * x->extent > apart) {
                               propose_across(x, on_x, y, on_y, across / sine, sine);
                           } else if (apart > limits_.rounding) {
                               propose_across(x, on_x, y, on_y, (on_x - on_y) / apart, sine);
                           }
                       }
                   });
    }

    void find_crossings(const PartFeature& ridge, const PartFeature& surface) {
        if (surface->core == Core::plane) {  // most do not cross, which is seen without dividing
            const double height = dot(ridge->center - surface->origin, surface->axis);
            if (abs(height) > ridge->extent * abs(dot(ridge->axis, surface->axis)) + limits_.rounding) return;
        }
        for (const double along : surface->ray_hits(ridge->origin, ridge->axis)) {
            if (along < ridge->low - limits_.rounding || along > ridge->high + limits_.rounding) continue;
            note_crossing(surface, ridge->origin + ridge->axis * along, ridge->axis);
        }
    }

    /// A surface may cut all round a cylinder without meeting an edge, but then it cuts every line along it.
    void find_girdle(const PartFeature& cylinder, const PartFeature& surface) {
        const Vec3 line = cylinder->origin + any_perpendicular(cylinder->axis) * cylinder->radius;
        for (const double along : surface->ray_hits(line, cylinder->axis)) {
            if (const Vec3 point = line + cylinder->axis * along; is_on(cylinder, point))
                note_crossing(surface, point);
        }
    }

    /// Notes a witness if `point` is on the surface. An edge that enters steeply `along` a line is soon too
    /// deep, unless it ends or comes out again.
    void note_crossing(const PartFeature& surface, const Vec3& point, const Vec3& along = {}) {
        if (!is_on(surface, point)) return;
        const double slope = abs(dot(surface->distance_to(point).normal, along));
        findings_.witnesses.push_back({point, slope > 0 ? 3 * limits_.depth / slope : infinity});
    }

    bool is_on(const PartFeature& surface, const Vec3& point) const {
        if (squared_length(point - surface->center) > square(surface->extent + limits_.rounding))
            return false;
        // These limits have no size, so that a face is not followed under the surface.
        const SearchLimits strict{.rounding = limits_.rounding};
        return surface.part.fit(surface.feature, point, surface->distance_to(point).normal, point, strict)
                   .fit != Fit::off;
    }

    bool may_hold(const Feature& feature, const Vec3& point) const {
        const double beyond =
            (feature.role == Feature::Role::face ? shallow_share : root_share) * limits_.size;
        return squared_length(point - feature.center) <= square(feature.extent + beyond);
    }

    /// Adds a candidate if the two features hold the points and the normal. `on_x` and `on_y` are points of
    /// the cores, and `normal` is from y to x. A rim may have a `slope` there.
    void propose(const PartFeature& x, const Vec3& on_x, const PartFeature& y, const Vec3& on_y,
                 const Vec3& normal, double sine = 0, double slope = 0) {
        const double separation = dot(on_x - on_y, normal) - x->radius - y->radius;
        const bool is_curved = x->is_curved() || y->is_curved();
        if (!(separation <= limits_.range) || (separation < -limits_.depth && !is_curved)) return;
        const Vec3 of_x = on_x - normal * x->radius, of_y = on_y + normal * y->radius;
        if (!may_hold(x.feature, of_x) || !may_hold(y.feature, of_y)) return;
        // The later core has the simpler test, so it goes first.
        const double allowed_y = allowed_lean(y.feature, x.feature, sine),
                     lean_y = y.part.lean(y.feature, of_y, normal, allowed_y);
        if (lean_y > allowed_y) return;
        const double allowed_x = allowed_lean(x.feature, y.feature, sine),
                     lean_x = x.part.lean(x.feature, of_x, -normal, allowed_x);
        if (lean_x > allowed_x) return;
        const Fit fit_y = fit(y, of_y, normal, x, of_x);
        const Fit fit_x = fit_y == Fit::off ? Fit::off : fit(x, of_x, -normal, y, of_y);
        if (fit_x == Fit::off) return;
        // Two faces may overlap although no edge passes through either, and a rim may come out only between
        // its stations.
        const bool may_lack_crossings =
            x->is_surface() ? y->is_surface() : x->is_curved() && findings_.witnesses.empty();
        if (separation < -limits_.rounding && may_lack_crossings && fit_x == Fit::on && fit_y == Fit::on)
            note_overlap(x.part, of_x, y.part, of_y, separation);
        if (separation < -limits_.depth) return;
        const ContactPoint contact =
            &x.part == &a_ ? ContactPoint{of_x, normal, separation} : ContactPoint{of_y, -normal, separation};
        findings_.candidates.push_back({contact, max(slope, max(lean_x, lean_y)),
                                        fit_x == Fit::cornered || fit_y == Fit::cornered,
                                        max(x.curvature(), y.curvature())});
    }

    Fit fit(const PartFeature& own, const Vec3& point, const Vec3& normal, const PartFeature& other,
            const Vec3& its_point) const {
        const auto [found, next_normal] = own.part.fit(own.feature, point, normal, its_point, limits_);
        if (found == Fit::off || next_normal == Vec3{}) return found;
        // What is under a thin floor does not meet the wall that stands on it.
        return other.part.lean(other.feature, its_point, -next_normal, 2 * widest_lean) > 2 * widest_lean
                   ? Fit::off
                   : found;
    }

    void note_overlap(const PlacedPart& x, const Vec3& of_x, const PlacedPart& y, const Vec3& of_y,
                      double separation) {
        // Either point may lie on an edge of the other's part, or beyond it if that is thin.
        const double slack = separation < -limits_.depth ? -limits_.rounding : limits_.rounding;
        if (y.distance_to(of_x, limits_.rounding).distance < slack) {
            findings_.witnesses.push_back({of_x});
        } else if (x.distance_to(of_y, limits_.rounding).distance < slack) {
            findings_.witnesses.push_back({of_y});
        }
    }

    const PlacedPart &a_, &b_;
    const SearchLimits& limits_;
    Findings& findings_;
};

}  // namespace

void pair_features(const PlacedPart& a, std::span<const Feature> of_a, const PlacedPart& b,
                   std::span<const Feature> of_b, const SearchLimits& limits, Findings& findings) {
    thread_local std::vector<const Feature*> listed;
    listed.clear();
    for (const std::span<const Feature> features : {of_a, of_b}) {
        for (const Feature& feature : features) listed.push_back(&feature);
    }
    FeaturePairer pairer(a, b, limits, findings);
    // Fine meshes have distant contact points for the rest.
    const double range =
        is_fine(a.part()) && is_fine(b.part()) ? shallow_share * limits.size / 2 : limits.range;
    for_each_near_pair(std::span(listed).first(of_a.size()), std::span(listed).subspan(of_a.size()), range,
                       [&](const Feature& first, const Feature& second) {
                           if (first.core != Core::plane || second.core != Core::plane)
                               pairer.meet(first, second);
                       });
}

}  // namespace sim::collision
