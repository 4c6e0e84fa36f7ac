#include "kernels/collision/proxies/near_surfaces.hpp"

#include <algorithm>
#include <cassert>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/shapes/collider.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::collision {
namespace {

/// Pairs are looked for within this share of the spacing, which is also the deepest overlap that is undone.
constexpr double sight_share = 0.35;
/// A vertex faces a triangle if the cosine between their normals is below minus this. One that is nearer to
/// zero would catch on the side of a box that it slides onto.
constexpr double facing_cosine = 0.2;
/// A vertex lands on a triangle that it misses by less than this share of the spacing, as one does on a rim
/// of its own shape.
constexpr double landing_share = 0.02;
/// Planes whose normals have a greater cosine than this are one.
constexpr double same_plane_cosine = 0.995;
/// An edge is a ridge if its faces turn by more than about this many radians.
constexpr double least_ridge_turn = 0.15;
/// A ridge bears along a normal toward which neither of its faces leans by more than this sine.
constexpr double steepest_face = 0.1;
/// Solids overlap by no more than this share of the thickness of either.
constexpr double deepest_share = 0.6;
/// Two parts of one solid overlap only if they were so many times as far apart at rest. Otherwise they were
/// made so.
constexpr double rest_distance_ratio = 5;
/// They lie across the solid from each other if the way between them at rest has this cosine with both their
/// normals.
constexpr double through_cosine = 0.4;
constexpr std::size_t surface_pair_grain = 256;

double clearance_of(const Proxy& proxy) { return proxy.has_inside() ? 0 : proxy.thickness; }

}  // namespace

const PlacedProxy& SurfacePairs::owner_of(std::uint32_t node) const {
    return *std::prev(std::ranges::upper_bound(proxies_, node, {}, &PlacedProxy::first_node));
}

/// Of unit length, or zero for a sheet.
Vec3 SurfacePairs::outward_at(std::uint32_t node) const {
    const auto& [proxy, first_node] = owner_of(node);
    return proxy->has_inside() ? proxy->outward[node - first_node] / proxy->thickness : Vec3{};
}

std::span<const NearSurfaces> SurfacePairs::find(std::span<const PlacedProxy> proxies, double duration) {
    proxies_ = proxies;
    contacts_.clear();
    if (proxies.size() == 1 && !proxies.front().proxy->collides_with_itself) return {};
    const std::size_t node_count = proxies.back().first_node + proxies.back().proxy->node_count();
    paths_.start.resize(node_count);
    paths_.move.resize(node_count);
    paths_.is_fresh.assign(node_count, 1);
    for (const PlacedProxy& placed : proxies) {
        const Proxy& proxy = *placed.proxy;
        parallel_for(proxy.node_count(), node_grain, [&](std::size_t node) {
            paths_.start[placed.first_node + node] =
                proxy.has_inside() ? proxy.position[node] + proxy.outward[node] : proxy.position[node];
            paths_.move[placed.first_node + node] = proxy.velocity[node] * duration;
        });
    }
    paths_.origin = paths_.start.back();

    pairs_.clear();
    for (const auto& [proxy, first_node] : proxies) {
        proxy->tree().refit(paths_, first_node);
        if (proxy->has_inside()) proxy->tree().set_normals(proxy->outward, proxy->thickness);
    }
    for (std::size_t index = 0; index < proxies.size(); ++index) {
        Proxy& one = *proxies[index].proxy;
        for (const PlacedProxy& placed : proxies.subspan(index)) {
            Proxy& other = *placed.proxy;
            if (&one == &other ? !one.has_inside() || !one.collides_with_itself
                               : !one.has_inside() && !other.has_inside())
                continue;
            const double radius =
                sight_share * min(one.spacing, other.spacing) + clearance_of(one) + clearance_of(other);
            one.tree().find_pairs(other.tree(), radius, pairs_,
                                  !one.is_finely_divided || !other.is_finely_divided);
        }
    }

    candidates_.clear();
    collect(pairs_.size(), surface_pair_grain, candidates_, [&](std::size_t index, auto& found) {
        if (!pairs_[index].is_edges) add_candidate(pairs_[index], found);
    });
    std::ranges::stable_sort(candidates_, {},
                             [](const Candidate& at) { return std::tuple(at.vertex, at.other, at.rank); });
    for (auto begin = candidates_.begin(); begin != candidates_.end();) {
        const auto end = std::find_if(begin, candidates_.end(), [&](const Candidate& at) {
            return at.vertex != begin->vertex || at.other != begin->other;
        });
        choose_among({begin, end});
        begin = end;
    }
    collect(pairs_.size(), surface_pair_grain, contacts_, [&](std::size_t index, auto& found) {
        if (pairs_[index].is_edges) add_edges(pairs_[index], found);
    });
    return contacts_;
}

