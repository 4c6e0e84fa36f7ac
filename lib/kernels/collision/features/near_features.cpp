#include <algorithm>

#include "kernels/collision/features/gather.hpp"
#include "kernels/collision/features/near_pairs.hpp"

namespace sim::collision {
namespace {

bool is_clear_of_plane(const NearTriangle& triangle, const NearTriangle& other, double above, double below) {
    const auto height = [&](std::size_t k) {
        return dot(triangle.corners[k] - other.corners[0], other.normal);
    };
    const double first = height(0), second = height(1), third = height(2);
    return min(first, min(second, third)) > above || max(first, max(second, third)) < -below;
}

/// Marks the triangles that come within range of one of the other list. Between fine meshes that is the exact
/// range, or more if both are so large that their corners cannot stand for them.
void find_partners(std::span<NearTriangle> of_a, std::span<NearTriangle> of_b, bool are_fine,
                   const SearchLimits& limits) {
    thread_local std::vector<NearTriangle*> listed;
    listed.clear();
    for (const std::span<NearTriangle> triangles : {of_a, of_b}) {
        for (NearTriangle& triangle : triangles) listed.push_back(&triangle);
    }
    const double least = are_fine ? exact_share * limits.size : limits.range;
    const auto try_pair = [&](NearTriangle& first, NearTriangle& second) {
        if (first.has_partner && second.has_partner) return;
        const double above = clamp(min(first.extent, second.extent) / 4, least, limits.range),
                     below = max(above, limits.depth);
        if (is_clear_of_plane(first, second, above, below) || is_clear_of_plane(second, first, above, below))
            return;
        first.has_partner = second.has_partner = true;
    };
    for_each_near_pair(std::span(listed).first(of_a.size()), std::span(listed).subspan(of_a.size()), least,
                       try_pair);
}

/// Flat and hollow faces meet nothing of a mesh but its corners.
bool meet_only_corners(std::span<const Feature> features) {
    return std::ranges::all_of(
        features, [](const Feature& feature) { return feature.core == Core::plane || feature.radius < 0; });
}

/// Runs `gather` for the second part of a pair, whose distant contact points have to be turned round.
template <class Gather>
void as_second(Findings& findings, const Gather& gather) {
    const std::size_t first = findings.distant.size();
    gather();
    for (ContactPoint& contact : std::span(findings.distant).subspan(first)) contact = contact.reversed();
}

void gather_meshes(Gatherer& a, Gatherer& b, bool are_fine, const SearchLimits& limits, Findings& findings) {
    thread_local std::vector<NearTriangle> of_a, of_b;
    of_a.clear();
    of_b.clear();
    as_second(findings, [&] { b.find_triangles(false, of_b); });
    a.find_triangles(false, of_a);
    if (findings.is_deep) return;
    find_partners(of_a, of_b, are_fine, limits);
    const auto add = [&](Gatherer& gatherer, std::span<const NearTriangle> triangles) {
        for (const NearTriangle& triangle : triangles) {
            if (triangle.has_partner) gatherer.add_features(triangle);
            if (are_fine && !(triangle.has_partner && triangle.is_small))
                gatherer.add_distant_corners(triangle);
        }
    };
    add(a, of_a);
    as_second(findings, [&] { add(b, of_b); });
}

void gather_part(const PlacedPart& placed, Gatherer& gatherer, bool only_corners) {
    if (!placed.part().mesh) {
        gatherer.gather_boundary();
        return;
    }
    thread_local std::vector<NearTriangle> triangles;
    triangles.clear();
    gatherer.find_triangles(only_corners, triangles);
    for (const NearTriangle& triangle : triangles) gatherer.add_features(triangle);
}

}  // namespace

void gather_features(const PlacedPart& a, const PlacedPart& b, const SearchLimits& limits,
                     std::vector<Feature>& of_a, std::vector<Feature>& of_b, Findings& findings) {
    Gatherer first(a, b, limits, of_a, findings), second(b, a, limits, of_b, findings);
    const bool is_a_fine = is_fine(a.part()), is_b_fine = is_fine(b.part());
    if (a.part().mesh && b.part().mesh && is_a_fine == is_b_fine) {
        gather_meshes(first, second, is_a_fine, limits, findings);
    } else if (is_a_fine ||
               !b.part().mesh) {  // the simpler goes first, and tells what is needed of the other
        gather_part(b, second, false);
        gather_part(a, first, meet_only_corners(of_b));
    } else {
        gather_part(a, first, false);
        gather_part(b, second, meet_only_corners(of_a));
    }
}

}  // namespace sim::collision
