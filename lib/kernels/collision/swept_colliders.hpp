// The colliders through one step, as all islands share them. A collider's track gives it one velocity for
// each step. Where that has been changing steadily, the change is spread over the step here.
#pragma once

#include "kernels/collision/swept_body.hpp"
#include "kernels/core/state.hpp"
#include "kernels/core/step.hpp"

namespace sim::collision {

/// Returns a collider as a swept body. `shape` is its collision shape as it is now.
SweptBody swept_collider(const Collider& collider, const CollisionShape& shape);

/// Returns the size of the least body that a deforming collider may reach in the step, or infinity if it
/// reaches none or does not deform.
double least_size_near(const Collider& collider, std::span<const SweptBody> bodies, const Step& step);
/// Returns that size for each collider, without trying every pair.
std::vector<double> least_sizes_near(std::span<const Collider> colliders, std::span<const SweptBody> bodies,
                                     const Step& step);

class SweptColliders {
public:
    explicit SweptColliders(std::size_t count) : trends_(count), shapes_(count) {}

    /// Call once for each step, before `place`.
    void note_velocities(std::span<const Collider> colliders, double duration);
    /// Returns the collider through an interval that starts `delay` seconds into the step, on the way that
    /// `at` gives it through the whole step.
    Collider during(std::size_t index, const Collider& collider, double delay, double interval,
                    double step_duration) const;
    /// Places the colliders for a part of the step that starts `delay` seconds into it.
    void place(std::span<const Collider> colliders, double delay, const Step& part,
               std::span<const SweptBody> bodies);

    std::span<const Collider> colliders() const { return colliders_; }
    std::span<const SweptBody> swept_bodies() const { return swept_bodies_; }

    /// Returns a collider `seconds` into the part of the step. One that has been gaining speed steadily goes
    /// on doing so, and still ends where it should. In jerks from step to step it would shake off what it
    /// carries.
    SweptBody at(std::size_t index, double seconds) const;
    /// Returns the acceleration that this gain of speed adds, at a point that is `arm` from the collider's
    /// origin.
    Vec3 speeding_up(std::size_t index, const Vec3& arm) const {
        return trends_[index][0].rate + cross(trends_[index][1].rate, arm);
    }

    /// Visits, in no order, the colliders whose paths through the step may come into `region`.
    template <class Visit>
    void for_each_near(const Bounds& region, const Visit& visit) const {
        for (const std::uint32_t index : unbounded_) visit(index);
        tree_.for_each_near(region, [&](std::uint32_t item) {
            if (paths_[item].overlaps(region)) visit(bounded_[item]);
        });
    }

    void list_fields(const StateVisitor& visit) { visit("collider trends", trends_); }

private:
    /// A trend follows a velocity or a spin from step to step.
    struct Trend {
        using Scalar = double;
        Vec3 last, last_rate;
        Vec3 rate;  ///< it is zero unless two steps agree on it

        void note(const Vec3& value, double duration);
    };

    void update_tree(const Step& part);

    std::vector<std::array<Trend, 2>> trends_;  ///< the linear and the angular; these are state
    std::vector<Collider> colliders_;
    std::vector<ColliderShape> shapes_;
    std::vector<SweptBody> swept_bodies_;
    double duration_ = 0;
    std::vector<std::uint32_t> unbounded_, bounded_;
    std::vector<Bounds> paths_;  ///< the swept AABBs of the bounded ones
    Bvh tree_;
};

}  // namespace sim::collision