/// Whether features that face each other at this distance, which is negative if they are behind each other,
/// are those that are to touch.
bool SurfacePairs::can_meet(const FeaturePair& pair, double distance) const {
    const PlacedProxy &own = owner_of(pair.vertices[0]), &other = owner_of(pair.vertices[3]);
    // The far sides of two thin solids that lie on each other are behind each other too.
    for (const std::uint32_t node : pair.vertices) {
        const auto& [proxy, first_node] = owner_of(node);
        if (proxy->has_inside() && -distance > deepest_share * length(proxy->through[node - first_node]))
            return false;
    }
    if (&own != &other) return true;
    const Approach at_rest = approach_at(pair.is_edges, points_of(pair, own.proxy->rest, own.first_node));
    if (at_rest.distance < -rest_distance_ratio * distance) return false;
    // What has only the solid between it meets only where that is turned inside out, and must be free to come
    // back.
    const auto inward = [&](int k) {
        return normalized(own.proxy->through[pair.vertices[k] - own.first_node]);
    };
    return dot(inward(0), at_rest.normal) > -through_cosine ||
           dot(inward(3), at_rest.normal) < through_cosine;
}

NearSurfaces SurfacePairs::contact_of(const FeaturePair& pair, const std::array<double, 4>& weights,
                                      const Vec3& normal) const {
    const Proxy &one = *owner_of(pair.vertices[0]).proxy, &other = *owner_of(pair.vertices[3]).proxy;
    NearSurfaces contact{{.normal = normal.as<float>(),
                          .friction = static_cast<float>(combine({one.friction}, {other.friction}).friction),
                          .distance = Approach{weights, normal}.along(points_of(pair, paths_.start)),
                          .wanted = clearance_of(one) + clearance_of(other)},
                         {&one, &other}};
    for (int k = 0; k < 4; ++k) {
        if (weights[k] == 0) continue;
        contact.stencil.nodes[contact.stencil.count] = pair.vertices[k];
        contact.stencil.weights[contact.stencil.count++] = static_cast<float>(weights[k]);
    }
    return contact;
}

void SurfacePairs::add_candidate(const FeaturePair& pair, std::vector<Candidate>& candidates) const {
    const PairPoints start = points_of(pair, paths_.start);
    const PlacedProxy& other = owner_of(pair.vertices[3]);
    const Proxy &own = *owner_of(pair.vertices[0]).proxy, &theirs = *other.proxy;
    const Vec3 outward = outward_at(pair.vertices[0]);
    Vec3 normal = normalized(cross(start[2] - start[1], start[3] - start[1]));
    if (!theirs.has_inside() && dot(normal, outward) > 0) normal = -normal;
    if (normal == Vec3{} || (own.has_inside() && dot(normal, outward) > -facing_cosine)) return;

    const double height = dot(normal, start[0] - start[1]), wanted = clearance_of(own) + clearance_of(theirs);
    // A sheet that is farther behind than this lies on the solid's other side.
    if ((!theirs.has_inside() && -height > own.thickness) || !can_meet(pair, height)) return;

    const PairPoints move = points_of(pair, paths_.move);
    const Approach now = approach_at(false, start);
    const double closing = -Approach{now.weights, normal}.along(move);
    const double time = height > wanted && closing > height - wanted ? (height - wanted) / closing : 0;
    const Approach then = time > 0 ? approach_at(false, start, move, time) : now;
    const double spacing = min(own.spacing, theirs.spacing);
    const bool lands =
        then.is_interior || then.distance * length(cross(then.normal, normal)) <= landing_share * spacing;
    Candidate candidate{pair.vertices[0], other.first_node,
                        now.distance + 1e-3 * spacing * dot(normal, outward), lands};
    // A sheet keeps its thickness around a ridge too.
    const bool rounds_a_ridge = !lands && wanted > 0 && height > 0;
    candidate.contact =
        rounds_a_ridge ? contact_of(pair, now.weights, now.normal) : contact_of(pair, then.weights, normal);
    candidates.push_back(candidate);
}

