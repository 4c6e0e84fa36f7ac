#include "kernels/rigid/textbook/vertex_body.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/rigid/flight.hpp"
#include "kernels/rigid/textbook/each_body.hpp"

namespace sim::rigid {
namespace {

/// A hard impact takes some thousands.
constexpr int most_flights = 300'000;

class VertexSolver final : public Solver {
public:
    VertexSolver(const Model& model, std::function<void(VertexBody&)> advance)
        : bodies_(model.bodies), clouds_(make_vertex_clouds(model)), advance_(std::move(advance)) {}

    void step(BodyState& state, std::span<const Collider> colliders, const Step& step) override {
        step_each_body(bodies_.count(), [&](std::size_t index) {
            VertexBody body(bodies_[index], clouds_[bodies_.kind_of[index]], state, index, colliders, step);
            advance_(body);
            body.sense(0);
            state.penetration[index] = max(0.0, -body.clearance());
        });
    }

private:
    const Bodies& bodies_;
    std::vector<VertexCloud> clouds_;
    std::function<void(VertexBody&)> advance_;
};

}  // namespace

VertexBody::VertexBody(const BodyKind& kind, const VertexCloud& cloud, BodyState& state, std::size_t index,
                       std::span<const Collider> colliders, const Step& step)
    : kind_(kind),
      cloud_(cloud),
      state_(state),
      index_(index),
      colliders_(colliders),
      step_(step),
      seconds_left_(step.duration),
      inverse_inertia_(kind.inverse_inertia_at(state.pose[index].rotation)) {}

void VertexBody::sense(double reach) {
    contacts_.clear();
    clearance_ = infinity;
    const Mat3 turn = to_matrix(state_.pose[index_].rotation);
    const Vec3 center = state_.pose[index_].to_world(kind_.center);
    for (std::size_t index = 0; index < colliders_.size(); ++index) {
        const Collider collider = colliders_[index].after(step_.duration - seconds_left_);
        const auto may_touch = [&](const Bounds& bounds) {
            const double separation =
                collider.distance_to(center + turn * bounds.center()).distance - length(bounds.size()) / 2;
            if (separation > reach) clearance_ = min(clearance_, separation);
            return separation <= reach;
        };
        cloud_.tree.traverse(may_touch, [&](std::uint32_t vertex) {
            const Vec3 arm = turn * cloud_.offsets[vertex];
            const auto [separation, normal] = collider.distance_to(center + arm);
            clearance_ = min(clearance_, separation);
            if (separation >= reach) return;
            contacts_.push_back({index, arm, normal, separation, collider.velocity_at(center + arm),
                                 combine(kind_.surface, collider.surface)});
        });
    }
}

double VertexBody::top_speed() const {
    const double speed = length(state_.velocity[index_]) + length(step_.gravity) * seconds_left_;
    const Vec3 center = state_.pose[index_].to_world(kind_.center);
    return speed + length(state_.angular_velocity[index_]) * cloud_.radius +
           fastest_surface(colliders_, center, cloud_.radius + speed * seconds_left_);
}

Vec3 VertexBody::velocity_of(const VertexContact& contact) const {
    return state_.velocity[index_] + cross(state_.angular_velocity[index_], contact.arm) -
           contact.surface_velocity;
}

Mat3 VertexBody::response_at(const Vec3& arm) const {
    return Mat3::identity() * (1 / kind_.mass) - cross_matrix(arm) * inverse_inertia_ * cross_matrix(arm);
}

double VertexBody::response_along(const Vec3& arm, const Vec3& direction) const {
    const Vec3 lever = cross(arm, direction);
    return 1 / kind_.mass + dot(lever, inverse_inertia_ * lever);
}

void VertexBody::apply_impulse(const Vec3& arm, const Vec3& impulse) {
    state_.velocity[index_] += impulse / kind_.mass;
    state_.angular_velocity[index_] += inverse_inertia_ * cross(arm, impulse);
}

void VertexBody::fly(double seconds) {
    if (++flights_ > most_flights) {
        throw Divergence("a body needs more than " + std::to_string(most_flights) +
                         " substeps in one step: it is crushed or too fast, or rigid_solver.stiffness does "
                         "not suit its mass");
    }
    rigid::fly(kind_, state_, index_, step_.gravity, seconds);
    seconds_left_ -= seconds;
    inverse_inertia_ = kind_.inverse_inertia_at(state_.pose[index_].rotation);
}

std::unique_ptr<Solver> make_vertex_solver(const Model& model, std::function<void(VertexBody&)> advance) {
    return std::make_unique<VertexSolver>(model, std::move(advance));
}

}  // namespace sim::rigid
