// The search narrows in three stages: pairs of leaves whose swept bounds meet, then pairs of features whose
// swept bounds do, then pairs that no plane keeps apart.
#include <algorithm>
#include <bit>

#include "kernels/geometry/search/feature_pairs.hpp"
#include "kernels/parallel/collect.hpp"

#define HWY_TARGET_INCLUDE "kernels/geometry/search/feature_pairs_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::HWY_NAMESPACE {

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

/// The lanes of `others` that hold a feature which shares no vertex with feature `own` of `leaf`.
template <std::size_t First, std::size_t Second>
inline unsigned strangers(const FeatureLeaf<First>& leaf, std::size_t own,
                          const FeatureLeaf<Second>& others) {
    unsigned lanes = (1U << others.count) - 1;
    if (leaf.first != others.first) return lanes;
    if (static_cast<const void*>(&leaf) == &others) lanes &= ~0U << own;
#pragma GCC unroll 2
    for (const auto& mine : leaf.vertices) {
#pragma GCC unroll 3
        for (const auto& theirs : others.vertices)
            lanes &= ~bits_of(Ints(mine[own]) == Ints::load(theirs.data()));
    }
    return lanes;
}

/// For each feature of one leaf, a bit for each feature of another.
using FeatureMasks = std::array<std::uint8_t, lane_count>;

/// Tests the pairs that `masks` names, one feature against eight. The way between their closest points at the
/// start gives a plane that parts them; how far apart they stay along it bounds their distance, even if that
/// way is found inexactly.
template <std::size_t First, std::size_t Second>
inline void pair_leaves(const FeatureLeaf<First>& leaf, const FeatureLeaf<Second>& others, FeatureMasks masks,
                        float radius, std::vector<FeaturePair>& pairs) {
    // Free of branches, so that the processor overlaps one feature's arithmetic with the next one's.
    std::array<std::uint8_t, lane_count> wanted{};
    std::size_t count = 0;
    for (std::uint8_t own = 0; own < leaf.count; ++own) {
        masks[own] &= strangers(leaf, own, others);
        wanted[count] = own;
        count += masks[own] != 0 ? 1 : 0;
    }
    const auto all = [](const auto& numbers) { return Floats::load(numbers.data()); };
    std::array<LaneNumbers, lane_count> clearances;
    for (const std::size_t own : std::span(wanted).first(count)) {
        const auto one = [&](const auto& numbers) { return Floats(numbers[own]); };
        const Features<First> start = features_of(leaf.start, one);
        const Features<Second> others_start = features_of(others.start, all);
        const Points way = way_between(start, others_start);
        const Floats gap = min(gap_along(way, start, others_start),
                               gap_along(way, features_of(leaf.end, one), features_of(others.end, all)));
        (gap / sqrt(nonzero(squared_length(way)))).store(clearances[own].data());
    }
    for (const std::size_t own : std::span(wanted).first(count)) {
        for (unsigned lanes = bits_of(all(clearances[own]) < Floats(radius)) & masks[own]; lanes != 0;
             lanes &= lanes - 1) {
            const int lane = std::countr_zero(lanes);
            FeaturePair& pair = pairs.emplace_back();
            pair.is_edges = First == 2;
            pair.clearance = clearances[own][lane];
            for (std::size_t k = 0; k < First; ++k) pair.vertices[k] = leaf.first + leaf.vertices[k][own];
            for (std::size_t k = 0; k < Second; ++k)
                pair.vertices[First + k] = others.first + others.vertices[k][lane];
        }
    }
}

/// The lanes of `all` that may come within a radius of one volume, whose rows are `bound(row)`. Along an
/// axis, the top of one is never farther above the bottom of the other than it starts, plus what their moves
/// can add.
template <class Bound, class Rows>
inline unsigned lanes_near(const Bound& bound, const Rows& all, const Floats& squared_radius) {
    using enum SweptBounds::Row;
    const auto sum_of = [&](int mine, int theirs) {
        return Floats(bound(mine)) + Floats::load(all[theirs].data());
    };
    const Floats zero(0);
    Floats squared_gap = zero;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
        const Floats upward = sum_of(start_high + axis, start_low_negated + axis) +
                              max(sum_of(move_high + axis, move_low_negated + axis), zero);
        const Floats downward = sum_of(start_low_negated + axis, start_high + axis) +
                                max(sum_of(move_low_negated + axis, move_high + axis), zero);
        squared_gap += square(min(min(upward, downward), zero));
    }
    return bits_of(squared_gap <= squared_radius && sum_of(freshness, freshness) > zero);
}