/// Only the nearest triangle tells whether the vertex is inside. Others count if it is heading for their
/// fronts, as in a groove.
void SurfacePairs::choose_among(std::span<const Candidate> of_one_vertex) {
    const std::size_t first = contacts_.size();
    for (const Candidate& candidate : of_one_vertex) {
        const NearSurfaces& contact = candidate.contact;
        const bool is_nearest = &candidate == of_one_vertex.data();
        const bool counts = is_nearest ? candidate.lands || (contact.wanted > 0 && contact.distance > 0)
                                       : candidate.lands && contact.distance >= 0;
        const auto is_alike = [&](const NearSurfaces& taken) {
            return dot(taken.normal, contact.normal) > same_plane_cosine;
        };
        if (counts && std::ranges::none_of(std::span(contacts_).subspan(first), is_alike))
            contacts_.push_back(contact);
    }
}

/// The unit vectors in which the two faces of a ridge leave it. They are zero for a sheet, and there are none
/// for an edge of a solid that is flat or hollow.
std::optional<std::array<Vec3, 2>> SurfacePairs::flanks_of(std::uint32_t from, std::uint32_t to) const {
    const auto& [proxy, first_node] = owner_of(from);
    std::array<Vec3, 2> flanks;
    if (!proxy->has_inside()) return flanks;
    const auto segment = std::ranges::lower_bound(
        proxy->segments, Segment{min(from, to) - first_node, max(from, to) - first_node});
    assert(segment != proxy->segments.end());
    const Vec3 along = paths_.start[to] - paths_.start[from];
    for (int side = 0; side < 2; ++side) {
        const std::uint32_t tip =
            proxy->tips[static_cast<std::size_t>(segment - proxy->segments.begin())][side];
        flanks[side] =
            normalized(cross(cross(along, paths_.start[first_node + tip] - paths_.start[from]), along));
    }
    const Vec3 inward = flanks[0] + flanks[1];
    const bool is_ridge =
        length(inward) > least_ridge_turn && dot(inward, outward_at(from) + outward_at(to)) < 0;
    return is_ridge ? std::optional(flanks) : std::nullopt;
}

void SurfacePairs::add_edges(const FeaturePair& pair, std::vector<NearSurfaces>& contacts) const {
    const auto [a, b, c, d] = pair.vertices;
    if (dot(outward_at(a) + outward_at(b), outward_at(c) + outward_at(d)) > 0) return;
    const PairPoints start = points_of(pair, paths_.start);
    const Vec3 first = start[1] - start[0], second = start[3] - start[2], across = cross(first, second);
    if (squared_length(across) < square(steepest_face) * squared_length(first) * squared_length(second))
        return;
    const auto own = flanks_of(a, b), theirs = own ? flanks_of(c, d) : std::nullopt;
    if (!theirs) return;
    Approach met = approach_at(true, start);
    if (!met.is_interior) met = approach_at(true, start, points_of(pair, paths_.move), 1);
    if (!met.is_interior) return;

    const std::array behind{(*own)[0], (*own)[1], -(*theirs)[0], -(*theirs)[1]};
    const Vec3 normal = normalized(across * dot(across, behind[0] + behind[1] + behind[2] + behind[3]));
    if (normal == Vec3{} ||
        std::ranges::any_of(behind, [&](const Vec3& flank) { return dot(flank, normal) < -steepest_face; }))
        return;
    const NearSurfaces contact = contact_of(pair, met.weights, normal);
    // Edges that overlap by more than they reach past each other's ends have come in another way.
    const double reach = min(min(met.weights[0], met.weights[1]) * length(first),
                             -max(met.weights[2], met.weights[3]) * length(second));
    if (-contact.distance <= reach && can_meet(pair, contact.distance)) contacts.push_back(contact);
}

}  // namespace sim::collision
