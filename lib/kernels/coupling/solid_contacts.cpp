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

/// Two solids squeeze a point if the cosine between their normals is below this. A wider wedge would push it
/// out.
constexpr double opposed_cosine = -0.8;
/// rad that a body may turn in an interval while nodes are attached to it, since their lever arms are held
/// constant.
constexpr double most_turn_with_attachments = 0.1;

/// A proxy has been let in once it is nearer to a solid than this share of its thickness.
constexpr double let_in_share = 0.25;

bool is_opposed(const SurfaceDistance& one, const SurfaceDistance& other) {
    return dot(one.normal, other.normal) <= opposed_cosine;
}

/// m. A contact's plane stands for a curved surface, so a proxy moves no farther than this against it in an
/// interval.
double contact_travel(const Proxy& proxy) { return max(0.5 * proxy.spacing, proxy.thickness); }

/// m. The planes of a round collider let nothing in, and stand out from it by travel² / 2R, which this keeps
/// within the thickness for the fastest node.
double contact_travel(const Proxy& proxy, const Collider& collider) {
    if (std::holds_alternative<Plane>(collider.solid->shape().form)) return contact_travel(proxy);
    return max(contact_travel(proxy), sqrt(2 * collision::roundness(*collider.solid) * proxy.thickness));
}

