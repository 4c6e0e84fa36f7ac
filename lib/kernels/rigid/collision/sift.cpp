#include <algorithm>

#include "kernels/rigid/collision/findings.hpp"

namespace sim::rigid {
namespace {

/// Touches within this share of the size, whose normals are within this cosine (0.06°), are one.
constexpr double same_point_share = 1e-3, same_way_cosine = 1 - 5e-7;
/// A way out is another one if it differs by more than this cosine (1°).
constexpr double other_way_cosine = 0.9998;
/// Any touch may lean by this sine.
constexpr double harmless_lean = 0.01;

/// Whether moving the parts apart by `shorter` would undo the overlap that `touch` stands for.
bool is_shorter_way(const Touch& shorter, const Candidate& candidate, bool are_convex, const Limits& limits) {
    const Touch& touch = candidate.touch;
    const double likeness = dot(shorter.normal, touch.normal), slack = 10 * limits.rounding;
    if (shorter.gap <= touch.gap + slack || likeness > other_way_cosine) return false;
    if (likeness > -0.5) {
        if (candidate.is_cornered) return false;
    } else if (!are_convex && distance(shorter.point, touch.point) > 4 * limits.depth) {
        return false;  // two parts that hook into each other press both ways
    }
    return dot(touch.point - shorter.point, shorter.normal) >= -slack &&
           dot(touch.point_on_second() - shorter.point_on_second(), shorter.normal) <= slack;
}

/// Keeps those for which `keeps` is true, which is asked of each while the list is still whole.
template <class Keeps>
void keep_candidates(std::vector<Candidate>& candidates, const Keeps& keeps) {
    thread_local std::vector<Candidate> kept;
    kept.clear();
    for (const Candidate& candidate : candidates) {
        if (keeps(candidate)) kept.push_back(candidate);
    }
    candidates.swap(kept);
}

/// The back of a thin wall, and the side of a block on which something stands near the edge, are passed too.
void drop_longer_ways(std::vector<Candidate>& candidates, bool are_convex, const Limits& limits) {
    keep_candidates(candidates, [&](const Candidate& candidate) {
        return candidate.touch.gap >= 0 || std::ranges::none_of(candidates, [&](const Candidate& other) {
                   return is_shorter_way(other.touch, candidate, are_convex, limits);
               });
    });
}

/// A corner that leans over a face is no true touch, and would stop a body that slides it off that face. It
/// stays if it is too high for that to happen within the range, or if a true touch has its normal.
void drop_leaning(std::vector<Candidate>& candidates, const Limits& limits) {
    double least = infinity;
    for (const Candidate& candidate : candidates) {
        if (candidate.lean <= harmless_lean) least = min(least, candidate.touch.gap);
    }
    keep_candidates(candidates, [&](const Candidate& candidate) {
        if (candidate.lean <= harmless_lean + max(0.0, candidate.touch.gap - least) / limits.range)
            return true;
        return std::ranges::any_of(candidates, [&](const Candidate& other) {
            return other.lean <= no_lean && dot(other.touch.normal, candidate.touch.normal) > same_way_cosine;
        });
    });
}

void drop_repeats(std::vector<Candidate>& candidates, const Limits& limits) {
    std::size_t count = 0;
    for (const Candidate& candidate : candidates) {
        const Touch& touch = candidate.touch;
        std::size_t place = 0;
        const auto is_same = [&](const Touch& other) {
            return squared_length(other.point - touch.point) < square(same_point_share * limits.size) &&
                   dot(other.normal, touch.normal) > same_way_cosine;
        };
        while (place < count && !is_same(candidates[place].touch)) ++place;
        if (place == count) {
            candidates[count++] = candidate;
        } else {
            const double lean = min(candidate.lean, candidates[place].lean);
            if (touch.gap < candidates[place].touch.gap) candidates[place] = candidate;
            candidates[place].lean = lean;
        }
    }
    candidates.resize(count);
}

bool accounts_for(const Candidate& candidate, const Vec3& witness, const Limits& limits) {
    if (candidate.lean > harmless_lean) return false;
    const Touch& touch = candidate.touch;
    const double height = dot(witness - touch.point, touch.normal), slack = shallow_share * limits.size / 2;
    return touch.gap <= 100 * limits.rounding && height >= -slack && height <= slack - touch.gap;
}

}  // namespace

bool sift_candidates(bool are_convex, const Limits& limits, Findings& findings) {
    std::vector<Candidate>& candidates = findings.candidates;
    // Between convex parts, any true touch is a plane that separates them but for its gap.
    const bool is_certain = are_convex && std::ranges::any_of(candidates, [](const Candidate& candidate) {
                                return candidate.lean <= no_lean;
                            });
    if (findings.witnesses.empty() && !is_certain)
        std::erase_if(candidates, [&](const Candidate& candidate) {
            return candidate.touch.gap < -100 * limits.rounding;
        });
    if (candidates.size() > 1 || (candidates.size() == 1 && candidates[0].lean > no_lean)) {
        drop_longer_ways(candidates, are_convex, limits);
        drop_leaning(candidates, limits);
        drop_repeats(candidates, limits);
    }
    return is_certain || std::ranges::all_of(findings.witnesses, [&](const Vec3& witness) {
               return std::ranges::any_of(candidates, [&](const Candidate& candidate) {
                   return accounts_for(candidate, witness, limits);
               });
           });
}

}  // namespace sim::rigid
