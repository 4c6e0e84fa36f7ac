#include "kernels/rigid/collision/narrow_phase.hpp"

#include <algorithm>
#include <optional>

#include "kernels/parallel/parallel.hpp"
#include "kernels/rigid/collision/contact_area.hpp"

namespace sim::rigid {
namespace {

// Lengths, as shares of the smaller body's size.
/// A contact is reused until the surfaces have moved this far. Being less than the skin, none can have met.
constexpr double reuse_share = 0.5 * skin_share;
/// Each reuse counts as this much motion at least, so that rounding in the gaps cannot add up for ever.
constexpr double ageing_share = reuse_share / 200;
/// A pair that moves farther than this in a step is followed to where it touches.
constexpr double fast_share = 0.1;
constexpr double arrived_share = 0.25 * skin_share;
/// Contacts are trusted over this much motion.
constexpr double trusted_share = 0.5;

/// And over this much turning, in radians.
constexpr double trusted_turn = 0.4;

constexpr int most_advances = 200;
constexpr std::size_t most_patches = 8;

/// Gives the forces of an old contact to the new one that is most like it, each to the nearest point.
void hand_over(const Contact& old, std::span<const ContactKey> keys, std::span<Contact> patches) {
    std::size_t heir = patches.size();
    float best_likeness = 0;
    for (std::size_t index = 0; index < patches.size(); ++index) {
        float likeness = dot(old.normal, patches[index].normal) - 0.8F;
        if (patches.size() > 1)
            likeness /= 1 + 10 * distance(old.points[0].offset, patches[index].points[0].offset) / old.size;
        if (likeness <= best_likeness) continue;
        heir = index;
        best_likeness = likeness;
    }
    if (heir == patches.size()) return;
    Contact& contact = patches[heir];
    contact.friction_force += old.friction_force;
    contact.twist_torque += old.twist_torque;
    for (std::size_t point = 0; point < most_points; ++point) {
        if (old.forces[point] == 0) continue;
        const auto used = std::span(contact.points).first(keys[heir].point_count);
        const auto nearest = std::ranges::min_element(used, {}, [&](const Contact::Point& candidate) {
            return squared_length(candidate.offset - old.points[point].offset);
        });
        contact.forces[static_cast<std::size_t>(nearest - used.begin())] += old.forces[point];
    }
}

/// A collider that deforms, as if all of it moved like its point that is nearest to the body.
Mover as_seen_from(const Mover& body, Mover collider) {
    collider.velocity += collider.deforming->deformation_velocity_at(body.center);
    return collider;
}

/// The colliders near the body of `pair`, but for its own, which they may hide a part of.
void find_neighbors(const Pair& pair, std::span<const Pair> pairs, std::span<const Mover> movers,
                    std::vector<const Mover*>& found) {
    found.clear();
    if (!movers[pair.b].is_collider || movers[pair.b].form->is_plane()) return;
    const std::span pairs_of_body(std::ranges::lower_bound(pairs, pair.a, {}, &Pair::a),
                                  std::ranges::upper_bound(pairs, pair.a, {}, &Pair::a));
    for (const Pair& other : pairs_of_body) {
        if (movers[other.b].is_collider && other.b != pair.b) found.push_back(&movers[other.b]);
    }
}

/// Two movers during one step.
class Encounter {
public:
    Encounter(const Pair& pair, std::span<const Mover> movers, const Mover& second, const Step& step)
        : pair_(pair), a_(movers[pair.a]), b_(second), step_(step), size_(min(a_.form->size, b_.form->size)) {
        const Vec3 relative = a_.velocity - (b_.is_collider ? b_.velocity_at(a_.center) : b_.velocity);
        const double swing_of_b =
            b_.is_collider ? a_.form->reach + length(relative) * step.duration : b_.form->swing;
        travel_ =
            (length(relative) + a_.spin_rate * a_.form->swing + b_.spin_rate * swing_of_b) * step.duration;
        travel_ += b_.deformation_speed() * step.duration;
    }

    /// Keeps the old contacts, unless the two have moved too far for that.
    bool reuse(std::span<const ContactKey> keys, std::span<const Contact> patches, Contacts& contacts) const {
        if (keys.empty() || a_.is_disturbed || b_.is_disturbed || (b_.is_collider && !b_.is_at_rest))
            return false;
        const double motion = a_.is_at_rest && b_.is_at_rest ? 0 : travel_ + ageing_share * size_;
        if (motion > 0 && patches.front().staleness + motion > reuse_share * size_) return false;
        for (std::size_t index = 0; index < keys.size(); ++index) {
            contacts.keys.push_back(keys[index]);
            contacts.patches.push_back(patches[index]);
            contacts.patches.back().staleness += static_cast<float>(motion);
        }
        return true;
    }

