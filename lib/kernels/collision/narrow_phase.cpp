#include "kernels/collision/narrow_phase.hpp"

#include <algorithm>
#include <array>
#include <cassert>

#include "kernels/collision/solid/seams.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::collision {
namespace {

// The shares here are of the smaller body's size. A manifold is reused until the surfaces have moved this
// far. That is less than the skin, so no new points can have met.
constexpr double reuse_share = 0.5 * skin_share;
/// Each reuse counts as this much motion at least, so that rounding in the separations cannot add up for
/// ever.
constexpr double ageing_share = reuse_share / 200;
/// A pair that moves farther than this in a step is followed to where it touches.
constexpr double fast_share = 0.1;
constexpr double arrived_share = 0.25 * skin_share;
/// A manifold's planes are trusted over this much motion.
constexpr double trusted_share = 0.5;

/// They are trusted over this much turning, in radians.
constexpr double trusted_turn = 0.4;

constexpr int most_advances = 200;
constexpr std::size_t most_manifolds = 8;

/// Returns a deforming collider as if all of it moved like its point that is nearest to the body.
SweptBody as_seen_from(const SweptBody& body, SweptBody collider) {
    collider.velocity += collider.deforming->deformation_velocity_at(body.center);
    return collider;
}

/// Lists the other colliders near the body of `pair`, which may hide a part of the pair's own.
void find_neighbors(const Pair& pair, std::span<const Pair> pairs, std::span<const SweptBody> swept_bodies,
                    std::vector<const SweptBody*>& found) {
    found.clear();
    if (!swept_bodies[pair.b].is_collider || swept_bodies[pair.b].shape->is_plane()) return;
    const std::span pairs_of_body(std::ranges::lower_bound(pairs, pair.a, {}, &Pair::a),
                                  std::ranges::upper_bound(pairs, pair.a, {}, &Pair::a));
    for (const Pair& other : pairs_of_body) {
        if (swept_bodies[other.b].is_collider && other.b != pair.b) found.push_back(&swept_bodies[other.b]);
    }
}

/// How two swept bodies move against each other in a step.
struct Encounter {
    double size;    ///< m, of the smaller
    double travel;  ///< m: the most that one surface moves past the other
    double margin;  ///< m of separation beyond which a contact point cannot matter
    /// Whether their bounding spheres stay farther apart than that.
    bool is_distant;
};

/// `fall` is the m that gravity may add to a way.
SIM_INLINE Encounter encounter_of(const SweptBody& a, const SweptBody& b, double duration, double fall) {
    const double size = min(a.shape->size, b.shape->size);
    const double speed = length(a.velocity - (b.is_collider ? b.velocity_at(a.center) : b.velocity));
    const double swing_of_b = b.is_collider ? a.shape->reach + speed * duration : b.shape->swing;
    const double travel = (speed + a.spin_rate * a.shape->swing + b.spin_rate * swing_of_b) * duration +
                          b.deformation_speed() * duration;
    // Either may be stopped by something else, so their own speeds count too.
    const double fastest = sqrt(max(squared_length(a.velocity), squared_length(b.velocity))) * duration;
    const double stride =
        max(min(max(travel, fastest), trusted_share * size), travel / (most_advances / 2.0));
    const double margin = stride + skin_share * size + fall;
    const double reach = b.is_collider ? infinity : a.shape->reach + b.shape->reach + margin + travel;
    return {size, travel, margin, squared_length(a.center - b.center) > square(reach)};
}

/// Finds the manifolds of two swept bodies for one step.
class SweptPair {
public:
    SweptPair(const Pair& pair, const SweptBody& a, const SweptBody& b, const Encounter& encounter,
              const Step& step)
        : pair_(pair),
          a_(a),
          b_(b),
          step_(step),
          size_(encounter.size),
          travel_(encounter.travel),
          margin_(encounter.margin) {}

    /// Keeps the old manifolds and returns true, unless the two have moved too far for that.
    bool reuse(std::span<const ContactKey> keys, std::span<const PersistentManifold> manifolds,
               ContactCache& cache) const {
        if (keys.empty() || a_.is_disturbed || b_.is_disturbed || (b_.is_collider && !b_.is_at_rest))
            return false;
        const double motion = a_.is_at_rest && b_.is_at_rest ? 0 : travel_ + ageing_share * size_;
        if (motion > 0 && manifolds.front().staleness + motion > reuse_share * size_) return false;
        for (std::size_t index = 0; index < keys.size(); ++index) {
            cache.keys.push_back(keys[index]);
            cache.manifolds.push_back(manifolds[index]);
            cache.manifolds.back().staleness += static_cast<float>(motion);
        }
        return true;
    }

