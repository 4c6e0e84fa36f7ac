// The second half of ProxyPairs: no path crosses another. A few rounds push the pairs that meet apart. What
// still meets then is joined into zones that move as one (after Provot 1997), which must end, because zones
// only grow and nothing within one can meet.
#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "kernels/collision/proxies/proxy_pairs.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::collision {
namespace {

constexpr int pushing_rounds = 6;
/// Features that come within the first share of their separation have met, and are pushed back to the second.
constexpr double meeting_share = 0.05, parting_share = 0.4;
/// Paths are checked within this share of the search radius. It is more than the meeting distance, with room
/// for single precision.
constexpr double checked_share = 0.1;
/// A node that strays from its foreseen path by this many times its proxy's size has blown up. Zones would
/// freeze such a proxy, and so hide that.
constexpr double most_stray = 10;

}  // namespace

void ProxyPairs::keep_from_crossing() {
    farthest_push_ = 0;
    bool any_fresh = take_actual_paths();
    std::vector<Meeting> meetings;
    collect(near_.size(), 4 * node_grain, meetings, [&](std::size_t index, auto& found) {
        const FeaturePair& pair = near_[index];
        float strayed = 0;
        for (const std::uint32_t node : pair.vertices) {
            if (paths_.is_fresh[node] != 0) return;
            strayed = max(strayed, strayed_[node]);
        }
        if (pair.clearance - 2 * strayed < checked_share * radius_) add_meeting(pair, found);
    });

    std::optional<DisjointSets> zones;
    for (int round = 0;; ++round) {
        if (any_fresh) {
            find_pairs(checked_share * radius_, fresh_pairs_);
            collect(fresh_pairs_.size(), node_grain / 4, meetings, [&](std::size_t index, auto& found) {
                const auto is_fresh = [&](std::uint32_t node) { return paths_.is_fresh[node] != 0; };
                if (std::ranges::any_of(fresh_pairs_[index].vertices, is_fresh))
                    add_meeting(fresh_pairs_[index], found);
            });
        }
        if (meetings.empty()) return;
        std::ranges::fill(paths_.is_fresh, 0);
        if (round < pushing_rounds) {
            for (const Meeting& meeting : meetings) push_apart(meeting);
        } else {
            if (!zones) {
                check_strays();
                zones.emplace(paths_.move.size());
            }
            if (!join_zones(meetings, *zones)) return;
        }
        meetings.clear();
        any_fresh = true;
    }
}

/// Marks as fresh the nodes that strayed so far that they may have met what was not foreseen near them.
bool ProxyPairs::take_actual_paths() {
    strayed_.resize(paths_.move.size());
    bool any_fresh = false;
    for (const PlacedProxy& placed : proxies_) {
        const std::span<const Vec3> position = placed.proxy->position;
        const auto of_block = [&](std::size_t begin, std::size_t end) {
            bool any = false;
            for (std::size_t node = begin; node < end; ++node) {
                const std::size_t index = placed.first_node + node;
                const Vec3 move = position[node] - paths_.start[index];
                strayed_[index] = static_cast<float>(distance(move, std::exchange(paths_.move[index], move)));
                paths_.is_fresh[index] = 2 * strayed_[index] > (1 - checked_share) * radius_ ? 1 : 0;
                any = any || paths_.is_fresh[index] != 0;
            }
            return any;
        };
        any_fresh = parallel_reduce(position.size(), node_grain, any_fresh, of_block, std::logical_or());
    }
    return any_fresh;
}

void ProxyPairs::check_strays() const {
    for (const auto& [proxy, first_node] : proxies_) {
        const auto is_near = [most = most_stray * proxy->size](float strayed) { return strayed < most; };
        if (!std::ranges::all_of(std::span(strayed_).subspan(first_node, proxy->node_count()), is_near))
            throw Divergence("it has blown up: a vertex has jumped by ten times its size");
    }
}

void ProxyPairs::add_meeting(const FeaturePair& pair, std::vector<Meeting>& meetings) const {
    const double wanted = separation(pair);
    if (wanted == 0) return;
    const auto meeting = find_meeting(pair.is_edges, points_of(pair, paths_.start),
                                      points_of(pair, paths_.move), meeting_share * wanted);
    if (meeting) meetings.push_back({pair, *meeting, wanted});
}

void ProxyPairs::set_move(std::uint32_t index, const Vec3& move, const Vec3& velocity) {
    paths_.is_fresh[index] = 1;
    const Node node = node_at(index);
    if (node.inverse_mass() == 0) return;
    paths_.move[index] = move;
    node.position() = paths_.start[index] + move;
    node.velocity() = velocity;
}

void ProxyPairs::push_apart(const Meeting& meeting) {
    const auto& [pair, approach, wanted] = meeting;
    const double at_end =
        approach.along(points_of(pair, paths_.start)) + approach.along(points_of(pair, paths_.move));
    PairPoints velocities;
    double mobility = 0, free_weight = 0;
    for (int k = 0; k < 4; ++k) {
        const Node node = node_at(pair.vertices[k]);
        velocities[k] = node.velocity();
        mobility += node.inverse_mass() * square(approach.weights[k]);
        if (node.inverse_mass() > 0) free_weight += abs(approach.weights[k]);
    }
    const double effective_mass = free_weight < least_free_weight ? 0 : 1 / mobility;
    if (effective_mass > 0) farthest_push_ = max(farthest_push_, parting_share - at_end / wanted);
    const double push = max(0.0, parting_share * wanted - at_end) * effective_mass;
    const double impulse = max(0.0, -approach.along(velocities)) * effective_mass;
    for (int k = 0; k < 4; ++k) {
        const std::uint32_t index = pair.vertices[k];
        const Vec3 way = approach.normal * (node_at(index).inverse_mass() * approach.weights[k]);
        set_move(index, paths_.move[index] + way * push, velocities[k] + way * impulse);
    }
}

/// False if no zone grew, which leaves only pins that force a proxy through itself.
bool ProxyPairs::join_zones(std::span<const Meeting> meetings, DisjointSets& zones) {
    struct Zone {
        double mass = 0;
        Vec3 move, velocity;  ///< times the mass
        bool is_pinned = false;
    };
    std::vector<std::uint32_t> joined;
    for (const Meeting& meeting : meetings) {
        const std::uint32_t first = meeting.pair.vertices[0];
        for (const std::uint32_t index : meeting.pair.vertices) {
            if (zones.find(index) != zones.find(first)) joined.push_back(first);
            zones.join(index, first);
        }
    }
    std::map<std::uint32_t, Zone> grown;
    for (const std::uint32_t index : joined) grown[zones.find(index)];

    std::vector<std::pair<std::uint32_t, const Zone*>> members;
    for (std::uint32_t index = 0; index < paths_.move.size(); ++index) {
        const auto found = grown.find(zones.find(index));
        if (found == grown.end()) continue;
        Zone& zone = found->second;
        members.emplace_back(index, &zone);
        const Node node = node_at(index);
        const double mass = node.mass();
        if (node.inverse_mass() == 0) zone = {1, paths_.move[index], node.velocity(), true};
        if (zone.is_pinned) continue;
        zone = {zone.mass + mass, zone.move + paths_.move[index] * mass,
                zone.velocity + node.velocity() * mass};
    }
    for (const auto& [index, zone] : members)
        set_move(index, zone->move / zone->mass, zone->velocity / zone->mass);
    return !grown.empty();
}

}  // namespace sim::collision