/// m. A body is also pushed by the planes of the points that it passes. They stand out from a ball of
/// diameter D by travel² / D, which this keeps within the mismatch that is let pass.
double contact_travel(const Proxy& proxy, const Body& body) {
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

bool is_flat_and_steady(const Collider& solid) {
    return std::holds_alternative<Plane>(solid.solid->shape().form) && solid.angular_velocity == Vec3{};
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
            if (index < bodies.count() && std::ranges::binary_search(bodies.body(index).ignored, proxy.name))
                return;
            pairs_.push_back({tile, index, speed, gap});
            const double travel = index < bodies.count() ? contact_travel(proxy, bodies.body(index))
                                                         : contact_travel(proxy, solid);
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

/// Turns the near points of one tile into contacts and squeezes.
class SolidContacts::Sorter {
public:
    Sorter(const SolidContacts& search, std::span<Pair> pairs, const Interval& interval, BodyPaths& bodies,
           Found& found)
        : search_(search),
          pairs_(pairs),
          placed_(search.tiles_[pairs.front().tile]),
          proxy_(*placed_.member->proxy),
          attachments_(placed_.member->deformable->attachments()),
          interval_(interval),
          bodies_(bodies),
          found_(found) {}

    void run() {
        std::vector<NearPoint> points;
        for (Pair& pair : pairs_) {
            if (pair.gap > reach_of(pair)) continue;
            // What is pinned to a solid, or inside one that nothing moves, is meant to be there.
            const bool is_pushed = is_body(pair.solid) && !carries_nodes(pair.solid);
            points.clear();
            find_near_points(
                proxy_, *placed_.tile,
                {search_.solids_[pair.solid], reach_of(pair), proxy_.thickness * (is_pushed ? -0.5 : 0.5),
                 is_body(pair.solid), interval_.duration()},
                points);
            for (const NearPoint& near : points) {
                proxy_.has_inside() ? add_of_elastic(near, pair.solid) : sort(near, pair.solid);
                pair.nearest = min(pair.nearest, near.distance);
            }
            if (!points.empty()) note_touch(pair.solid);
        }
    }

private:
    bool is_body(std::uint32_t solid) const { return solid < bodies_.count(); }
    double size_of(std::uint32_t solid) const {
        return is_body(solid) ? length(bodies_.body(solid).solid->bounds().size()) : infinity;
    }
    bool carries_nodes(std::uint32_t body) const {
        return std::ranges::any_of(attachments_,
                                   [&](const Attachment& at) { return bodies_.place_of(at.body) == body; });
    }
    double friction_on(std::uint32_t solid) const {
        return combine({proxy_.friction}, search_.solids_[solid].surface).friction;
    }
    void note_touch(std::uint32_t solid) {
        if (is_body(solid)) found_.touched.push_back(solid);
    }

    /// m. Nodes may whip up to a higher speed than any that they have now, and more so when a body hits them.
    double reach_of(const Pair& pair) const {
        return proxy_.thickness + pair.speed * interval_.duration() +
               contact_travel(proxy_) * (is_body(pairs_.front().solid) ? 1 : 0.5);
    }

    Stencil in_island(Stencil stencil) const {
        for (std::uint32_t k = 0; k < stencil.count; ++k) stencil.nodes[k] += placed_.member->first_shift;
        return stencil;
    }

    void add_of_elastic(NearPoint near, std::uint32_t solid) {
        const Collider& other = search_.solids_[solid];
        if (near.stencil.count < 3 && !is_flat_and_steady(other))
            near = foreseen(near, other,
                            (velocity_of(near) - other.velocity_at(near.point)) * interval_.duration(),
                            proxy_.thickness / 2);
        near.stencil = in_island(near.stencil);
        found_.of_elastic.push_back({near, solid, is_body(solid) && carries_nodes(solid)});
    }

    void sort(const NearPoint& near, std::uint32_t solid) {
        double free_weight = 0;
        for (std::uint32_t k = 0; k < near.stencil.count; ++k)
            free_weight +=
                near.stencil.weights[k] * static_cast<float>(proxy_.is_free[near.stencil.nodes[k]]);
        if (free_weight < collision::least_free_weight) return add_held(near, solid);

        double room = infinity;
        for (const Pair& other : pairs_) {
            if (!is_body(min(solid, other.solid))) break;
            if (other.solid != solid) room = min(room, add_squeeze(near, solid, other));
        }
        is_body(solid) ? add_with_body(near, solid, room) : add_with_collider(near, solid);
    }

    Contact contact_at(const NearPoint& near, std::uint32_t solid, double wanted) const {
        Contact contact{.stencil = in_island(near.stencil),
                        .normal = near.normal.as<float>(),
                        .friction = static_cast<float>(friction_on(solid))};
        contact.keep_apart(near.distance, wanted, interval_);
        return contact;
    }

    void add_with_collider(const NearPoint& near, std::uint32_t solid) {
        Contact& contact = found_.with_colliders.emplace_back(contact_at(near, solid, proxy_.thickness));
        contact.move_with(search_.solids_[solid], near.point - near.normal * near.distance, interval_);
    }

    /// `room` is the m that the point can give way before another solid stops it.
    void add_with_body(NearPoint near, std::uint32_t body, double room) {
        // A squeeze bears the body, and this contact must not fight it over a mismatch.
        const double wanted = proxy_.thickness - max(0.0, mismatch_share * proxy_.thickness - max(room, 0.0));
        const Collider& solid = search_.solids_[body];
        if (near.stencil.count < 3)
            near =
                foreseen(near, solid,
                         (velocity_of(near) - solid.velocity_at(near.point)) * interval_.duration(), wanted);
        const double let_in = max(0.0, let_in_share * proxy_.thickness - near.distance);
        found_.with_bodies.push_back(
            {contact_at(near, body, wanted), &bodies_[body], near.point - bodies_[body].center,
             static_cast<float>(let_in / interval_.substeps), rocker_at(near, body)});
    }

    /// There is none for a node, or beside a held one, toward which the point might move.
    std::optional<Rocker> rocker_at(const NearPoint& near, std::uint32_t body) const {
        const Collider& solid = search_.solids_[body];
        const double radius = collision::roundness(*solid.solid);
        if (near.stencil.count == 1 || radius == 0) return {};
        const SurfaceDistance seen = solid.distance_to(near.point);
        const Vec3 center = near.point - seen.normal * (seen.distance + radius);
        Rocker rocker{center - bodies_[body].center};
        for (std::uint32_t k = 0; k < near.stencil.count; ++k) {
            if (proxy_.is_free[near.stencil.nodes[k]] == 0) return {};
            rocker.corners[k] = proxy_.position[near.stencil.nodes[k]] - center;
        }
        return rocker;
    }

    Vec3 velocity_of(const NearPoint& near) const {
        Vec3 velocity;
        for (std::uint32_t k = 0; k < near.stencil.count; ++k)
            velocity += proxy_.velocity[near.stencil.nodes[k]] * double{near.stencil.weights[k]};
        return velocity;
    }

    /// The squeeze of a point that `solid` pushes against `other`.
    Squeeze squeeze_at(const NearPoint& near, std::uint32_t solid, std::uint32_t other) const {
        return {.solids = {min(solid, other), max(solid, other)},
                .point = near.point,
                .contact_point = near.point - near.normal * near.distance,
                .normal = solid < other ? -near.normal : near.normal,
                .separation = near.distance - proxy_.thickness,
                .thickness = proxy_.thickness,
                .friction = {friction_on(solid), friction_on(solid)},
                .velocity = velocity_of(near)};
    }

    /// Returns the m that the point can give way toward the other solid.
    double add_squeeze(const NearPoint& near, std::uint32_t solid, const Pair& other) {
        const Collider& backing = search_.solids_[other.solid];
        const double reach = reach_of(other);
        if (search_.solid_bounds_[other.solid].squared_distance_to(near.point) > square(reach))
            return infinity;
        const SurfaceDistance behind = backing.distance_to(near.point, reach);
        if (behind.distance > reach || !is_opposed({near.distance, near.normal}, behind)) return infinity;
        const double room =
            search_.layers_.is_piled(in_island(near.stencil)) ? 0 : behind.distance - proxy_.thickness;
        // A node is near both solids, and is taken once.
        if (other.solid < solid && near.stencil.count == 1) return room;

        // The proxy's points fall anywhere, and a wheel that rested on the nearest would be pushed aside.
        const Collider& own = search_.solids_[solid];
        const collision::Gap here{near.point,
                                  near.stencil.count == 1 ? SurfaceDistance{near.distance, near.normal}
                                                          : own.distance_to(near.point),
                                  behind};
        // A crest may face the other solid while the nearest part of its own solid does not.
        if (!is_opposed(here.near, here.far)) return room;
        std::optional<collision::Gap> narrow = narrowest(here, own, backing, proxy_.thickness / 2);
        if (narrow && !is_opposed(narrow->near, narrow->far)) narrow.reset();
        const auto& [point, front, back] = narrow ? *narrow : here;
        Squeeze squeeze = squeeze_at({near.stencil, point, front.normal, front.distance}, solid, other.solid);
        squeeze.point = near.point;
        squeeze.column = {near.point - here.near.normal * here.near.distance,
                          near.point - behind.normal * behind.distance};
        squeeze.separation -= (back.distance - proxy_.thickness) * dot(back.normal, front.normal);
        squeeze.friction[other.solid < solid ? 0 : 1] = friction_on(other.solid);
        squeeze.stencil = in_island(near.stencil);
        squeeze.can_bear = narrow.has_value();
        if (size_of(other.solid) < size_of(solid))
            squeeze.contact_point = point - back.normal * back.distance;
        found_.squeezes.push_back(squeeze);
        note_touch(other.solid);
        return room;
    }

    /// A held point is as good as a part of the body that it is attached to, or else of the world.
    void add_held(const NearPoint& near, std::uint32_t solid) {
        const std::span weights = std::span(near.stencil.weights).first(near.stencil.count);
        const std::uint32_t node =
            near.stencil.nodes[static_cast<std::size_t>(std::ranges::max_element(weights) - weights.begin())];
        const auto attachment = std::ranges::lower_bound(attachments_, node, {}, &Attachment::node);
        const bool is_attached = attachment != attachments_.end() && attachment->node == node;
        const std::uint32_t holder = is_attached ? bodies_.place_of(attachment->body) : no_index;
        if (holder == solid || !is_body(min(solid, holder))) return;
        found_.squeezes.emplace_back(squeeze_at(near, solid, holder)).can_bear =
            can_bear(proxy_, near, search_.solids_[solid]);
    }

    const SolidContacts& search_;
    std::span<Pair> pairs_;
    const PlacedTile& placed_;
    const Proxy& proxy_;
    std::span<const Attachment> attachments_;
    const Interval& interval_;
    BodyPaths& bodies_;
    Found& found_;
};

void SolidContacts::find(const Interval& interval, BodyPaths& bodies, std::span<const Shift> shifts,
                         NodeContacts& with_colliders, BodyContacts& with_bodies) {
    found_.resize(max(found_.size(), runs_.size()));
    parallel_for(runs_.size(), 2, [&](std::size_t run) {
        Found& found = found_[run];
        found.with_colliders.clear();
        found.with_bodies.clear();
        found.squeezes.clear();
        found.of_elastic.clear();
        found.touched.clear();
        Sorter(*this, runs_[run], interval, bodies, found).run();
    });
    with_colliders_.clear();
    squeezed_.clear();
    elastic_touches_.clear();
    for (std::size_t run = 0; run < runs_.size(); ++run) {
        const Found& found = found_[run];
        with_colliders_.insert(with_colliders_.end(), found.with_colliders.begin(),
                               found.with_colliders.end());
        for (const BodyContact& contact : found.with_bodies) with_bodies.add(contact, shifts);
        squeezed_.insert(squeezed_.end(), found.squeezes.begin(), found.squeezes.end());
        elastic_touches_.insert(elastic_touches_.end(), found.of_elastic.begin(), found.of_elastic.end());
        for (const std::uint32_t body : found.touched)
            bodies[body].note_touch(*tiles_[runs_[run].front().tile].member->proxy);
    }
    with_colliders.assign(with_colliders_, shifts);
    layers_.pad(squeezed_);
    squeezes_.resolve(squeezed_, interval, solids_, bodies, shifts, with_bodies);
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