    /// Returns into how many pieces the step should be cut for the new contacts to be trusted.
    /// `neighbors` are the other colliders near the body, if the second is one.
    double collide(std::span<const PersistentManifold> old, std::span<const SweptBody* const> neighbors,
                   std::vector<ContactPoint>& contacts, ContactCache& cache) {
        assert(!a_.is_collider && pair_.a < pair_.b);
        neighbors_ = neighbors;
        const bool is_convex = a_.shape->is_convex() && b_.shape->is_convex();
        advance(contacts);
        if (contacts.empty()) {
            if (!is_convex && travel_ < reuse_share * size_) {
                cache.keys.push_back({pair_, 0});
                cache.manifolds.push_back({.staleness = static_cast<float>(travel_)});
            }
            return 0;
        }
        const double pieces = pieces_needed(contacts, is_convex);
        const std::size_t first = cache.keys.size();
        for (std::span<ContactPoint> left = contacts;
             !left.empty() && cache.keys.size() < first + most_manifolds;) {
            add_contact(take_manifold(left, size_), cache);
        }
        for (const PersistentManifold& persistent : old) {
            transfer_warm_start(persistent, std::span(cache.keys).subspan(first),
                                std::span(cache.manifolds).subspan(first));
        }
        return pieces;
    }

private:
    void look(std::vector<ContactPoint>& contacts) const {
        contacts.clear();
        if (moment_ == 0) {
            find_contact_points(*a_.shape, a_.pose, *b_.shape, b_.pose, {margin_, size_}, contacts);
        } else {
            const double time = moment_ * step_.duration;
            find_contact_points(*a_.shape, a_.pose_after(time), *b_.shape, b_.pose_after(time),
                                {margin_, size_}, contacts);
        }
        if (!neighbors_.empty() && !contacts.empty()) {
            const auto placed = [&](const SweptBody& swept_body) {
                return PlacedShape{swept_body.shape, swept_body.pose_after(moment_ * step_.duration)};
            };
            std::vector<PlacedShape> around;
            for (const SweptBody* neighbor : neighbors_) around.push_back(placed(*neighbor));
            drop_hidden_contacts(placed(a_), placed(b_), around, {margin_, size_}, contacts);
        }
        for (ContactPoint& contact : contacts) {
            const Vec3 velocity =
                a_.velocity_at(contact.point - shift_of(a_)) - b_.velocity_at(contact.point - shift_of(b_));
            contact.closing = -dot(velocity, contact.normal) * step_.duration;
            if (b_.deforming == nullptr) continue;
            const double more = dot(unforeseen_velocity(contact), contact.normal) * step_.duration;
            contact.closing += more;
            contact.separation -= more * moment_;
        }
    }

    Vec3 shift_of(const SweptBody& swept_body) const {
        return swept_body.velocity * (moment_ * step_.duration);
    }

    /// Returns by how much the surface of a deforming collider is faster at a contact point than `b_` has it.
    Vec3 unforeseen_velocity(const ContactPoint& contact) const {
        const Vec3 point = contact.point - shift_of(b_);
        return b_.deforming->velocity_at(point) - b_.velocity_at(point);
    }

    /// Adds the rigid motion that is nearest to that at the points of a manifold.
    void add_unforeseen_motion(const Manifold& manifold, const Vec3& center,
                               PersistentManifold& persistent) const {
        const auto [middle, velocity, spin] = fit_rigid_motion(
            manifold, [&](const ContactPoint& contact) { return unforeseen_velocity(contact); },
            arrived_share * size_);
        persistent.surface_velocity += (velocity + cross(spin, center - middle)).as<float>();
        persistent.surface_spin += spin.as<float>();
    }

    /// Conservative advancement moves `moment_` on until the two touch, or are seen to miss each other, and
    /// leaves the contact points there. Whatever was not found is farther than the margin, so it cannot be
    /// reached before margin / travel of the step. A point that was found is reached at separation / closing.
    /// The least of these is safe to skip.
    void advance(std::vector<ContactPoint>& contacts) {
        look(contacts);
        if (travel_ <= fast_share * size_) return;
        for (int count = 0; count < most_advances; ++count) {
            double wait = margin_ / travel_;
            for (const ContactPoint& contact : contacts) {
                if (contact.separation <= arrived_share * size_) return;
                if (contact.separation < wait * contact.closing) wait = contact.separation / contact.closing;
            }
            if (moment_ + wait >= 1) return;
            moment_ += wait;
            look(contacts);
        }
    }