/// The same test for two nodes, with the rows in the lanes: the highs of one meet the lows of the other.
class NodeTest {
public:
    NodeTest(const SweptBounds& own, float radius) {
        const auto swapped = [&](int first) {
            const float* const n = own.bounds.data() + first;
            return Floats::load(LaneNumbers{n[4], n[5], n[6], n[7], n[0], n[1], n[2], n[3]}.data());
        };
        start_ = swapped(SweptBounds::start_high);
        move_ = swapped(SweptBounds::move_high);
        least_ = Floats::load(LaneNumbers{-radius, -radius, -radius, 1, -radius, -radius, -radius, 1}.data());
    }

    bool may_meet(const SweptBounds& other) const {
        const Floats move = move_ + Floats::load(&other.bounds[SweptBounds::move_high]);
        return !any(start_ + Floats::load(other.bounds.data()) + max(move, Floats(0)) < least_);
    }

private:
    Floats start_, move_, least_;
};

/// Adds the pairs of the leaves of `one` from `begin` up to `end`. Within one tree, a pair of leaves is found
/// from the first of them alone.
template <std::size_t First, std::size_t Second = 4 - First>
SIM_VECTOR_ENTRY void pair_trees(const FeatureTree<First>& one, std::size_t begin, std::size_t end,
                                 const FeatureTree<Second>& other, float radius,
                                 std::vector<FeaturePair>& pairs) {
    const Floats squared_radius(radius * radius);
    const auto is_in_range = [&](std::uint32_t node) {
        return one.leaves_under[node].first < end && one.leaves_under[node].last >= begin;
    };
    const auto test_for = [&](std::uint32_t node) {
        const std::uint32_t earliest =
            static_cast<const void*>(&one) == &other ? one.leaves_under[node].first : 0;
        return [test = NodeTest(one.swept[node], radius), earliest, under = other.leaves_under.data(),
                swept = other.swept.data()](std::uint32_t theirs) {
            return (First == 1 || under[theirs].last >= earliest) && test.may_meet(swept[theirs]);
        };
    };
    one.bvh.for_each_pair(other.bvh, is_in_range, test_for, [&](std::uint32_t node, std::uint32_t theirs) {
        const FeatureLeaf<First>& leaf = one.leaves[one.leaves_under[node].first];
        const FeatureLeaf<Second>& others = other.leaves[other.leaves_under[theirs].first];
        const auto around_others = [&](int row) { return other.swept[theirs].bounds[row]; };
        FeatureMasks masks{};
        for (unsigned lanes = lanes_near(around_others, leaf.bounds, squared_radius); lanes != 0;
             lanes &= lanes - 1) {
            const int own = std::countr_zero(lanes);
            const auto around_own = [&](int row) { return leaf.bounds[row][own]; };
            masks[own] = static_cast<std::uint8_t>(lanes_near(around_own, others.bounds, squared_radius));
        }
        if (std::bit_cast<std::uint64_t>(masks) != 0) pair_leaves(leaf, others, masks, radius, pairs);
    });
}

/// Takes a leaf's points from the rows of its mesh, and bounds each feature and all of them.
template <std::size_t Corners>
SIM_VECTOR_ENTRY void load_leaf(const PathRow* rows, FeatureLeaf<Corners>& leaf, SweptBounds& around) {
#pragma GCC unroll 3
    for (std::size_t corner = 0; corner < Corners; ++corner) {
        const auto bound = [&](int row, const Floats& value) {
            float* const numbers = leaf.bounds[row].data();
            (corner == 0 ? value : max(value, Floats::load(numbers))).store(numbers);
        };
        const auto& vertices = leaf.vertices[corner];
        const auto start = load_rows([&](std::size_t lane) { return rows[vertices[lane]].start.data(); });
        const auto move = load_rows([&](std::size_t lane) { return rows[vertices[lane]].move.data(); });
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            start[axis].store(leaf.start[corner][axis].data());
            (start[axis] + move[axis]).store(leaf.end[corner][axis].data());
            bound(SweptBounds::start_high + axis, start[axis]);
            bound(SweptBounds::start_low_negated + axis, -start[axis]);
            bound(SweptBounds::move_high + axis, move[axis]);
            bound(SweptBounds::move_low_negated + axis, -move[axis]);
        }
        bound(SweptBounds::freshness, start[3]);
    }
#pragma GCC unroll 15
    for (std::size_t row = 0; row < leaf.bounds.size(); ++row) {
        if (row % 4 < 3 || row == SweptBounds::freshness)
            around.bounds[row] = greatest(Floats::load(leaf.bounds[row].data()));
    }
    around.bounds[SweptBounds::freshness + 4] = around.bounds[SweptBounds::freshness];
}

