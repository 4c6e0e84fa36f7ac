// The colliders during one step, for all islands.
#pragma once

#include "kernels/collision/swept_body.hpp"
#include "kernels/core/state.hpp"
#include "kernels/core/step.hpp"

namespace sim::collision {

/// A collider as the search for contacts sees it. `shape` is of its shape as it is now.
SweptBody swept_collider(const Collider& collider, const CollisionShape& shape);

/// Whether a deforming collider may reach any of the bodies in the step, and the size of the least that it
/// may.
double least_size_near(const Collider& collider, std::span<const SweptBody> bodies, const Step& step);

class SweptColliders {
public:
    explicit SweptColliders(std::size_t count) : trends_(count), shapes_(count) {}

    /// Call once for each step, before `place`.
    void note_velocities(std::span<const Collider> colliders, double duration);
    /// For a part of the step that starts `delay` seconds into it.
    void place(std::span<const Collider> colliders, double delay, const Step& part,
               std::span<const SweptBody> bodies);

    std::span<const Collider> colliders() const { return colliders_; }
    std::span<const SweptBody> swept_bodies() const { return swept_bodies_; }

    /// A collider `seconds` into the part of the step. One that has been gaining speed steadily goes on doing
    /// so, and still ends where it should. In jerks from step to step it would shake off what it carries.
    SweptBody at(std::size_t index, double seconds) const;
    /// m/s² that this gain of speed adds, at a point that is `arm` from the collider's origin.
    Vec3 speeding_up(std::size_t index, const Vec3& arm) const {
        return trends_[index][0].rate + cross(trends_[index][1].rate, arm);
    }

    /// Visits, in no order, the colliders whose ways through the step may come into `region`.
    template <class Visit>
    void for_each_near(const Bounds& region, const Visit& visit) const {
        for (const std::uint32_t index : unbounded_) visit(index);
        tree_.for_each_near(region, [&](std::uint32_t item) {
            if (paths_[item].overlaps(region)) visit(bounded_[item]);
        });
    }

    void list_fields(const StateVisitor& visit) { visit("collider trends", trends_); }

private:
    /// Of a velocity or a spin, from step to step.
    struct Trend {
        using Scalar = double;
        Vec3 last, last_rate;
        Vec3 rate;  ///< zero unless two steps agree on it

        void note(const Vec3& value, double duration);
    };

    void update_tree(const Step& part);

    std::vector<std::array<Trend, 2>> trends_;  ///< linear and angular; this is state
    std::vector<Collider> colliders_;
    std::vector<ColliderShape> shapes_;
    std::vector<SweptBody> swept_bodies_;
    double duration_ = 0;
    std::vector<std::uint32_t> unbounded_, bounded_;
    std::vector<Bounds> paths_;  ///< of the bounded ones
    Bvh tree_;
};

}  // namespace sim::collision
