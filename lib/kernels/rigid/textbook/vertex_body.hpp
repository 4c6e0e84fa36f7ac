// One rigid body on its way through one step, with the vertices of it that touch a collider.
#pragma once

#include <functional>

#include "kernels/rigid/textbook/vertex_cloud.hpp"

namespace sim::rigid {

/// In world axes.
struct VertexContact {
    std::size_t collider = 0;
    Vec3 arm;               ///< r: m from the centre of mass to the vertex
    Vec3 normal;            ///< n: out of the collider
    double separation = 0;  ///< φ: m from the collider; negative inside it
    Vec3 surface_velocity;  ///< m/s of the collider there
    Surface surface;        ///< of the two together
};

class VertexBody {
public:
    VertexBody(const BodyKind& kind, const VertexCloud& cloud, BodyState& state, std::size_t index,
               std::span<const Collider> colliders, const Step& step);

    const BodyKind& kind() const { return kind_; }
    const Step& step() const { return step_; }
    double seconds_left() const { return seconds_left_; }

    /// Finds the vertices that are within `reach` of a collider, in the order of the colliders.
    void sense(double reach);
    std::span<const VertexContact> contacts() const { return contacts_; }
    /// m: at the last `sense`, no vertex was nearer than this to a collider.
    double clearance() const { return clearance_; }
    /// m/s: while the body flies, no vertex nears a collider faster than this.
    double top_speed() const;

    /// v + ω × r, relative to the collider.
    Vec3 velocity_of(const VertexContact& contact) const;
    /// K = 1/M − [r]× I⁻¹ [r]×: an impulse j at the arm r changes the velocity there by K j.
    Mat3 response_at(const Vec3& arm) const;
    /// 1/kg: dᵀ K d, for the unit vector d.
    double response_along(const Vec3& arm, const Vec3& direction) const;

    void apply_impulse(const Vec3& arm, const Vec3& impulse);
    void shift(const Vec3& offset) { state_.pose[index_].position += offset; }
    /// Free flight. Throws Divergence once a step has taken absurdly many.
    void fly(double seconds);

private:
    const BodyKind& kind_;
    const VertexCloud& cloud_;
    BodyState& state_;
    std::size_t index_;
    std::span<const Collider> colliders_;
    const Step& step_;
    double seconds_left_;
    int flights_ = 0;
    Mat3 inverse_inertia_;  ///< in world axes: R I₀⁻¹ Rᵀ
    std::vector<VertexContact> contacts_;
    double clearance_ = infinity;
};

/// Takes each body through each step with `advance`, which lets it fly until no time is left.
std::unique_ptr<Solver> make_vertex_solver(const Model& model, std::function<void(VertexBody&)> advance);

}  // namespace sim::rigid