template <std::size_t Corners>
SIM_VECTOR_ENTRY void refit_inner_nodes(FeatureTree<Corners>& tree) {
    for (std::size_t index = tree.swept.size(); index-- > 0;) {
        const Bvh::Node& node = tree.bvh.nodes()[index];
        if (node.count > 0) continue;
        for (const std::size_t row : {std::size_t{0}, lane_count}) {
            max(Floats::load(&tree.swept[node.first].bounds[row]),
                Floats::load(&tree.swept[node.first + 1].bounds[row]))
                .store(&tree.swept[index].bounds[row]);
        }
    }
}

}  // namespace sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim {
namespace {

/// The leaves that one thread takes at a time in a search. A refit, which does less for each, takes more.
constexpr std::size_t leaf_grain = 32;

template <std::size_t Corners>
void refit_tree(std::span<const PathRow> rows, std::uint32_t first, FeatureTree<Corners>& tree) {
    parallel_for(tree.leaves.size(), 4 * leaf_grain, [&](std::size_t index) {
        FeatureLeaf<Corners>& leaf = tree.leaves[index];
        leaf.first = static_cast<std::int32_t>(first);
        SIM_ON_VECTOR_PATH(load_leaf<Corners>)(rows.data(), leaf, tree.swept[leaf.node]);
    });
    SIM_ON_VECTOR_PATH(refit_inner_nodes<Corners>)(tree);
}

template <std::size_t First>
void add_pairs(const FeatureTree<First>& one, const FeatureTree<4 - First>& other, float radius,
               std::vector<FeaturePair>& pairs) {
    const std::size_t blocks = (one.leaves.size() + leaf_grain - 1) / leaf_grain;
    collect(blocks, 1, pairs, [&](std::size_t block, std::vector<FeaturePair>& found) {
        SIM_ON_VECTOR_PATH(pair_trees<First>)
        (one, block * leaf_grain, (block + 1) * leaf_grain, other, radius, found);
    });
}

}  // namespace

template <std::size_t Corners>
FeatureTree<Corners>::FeatureTree(std::span<const Vec3> rest, Features features) {
    std::ranges::sort(features);
    std::vector<Bounds> places;
    places.reserve(features.size());
    for (const auto& vertices : features) {
        Vec3 sum;
        for (const std::uint32_t vertex : vertices) sum += rest[vertex];
        places.push_back({sum, sum});
    }
    bvh = Bvh(places, lane_count, Bvh::Split::full_leaves);
    leaves.resize((features.size() + lane_count - 1) / lane_count);
    leaves_under.resize(bvh.nodes().size());
    swept.resize(bvh.nodes().size());
    for (auto index = static_cast<std::uint32_t>(swept.size()); index-- > 0;) {
        const Bvh::Node& node = bvh.nodes()[index];
        if (node.count == 0) {
            leaves_under[index] = {leaves_under[node.first].first, leaves_under[node.first + 1].last};
            continue;
        }
        const auto place = static_cast<std::uint32_t>(node.first / lane_count);
        leaves_under[index] = {place, place};
        FeatureLeaf<Corners>& leaf = leaves[place];
        leaf.count = node.count;
        leaf.node = index;
        for (std::uint32_t lane = 0; lane < lane_count; ++lane) {
            const auto& vertices = features[bvh.items()[node.first + min(lane, node.count - 1)]];
            for (std::size_t corner = 0; corner < Corners; ++corner)
                leaf.vertices[corner][lane] = static_cast<std::int32_t>(vertices[corner]);
        }
    }
}

FeatureTrees::FeatureTrees(std::span<const Vec3> rest, FeatureTree<1>::Features vertices,
                           FeatureTree<2>::Features edges, FeatureTree<3>::Features triangles)
    : rows_(rest.size()),
      vertices_(rest, std::move(vertices)),
      edges_(rest, std::move(edges)),
      triangles_(rest, std::move(triangles)) {}

void FeatureTrees::refit(const Paths& paths, std::uint32_t first) {
    parallel_for(rows_.size(), 4 * leaf_grain * lane_count, [&](std::size_t vertex) {
        const Vec3f start = (paths.start[first + vertex] - paths.origin).as<float>(),
                    move = paths.move[first + vertex].as<float>();
        rows_[vertex] = {{start.x, start.y, start.z, static_cast<float>(paths.is_fresh[first + vertex])},
                         {move.x, move.y, move.z, 0}};
    });
    refit_tree(rows_, first, vertices_);
    refit_tree(rows_, first, edges_);
    refit_tree(rows_, first, triangles_);
}

void FeatureTrees::find_pairs(const FeatureTrees& other, double radius,
                              std::vector<FeaturePair>& pairs) const {
    const auto within = static_cast<float>(radius);
    add_pairs(vertices_, other.triangles_, within, pairs);
    if (&other != this) add_pairs(other.vertices_, triangles_, within, pairs);
    add_pairs(edges_, other.edges_, within, pairs);
}

}  // namespace sim
#endif
