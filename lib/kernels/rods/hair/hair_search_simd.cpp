#include <bit>

#include "kernels/rods/hair/hair_search.hpp"

#define HWY_TARGET_INCLUDE "kernels/rods/hair/hair_search_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::rods::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

using Vectors = Vector3<Floats>;

/// See advancement.hpp.
constexpr int hair_advances = 2;
/// Strands that have passed each other by more than this share of a segment are left so. To draw back deeper
/// ones knots the hair, and sets it shaking.
constexpr float deepest_recalled = 0.05F;
/// A contact is forgotten if its normal has turned by more than this cosine, either way round.
constexpr float same_side_cosine = 0.5F;

inline bool has_segment(std::span<const HairNode> nodes, std::uint32_t node) {
    return node < nodes.size() && nodes[node].first_to_touch != 0;
}

struct Segments {
    Vectors start, edge, move, edge_move;
    Floats radius;
};

inline Vectors vectors_in(const VectorLanes& lanes) {
    return {Floats::load(lanes[0].data()), Floats::load(lanes[1].data()), Floats::load(lanes[2].data())};
}

inline Segments segments_of(const HairLeaf& leaf) {
    return {vectors_in(leaf.start), vectors_in(leaf.edge), vectors_in(leaf.move), vectors_in(leaf.edge_move),
            Floats::load(leaf.radius.data())};
}

inline Segments segment_of(const HairLeaf& leaf, std::size_t lane) {
    return {leaf.start.get(lane).as<Floats>(), leaf.edge.get(lane).as<Floats>(),
            leaf.move.get(lane).as<Floats>(), leaf.edge_move.get(lane).as<Floats>(),
            Floats(leaf.radius[lane])};
}

/// A bit for each segment that may come within the bounds.
inline unsigned near_bounds(const Segments& own, const HairBounds& bounds, float stray) {
    Floats apart(-1);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
        const Floats first = own.start[axis], second = first + own.edge[axis], zero(0);
        const Floats move = own.move[axis], next_move = move + own.edge_move[axis];
        const Floats low = Floats(bounds.move[4 + axis]), high = Floats(bounds.move[axis]);
        apart = max(apart, -(max(first + max(zero, move + low), second + max(zero, next_move + low)) +
                             Floats(bounds.place[4 + axis])));
        apart = max(apart, min(first + min(zero, move - high), second + min(zero, next_move - high)) -
                               Floats(bounds.place[axis]));
    }
    return bits_of(apart <= own.radius + Floats(stray / 2));
}

struct Closest {
    Floats own, theirs, distance, closing;
    Vectors away;
};

inline Closest closest_of(const Vectors& offset, const Vectors& edge, const Vectors& other_edge,
                          const Segments& own, const Segments& other) {
    const Floats zero(0), one(1), tiny(1e-30F);
    const Floats a = dot(edge, edge), b = dot(edge, other_edge), c = dot(other_edge, other_edge);
    const Floats d = dot(edge, offset), e = dot(other_edge, offset);
    const Floats on_line = clamp((b * e - c * d) / max(a * c - b * b, tiny), zero, one);
    Closest closest;
    closest.theirs = clamp((b * on_line + e) / c, zero, one);
    closest.own = clamp((b * closest.theirs - d) / a, zero, one);
    closest.away = offset + edge * closest.own - other_edge * closest.theirs;
    closest.distance = sqrt(max(dot(closest.away, closest.away), tiny));
    const Vectors move =
        other.move - own.move + other.edge_move * closest.theirs - own.edge_move * closest.own;
    closest.closing = dot(closest.away, move) / closest.distance;
    return closest;
}

