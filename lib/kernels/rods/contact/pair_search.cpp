#include "kernels/rods/contact/pair_search.hpp"

#include <algorithm>

#include "kernels/rods/contact/advancement.hpp"

namespace sim::rods {
namespace {

/// Segments that start nearer than this share of their radii, as at a hook that they share, never touch.
constexpr double merged_share = 0.5;
/// A strand whose segments all have this cosine with its chord cannot come back to itself in a substep.
constexpr double straight_cosine = 0.3;

bool runs_one_way(const Sweep& sweep, const Strand& strand) {
    const Vec3 chord = normalized(sweep.start[strand.last()] - sweep.start[strand.first]);
    for (std::uint32_t node = strand.first; node < strand.last(); ++node) {
        if (dot(sweep.start[node + 1] - sweep.start[node], chord) < straight_cosine * strand.spacing())
            return false;
    }
    return true;
}

/// Around all places at which it may touch, in axes that move by `common`.
Bounds swept_segment(const Sweep& sweep, const Strand& strand, std::uint32_t node, const Vec3& common) {
    Bounds bounds;
    double travel = 0;
    for (const std::uint32_t end : {node, node + 1}) {
        const Vec3 move = sweep.move[end] - common;
        bounds.add(sweep.start[end]);
        bounds.add(sweep.start[end] + move * (sweep.is_taken ? 1 : 1 + look_ahead));
        travel = max(travel, squared_length(move));
    }
    return bounds.grown(sweep.is_taken ? strand.radius()
                                       : strand.radius() + stray_share * (strand.radius() + sqrt(travel)) +
                                             sweep.fall / 2);
}

Nearest nearest_of_segments(const Sweep& sweep, std::uint32_t one, std::uint32_t other, double time) {
    const auto at = [&](std::uint32_t node) { return sweep.start[node] + sweep.move[node] * time; };
    const Vec3 a = at(one), b = at(one + 1), c = at(other), d = at(other + 1);
    const auto [own, theirs] = closest_between_segments(a, b, c, d);
    const Vec3 away = mix(a, b, own) - mix(c, d, theirs);
    return {length(away),
            normalized(away),
            mix(sweep.move[one], sweep.move[one + 1], own) -
                mix(sweep.move[other], sweep.move[other + 1], theirs),
            own,
            {1 - theirs, theirs, 0},
            own > 0 && own < 1 && theirs > 0 && theirs < 1};
}

double distance_at_rest(const Strand& one, std::uint32_t node, const Strand& other, std::uint32_t theirs) {
    const std::span<const Vec3> a = one.rod->rest_position().subspan(one.in_rod(node)),
                                b = other.rod->rest_position().subspan(other.in_rod(theirs));
    const auto [first, second] = closest_between_segments(a[0], a[1], b[0], b[1]);
    return distance(mix(a[0], a[1], first), mix(b[0], b[1], second));
}

void probe_pair(const Sweep& sweep, std::uint32_t index, std::uint32_t node, const Strand& other,
                std::uint32_t theirs, std::vector<Touch>& touches) {
    const Strand& own = sweep.strands[index];
    const Nearest first = nearest_of_segments(sweep, node, theirs, 0);
    const double radii = own.radius() + other.radius();
    // What starts a little inside another keeps that distance.
    const double wanted =
        first.distance < radii ? min(radii, distance_at_rest(own, node, other, theirs)) : radii;
    if (wanted < merged_share * radii) return;
    const std::optional<Parting> plane = plane_for(
        first, [&](double time) { return nearest_of_segments(sweep, node, theirs, time); }, sweep, wanted);
    if (!plane) return;
    touches.push_back({Touch::Kind::strand, index, node, plane->near.along, theirs, plane->near.there,
                       plane->near.normal, plane->gap,
                       combine({own.rod->settings().friction}, {other.rod->settings().friction}).friction,
                       other.rod->key() + other.in_rod(theirs), other.radius()});
}

}  // namespace

void PairSearch::build(const Sweep& sweep, const Vec3& common) {
    segments_.clear();
    bounds_.clear();
    for (std::uint32_t index = 0; index < sweep.strands.size(); ++index) {
        const Strand& strand = sweep.strands[index];
        if (strand.rod->is_hair() || !strand.rod->settings().self_collision) continue;
        for (std::uint32_t node = strand.first; node < strand.last(); ++node) {
            segments_.push_back({index, node});
            bounds_.push_back(swept_segment(sweep, strand, node, common));
        }
    }
    is_built_ ? tree_.refit(bounds_) : void(tree_ = Bvh(bounds_));
    is_built_ = true;
}

void PairSearch::find(const Sweep& sweep, std::vector<Touch>& touches) {
    if (sweep.strands.size() == 1 && runs_one_way(sweep, sweep.strands.front())) return;
    Vec3 common;
    for (const Vec3& move : sweep.move) common += move;
    common *= 1 / static_cast<double>(sweep.move.size());
    build(sweep, common);
    for (std::uint32_t index = 0; index < sweep.strands.size() && !segments_.empty(); ++index) {
        const Strand& strand = sweep.strands[index];
        if (!strand.rod->settings().self_collision) continue;
        const std::uint32_t apart = nearest_to_touch(strand.radius(), strand.spacing());
        for (std::uint32_t node = strand.first; node < strand.last(); ++node) {
            const Bounds own = swept_segment(sweep, strand, node, common);
            tree_.for_each_near(own, [&](std::uint32_t item) {
                const Segment& other = segments_[item];
                const bool is_later = other.strand == index ? other.node >= node + apart : other.node > node;
                if ((is_later || strand.rod->is_hair()) && own.overlaps(bounds_[item]))
                    probe_pair(sweep, index, node, sweep.strands[other.strand], other.node, touches);
            });
        }
    }
}

}  // namespace sim::rods
