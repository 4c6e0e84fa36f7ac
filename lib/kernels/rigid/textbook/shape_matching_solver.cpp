// Shape-matched bodies as the rest of a scene sees them.
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/rigid/textbook/shape_matching.hpp"
#include "kernels/rigid/textbook/solvers.hpp"
#include "kernels/rigid/textbook/textbook_solver.hpp"

namespace sim::rigid {
namespace {

/// Nothing else takes the energy out of a soft body's wobble.
constexpr double wobble_damping = 5;  // 1/s

/// Between steps a body is its best rigid fit, which is what the rest of the scene sees and may change, plus
/// each particle's departure from that fit, in the body's axes.
class ShapeMatchingSolver final : public TextbookSolver {
public:
    ShapeMatchingSolver(const ShapeMatchingSettings& settings, const Model& model,
                        std::vector<VertexCloud> clouds)
        : TextbookSolver(model.bodies), settings_(settings), clouds_(std::move(clouds)) {
        for (std::size_t kind = 0; kind < clouds_.size(); ++kind)
            rests_.emplace_back(bodies_.kinds[kind], clouds_[kind]);
        for (const std::uint32_t kind : bodies_.kind_of) {
            first_particle_.push_back(dent_.size());
            dent_.resize(dent_.size() + rests_[kind].offsets.size());
        }
        wobble_.resize(dent_.size());
    }

    std::unique_ptr<Solver> copy_for(const Model& model, const Selection& selection) const override {
        auto copy = std::make_unique<ShapeMatchingSolver>(settings_, model, selection.of_kinds(clouds_));
        for (std::size_t index = 0; index < selection.bodies.size(); ++index)
            copy->take_particles(index, *this, selection.bodies[index]);
        return copy;
    }

    void take_over(std::span<const Copy> copies) override {
        for (const auto& [solver, selection] : copies) {
            for (std::size_t index = 0; index < selection.bodies.size(); ++index)
                take_particles(selection.bodies[index], static_cast<const ShapeMatchingSolver&>(solver),
                               index);
        }
    }

    void list_fields(const StateVisitor& visit) override {
        visit("dent", dent_);
        visit("wobble", wobble_);
    }

    void deform(std::size_t body, std::span<Vec3> vertices) const override {
        const std::vector<std::uint32_t>& particle_of = clouds_[bodies_.kind_of[body]].of_mesh_vertex;
        for (std::size_t i = 0; i < vertices.size(); ++i) {
            if (particle_of[i] != no_index) vertices[i] += dent_[first_particle_[body] + particle_of[i]];
        }
    }

private:
    const RestShape& rest_of(std::size_t body) const { return rests_[bodies_.kind_of[body]]; }

    void take_particles(std::size_t body, const ShapeMatchingSolver& source, std::size_t source_body) {
        for (std::size_t i = 0; i < rest_of(body).offsets.size(); ++i) {
            dent_[first_particle_[body] + i] = source.dent_[source.first_particle_[source_body] + i];
            wobble_[first_particle_[body] + i] = source.wobble_[source.first_particle_[source_body] + i];
        }
    }

    void step_body(BodyState& state, std::size_t body, std::span<const Collider> colliders,
                   const Step& step) override {
        const BodyKind& kind = bodies_[body];
        const double reach =
            2 * clouds_[bodies_.kind_of[body]].radius + length(state.velocity[body]) * step.duration;
        const double surface_speed =
            fastest_surface(colliders, state.pose[body].to_world(kind.center), reach);
        Particles particles = unpack(state, body, step.duration);
        match_through_step(kind, rest_of(body), settings_, particles, colliders, step, surface_speed);
        pack(particles, state, body);
        state.penetration[body] = deepest_particle(
            std::span(particles.position).first(particles.position.size() - 1), colliders, step.duration);
    }

    /// With the damping of the coming `seconds` applied.
    Particles unpack(const BodyState& state, std::size_t body, double seconds) const {
        const BodyKind& kind = bodies_[body];
        const Mat3 rotation = to_matrix(state.pose[body].rotation);
        const Vec3 center = state.pose[body].to_world(kind.center);
        const Vec3 velocity = state.velocity[body] * math::exp(-kind.linear_damping * seconds);
        const Vec3 spin = state.angular_velocity[body] * math::exp(-kind.angular_damping * seconds);
        const double kept_wobble = math::exp(-wobble_damping * seconds);
        Particles particles;
        std::size_t particle = first_particle_[body];
        for (const Vec3& offset : rest_of(body).offsets) {
            const Vec3 arm = rotation * (offset + dent_[particle]);
            particles.position.push_back(center + arm);
            particles.velocity.push_back(velocity + cross(spin, arm) +
                                         rotation * wobble_[particle++] * kept_wobble);
        }
        return particles;
    }

    void pack(const Particles& particles, BodyState& state, std::size_t body) {
        const RestShape& rest = rest_of(body);
        const auto [center, spread, rotation] = fit_shape(rest, particles.position);
        Vec3 velocity, angular_momentum;
        Mat3 inertia;
        for (std::size_t i = 0; i < rest.shares.size(); ++i) {
            const Vec3 arm = particles.position[i] - center;
            velocity += particles.velocity[i] * rest.shares[i];
            angular_momentum += cross(arm, particles.velocity[i]) * rest.shares[i];
            inertia += (Mat3::identity() * squared_length(arm) - outer(arm, arm)) * rest.shares[i];
        }
        const Vec3 spin = inverse(inertia) * angular_momentum;
        for (std::size_t i = 0; i < rest.shares.size(); ++i) {
            const Vec3 arm = particles.position[i] - center;
            dent_[first_particle_[body] + i] = arm * rotation - rest.offsets[i];
            wobble_[first_particle_[body] + i] =
                (particles.velocity[i] - velocity - cross(spin, arm)) * rotation;
        }
        const Quat turn = normalized(from_matrix(rotation));
        state.pose[body] = {center - rotate(turn, bodies_[body].center),
                            dot(turn, state.pose[body].rotation) < 0 ? turn * -1.0 : turn};
        state.velocity[body] = velocity;
        state.angular_velocity[body] = spin;
    }

    ShapeMatchingSettings settings_;

    std::vector<VertexCloud> clouds_;
    std::vector<RestShape> rests_;
    std::vector<std::size_t> first_particle_;  ///< of each body
    std::vector<Vec3> dent_;                   ///< m
    std::vector<Vec3> wobble_;                 ///< m/s
};

}  // namespace

std::unique_ptr<Solver> solver_for(const ShapeMatchingSettings& settings, const Model& model,
                                   const BodyState& /*start*/, std::span<const Collider> colliders) {
    require_solid_colliders(colliders);
    return std::make_unique<ShapeMatchingSolver>(settings, model, make_vertex_clouds(model));
}

}  // namespace sim::rigid
