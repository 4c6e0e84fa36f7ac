// The search by features, which finds the contact points of any two parts, in three stages:
//
//     midphase.cpp         gathers the features of each part that are near the other;
//     feature_pairs.cpp    pairs them, with rim_search.cpp for curved edges;
//     contact_filter.cpp   drops what a pair proposes but the whole parts deny.
#pragma once

#include "kernels/collision/solid/placed_part.hpp"
#include "kernels/core/function_ref.hpp"

namespace sim::collision {

/// A candidate is where two features face each other, as far as they alone can tell.
struct Candidate {
    ContactPoint contact;
    double lean = 0;  ///< the greater lean of the two features; see PlacedPart::lean
    bool is_cornered = false;
    double curvature = 0;  ///< 1/m: the greater curvature of the two features
};

/// A witness is a point that is in both parts.
struct Witness {
    Vec3 point;
    double reach = infinity;  ///< m: if the overlap there is shallow, it has a contact point this near
};

struct Findings {
    std::vector<Candidate> candidates;
    /// These are lower bounds, and stand for whole clusters of two fine meshes.
    std::vector<ContactPoint> distant;
    std::vector<Witness> witnesses;
    bool is_deep = false;  ///< a witness is deeper than the limit, and the search has stopped

    void clear() {
        candidates.clear();
        distant.clear();
        witnesses.clear();
        is_deep = false;
    }
};

/// Adds the placed features of each part that may be in range of the other, and the distant contact points.
void gather_features(const PlacedPart& a, const PlacedPart& b, const SearchLimits& limits,
                     std::vector<Feature>& of_a, std::vector<Feature>& of_b, Findings& findings);

/// Adds the candidates, and the points at which an edge of one passes through a face of the other.
void pair_features(const PlacedPart& a, std::span<const Feature> of_a, const PlacedPart& b,
                   std::span<const Feature> of_b, const SearchLimits& limits, Findings& findings);

/// Keeps the candidates that are true, each once. Returns false if they do not account for
/// all of the overlap.
bool filter_candidates(const PlacedPart& a, const PlacedPart& b, const SearchLimits& limits,
                       Findings& findings);

/// A place along a curved edge that matters to another feature.
struct RimPlace {
    enum class Kind {
        nearest,   ///< a local minimum of the separation
        level,     ///< one of several round a rim that lies nearly flat on a surface
        crossing,  ///< where the rim passes through a surface
    };

    CurvePoint on_rim;
    /// The nearest point of the other's core; only a line or a curve gives it a tangent.
    CurvePoint on_other;
};

using RimVisitor = FunctionRef<void(RimPlace::Kind, const RimPlace&)>;

/// Visits the places of `rim`, a feature of `part`, that matter to `other`, a feature of `other_part`. The
/// outline of `other` is not heeded.
void search_rim(const PlacedPart& part, const Feature& rim, const PlacedPart& other_part,
                const Feature& other, const SearchLimits& limits, RimVisitor visit);

}  // namespace sim::collision
