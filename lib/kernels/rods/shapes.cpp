#include "kernels/rods/shapes.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/core/text.hpp"
#include "kernels/parallel/collect.hpp"
#include "kernels/rods/contact/pair_search.hpp"

namespace sim::rods {
namespace {

/// Centre lines that are nearer than this share of their radii are through each other.
constexpr double through_share = 0.5;

/// Whether the segment lies within the part of its strand that leaves a held end at `place`.
bool shares_a_hook(const Rod& one, std::uint32_t node, const Rod& other, std::uint32_t theirs) {
    if (&one == &other && one.settings().grow) return false;
    const std::uint32_t own_first = node - node % (one.segments() + 1),
                        their_first = theirs - theirs % (other.segments() + 1);
    const double radii = one.settings().radius + other.settings().radius;
    for (int side = 0; side < 2; ++side) {
        for (int their_side = 0; their_side < 2; ++their_side) {
            const Vec3 &own = one.rest_position()[own_first + side * one.segments()],
                       &end = other.rest_position()[their_first + their_side * other.segments()];
            const double reach = 20 * radii + one.rest()[node].length;
            if (one.is_held(side) && other.is_held(their_side) && &own != &end &&
                distance(own, end) < radii && distance(own, one.rest_position()[node]) < reach)
                return true;
        }
    }
    return false;
}

}  // namespace

int usual_segments(const Settings& settings) {
    constexpr int fewest = 20;
    constexpr double in_a_turn = 10;
    if (!settings.grow) return max(fewest, static_cast<int>(settings.points.size()) - 1);
    if (!settings.grow->curl) return fewest;
    const auto [radius, pitch] = *settings.grow->curl;
    return static_cast<int>(
        clamp(std::ceil(in_a_turn * settings.grow->length / length(Vec2{2 * pi * radius, pitch})),
              double{fewest}, 1e6));
}

std::vector<Vec3> cut_line(const Settings& settings) {
    const std::vector<Vec3>& points = settings.points;
    std::vector<double> reached{0};
    for (std::size_t index = 1; index < points.size(); ++index) {
        if (!(squared_length(points[index] - points[index - 1]) > 0))
            throw InvalidSetting("points." + std::to_string(index),
                                 "this point repeats the one before it; leave one out");
        reached.push_back(reached.back() + distance(points[index], points[index - 1]));
    }
    const int segments = *settings.segments;
    std::vector<Vec3> nodes{points.front()};
    std::size_t next = 1;
    for (int node = 1; node < segments; ++node) {
        const double along = reached.back() * node / segments;
        while (reached[next] < along) ++next;
        nodes.push_back(mix(points[next - 1], points[next],
                            (along - reached[next - 1]) / (reached[next] - reached[next - 1])));
    }
    nodes.push_back(points.back());
    for (int node = 0; node < segments; ++node) {
        if (!(distance(nodes[node], nodes[node + 1]) >
              1e-3 * reached.back() / segments + 1e-9 * length(nodes[node])))
            throw InvalidSetting(
                "segments",
                "the segment at " + text_of(nodes[node], 4) +
                    " has next to no length: the line comes back on itself within it, or is far too short");
    }
    return nodes;
}

// Two tubes that meet at the angle φ are cut back by r tan(φ/2) on the inside.
void check_bends(const Settings& settings, std::span<const Vec3> nodes) {
    const auto each = static_cast<std::size_t>(*settings.segments) + 1;
    for (std::size_t node = 1; node + 1 < nodes.size(); ++node) {
        if (node % each == 0 || node % each == each - 1) continue;
        const Vec3 before = nodes[node] - nodes[node - 1], after = nodes[node + 1] - nodes[node];
        const Vec3 one = normalized(before), other = normalized(after);
        const double most =
            min(length(before), length(after)) / 2 * length(one + other) / length(one - other);
        if (settings.radius > most)
            throw InvalidSetting("radius", "the radius is larger than the curve allows: at " +
                                               text_of(nodes[node], 4) +
                                               " the centre line bends with a radius of " + text_of(most, 3) +
                                               " m; thin the rod, round the bend, or take fewer segments");
    }
}

std::vector<Tangle> find_tangles(std::span<const Rod* const> rods) {
    std::vector<std::pair<const Rod*, std::uint32_t>> segments;
    std::vector<Bounds> bounds;
    for (const Rod* rod : rods) {
        for (std::uint32_t node = 0; node < rod->rest().size() && rod->settings().self_collision; ++node) {
            if (rod->rest()[node].length == 0) continue;
            const Vec3 &from = rod->position()[node], &to = rod->position()[node + 1];
            segments.emplace_back(rod, node);
            bounds.push_back(
                Bounds{min(from, to), max(from, to)}.grown(through_share * rod->settings().radius));
        }
    }
    const Bvh tree(bounds);
    std::vector<Tangle> tangles;
    collect(segments.size(), 1024, tangles, [&](std::size_t index, std::vector<Tangle>& found) {
        const Rod& rod = *segments[index].first;
        const std::uint32_t node = segments[index].second,
                            apart = nearest_to_touch(rod.settings().radius, rod.rest()[node].length);
        const std::span<const Vec3> own = rod.position().subspan(node);
        const std::size_t before = found.size();
        tree.traverse(
            [&](const Bounds& box) { return found.size() == before && box.overlaps(bounds[index]); },
            [&](std::uint32_t item) {
                const auto [other, theirs] = segments[item];
                const bool is_same =
                    other == &rod && theirs / (rod.segments() + 1) == node / (rod.segments() + 1);
                if (item <= index || found.size() > before || (is_same && theirs < node + apart)) return;
                const std::span<const Vec3> next = other->position().subspan(theirs);
                const auto [first, second] = closest_between_segments(own[0], own[1], next[0], next[1]);
                const Vec3 place = mix(own[0], own[1], first);
                if (distance(place, mix(next[0], next[1], second)) <
                        through_share * (rod.settings().radius + other->settings().radius) &&
                    !shares_a_hook(rod, node, *other, theirs))
                    found.push_back({{&rod, other}, {node, theirs}, place});
            });
    });
    return tangles;
}

std::optional<std::uint32_t> first_node_inside(const Rod& rod, const Collider& solid) {
    const double radius = rod.settings().radius;
    const Bounds bounds = solid.bounds();
    const auto is_inside = [&](const Vec3& point) {
        return bounds.contains(point) && solid.distance_to(point, radius).distance < 0;
    };
    for (std::size_t strand = 0; strand < rod.strand_count(); ++strand) {
        const auto buried = [&](int side) {
            return rod.is_held(side) ? rod.held_end(strand, side).buried : 0;
        };
        const std::uint32_t end = rod.first_node(strand + 1) - buried(1);
        for (std::uint32_t node = rod.first_node(strand) + buried(0); node < end; ++node) {
            const Vec3& place = rod.position()[node];
            if (is_inside(place) || (node + 1 < end && is_inside(mix(place, rod.position()[node + 1], 0.5))))
                return node;
        }
    }
    return std::nullopt;
}

}  // namespace sim::rods
