// Shape matching (Müller, Heidelberger, Teschner and Gross 2005). The vertices are particles that move and
// collide alone, to yᵢ. Then the rest shape rᵢ is fitted to them, and pulls them back:
//
//     c = Σ mᵢ yᵢ / Σ mᵢ       A = Σ mᵢ (yᵢ − c) rᵢᵀ = R S
//     xᵢ′ = yᵢ + α (c + R rᵢ − yᵢ)       vᵢ′ = (xᵢ′ − xᵢ) / h
//
// That alone dents a soft body where it is hit. To let the whole of it squash, R is blended by β with the
// best linear map, A (Σ mᵢ rᵢ rᵢᵀ)⁻¹, scaled to keep the volume.
#include <Eigen/LU>
#include <Eigen/SVD>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/topology.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/rigid/textbook/particle_contact.hpp"
#include "kernels/rigid/textbook/solvers.hpp"

namespace sim::rigid {
namespace {

/// The stiffness is α for a step this long. Substeps get the α of the same spring, so they leave it as soft.
constexpr double stiffness_time = 1.0 / 60;  // s
/// A substep is the time to cross the body at this speed, between these limits.
constexpr double crossing_speed = 400;                         // m/s
constexpr double shortest_match = 2e-5, longest_match = 1e-3;  // s
/// Nothing else takes the energy out of a soft body's wobble.
constexpr double wobble_damping = 5;  // 1/s

/// The vertices, and last a core inside that touches nothing. Vertices alone would be a hollow shell; the
/// core's mass and place give the body the solid's centre of mass, and about its inertia.
struct RestShape {
    RestShape(const BodyKind& kind, const VertexCloud& cloud) : offsets(cloud.offsets), shares(cloud.areas) {
        constexpr double most_on_surface = 0.9;
        const double area = std::accumulate(shares.begin(), shares.end(), 0.0);
        double shell_spread = 0;
        for (std::size_t i = 0; i < shares.size(); ++i)
            shell_spread += shares[i] / area * squared_length(offsets[i]);
        const double on_surface = min(trace(kind.inertia) / (2 * kind.mass) / shell_spread, most_on_surface);
        Vec3 moment;
        for (std::size_t i = 0; i < shares.size(); ++i) {
            shares[i] *= on_surface / area;
            moment += offsets[i] * shares[i];
        }
        offsets.push_back(moment / (on_surface - 1));
        shares.push_back(1 - on_surface);
        for (std::size_t i = 0; i < shares.size(); ++i) spread += outer(offsets[i], offsets[i]) * shares[i];
    }

    std::vector<Vec3> offsets;   ///< rᵢ, m
    std::vector<double> shares;  ///< mᵢ / Σ mᵢ
    Mat3 spread;                 ///< Σ mᵢ rᵢ rᵢᵀ / Σ mᵢ
};

/// R of A = R S: with A = U Σ Vᵀ it is U Vᵀ, unless that is a reflection.
Mat3 polar_rotation(const Mat3& a) {
    Eigen::Matrix3d matrix;
    matrix << a.x.x, a.x.y, a.x.z, a.y.x, a.y.y, a.y.z, a.z.x, a.z.y, a.z.z;
    if (!matrix.allFinite()) throw Divergence("a shape-matched body has left the range of numbers");
    const Eigen::JacobiSVD<Eigen::Matrix3d> svd(matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
    Eigen::Matrix3d u = svd.matrixU();
    if (u.determinant() * svd.matrixV().determinant() < 0) u.col(2) *= -1;
    const Eigen::Matrix3d r = u * svd.matrixV().transpose();
    return {{r(0, 0), r(0, 1), r(0, 2)}, {r(1, 0), r(1, 1), r(1, 2)}, {r(2, 0), r(2, 1), r(2, 2)}};
}

struct ShapeFit {
    Vec3 center;    ///< c
    Mat3 spread;    ///< A / Σ mᵢ
    Mat3 rotation;  ///< R
};

ShapeFit fit_shape(const RestShape& rest, std::span<const Vec3> points) {
    Vec3 center;
    Mat3 spread;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Vec3 weighted = (points[i] - points[0]) * rest.shares[i];  // any origin will do: Σ mᵢ rᵢ = 0
        center += weighted;
        spread += outer(weighted, rest.offsets[i]);
    }
    return {points[0] + center, spread, polar_rotation(spread)};
}

Mat3 goal_map(const RestShape& rest, const ShapeFit& fit, double linear_share) {
    // A body that is pressed almost flat has no volume to scale up.
    constexpr double least_volume = 0.1;
    if (linear_share == 0) return fit.rotation;
    const Mat3 linear = fit.spread * inverse(rest.spread);
    return mix(fit.rotation, linear * (1 / math::cbrt(max(determinant(linear), least_volume))), linear_share);
}

struct Particles {
    std::vector<Vec3> position;
    std::vector<Vec3> velocity;
};

void match_through_step(const BodyKind& kind, const RestShape& rest, const ShapeMatchingSettings& settings,
                        Particles& particles, std::span<const Collider> colliders, const Step& step,
                        double surface_speed) {
    const double substeps =
        std::ceil(step.duration / clamp(kind.size / crossing_speed, shortest_match, longest_match));
    const double h = step.duration / substeps;
    const double spring = settings.stiffness * square(h / stiffness_time);
    const double pull = spring / (1 - settings.stiffness + spring);
    ParticleContact contact(kind.surface, std::span(rest.shares).first(rest.shares.size() - 1), pull);
    std::vector<Collider> moved(colliders.size());
    auto& [position, velocity] = particles;
    std::vector<Vec3> alone(position.size());
    const Vec3 fall = step.gravity * h;
    for (std::uint64_t substep = 1; static_cast<double>(substep) <= substeps; ++substep) {
        for (std::size_t i = 0; i < alone.size(); ++i) alone[i] = position[i] + (velocity[i] + fall) * h;
        for (std::size_t i = 0; i < moved.size(); ++i)
            moved[i] = colliders[i].after(static_cast<double>(substep) * h);
        contact.correct(position, alone, moved, h, surface_speed * h);
        const ShapeFit fit = fit_shape(rest, alone);
        const Mat3 goal = goal_map(rest, fit, settings.linear_share);
        for (std::size_t i = 0; i < alone.size(); ++i) {
            const Vec3 matched = mix(alone[i], fit.center + goal * rest.offsets[i], pull);
            velocity[i] = (matched - position[i]) * (1 / h);
            position[i] = matched;
        }
    }
}

/// Between steps a body is its best rigid fit, which is what the rest of the scene sees and may change, plus
/// each particle's departure from that fit, in the body's axes.
class ShapeMatchingSolver final : public Solver {
public:
    ShapeMatchingSolver(const ShapeMatchingSettings& settings, const Model& model)
        : settings_(settings), bodies_(model.bodies), clouds_(make_vertex_clouds(model)) {
        for (std::size_t kind = 0; kind < clouds_.size(); ++kind)
            rests_.emplace_back(bodies_.kinds[kind], clouds_[kind]);
        for (const std::uint32_t kind : bodies_.kind_of) {
            first_particle_.push_back(dent_.size());
            dent_.resize(dent_.size() + rests_[kind].offsets.size());
        }
        wobble_.resize(dent_.size());
    }

    void step(BodyState& state, std::span<const Collider> colliders, const Step& step) override {
        parallel_for(bodies_.count(), 1, [&](std::size_t body) {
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
        });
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
    const Bodies& bodies_;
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
    return std::make_unique<ShapeMatchingSolver>(settings, model);
}

}  // namespace sim::rigid
