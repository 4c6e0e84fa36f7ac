// The last stage of the search by features: from the candidates to the true contact points.
//
// A pair of features knows nothing of the rest of its two parts. So it may propose the long way out of an
// overlap, such as through the back of a thin wall, or a corner that only leans over a face, or the far edge
// of a slot. Several pairs also propose the same point. Those are dropped here. Every witness of an overlap
// must then lie along some contact point that is left. If one does not, the overlap is too deep for features
// to tell, and penetration.cpp takes over.
#include <algorithm>

#include "kernels/collision/solid/feature_search.hpp"

namespace sim::collision {
namespace {

/// Contact points within this share of the size, whose normals are within this cosine (0.06°), are one.
constexpr double same_point_share = 1e-3, same_way_cosine = 1 - 5e-7;
/// A way out is another one if it differs by more than this cosine (1°).
constexpr double other_way_cosine = 0.9998;
/// A contact point that differs from a support by less than this sine is part of it.
constexpr double least_graze_sine = 0.05;
/// A contact point that leans by no more than this sine is as deep as the true one.
constexpr double slight_lean = 1e-4;
/// Any contact point may lean by this sine.
constexpr double harmless_lean = 0.01;

/// Tells which of two overlaps is the longer way out of the same one.
struct OverlapJudge {
    const PlacedPart &a, &b;
    const SearchLimits& limits;
    bool are_convex = a.part().is_convex() && b.part().is_convex();

    /// Returns whether moving the parts apart by `other` would undo the overlap that `candidate` stands for.
    bool is_undone_by(const Candidate& candidate, const Candidate& other) const {
        const ContactPoint &contact = candidate.contact, &shorter = other.contact;
        const double likeness = dot(shorter.normal, contact.normal), slack = 10 * limits.rounding;
        if (shorter.separation <= contact.separation + slack || likeness > other_way_cosine ||
            other.lean > harmless_lean)
            return false;
        const bool is_parted =
            dot(contact.point - shorter.point, shorter.normal) >= -slack &&
            dot(contact.point_on_second() - shorter.point_on_second(), shorter.normal) <= slack;
        if (are_convex) return is_parted;
        if (likeness < -0.5) {  // this may be the back of a thin wall, or two parts that hook into each other
            if (!is_parted || distance(shorter.point, contact.point) > 4 * limits.depth) return false;
        } else {
            // A shell has no inside to ask about the walls of a corner.
            if ((candidate.is_cornered || other.is_cornered) && (is_open(a) || is_open(b))) return false;
            if (shorter.separation > slack || !are_one_overlap(contact, shorter)) return false;
            // The planes of the shorter way do not hold round a hollow.
            if (!is_parted && !is_inside(contact, {})) return false;
        }
        return !is_inside(contact, shorter.normal * -shorter.separation);
    }

    /// Returns whether either end of the contact is in the other part, once the first has moved by `shift`.
    bool is_inside(const ContactPoint& contact, const Vec3& shift) const {
        const double least = -20 * limits.rounding;
        return b.distance_to(contact.point + shift, 0).distance < least ||
               a.distance_to(contact.point_on_second() - shift, 0).distance < least;
    }

    bool are_one_overlap(const ContactPoint& deeper, const ContactPoint& shallower) const {
        const Vec3 first = mix(deeper.point, deeper.point_on_second(), 0.5),
                   second = mix(shallower.point, shallower.point_on_second(), 0.5);
        if (distance(first, second) < -3 * deeper.separation) return true;
        // A body at rest is about as deep in everything that holds it.
        if (deeper.separation > 2 * shallower.separation) return false;

        const double near = abs(shallower.separation) + 20 * limits.rounding;
        return std::ranges::all_of(std::array{0.5, 0.2, 0.8}, [&](double fraction) {
            const Vec3 between = mix(first, second, fraction);
            return a.distance_to(between, near).distance <= near &&
                   b.distance_to(between, near).distance <= near;
        });
    }