    /// Returns into how many pieces the step should be cut for the new contacts to be trusted.
    /// `neighbors` are the other colliders near the body, if the second is one.
    double collide(std::span<const Contact> old, std::span<const Mover* const> neighbors,
                   std::vector<Touch>& touches, Contacts& contacts) {
        neighbors_ = neighbors;
        const bool is_convex = a_.form->is_convex() && b_.form->is_convex();
        advance(touches);
        if (touches.empty()) {
            if (!is_convex && travel_ < reuse_share * size_) {
                contacts.keys.push_back({pair_, 0});
                contacts.patches.push_back({.staleness = static_cast<float>(travel_)});
            }
            return 0;
        }
        const double pieces = pieces_needed(touches, is_convex);
        const std::size_t first = contacts.keys.size();
        for (std::span<Touch> left = touches; !left.empty() && contacts.keys.size() < first + most_patches;) {
            add_contact(take_manifold(left, size_), contacts);
        }
        for (const Contact& contact : old) {
            hand_over(contact, std::span(contacts.keys).subspan(first),
                      std::span(contacts.patches).subspan(first));
        }
        return pieces;
    }

private:
    void look(double margin, std::vector<Touch>& touches) const {
        touches.clear();
        if (moment_ == 0) {
            find_touches(*a_.form, a_.pose, *b_.form, b_.pose, {margin, size_}, touches);
        } else {
            const double time = moment_ * step_.duration;
            find_touches(*a_.form, a_.pose_after(time), *b_.form, b_.pose_after(time), {margin, size_},
                         touches);
        }
        if (!neighbors_.empty() && !touches.empty()) {
            const auto placed = [&](const Mover& mover) {
                return PlacedForm{mover.form, mover.pose_after(moment_ * step_.duration)};
            };
            std::vector<PlacedForm> around;
            for (const Mover* neighbor : neighbors_) around.push_back(placed(*neighbor));
            drop_hidden_touches(placed(a_), placed(b_), around, {margin, size_}, touches);
        }
        for (Touch& touch : touches) {
            const Vec3 velocity =
                a_.velocity_at(touch.point - shift_of(a_)) - b_.velocity_at(touch.point - shift_of(b_));
            touch.closing = -dot(velocity, touch.normal) * step_.duration;
            if (b_.deforming == nullptr) continue;
            const double more = dot(unforeseen_velocity(touch), touch.normal) * step_.duration;
            touch.closing += more;
            touch.gap -= more * moment_;
        }
    }

    Vec3 shift_of(const Mover& mover) const { return mover.velocity * (moment_ * step_.duration); }

    /// m/s by which the surface of a deforming collider is faster at a touch than `b_` has it.
    Vec3 unforeseen_velocity(const Touch& touch) const {
        const Vec3 point = touch.point - shift_of(b_);
        return b_.deforming->velocity_at(point) - b_.velocity_at(point);
    }

    /// Adds the rigid motion that is nearest to that at the points of a patch.
    void add_unforeseen_motion(const Manifold& manifold, const Vec3& center, Contact& contact) const {
        const auto touches = std::span(manifold.touches).first(manifold.count);
        Vec3 middle, velocity, moment;
        for (const Touch* touch : touches) middle += touch->point / static_cast<double>(touches.size());
        Mat3 inertia =
            Mat3::identity() * square(arrived_share * size_);  // points in a line leave a spin open
        for (const Touch* touch : touches) {
            const Vec3 arm = touch->point - middle, own = unforeseen_velocity(*touch);
            velocity += own / static_cast<double>(touches.size());
            moment += cross(arm, own);
            inertia += Mat3::identity() * squared_length(arm) - outer(arm, arm);
        }
        const Vec3 spin = inverse(inertia) * moment;
        contact.surface_velocity += (velocity + cross(spin, center - middle)).as<float>();
        contact.surface_spin += spin.as<float>();
    }

    /// m: touches with a wider gap cannot matter.
    double widest_gap() const {
        // Either may be stopped by something else, so their own speeds count too.
        const double fastest =
            sqrt(max(squared_length(a_.velocity), squared_length(b_.velocity))) * step_.duration;
        const double stride =
            max(min(max(travel_, fastest), trusted_share * size_), travel_ / (most_advances / 2.0));
        return stride + skin_share * size_ + length(step_.gravity) * square(step_.duration);
    }

    /// Moves `moment_` on until the two touch, or are seen to miss each other, and gives the touches there.
    void advance(std::vector<Touch>& touches) {
        const double margin = widest_gap();
        look(margin, touches);
        if (travel_ <= fast_share * size_) return;
        for (int count = 0; count < most_advances; ++count) {
            double wait = margin / travel_;
            for (const Touch& touch : touches) {
                if (touch.gap <= arrived_share * size_) return;
                if (touch.gap < wait * touch.closing) wait = touch.gap / touch.closing;
            }
            if (moment_ + wait >= 1) return;
            moment_ += wait;
            look(margin, touches);
        }
    }

    double pieces_needed(std::span<const Touch> touches, bool is_convex) const {
        double travel = 0;
        bool meets = false;
        for (const Touch& touch : touches) {
            if (touch.gap > max(0.0, touch.closing * (1 - moment_)) + skin_share * size_) continue;
            meets = true;
            // Sliding along a convex surface brings nothing new, however fast.
            travel = max(travel, is_convex ? touch.closing : travel_);
        }
        if (!meets) return 0;
        const auto turn_of = [&](const Mover& mover) {
            return mover.form->swing > 0 ? mover.spin_rate * step_.duration : 0;
        };
        return max(travel / (trusted_share * size_), max(turn_of(a_), turn_of(b_)) / trusted_turn);
    }