inline void offer_touches(unsigned bits, const Closest& closest, const Floats& gap, std::uint32_t node,
                          const HairLeaf& other, DeepestTouches& deepest) {
    const Floats depth = closest.closing - gap;
    bits &= bits_of(depth > Floats(deepest.depths.back()));
    if (bits == 0) return;
    Lane<float> own, theirs, gaps, depths;
    VectorLanes normal;
    closest.own.store(own.data());
    closest.theirs.store(theirs.data());
    gap.store(gaps.data());
    depth.store(depths.data());
    for (int axis = 0; axis < 3; ++axis) (closest.away[axis] / closest.distance).store(normal[axis].data());
    for (; bits != 0; bits &= bits - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(bits));
        const auto second = static_cast<std::uint32_t>(other.nodes[lane]);
        deepest.offer(
            node < second
                ? HairTouch{{node, second}, {own[lane], theirs[lane]}, normal.get(lane), gaps[lane]}
                : HairTouch{{second, node}, {theirs[lane], own[lane]}, -normal.get(lane), gaps[lane]},
            depths[lane]);
    }
}

inline void meet_leaves(const HairLeaf& leaf, const HairLeaf& other, const HairBounds& around_other,
                        float stray, Lane<DeepestTouches>& deepest) {
    const Segments theirs = segments_of(other);
    const Floats zero(0), one(1);
    for (unsigned near = near_bounds(segments_of(leaf), around_other, stray) & ((1U << leaf.count) - 1);
         near != 0; near &= near - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(near));
        const Segments own = segment_of(leaf, lane);
        const Floats wanted = own.radius + theirs.radius, reach = wanted + Floats(stray);
        const Vectors offset = own.start - theirs.start;
        Closest closest = closest_of(offset, own.edge, theirs.edge, own, theirs);
        unsigned bits = ((1U << other.count) - 1) & (&leaf == &other ? ~1U << lane : ~0U) &
                        bits_of(!(Ints::load(other.nodes.data()) < Ints(leaf.firsts_to_touch[lane]) &&
                                  Ints(leaf.nodes[lane]) < Ints::load(other.firsts_to_touch.data())));
        Floats time = zero;
        for (int advance = 0;; ++advance) {
            bits &= bits_of(closest.distance - max(closest.closing, zero) * (one - time) < reach);
            const Floats left = closest.distance - reach;
            const LaneMask<float> goes_on = left > zero && closest.closing > zero;
            if (advance == hair_advances || (bits & bits_of(goes_on)) == 0) break;
            time = min(one, time + only_where(goes_on, left / closest.closing));
            closest = closest_of(offset + (own.move - theirs.move) * time, own.edge + own.edge_move * time,
                                 theirs.edge + theirs.edge_move * time, own, theirs);
        }
        if (bits == 0) continue;
        const Floats gap = closest.distance - wanted + closest.closing * time;
        offer_touches(bits, closest, select(time > zero, max(gap, zero), gap),
                      static_cast<std::uint32_t>(leaf.nodes[lane]), other, deepest[lane]);
    }
}

/// The same bounds with their negated half first.
inline Floats swapped(const Lane<float>& bounds) {
    const Lane<float> other{bounds[4], bounds[5], bounds[6], bounds[7],
                            bounds[0], bounds[1], bounds[2], bounds[3]};
    return Floats::load(other.data());
}

SIM_VECTOR_ENTRY void find_touches(const HairTree& tree, std::uint32_t leaf, float stray,
                                   Lane<DeepestTouches>& deepest) {
    const HairBounds& own = tree.bounds[tree.leaf_nodes[leaf]];
    const Floats place = swapped(own.place), move = swapped(own.move), zero(0);
    std::array<std::uint32_t, 64> stack;
    stack[0] = 0;
    for (int size = 1, met = 0; size > 0 && met < tree.most_leaves_met;) {
        const std::uint32_t index = stack[--size];
        const auto [first_child, last_leaf] = tree.nodes[index];
        const HairBounds& other = tree.bounds[index];
        if (last_leaf < leaf ||
            any(place + Floats::load(other.place.data()) + max(zero, move + Floats::load(other.move.data())) <
                zero))
            continue;
        if (first_child == 0) {
            meet_leaves(tree.leaves[leaf], tree.leaves[last_leaf], other, stray, deepest);
            ++met;
        } else {
            stack[size++] = first_child + 1;
            stack[size++] = first_child;
        }
    }
}

