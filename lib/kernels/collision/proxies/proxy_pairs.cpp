#include "kernels/collision/proxies/proxy_pairs.hpp"

#include <algorithm>

#include "kernels/geometry/shapes/collider.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::collision {
namespace {

/// Features keep at most this share of the spacing apart, or each would be near all its own neighbours.
constexpr double widest_separation = 0.3;
/// Pairs are looked for this share of the spacing beyond their separation, for motion that is not foreseen.
constexpr double search_margin = 0.1;
/// The border of a feature keeps this share of the separation, so that it is no bump to what slides over it.
constexpr double border_share = 0.7;
/// The two sides of a tear keep this share of the separation.
constexpr double torn_share = 0.25;
/// Features that are nearer than this share of the spacing touch.
constexpr double touching_share = 1e-6;
constexpr std::size_t pair_grain = 512;

double own_separation(const Proxy& proxy) { return min(proxy.thickness, widest_separation * proxy.spacing); }

/// Where the pair is first foreseen to be `wanted` apart, or else where it starts. A plane from the start
/// alone would stand in the way of features that only pass each other.
Approach foreseen_approach(const FeaturePair& pair, const PairPoints& start, const PairPoints& move,
                           Approach now, double wanted) {
    const double least = min(now.distance, wanted);
    double time = 0;
    for (int advance = 0; advance < 3 && !now.is_interior; ++advance) {
        const double closing = -now.along(move), room = now.distance - border_share * wanted;
        if (room <= 0 || closing * (1 - time) <= room) break;
        time += room / closing;
        const Approach later = approach_at(pair.is_edges, start, move, time);
        if (later.along(start) < border_share * least) break;
        now = later;
    }
    return now;
}

}  // namespace

double separation_of(const Proxy& one, const Proxy& other) {
    return (own_separation(one) + own_separation(other)) / 2;
}

ProxyPairs::Node ProxyPairs::node_at(std::uint32_t index) const {
    const PlacedProxy& placed =
        *std::prev(std::ranges::upper_bound(proxies_, index, {}, &PlacedProxy::first_node));
    return {placed, index - placed.first_node};
}

std::span<const NearFeatures> ProxyPairs::find(std::span<const PlacedProxy> proxies, std::size_t node_count,
                                               double duration) {
    proxies_ = proxies;

    paths_.start.resize(node_count);
    paths_.move.resize(node_count);
    paths_.is_fresh.assign(node_count, 1);
    double widest = 0, finest = infinity;
    for (const PlacedProxy& placed : proxies) {
        const Proxy& proxy = *placed.proxy;
        parallel_for(proxy.node_count(), node_grain, [&](std::size_t node) {
            paths_.start[placed.first_node + node] = proxy.position[node];
            paths_.move[placed.first_node + node] = proxy.velocity[node] * duration;
        });
        paths_.origin = proxy.position[proxy.segments.empty() ? 0 : proxy.segments.front()[0]];
        widest = max(widest, own_separation(proxy));
        finest = min(finest, proxy.spacing);
    }
    radius_ = widest + search_margin * finest;
    find_pairs(radius_, near_);
    contacts_.clear();
    collect(near_.size(), pair_grain, contacts_,
            [&](std::size_t index, auto& found) { add_contact(near_[index], found); });
    return contacts_;
}

void ProxyPairs::find_pairs(double radius, std::vector<FeaturePair>& pairs) {
    pairs.clear();
    for (const PlacedProxy& placed : proxies_) placed.proxy->tree().refit(paths_, placed.first_node);
    for (std::size_t index = 0; index < proxies_.size(); ++index) {
        for (const PlacedProxy& other : proxies_.subspan(index)) {
            if (collide(*proxies_[index].proxy, *other.proxy))
                proxies_[index].proxy->tree().find_pairs(other.proxy->tree(), radius, pairs);
        }
    }
}

/// m. Zero for features that touch at rest and still do, as along a seam that is not welded.
double ProxyPairs::separation(const FeaturePair& pair) const {
    const PlacedProxy &placed = node_at(pair.vertices[0]).placed, &other = node_at(pair.vertices[3]).placed;
    const double wanted = separation_of(*placed.proxy, *other.proxy);
    if (&placed != &other) return wanted;
    const Proxy& proxy = *placed.proxy;
    const PairPoints rest = points_of(pair, proxy.rest, placed.first_node);
    if (squared_length(rest[0] - rest[3]) > square(2 * (proxy.widest_spacing + wanted))) return wanted;
    const double at_rest = approach_at(pair.is_edges, rest).distance;
    if (at_rest > touching_share * proxy.spacing) return min(wanted, at_rest / 2);
    const double now = approach_at(pair.is_edges, points_of(pair, paths_.start)).distance;
    return now > touching_share * proxy.spacing ? torn_share * wanted : 0;
}

void ProxyPairs::add_contact(const FeaturePair& pair, std::vector<NearFeatures>& contacts) const {
    const PairPoints start = points_of(pair, paths_.start), move = points_of(pair, paths_.move);
    const Approach first = approach_at(pair.is_edges, start);
    if (first.distance == 0) return;
    double wanted = separation(pair);
    if (wanted == 0 || (!first.is_interior && pair.clearance > wanted)) return;
    const Approach approach = foreseen_approach(pair, start, move, first, wanted);
    const double distance = approach.along(start);
    if (!approach.is_interior) {
        if (min(distance, distance + approach.along(move)) > 0.95 * wanted) return;
        wanted *= border_share;
    }

    NearFeatures contact{.normal = approach.normal.as<float>(), .distance = distance, .wanted = wanted};
    double free_weight = 0;
    for (int k = 0; k < 4; ++k) {
        if (approach.weights[k] == 0) continue;
        contact.stencil.nodes[contact.stencil.count] = pair.vertices[k];
        contact.stencil.weights[contact.stencil.count++] = static_cast<float>(approach.weights[k]);
        if (node_at(pair.vertices[k]).inverse_mass() > 0) free_weight += abs(approach.weights[k]);
    }
    if (free_weight < least_free_weight) return;
    const auto surface = [&](int k) { return Surface{node_at(pair.vertices[k]).placed.proxy->friction}; };
    contact.friction = static_cast<float>(combine(surface(0), surface(3)).friction);
    contacts.push_back(contact);
}

}  // namespace sim::collision
