// The narrow phase of SolidContacts.
#include <algorithm>

#include "kernels/coupling/solid_contacts.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::coupling {
namespace {

using collision::NearPoint;
using collision::Proxy;

/// Two solids squeeze a point if the cosine between their normals is below this. A wider wedge would push it
/// out.
constexpr double opposed_cosine = -0.8;

bool is_opposed(const SurfaceDistance& one, const SurfaceDistance& other) {
    return dot(one.normal, other.normal) <= opposed_cosine;
}

}  // namespace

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

}  // namespace sim::coupling