    static bool is_open(const PlacedPart& placed) {
        return placed.part().mesh && !placed.part().mesh->surface().is_closed();
    }
};

/// Keeps the candidates for which `keeps` is true. It is asked of each while the list is still whole.
template <class Keeps>
void keep_candidates(std::vector<Candidate>& candidates, const Keeps& keeps) {
    thread_local std::vector<Candidate> kept;
    kept.clear();
    for (const Candidate& candidate : candidates) {
        if (keeps(candidate)) kept.push_back(candidate);
    }
    candidates.swap(kept);
}

/// Drops each overlap that a shorter way out would undo. A body that has sunk in has also passed the back of
/// a thin wall, or the side of a block near whose edge it stands.
void drop_longer_ways(std::vector<Candidate>& candidates, const OverlapJudge& judge) {
    keep_candidates(candidates, [&](const Candidate& candidate) {
        return candidate.contact.separation >= 0 ||
               std::ranges::none_of(
                   candidates, [&](const Candidate& other) { return judge.is_undone_by(candidate, other); });
    });
}

/// A corner that leans over a face is no true contact point, and would stop a body that slides it off that
/// face. It stays if it is too high for that to happen within the range, or if a true contact point has its
/// normal.
void drop_leaning(std::vector<Candidate>& candidates, const SearchLimits& limits) {
    double least = infinity;
    for (const Candidate& candidate : candidates) {
        if (candidate.lean <= slight_lean) least = min(least, candidate.contact.separation);
    }
    keep_candidates(candidates, [&](const Candidate& candidate) {
        // The deepest point of any overlap does not lean.
        if (least < 0 && candidate.contact.separation < 2 * least - 100 * limits.rounding) return false;
        if (candidate.lean <= harmless_lean + max(0.0, candidate.contact.separation - least) / limits.range)
            return true;
        return std::ranges::any_of(candidates, [&](const Candidate& other) {
            return other.lean <= no_lean &&
                   dot(other.contact.normal, candidate.contact.normal) > same_way_cosine;
        });
    });
}

void drop_repeats(std::vector<Candidate>& candidates, const SearchLimits& limits) {
    std::size_t count = 0;
    for (const Candidate& candidate : candidates) {
        const ContactPoint& contact = candidate.contact;
        std::size_t place = 0;
        const auto is_same = [&](const ContactPoint& other) {
            return squared_length(other.point - contact.point) < square(same_point_share * limits.size) &&
                   dot(other.normal, contact.normal) > same_way_cosine;
        };
        while (place < count && !is_same(candidates[place].contact)) ++place;
        if (place == count) {
            candidates[count++] = candidate;
        } else {
            const double lean = min(candidate.lean, candidates[place].lean);
            if (contact.separation < candidates[place].contact.separation) candidates[place] = candidate;
            candidates[place].lean = lean;
        }
    }
    candidates.resize(count);
}

/// Returns whether both parts are flat along the plane of `support` at `contact`, but for a ledge that is
/// slid over.
bool only_grazes(const ContactPoint& contact, const ContactPoint& support, const OverlapJudge& judge) {
    const double graze = graze_share * judge.limits.size;
    const Vec3& up = support.normal;
    const Vec3 across = contact.normal - up * dot(contact.normal, up);
    if (support.separation > graze || squared_length(across) < square(least_graze_sine)) return false;
    const double under_a = dot(contact.point - support.point, up),
                 over_b = dot(contact.point_on_second() - support.point_on_second(), up);
    if (max(abs(under_a), abs(over_b)) > graze + abs(support.separation)) return false;
    const Vec3 aside = normalized(across) * (graze / 4);
    const auto is_flat = [&](const PlacedPart& part, const Vec3& point, const Vec3& normal) {
        const SurfaceDistance at = part.distance_to(point, 3 * graze);
        return at.distance > 0 && at.distance < 3 * graze && dot(at.normal, normal) > other_way_cosine;
    };
    return is_flat(judge.b, contact.point_on_second() + up * (graze - over_b) - aside, up) &&
           is_flat(judge.a, contact.point - up * (graze + under_a) + aside, -up);
}

/// A flat face that slides over a slot or a hole is held by the near side, and does not catch on the far one.
void drop_grazing(std::vector<Candidate>& candidates, const OverlapJudge& judge) {
    keep_candidates(candidates, [&](const Candidate& candidate) {
        const auto is_its_support = [&](const Candidate& other) {
            // Where two edges only meet, each of their faces would pass for the support.
            const bool is_apart = squared_length(other.contact.point - candidate.contact.point) >
                                  square(shallow_share * judge.limits.size);
            return other.lean <= harmless_lean && !other.is_cornered && is_apart &&
                   only_grazes(candidate.contact, other.contact, judge);
        };
        return candidate.is_cornered || std::ranges::none_of(candidates, is_its_support);
    });
}

/// Returns whether the witness lies between the surfaces as a true contact point has them.
bool lies_along(const Candidate& candidate, const Vec3& witness, const SearchLimits& limits) {
    const ContactPoint& contact = candidate.contact;
    const Vec3 offset = witness - mix(contact.point, contact.point_on_second(), 0.5);
    const double slack = shallow_share * limits.size / 2 + candidate.curvature * squared_length(offset) / 2;
    return candidate.lean <= harmless_lean &&
           abs(dot(offset, contact.normal)) <= slack - contact.separation / 2;
}

bool is_accounted_for(const Witness& witness, std::span<const Candidate> candidates,
                      const SearchLimits& limits) {
    bool is_along = false, is_near = false;
    for (const Candidate& candidate : candidates) {
        if (candidate.contact.separation > 100 * limits.rounding) continue;
        is_along = is_along || lies_along(candidate, witness.point, limits);
        is_near = is_near || squared_length(candidate.contact.point - witness.point) <= square(witness.reach);
    }
    return is_along && is_near;
}

}  // namespace

bool filter_candidates(const PlacedPart& a, const PlacedPart& b, const SearchLimits& limits,
                       Findings& findings) {
    const OverlapJudge judge{a, b, limits};
    std::vector<Candidate>& candidates = findings.candidates;
    // Between convex parts, any true contact point is a plane that separates them but for its separation.
    const bool is_certain =
        judge.are_convex &&
        std::ranges::any_of(candidates, [](const Candidate& candidate) { return candidate.lean <= no_lean; });
    if (findings.witnesses.empty() && !is_certain)
        std::erase_if(candidates, [&](const Candidate& candidate) {
            return candidate.contact.separation < -100 * limits.rounding;
        });
    if (candidates.size() > 1 || (candidates.size() == 1 && candidates[0].lean > no_lean)) {
        drop_longer_ways(candidates, judge);
        drop_leaning(candidates, limits);
        drop_repeats(candidates, limits);
    }
    const auto is_known = [&](const Witness& witness) {
        return is_accounted_for(witness, candidates, limits);
    };
    if (!is_certain && !std::ranges::all_of(findings.witnesses, is_known)) return false;
    if (!judge.are_convex && candidates.size() > 1) drop_grazing(candidates, judge);
    return true;
}

}  // namespace sim::collision