inline void store_vectors(const Vectors& vectors, VectorLanes& lanes) {
    for (int axis = 0; axis < 3; ++axis) vectors[axis].store(lanes[axis].data());
}

inline Lane<float> bounds_around(const Vectors& one, const Vectors& other, const Floats& margin) {
    Lane<float> bounds{};
    for (int axis = 0; axis < 3; ++axis) {
        bounds[axis] = greatest(max(one[axis], other[axis]) + margin);
        bounds[4 + axis] = greatest(margin - min(one[axis], other[axis]));
    }
    return bounds;
}

SIM_VECTOR_ENTRY void fill_leaf(std::span<const HairNode> nodes, const Lane<std::uint32_t>& firsts,
                                float stray, HairLeaf& leaf, HairBounds& bounds) {
    const auto places_of = [&](std::uint32_t end) {
        return load_rows([&](std::size_t lane) { return &nodes[firsts[lane] + end].position.x; });
    };
    const auto moves_of = [&](std::uint32_t end) {
        return load_rows([&](std::size_t lane) { return &nodes[firsts[lane] + end].move.x; });
    };
    const auto vectors_of = [](const std::array<Floats, 4>& columns) {
        return Vectors{columns[0], columns[1], columns[2]};
    };
    const std::array<Floats, 4> from = places_of(0), first_move = moves_of(0);
    const Vectors start = vectors_of(from), end = vectors_of(places_of(1));
    const Vectors move = vectors_of(first_move), next_move = vectors_of(moves_of(1));
    store_vectors(start, leaf.start);
    store_vectors(end - start, leaf.edge);
    store_vectors(move, leaf.move);
    store_vectors(next_move - move, leaf.edge_move);
    from[3].store(leaf.radius.data());
    bits_as<std::int32_t>(first_move[3]).store(leaf.firsts_to_touch.data());
    bits_as<std::int32_t>(Words::load(firsts.data())).store(leaf.nodes.data());
    bounds = {bounds_around(start, end, from[3] + Floats(stray / 2)),
              bounds_around(move, next_move, Floats(0))};
}

/// The segments that begin at these nodes, without their motion.
inline Segments segments_at(std::span<const HairNode> nodes, const Lane<std::uint32_t>& firsts) {
    const auto places_of = [&](std::uint32_t end) {
        return load_rows([&](std::size_t lane) { return &nodes[firsts[lane] + end].position.x; });
    };
    const std::array<Floats, 4> from = places_of(0), to = places_of(1);
    return {
        {from[0], from[1], from[2]}, {to[0] - from[0], to[1] - from[1], to[2] - from[2]}, {}, {}, from[3]};
}

/// Moves each pair on to the next segments where its closest points are at their ends. Returns whether any
/// has moved.
inline bool slide_on(std::span<const HairNode> nodes, const Closest& closest,
                     std::array<Lane<std::uint32_t>, 2>& firsts) {
    const Floats zero(0), one(1);
    const std::array<unsigned, 2> back{bits_of(closest.own == zero), bits_of(closest.theirs == zero)},
        forth{bits_of(closest.own == one), bits_of(closest.theirs == one)};
    bool has_slid = false;
    for (unsigned bits = back[0] | back[1] | forth[0] | forth[1]; bits != 0; bits &= bits - 1) {
        const auto lane = static_cast<unsigned>(std::countr_zero(bits));
        const auto next = [&](std::size_t side) {
            const std::uint32_t beyond =
                firsts[side][lane] + (forth[side] >> lane & 1) - (back[side] >> lane & 1);
            return has_segment(nodes, beyond) ? beyond : firsts[side][lane];
        };
        const std::uint32_t own = next(0), other = next(1);
        if (other < nodes[own].first_to_touch) continue;
        firsts[0][lane] = own;
        firsts[1][lane] = other;
        has_slid = true;
    }
    return has_slid;
}

