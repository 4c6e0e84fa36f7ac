#include "kernels/rigid/textbook/vertex_body.hpp"

#include <cassert>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/rigid/flight.hpp"
#include "kernels/rigid/textbook/textbook_solver.hpp"

namespace sim::rigid {
namespace {

/// A hard impact takes some thousands.
constexpr int most_flights = 300'000;

class VertexSolver final : public TextbookSolver {
public:
    VertexSolver(const Model& model, std::vector<VertexCloud> clouds,
                 std::function<void(VertexBody&)> advance)
        : TextbookSolver(model.bodies), clouds_(std::move(clouds)), advance_(std::move(advance)) {}

    std::unique_ptr<Solver> copy_for(const Model& model, const Selection& selection) const override {
        return std::make_unique<VertexSolver>(model, selection.of_kinds(clouds_), advance_);
    }

private:
    void step_body(BodyState& state, std::size_t index, std::span<const Collider> colliders,
                   const Step& step) override {
        VertexBody body(bodies_[index], clouds_[bodies_.kind_of[index]], state, index, colliders, step);
        advance_(body);
        body.sense(0);
        state.penetration[index] = max(0.0, -body.clearance());
    }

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

Mat3 VertexBody::inverse_mass_at(const Vec3& arm) const {
    return Mat3::identity() * (1 / kind_.mass) - cross_matrix(arm) * inverse_inertia_ * cross_matrix(arm);
}

double VertexBody::inverse_mass_along(const Vec3& arm, const Vec3& direction) const {
    const Vec3 lever = cross(arm, direction);
    return 1 / kind_.mass + dot(lever, inverse_inertia_ * lever);
}

void VertexBody::apply_impulse(const Vec3& arm, const Vec3& impulse) {
    state_.velocity[index_] += impulse / kind_.mass;
    state_.angular_velocity[index_] += inverse_inertia_ * cross(arm, impulse);
}

void VertexBody::fly(double seconds) {
    assert(!(seconds > seconds_left_));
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
    return std::make_unique<VertexSolver>(model, make_vertex_clouds(model), std::move(advance));
}

VertexCloud::VertexCloud(const BodyKind& kind) {
    const Mesh mesh = tessellate(kind.solid->shape());
    const Grouping places = weld(mesh.vertices);
    std::vector<double> area_at(places.count());
    for (const Triangle& corners : mesh.triangles) {
        for (int k = 0; k < 3; ++k) {
            const Vec3& here = mesh.vertices[corners[k]];
            const Vec3 one = mesh.vertices[corners[(k + 1) % 3]] - here,
                       other = mesh.vertices[corners[(k + 2) % 3]] - here;
            const double twice = length(cross(one, other));
            area_at[places.group_of[corners[k]]] += twice / 2 * math::atan2(twice, dot(one, other)) / pi;
        }
    }
    std::vector<std::uint32_t> index_at(places.count(), no_index);
    std::vector<Bounds> bounds;
    for (std::size_t place = 0; place < places.count(); ++place) {
        if (area_at[place] == 0) continue;
        const Vec3 offset = mesh.vertices[places.first_of[place]] - kind.center;
        index_at[place] = static_cast<std::uint32_t>(offsets.size());
        offsets.push_back(offset);
        areas.push_back(area_at[place]);
        bounds.push_back({offset, offset});
        radius = max(radius, length(offset));
    }
    for (const std::uint32_t place : places.group_of) of_mesh_vertex.push_back(index_at[place]);
    tree = Bvh(bounds, 8);
}

std::vector<VertexCloud> make_vertex_clouds(const Model& model) {
    if (!model.joints.empty()) {
        throw InvalidSetting("", "this solver moves bodies against colliders only; joints need \"contact\"");
    }
    if (model.reports_contacts) {
        throw InvalidSetting("", "this solver keeps no list of contacts; writing them needs \"contact\"");
    }
    return {model.bodies.kinds.begin(), model.bodies.kinds.end()};
}

void require_solid_colliders(std::span<const Collider> colliders) {
    for (const Collider& collider : colliders) {
        if (collider.solid->surface() == nullptr || collider.solid->surface()->is_closed()) continue;
        throw InvalidSetting(
            "",
            "this solver acts on vertices that are inside a collider, and an open mesh or a grid "
            "has no inside; use \"contact\" or \"barrier\"");
    }
}

double fastest_surface(std::span<const Collider> colliders, const Vec3& center, double radius) {
    double fastest = 0;
    for (const Collider& collider : colliders) {
        if (!collider.is_moving()) continue;
        const double spin = length(collider.angular_velocity) * radius;
        fastest =
            max(fastest, length(collider.rigid_velocity_at(center)) + spin + collider.deformation_speed());
    }
    return fastest;
}

}  // namespace sim::rigid