    void add_contact(const Manifold& manifold, Contacts& contacts) const {
        const Surface surface = combine(a_.surface, b_.surface);
        const Vec3 center = a_.center + shift_of(a_);
        contacts.keys.push_back({pair_, manifold.count});
        Contact& contact = contacts.patches.emplace_back();
        contact.normal = manifold.touches[0]->normal.as<float>();
        contact.friction = static_cast<float>(surface.friction);
        contact.restitution = static_cast<float>(surface.restitution);
        contact.size = static_cast<float>(size_);
        contact.spread =
            static_cast<float>(spread_of(manifold, {a_.form, a_.pose}, {b_.form, b_.pose}, size_));
        contact.staleness = static_cast<float>(travel_);
        if (!b_.is_collider) {
            contact.apart = (center - b_.center - shift_of(b_)).as<float>();
        } else if (!b_.is_at_rest) {
            contact.surface_velocity = b_.velocity_at(center - shift_of(b_)).as<float>();
            contact.surface_spin = b_.spin.as<float>();
            if (b_.deforming != nullptr) add_unforeseen_motion(manifold, center, contact);
            contact.staleness = contact.size;  // the collider's velocity holds for this step alone
        }
        const bool rides = b_.is_collider ||
                           (travel_ > reuse_share * size_ && distance(a_.spin, b_.spin) < b_.spin_rate / 4);
        if (rides) contact.surface_acceleration = cross(b_.spin, a_.velocity - b_.velocity).as<float>();
        for (std::size_t index = 0; index < manifold.count; ++index) {
            const Touch& touch = *manifold.touches[index];
            // The solver starts at the beginning of the step, and closes the gap at a steady rate.
            const double gap = touch.gap + max(touch.closing, 0.0) * moment_;
            contact.points[index] = {(touch.point - center).as<float>(), static_cast<float>(gap)};
        }
    }

    Pair pair_;
    const Mover &a_, &b_;
    std::span<const Mover* const> neighbors_;
    const Step& step_;
    double size_;
    double travel_ = 0;  ///< m: the most that one surface moves past the other in the step
    double moment_ = 0;  ///< the share of the step at which the touches are taken
};

}  // namespace

void NarrowPhase::find_contacts(std::span<const Mover> movers, const BroadPhase& broad_phase,
                                std::span<const std::uint8_t> is_apart, const Contacts& before,
                                const Step& step, Contacts& found) {
    const std::span<const Pair> pairs = broad_phase.near_pairs();
    const auto is_left_out = [&](std::uint32_t mover) {
        return mover < is_apart.size() && is_apart[mover] != 0;
    };
    const std::size_t grain = std::clamp<std::size_t>(pairs.size() / 64, 32, 512);
    const std::size_t block_count = (pairs.size() + grain - 1) / grain;
    blocks_.resize(max(blocks_.size(), block_count));
    parallel_blocks(pairs.size(), grain, [&](std::size_t begin, std::size_t end) {
        Block& block = blocks_[begin / grain];
        block.contacts.keys.clear();
        block.contacts.patches.clear();
        block.hasty.clear();
        const auto is_earlier = [](const ContactKey& key, const Pair& pair) { return key.pair < pair; };
        auto next = std::lower_bound(before.keys.begin(), before.keys.end(), pairs[begin], is_earlier);
        for (const Pair& pair : pairs.subspan(begin, end - begin)) {
            if (is_left_out(pair.a) || is_left_out(pair.b)) continue;
            while (next != before.keys.end() && next->pair < pair) ++next;
            const auto first = next;
            while (next != before.keys.end() && next->pair == pair) ++next;
            const std::span<const ContactKey> keys(first, next);
            const auto old = std::span(before.patches)
                                 .subspan(static_cast<std::size_t>(first - before.keys.begin()), keys.size());
            std::optional<Mover> seen;
            if (movers[pair.b].deforming != nullptr) seen = as_seen_from(movers[pair.a], movers[pair.b]);
            Encounter encounter(pair, movers, seen ? *seen : movers[pair.b], step);
            if (encounter.reuse(keys, old, block.contacts)) continue;
            find_neighbors(pair, pairs, movers, block.neighbors);
            const double pieces = encounter.collide(old, block.neighbors, block.touches, block.contacts);
            if (pieces > 1) block.hasty.emplace_back(pair.a, pieces);
        }
    });

    std::size_t count = 0;
    hasty_.clear();
    for (Block& block : std::span(blocks_).first(block_count)) {
        block.start = count;
        count += block.contacts.keys.size();
        hasty_.insert(hasty_.end(), block.hasty.begin(), block.hasty.end());
    }
    found.keys.resize(count);
    found.patches.resize(count);
    parallel_for(block_count, 4, [&](std::size_t index) {
        const Block& block = blocks_[index];
        std::ranges::copy(block.contacts.keys, found.keys.data() + block.start);
        std::ranges::copy(block.contacts.patches, found.patches.data() + block.start);
    });
}

}  // namespace sim::rigid
