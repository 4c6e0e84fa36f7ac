#include "kernels/coupling/solid_contacts.hpp"

#include <algorithm>
#include <functional>

#include "kernels/collision/proxies/swept_solid.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

using collision::NearPoint;
using collision::Proxy;

/// rad that a body may turn in an interval while nodes are attached to it, since their lever arms are held
/// constant.
constexpr double most_turn_with_attachments = 0.1;

/// m. The planes of a round collider let nothing in, and stand out from it by travel² / 2R, which this keeps
/// within the thickness for the fastest node.
double travel_against(const Proxy& proxy, const Collider& collider) {
    if (std::holds_alternative<Plane>(collider.solid->shape().form)) return contact_travel(proxy);
    return max(contact_travel(proxy), sqrt(2 * collision::roundness(*collider.solid) * proxy.thickness));
}

/// m. A body is also pushed by the planes of the points that it passes. They stand out from a ball of
/// diameter D by travel² / D, which this keeps within the mismatch that is let pass.
double travel_against(const Proxy& proxy, const Body& body) {
    return clamp(sqrt(mismatch_share * proxy.thickness * body.size), proxy.thickness, contact_travel(proxy));
}

/// m/s at which nodes may be coming at the solid.
double closing_speed(const Extent& extent, const Collider& solid, const Bounds& bounds) {
    const Bounds near = bounds.shared_with(extent.position);
    const double spin = length(solid.angular_velocity) * length(near.is_empty() ? Vec3{} : near.size()) / 2;
    const Vec3 middle = clamp(near.center(), bounds.low, bounds.high);
    return extent.speed_against(solid.rigid_velocity_at(middle)) + spin + solid.deformation_speed();
}

/// m that a box is from the solid at least. Beyond `reach` it is only known to be farther.
double gap_between(const Bounds& box, const Collider& solid, const Bounds& bounds, double reach) {
    if (!box.grown(reach).overlaps(bounds)) return infinity;
    const double radius = length(box.size()) / 2;
    return solid.distance_to(box.center(), reach + radius).distance - radius;
}

/// Whether the solid is convex, and so round that no face can dip into it while its nodes keep to their
/// planes.
bool is_blunt(const Solid& solid, const Proxy& proxy) {
    return square(proxy.widest_spacing) < 3 * collision::roundness(solid) * proxy.thickness;
}

}  // namespace

Extent measure_extent(const Proxy& proxy) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Extent part;
        for (std::size_t node = begin; node < end; ++node) {
            if (!(squared_length(proxy.velocity[node]) < square(divergent_speed)))
                throw Divergence("it has blown up: a vertex is faster than 100 km/s");
            if (proxy.mass[node] == 0) continue;
            part.position.add(proxy.position[node]);
            part.velocity.add(proxy.velocity[node]);
        }
        return part;
    };
    return parallel_reduce(proxy.node_count(), collision::node_grain, Extent{}, of_block,
                           [](Extent all, const Extent& part) { return all += part; });
}

bool may_touch(const Member& member, const Collider& solid, const Vec3& gravity, double duration) {
    const Bounds bounds = solid.bounds();
    const double speed = closing_speed(member.extent, solid, bounds) + length(gravity) * duration;
    const double reach = speed * duration + contact_travel(*member.proxy) + member.proxy->thickness;
    return gap_between(member.extent.position, solid, bounds, reach) <= reach;
}

// Its bounds move at up to its top speed. To the closing speed it adds the speed at a point of the bounds,
// and its spin across them; turned bounds are up to √3 times as wide, so that is at most 2 √3 times its top
// speed.
Bounds range_of(const Collider& collider, double duration) {
    const Bounds bounds = collider.bounds();
    if (!bounds.is_finite()) return Bounds::everything();
    const double growth = collider.deformation_speed() * duration;
    return bounds.grown(5 * (collider.top_speed() + length(collider.angular_velocity) * growth) * duration);
}

Bounds range_of(std::span<const Member> members, const Vec3& gravity, double duration) {
    Extent all;
    double slack = 0;
    for (const Member& member : members) {
        all += member.extent;
        slack = max(slack, contact_travel(*member.proxy) + member.proxy->thickness);
    }
    // The slack is doubled against rounding.
    return all.position.grown((all.speed_against({}) + length(gravity) * duration) * duration + 2 * slack);
}

