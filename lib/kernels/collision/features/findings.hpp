// The steps from two placed parts to their contact points: gather the features of each that are near the
// other, pair them, and sift what the pairs propose.
#pragma once

#include "kernels/collision/features/placed_part.hpp"

namespace sim::collision {

/// Two features face each other, as far as they alone can tell.
struct Candidate {
    ContactPoint contact;
    double lean = 0;  ///< the greater of the two; see PlacedPart::lean
    bool is_cornered = false;
    double curvature = 0;  ///< 1/m, the greater of the two
};

/// A point that is in both parts.
struct Witness {
    Vec3 point;
    double reach = infinity;  ///< m: if the overlap there is shallow, it has a contact point this near
};

struct Findings {
    std::vector<Candidate> candidates;
    std::vector<ContactPoint> distant;  ///< lower bounds, which stand for whole clusters of two fine meshes
    std::vector<Witness> witnesses;
    bool is_deep = false;  ///< by a witness that is deeper than the limit; the rest is then unfinished

    void clear() {
        candidates.clear();
        distant.clear();
        witnesses.clear();
        is_deep = false;
    }
};

/// Adds the features of each that may be in range of the other, placed, and the distant contact points.
void gather_features(const PlacedPart& a, const PlacedPart& b, const SearchLimits& limits,
                     std::vector<Feature>& of_a, std::vector<Feature>& of_b, Findings& findings);

/// Adds the candidates, and the points at which an edge of one passes through a face of the other.
void pair_features(const PlacedPart& a, std::span<const Feature> of_a, const PlacedPart& b,
                   std::span<const Feature> of_b, const SearchLimits& limits, Findings& findings);

/// Keeps the candidates that are true, each once. Returns false if they do not account for
/// all of the overlap.
bool sift_candidates(const PlacedPart& a, const PlacedPart& b, const SearchLimits& limits,
                     Findings& findings);

}  // namespace sim::collision
