// Shape matching (Müller, Heidelberger, Teschner and Gross 2005). The vertices are particles that move and
// collide alone, to yᵢ. Then the rest shape rᵢ is fitted to them, and pulls them back:
//
//     c = Σ mᵢ yᵢ / Σ mᵢ       A = Σ mᵢ (yᵢ − c) rᵢᵀ = R S
//     xᵢ′ = yᵢ + α (c + R rᵢ − yᵢ)       vᵢ′ = (xᵢ′ − xᵢ) / h
//
// That alone dents a soft body where it is hit. To let the whole of it squash, R is blended by β with the
// best linear map, A (Σ mᵢ rᵢ rᵢᵀ)⁻¹, scaled to keep the volume.
#include "kernels/rigid/textbook/shape_matching.hpp"

#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/math/dense.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/rigid/textbook/particle_contact.hpp"

namespace sim::rigid {
namespace {

/// The stiffness is α for a step this long. Substeps get the α of the same spring, so they leave it as soft.
constexpr double stiffness_time = 1.0 / 60;  // s
/// A substep is the time to cross the body at this speed, between these limits.
constexpr double crossing_speed = 400;                         // m/s
constexpr double shortest_match = 2e-5, longest_match = 1e-3;  // s

Mat3 goal_map(const RestShape& rest, const ShapeFit& fit, double linear_share) {
    // A body that is pressed almost flat has no volume to scale up.
    constexpr double least_volume = 0.1;
    if (linear_share == 0) return fit.rotation;
    const Mat3 linear = fit.spread * inverse(rest.spread);
    return mix(fit.rotation, linear * (1 / math::cbrt(max(determinant(linear), least_volume))), linear_share);
}

}  // namespace

RestShape::RestShape(const BodyKind& kind, const VertexCloud& cloud)
    : offsets(cloud.offsets), shares(cloud.areas) {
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

ShapeFit fit_shape(const RestShape& rest, std::span<const Vec3> points) {
    Vec3 center;
    Mat3 spread;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const Vec3 weighted = (points[i] - points[0]) * rest.shares[i];  // any origin will do: Σ mᵢ rᵢ = 0
        center += weighted;
        spread += outer(weighted, rest.offsets[i]);
    }
    if (!std::isfinite(length(spread.x) + length(spread.y) + length(spread.z)))
        throw Divergence("a shape-matched body has left the range of numbers");
    return {points[0] + center, spread, polar_rotation(spread)};
}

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

}  // namespace sim::rigid
