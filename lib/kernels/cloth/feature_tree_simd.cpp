// One feature against eight. The way between their closest points at the start gives a plane that parts them;
// how far apart they stay along it bounds their distance, even if that way is found inexactly.
#include <bit>

#include "kernels/cloth/feature_tree.hpp"

#define HWY_TARGET_INCLUDE "kernels/cloth/feature_tree_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::cloth::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

using Points = Vector3<Floats>;
template <std::size_t Corners>
using Features = std::array<Points, Corners>;

/// Keeps what has no size from dividing by zero.
inline Floats nonzero(const Floats& squared) { return max(squared, Floats(1e-36)); }
inline Floats fraction_of(const Floats& part, const Floats& whole) {
    return clamp(part / nonzero(whole), Floats(0), Floats(1));
}

inline Points from_segment(const Points& offset, const Points& way) {
    return offset - way * fraction_of(dot(offset, way), squared_length(way));
}

inline Points way_between(const Features<1>& vertex, const Features<3>& triangle) {
    const auto shorter = [](const Points& a, const Points& b) {
        return select(squared_length(a) < squared_length(b), a, b);
    };
    const Points ab = triangle[1] - triangle[0], bc = triangle[2] - triangle[1],
                 ca = triangle[0] - triangle[2];
    const Points from_a = vertex[0] - triangle[0], from_b = vertex[0] - triangle[1],
                 from_c = vertex[0] - triangle[2];
    const Points from_border =
        shorter(shorter(from_segment(from_a, ab), from_segment(from_b, bc)), from_segment(from_c, ca));
    const Points normal = cross(ab, bc), sideways = cross(from_a, normal);
    const Floats whole = squared_length(normal), of_c = dot(sideways, ab), of_b = dot(sideways, ca);
    const auto is_over = of_b > Floats(0) && of_c > Floats(0) && of_b + of_c < whole;
    return select(is_over, normal * (dot(from_a, normal) / nonzero(whole)), from_border);
}

inline Points way_between(const Features<2>& edge, const Features<2>& other) {
    const Points first = edge[1] - edge[0], second = other[1] - other[0], offset = edge[0] - other[0];
    const Floats ff = dot(first, first), fs = dot(first, second), ss = dot(second, second);
    const Floats fo = dot(first, offset), so = dot(second, offset);
    const Floats on_line = fraction_of(fs * so - fo * ss, ff * ss - fs * fs);
    const Floats on_second = fraction_of(fs * on_line + so, ss);
    return offset + first * fraction_of(fs * on_second - fo, ff) - second * on_second;
}

/// How far all of `above` is beyond all of `below` along `way`, times its length.
template <std::size_t First, std::size_t Second>
inline Floats gap_along(const Points& way, const Features<First>& above, const Features<Second>& below) {
    Floats lowest = dot(way, above[0]), highest = dot(way, below[0]);
    if constexpr (First == 2) lowest = min(lowest, dot(way, above[1]));
#pragma GCC unroll 2
    for (std::size_t corner = 1; corner < Second; ++corner) highest = max(highest, dot(way, below[corner]));
    return lowest - highest;
}

/// Each corner of `numbers`, with `take` making lanes of the numbers along an axis.
template <class Numbers, std::size_t Corners, class Take>
inline Features<Corners> features_of(const std::array<Numbers, Corners>& numbers, const Take& take) {
    Features<Corners> features;
#pragma GCC unroll 3
    for (std::size_t k = 0; k < Corners; ++k)
        features[k] = {take(numbers[k][0]), take(numbers[k][1]), take(numbers[k][2])};
    return features;
}

/// The lanes of `others` that hold a feature which shares no particle with feature `own` of `leaf`.
template <std::size_t First, std::size_t Second>
inline unsigned strangers(const FeatureLeaf<First>& leaf, std::size_t own,
                          const FeatureLeaf<Second>& others) {
    unsigned lanes = (1U << others.count) - 1;
    for (const auto& mine : leaf.particles) {
        for (const auto& theirs : others.particles)
            lanes &= ~bits_of(Ints(mine[own]) == Ints::load(theirs.data()));
    }
    return lanes;
}

template <std::size_t First, std::size_t Second>
inline void pair_leaves(const FeatureLeaf<First>& leaf, const FeatureLeaf<Second>& others, float radius,
                        std::vector<FeaturePair>& pairs) {
    const auto all = [](const auto& numbers) { return Floats::load(numbers.data()); };
    const Features<Second> others_start = features_of(others.start, all),
                           others_end = features_of(others.end, all);
    std::array<std::array<float, lane_count>, lane_count> clearances;
    for (std::size_t own = 0; own < leaf.count; ++own) {
        const auto one = [&](const auto& numbers) { return Floats(numbers[own]); };
        const Features<First> start = features_of(leaf.start, one);
        const Points way = way_between(start, others_start);
        const Floats gap =
            min(gap_along(way, start, others_start), gap_along(way, features_of(leaf.end, one), others_end));
        (gap / sqrt(nonzero(squared_length(way)))).store(clearances[own].data());
    }
    const bool is_itself = static_cast<const void*>(&leaf) == &others;
    for (std::size_t own = 0; own < leaf.count; ++own) {
        unsigned lanes = bits_of(all(clearances[own]) < Floats(radius)) & strangers(leaf, own, others);
        if (is_itself) lanes &= ~0U << own;
        for (; lanes != 0; lanes &= lanes - 1) {
            const int lane = std::countr_zero(lanes);
            FeaturePair pair{.is_edges = First == 2, .clearance = clearances[own][lane]};
            for (std::size_t k = 0; k < First; ++k) pair.particles[k] = leaf.particles[k][own];
            for (std::size_t k = 0; k < Second; ++k) pair.particles[First + k] = others.particles[k][lane];
            pairs.push_back(pair);
        }
    }
}

SIM_VECTOR_ENTRY void pair_vertices(const FeatureLeaf<1>& vertices, const FeatureLeaf<3>& triangles,
                                    float radius, std::vector<FeaturePair>& pairs) {
    pair_leaves(vertices, triangles, radius, pairs);
}

SIM_VECTOR_ENTRY void pair_edges(const FeatureLeaf<2>& edges, const FeatureLeaf<2>& others, float radius,
                                 std::vector<FeaturePair>& pairs) {
    pair_leaves(edges, others, radius, pairs);
}

}  // namespace sim::cloth::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::cloth {

void add_near_pairs(const FeatureLeaf<1>& vertices, const FeatureLeaf<3>& triangles, float radius,
                    std::vector<FeaturePair>& pairs) {
    SIM_ON_VECTOR_PATH(pair_vertices)(vertices, triangles, radius, pairs);
}

void add_near_pairs(const FeatureLeaf<2>& edges, const FeatureLeaf<2>& others, float radius,
                    std::vector<FeaturePair>& pairs) {
    SIM_ON_VECTOR_PATH(pair_edges)(edges, others, radius, pairs);
}

}  // namespace sim::cloth
#endif