/// Up to eight.
inline void recall_some(std::span<const HairNode> nodes, std::span<const HairPair> pairs,
                        std::span<const HairSide> sides, float stray, std::vector<HairTouch>& touches) {
    std::array<Lane<std::uint32_t>, 2> firsts{};
    VectorLanes normals{};
    Lane<float> reach{};
    unsigned bits = 0;
    for (std::size_t lane = 0; lane < pairs.size(); ++lane) {
        if (!has_segment(nodes, pairs[lane][0]) || !has_segment(nodes, pairs[lane][1])) continue;
        bits |= 1U << lane;
        for (std::size_t side = 0; side < 2; ++side) firsts[side][lane] = pairs[lane][side];
        normals.set(lane, sides[lane].normal);
        reach[lane] = sides[lane].force == Vec3f{} ? 0 : 2 * stray;
    }
    Segments own, other;
    Closest closest;
    for (int slides = 0; slides == 0 || (slides == 1 && slide_on(nodes, closest, firsts)); ++slides) {
        own = segments_at(nodes, firsts[0]);
        other = segments_at(nodes, firsts[1]);
        closest = closest_of(own.start - other.start, own.edge, other.edge, own, other);
    }
    const Floats cosine = dot(closest.away, vectors_in(normals)) / closest.distance,
                 radii = own.radius + other.radius;
    const LaneMask<float> has_passed = cosine < Floats(0);
    const Floats apart = select(has_passed, -closest.distance, closest.distance);
    bits &=
        bits_of(abs(cosine) > Floats(same_side_cosine) &&
                closest.distance <= radii + select(has_passed, length(own.edge) * Floats(deepest_recalled),
                                                   Floats::load(reach.data())));
    Lane<float> along_own, along_other, gaps;
    closest.own.store(along_own.data());
    closest.theirs.store(along_other.data());
    (apart - radii).store(gaps.data());
    store_vectors(closest.away * (Floats(1) / apart), normals);
    for (; bits != 0; bits &= bits - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(bits));
        touches.push_back({{firsts[0][lane], firsts[1][lane]},
                           {along_own[lane], along_other[lane]},
                           normals.get(lane),
                           gaps[lane],
                           sides[lane].force});
    }
}

SIM_VECTOR_ENTRY void recall_touches(std::span<const HairNode> nodes, std::span<const HairPair> pairs,
                                     std::span<const HairSide> sides, float stray,
                                     std::vector<HairTouch>& touches) {
    for (std::size_t first = 0; first < pairs.size(); first += lane_count)
        recall_some(nodes, pairs.subspan(first, min(lane_count, pairs.size() - first)), sides.subspan(first),
                    stray, touches);
}

SIM_VECTOR_ENTRY void refit_tree(HairTree& tree) {
    for (std::size_t index = tree.nodes.size(); index-- > 0;) {
        const std::uint32_t first = tree.nodes[index].first_child;
        if (first == 0) continue;
        for (const auto part : {&HairBounds::place, &HairBounds::move})
            max(Floats::load((tree.bounds[first].*part).data()),
                Floats::load((tree.bounds[first + 1].*part).data()))
                .store((tree.bounds[index].*part).data());
    }
}

}  // namespace sim::rods::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::rods {

void fill_hair_leaf(std::span<const HairNode> nodes, const Lane<std::uint32_t>& firsts, float stray,
                    HairLeaf& leaf, HairBounds& bounds) {
    SIM_ON_VECTOR_PATH(fill_leaf)(nodes, firsts, stray, leaf, bounds);
}

void recall_hair_touches(std::span<const HairNode> nodes, std::span<const HairPair> pairs,
                         std::span<const HairSide> sides, float stray, std::vector<HairTouch>& touches) {
    SIM_ON_VECTOR_PATH(recall_touches)(nodes, pairs, sides, stray, touches);
}

void refit_hair_tree(HairTree& tree) { SIM_ON_VECTOR_PATH(refit_tree)(tree); }

void find_hair_touches(const HairTree& tree, std::uint32_t leaf, float stray, Lane<DeepestTouches>& deepest) {
    SIM_ON_VECTOR_PATH(find_touches)(tree, leaf, stray, deepest);
}

}  // namespace sim::rods
#endif