void SolidContacts::place_tiles(std::span<const Member> members) {
    tiles_.clear();
    for (const Member& member : members) {
        for (const collision::Tile& tile : member.proxy->tiles()) tiles_.push_back({&member, &tile});
    }
    tile_bounds_.resize(tiles_.size());
    parallel_for(tiles_.size(), 16, [&](std::size_t index) {
        Bounds bounds;
        for (const std::uint32_t node : tiles_[index].tile->nodes)
            bounds.add(tiles_[index].member->proxy->position[node]);
        tile_bounds_[index] = bounds;
    });
}

// Speeds are those of the whole island, since a wave or another member may bring them to a tile that is
// still.
double SolidContacts::find_pairs(std::span<const Member> members, std::span<const Collider> solids,
                                 const BodyPaths& bodies, const Vec3& gravity, double longest) {
    solids_ = solids;
    solid_bounds_.resize(solids.size());
    pairs_.clear();
    Extent all;
    double slack = 0, allowed = longest;
    for (const Member& member : members) {
        all += member.extent;
        slack = max(slack, contact_travel(*member.proxy) + member.proxy->thickness);
        for (const Attachment& attachment : member.deformable->attachments())
            allowed = min(allowed, most_turn_with_attachments /
                                       length(solids[bodies.place_of(attachment.body)].angular_velocity));
    }
    std::optional<Bvh> tree;
    for (std::uint32_t index = 0; index < solids.size(); ++index) {
        const Collider& solid = solids[index];
        const Bounds& bounds = solid_bounds_[index] = solid.bounds();
        // The surface of a rolling body is still where it touches, but the place moves on with its middle.
        const double passing =
            index < bodies.count() ? all.speed_against(solid.rigid_velocity_at(bounds.center())) : 0;
        const double speed = max(closing_speed(all, solid, bounds), passing) + length(gravity) * longest,
                     reach = speed * longest + slack;
        if (gap_between(all.position, solid, bounds, reach) > reach) continue;
        collision::prepare_for_search(*solid.solid);
        if (!tree) {
            place_tiles(members);
            tree.emplace(tile_bounds_);
        }
        tree->for_each_near(bounds.grown(reach), [&](std::uint32_t tile) {
            const double gap = gap_between(tile_bounds_[tile], solid, bounds, reach);
            if (gap > reach) return;
            const Proxy& proxy = *tiles_[tile].member->proxy;
            if (index < bodies.count() && bodies.body(index).ignores(proxy.name)) return;
            pairs_.push_back({tile, index, speed, gap});
            const double travel = index < bodies.count() ? travel_against(proxy, bodies.body(index))
                                                         : travel_against(proxy, solid);
            if (!is_flat_and_steady(solid))
                allowed = min(allowed, max(travel, gap - proxy.thickness) / speed);
        });
    }
    std::ranges::sort(pairs_, {}, [](const Pair& pair) { return std::pair(pair.tile, pair.solid); });
    runs_.clear();
    for (auto begin = pairs_.begin(); begin != pairs_.end();) {
        const auto end =
            std::find_if(begin, pairs_.end(), [&](const Pair& pair) { return pair.tile != begin->tile; });
        runs_.emplace_back(begin, end);
        begin = end;
    }
    return allowed;
}

bool SolidContacts::has_let_in(const Pair& pair, const Collider& after, double duration) const {
    const auto [member, tile] = tiles_[pair.tile];
    const Proxy& proxy = *member->proxy;
    const double closest = let_in_share * proxy.thickness;
    // What is that near already has to get nearer still, but never all the way.
    const double too_near = pair.nearest > 0 ? min(closest, pair.nearest / 2) : pair.nearest - closest;
    if (pair.nearest == infinity || is_blunt(*after.solid, proxy)) return false;
    // An elastic solid that is in already finds its own way out.
    if (proxy.has_inside() && pair.nearest < closest) return false;
    if (collision::has_met_solid(proxy, *tile, {member->start, solids_[pair.solid], after, closest / 2}))
        return true;
    if (pair.speed * duration < proxy.thickness) return false;
    std::vector<NearPoint> points;
    find_near_points(proxy, *tile, {after, proxy.thickness, proxy.thickness / 2}, points);
    return std::ranges::any_of(points, [&](const NearPoint& near) { return near.distance < too_near; });
}

bool SolidContacts::has_let_in(std::span<const Collider> after, double duration) const {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        return std::ranges::any_of(std::span(pairs_).subspan(begin, end - begin), [&](const Pair& pair) {
            return has_let_in(pair, after[pair.solid], duration);
        });
    };
    return parallel_reduce(pairs_.size(), 4, false, of_block, std::logical_or());
}

}  // namespace sim::coupling