    double pieces_needed(std::span<const ContactPoint> contacts, bool is_convex) const {
        double travel = 0;
        bool meets = false;
        for (const ContactPoint& contact : contacts) {
            if (contact.separation > max(0.0, contact.closing * (1 - moment_)) + skin_share * size_) continue;
            meets = true;
            // Sliding along a convex surface brings nothing new, however fast.
            travel = max(travel, is_convex ? contact.closing : travel_);
        }
        if (!meets) return 0;
        const auto turn_of = [&](const SweptBody& swept_body) {
            return swept_body.shape->swing > 0 ? swept_body.spin_rate * step_.duration : 0;
        };
        return max(travel / (trusted_share * size_), max(turn_of(a_), turn_of(b_)) / trusted_turn);
    }

    void add_contact(const Manifold& manifold, ContactCache& cache) const {
        const Surface surface = combine(a_.surface, b_.surface);
        const Vec3 center = a_.center + shift_of(a_);
        cache.keys.push_back({pair_, manifold.count});
        PersistentManifold& persistent = cache.manifolds.emplace_back();
        persistent.normal = manifold.points[0]->normal.as<float>();
        persistent.friction = static_cast<float>(surface.friction);
        persistent.restitution = static_cast<float>(surface.restitution);
        persistent.rolling_resistance = static_cast<float>(rolling_resistance_of(surface, manifold.count));
        persistent.size = static_cast<float>(size_);
        persistent.spread =
            static_cast<float>(spread_of(manifold, {a_.shape, a_.pose}, {b_.shape, b_.pose}, size_));
        persistent.staleness = static_cast<float>(travel_);
        if (!b_.is_collider) {
            persistent.apart = (center - b_.center - shift_of(b_)).as<float>();
        } else if (!b_.is_at_rest) {
            persistent.surface_velocity = b_.velocity_at(center - shift_of(b_)).as<float>();
            persistent.surface_spin = b_.spin.as<float>();
            if (b_.deforming != nullptr) add_unforeseen_motion(manifold, center, persistent);
            persistent.staleness = persistent.size;  // the collider's velocity holds for this step alone
        }
        const bool rides = b_.is_collider ||
                           (travel_ > reuse_share * size_ && distance(a_.spin, b_.spin) < b_.spin_rate / 4);
        if (rides) persistent.surface_acceleration = cross(b_.spin, a_.velocity - b_.velocity).as<float>();
        for (std::size_t index = 0; index < manifold.count; ++index) {
            const ContactPoint& contact = *manifold.points[index];
            // The solver starts at the beginning of the step, and closes the separation at a steady rate.
            const double separation = contact.separation + max(contact.closing, 0.0) * moment_;
            persistent.points[index] = {(contact.point - center).as<float>(), static_cast<float>(separation)};
        }
    }

    Pair pair_;
    const SweptBody &a_, &b_;
    std::span<const SweptBody* const> neighbors_;
    const Step& step_;
    double size_, travel_, margin_;  ///< those of the Encounter
    double moment_ = 0;              ///< the share of the step at which the contact points are taken
};

}  // namespace

void transfer_warm_start(const PersistentManifold& old, std::span<const ContactKey> keys,
                         std::span<PersistentManifold> manifolds) {
    std::size_t match = manifolds.size();
    float best_likeness = 0;
    for (std::size_t index = 0; index < manifolds.size(); ++index) {
        float likeness = dot(old.normal, manifolds[index].normal) - 0.8F;
        if (manifolds.size() > 1)
            likeness /= 1 + 10 * distance(old.points[0].offset, manifolds[index].points[0].offset) / old.size;
        if (likeness <= best_likeness) continue;
        match = index;
        best_likeness = likeness;
    }
    if (match == manifolds.size()) return;
    PersistentManifold& persistent = manifolds[match];
    persistent.friction_force += old.friction_force;
    persistent.twist_torque += old.twist_torque;
    if (persistent.rolling_resistance > 0) persistent.rolling_torque += old.rolling_torque;
    for (std::size_t point = 0; point < most_points; ++point) {
        if (old.forces[point] == 0) continue;
        const auto used = std::span(persistent.points).first(keys[match].point_count);
        const auto nearest =
            std::ranges::min_element(used, {}, [&](const PersistentManifold::Point& candidate) {
                return squared_length(candidate.offset - old.points[point].offset);
            });
        persistent.forces[static_cast<std::size_t>(nearest - used.begin())] += old.forces[point];
    }
}

/// Goes through some pairs in their order, beside the contacts that they had before.
class NarrowPhase::Search {
public:
    Search(std::span<const SweptBody> swept_bodies, std::span<const Pair> pairs,
           std::span<const std::uint8_t> is_apart, const ContactCache& before, const Step& step, Block& block)
        : swept_bodies_(swept_bodies),
          pairs_(pairs),
          is_apart_(is_apart),
          before_(before),
          step_(step),
          fall_(length(step.gravity) * square(step.duration)),
          block_(block) {}

    void run(std::size_t begin, std::size_t end) {
        block_.cache.keys.clear();
        block_.cache.manifolds.clear();
        block_.subdivisions.clear();
        next_ = std::ranges::lower_bound(before_.keys, pairs_[begin], std::less(), &ContactKey::pair) -
                before_.keys.begin();
        // The encounters come first, in a loop whose loads and roots no unforeseeable branch waits for.
        std::array<Encounter, 32> encounters;
        for (std::size_t first = begin; first < end; first += encounters.size()) {
            const std::span<const Pair> some = pairs_.subspan(first, min(encounters.size(), end - first));
            for (std::size_t index = 0; index < some.size(); ++index) {
                encounters[index] = encounter_of(swept_bodies_[some[index].a], swept_bodies_[some[index].b],
                                                 step_.duration, fall_);
            }
            for (std::size_t index = 0; index < some.size(); ++index) take(some[index], encounters[index]);
        }
    }

private:
    bool is_left_out(std::uint32_t swept_body) const {
        return swept_body < is_apart_.size() && is_apart_[swept_body] != 0;
    }

    void take(const Pair& pair, const Encounter& encounter) {
        if (is_left_out(pair.a) || is_left_out(pair.b)) return;
        const SweptBody &a = swept_bodies_[pair.a], &b = swept_bodies_[pair.b];
        if (b.deforming == nullptr) return meet(pair, b, encounter);
        const SweptBody seen = as_seen_from(a, b);
        meet(pair, seen, encounter_of(a, seen, step_.duration, fall_));
    }

    SIM_INLINE void meet(const Pair& pair, const SweptBody& b, const Encounter& encounter) {
        const std::span<const ContactKey> keys = before_.keys;
        while (next_ < keys.size() && keys[next_].pair < pair) ++next_;
        const std::size_t first = next_;
        while (next_ < keys.size() && keys[next_].pair == pair) ++next_;
        const auto old = std::span(before_.manifolds).subspan(first, next_ - first);
        const SweptBody& a = swept_bodies_[pair.a];
        SweptPair swept_pair(pair, a, b, encounter, step_);
        if (swept_pair.reuse(keys.subspan(first, old.size()), old, block_.cache)) return;
        if (encounter.is_distant && a.shape->is_convex() && b.shape->is_convex()) return;
        find_neighbors(pair, pairs_, swept_bodies_, block_.neighbors);
        const double pieces = swept_pair.collide(old, block_.neighbors, block_.contacts, block_.cache);
        if (pieces > 1) block_.subdivisions.emplace_back(pair.a, pieces);
    }

    std::span<const SweptBody> swept_bodies_;
    std::span<const Pair> pairs_;
    std::span<const std::uint8_t> is_apart_;
    const ContactCache& before_;
    const Step& step_;
    double fall_;  ///< m that gravity may add to a way in the step
    Block& block_;
    std::size_t next_ = 0;  ///< the first of the old contacts that has not been passed
};

void NarrowPhase::find_contacts(std::span<const SweptBody> swept_bodies, const BroadPhase& broad_phase,
                                std::span<const std::uint8_t> is_apart, const ContactCache& before,
                                const Step& step, ContactCache& found) {
    assert(before.keys.size() == before.manifolds.size() && &before != &found);
    const std::span<const Pair> pairs = broad_phase.near_pairs();
    // The result does not depend on the blocks, and a single one is filled in place.
    const std::size_t grain =
        thread_count() == 1 ? pairs.size() + 1 : std::clamp<std::size_t>(pairs.size() / 64, 32, 512);
    const std::size_t block_count = (pairs.size() + grain - 1) / grain;
    blocks_.resize(max(blocks_.size(), block_count));
    if (block_count == 1) std::swap(found, blocks_.front().cache);
    parallel_blocks(pairs.size(), grain, [&](std::size_t begin, std::size_t end) {
        Search(swept_bodies, pairs, is_apart, before, step, blocks_[begin / grain]).run(begin, end);
    });

    std::size_t count = 0;
    subdivisions_.clear();
    for (Block& block : std::span(blocks_).first(block_count)) {
        block.start = count;
        count += block.cache.keys.size();
        subdivisions_.insert(subdivisions_.end(), block.subdivisions.begin(), block.subdivisions.end());
    }
    if (block_count == 1) return std::swap(found, blocks_.front().cache);
    found.keys.resize(count);
    found.manifolds.resize(count);
    parallel_for(block_count, 4, [&](std::size_t index) {
        const Block& block = blocks_[index];
        std::ranges::copy(block.cache.keys, found.keys.data() + block.start);
        std::ranges::copy(block.cache.manifolds, found.manifolds.data() + block.start);
    });
}

}  // namespace sim::collision
