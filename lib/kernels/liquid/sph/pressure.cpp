#include "kernels/liquid/sph/pressure.hpp"

#include "kernels/core/errors.hpp"

namespace sim::liquid::sph {
namespace {

/// Of the Laplacian in the matrix. Less needs more iterations, and more slows the answer to a local squeeze.
constexpr float laplacian_share = 0.1F;
/// Keeps the matrix definite in a sealed tank.
constexpr float compliance = 1e-5F;
/// The share of the density's error that a substep removes. All of it would fling crowded particles out.
constexpr float correction_rate = 0.2F;
/// A particle that lacks less of the rest density than this is in the bulk.
constexpr float bulk_deficit = 0.02F;
/// Without some loss, a swelling would outlast its cause.
constexpr float swelling_kept = 0.9F;

/// The shares of its residual that a solve may leave. What a substep leaves, the next one takes up.
constexpr double tolerance_with_guess = 0.1, tolerance_from_nothing = 3e-3;
/// Root mean squares of a residual: one that is near the rounding, and the most that an impact may leave.
constexpr double least_residual = 1e-6, most_residual = 5e-3;
/// A solve from nothing takes about as many as the liquid is particles deep.
constexpr int most_pressure_iterations = 1000;
/// In Jacobi steps. Conjugate gradients seldom want a longer one.
constexpr float longest_step = 2;
/// The second solve takes an iteration for each such mean excess of density.
constexpr double excess_for_an_iteration = 5e-4;

/// By how much the density is too high. Particles enter at an inflow layer by layer, so the images there say
/// nothing about it.
float excess_density(const Stage& stage, std::size_t particle) {
    for (int side = 0; side < 6; ++side) {
        if (stage.sides.is_inflow(side) &&
            stage.sides.distance(side, stage.points.places()[particle].value) < support)
            return 0;
    }
    return stage.neighbors.densities[particle] - 1;
}

/// A particle at the surface may be compressed until it is nearly as dense as the bulk.
float allowance(float excess) { return correction_rate * min(excess + bulk_deficit, 0.0F); }

}  // namespace

void PressureSolver::find_kicks(const Stage& stage, Scalars& pressures) {
    stage.points.copy_to_images(pressures);
    sum_pressure_forces(stage.neighbors, pressures, kicks_);
    for (const Held& held : stage.held) kicks_[held.particle].value = {};
    if (!stage.contacts.has_carriers()) return;
    impulses_.assign(stage.boundary.carrier_count(), {});
    const double unit = stage.units.impulse();
    for (const Contact& contact : stage.contacts.all())
        contact.site.add(contact.gradient().as<double>() * (pressures[contact.particle] * unit), impulses_);
}

void PressureSolver::kick(const Stage& stage, float share, Rows& velocities) {
    stage.for_each_particle(
        [&](std::size_t index) { velocities[index].value += kicks_[index].value * share; });
    if (!stage.contacts.has_carriers()) return;
    for (coupling::Wrench& impulse : impulses_) impulse = impulse * share;
    stage.boundary.apply(impulses_);
}

void PressureSolver::find_response(const Stage& stage, Scalars& pressures, float smoothing) {
    find_kicks(stage, pressures);
    stage.points.reflect_changes(kicks_);
    sum_compression(stage.neighbors, kicks_, smoothing, responses_);
    if (!stage.contacts.has_carriers()) return;
    motions_.resize(impulses_.size());
    stage.boundary.respond(impulses_, motions_);
    const double unit = 1 / stage.units.speed();
    for (const Contact& contact : stage.contacts.all())
        responses_[contact.particle] -=
            static_cast<float>(dot(contact.gradient().as<double>(), contact.site.of(motions_)) * unit);
}

void PressureSolver::find_diagonal(const Stage& stage) {
    stage.for_each_particle([&](std::size_t index) {
        const VectorRow& gradient = stage.neighbors.gradients[index];
        // A lone particle has no diagonal, and would otherwise swamp the norm of the residual.
        inverse_diagonal_[index] =
            max(squared_length(gradient.value) + (1 + laplacian_share) * gradient.spare,
                kernel_scales().squared_gradients / 4);
    });
    for (const Contact& contact : stage.contacts.all())
        inverse_diagonal_[contact.particle] +=
            static_cast<float>(mobility_along(contact.site, contact.gradient().as<double>(), stage.boundary) *
                               stage.units.mass());
    stage.for_each_particle(
        [&](std::size_t index) { inverse_diagonal_[index] = 1 / inverse_diagonal_[index]; });
}

/// The change of a particle's pressure by a Jacobi step that keeps it from going negative.
float PressureSolver::jacobi_step(std::size_t particle) const {
    return max(inverse_diagonal_[particle] * residuals_[particle], -guesses_[particle] - changes_[particle]);
}

// Each direction is cut off where it would lead to a negative pressure, and no step goes beyond its end.
// While nothing is cut off, these are plain conjugate gradients.
void PressureSolver::descend(const Stage& stage, double share, int most_iterations) {
    double error = stage.sum([&](std::size_t index) {
        directions_[index] = 0;
        return jacobi_step(index) * residuals_[index];
    });
    if (!std::isfinite(error)) throw Divergence("its pressure is no longer finite");
    const auto count = static_cast<double>(stage.points.particle_count());
    const double goal =
        clamp(square(share) * error, square(least_residual) * count, square(most_residual) * count);
    float kept = 0;
    for (int iteration = 0; iteration < most_iterations && error > goal; ++iteration) {
        const double slope = stage.sum([&](std::size_t index) {
            directions_[index] = max(longest_step * jacobi_step(index) + kept * directions_[index],
                                     -guesses_[index] - changes_[index]);
            return directions_[index] * residuals_[index];
        });
        find_response(stage, directions_, laplacian_share);
        const double curvature = -stage.sum([&](std::size_t index) {
            responses_[index] -= compliance * directions_[index];
            return directions_[index] * responses_[index];
        });
        if (!(curvature > 0)) break;
        const auto step = static_cast<float>(clamp(slope / curvature, 0.0, 1.0));
        const Vec2 sums = stage.sum<Vec2>([&](std::size_t index) {
            changes_[index] = max(changes_[index] + step * directions_[index], -guesses_[index]);
            residuals_[index] += step * responses_[index];
            const float next = jacobi_step(index);
            return Vec2{next * residuals_[index], next * responses_[index]};
        });
        error = sums.x;
        kept = step > 0 ? static_cast<float>(max(longest_step * sums.y / curvature, 0.0)) : 0;
    }
}

/// Zero if it is on its way there, which the steps come to only by and by.
float PressureSolver::pressure_of(std::size_t particle) const {
    const float pressure = guesses_[particle] + changes_[particle];
    return pressure + inverse_diagonal_[particle] * residuals_[particle] > 0 ? pressure : 0;
}

void PressureSolver::begin(const Stage& stage, Rows& velocities) {
    for (Scalars* field :
         {&guesses_, &changes_, &wanted_, &residuals_, &directions_, &responses_, &inverse_diagonal_})
        stage.points.fit(*field);
    stage.points.fit(kicks_);
    find_diagonal(stage);
    stage.points.reflect_velocities(velocities);
    sum_compression(stage.neighbors, velocities, 0, wanted_);
    for (const Contact& contact : stage.contacts.all())
        wanted_[contact.particle] -= dot(contact.gradient(), stage.velocity_of(contact));
    stage.for_each_particle([&](std::size_t index) {
        residuals_[index] = wanted_[index] += allowance(excess_density(stage, index));
        guesses_[index] = changes_[index] = 0;
    });
}

// The pressure of an impact is gone in the next substep. So no more of the guess is taken than would leave
// the kinetic energy as it is.
void PressureSolver::take_guess(const Stage& stage, Scalars& guesses, Rows& velocities) {
    find_response(stage, guesses, 0);
    const double curvature =
        -stage.sum([&](std::size_t index) { return guesses[index] * responses_[index]; });
    const double help = stage.sum([&](std::size_t index) {
        return guesses[index] * (wanted_[index] - allowance(excess_density(stage, index)));
    });
    const auto share = static_cast<float>(curvature > 0 ? clamp(2 * help / curvature, 0.0, 1.0) : 1);
    kick(stage, share, velocities);
    stage.for_each_particle([&](std::size_t index) {
        guesses_[index] = share * guesses[index];
        residuals_[index] = wanted_[index] += share * responses_[index];
    });
}

void PressureSolver::correct_density(const Stage& stage, Pressures& pressures) {
    const double excesses = stage.sum([&](std::size_t index) {
        const float excess = excess_density(stage, index);
        pressures.lasting[index] = pressure_of(index);
        wanted_[index] = residuals_[index] +=
            correction_rate * excess - allowance(excess) - pressures.swelling[index];
        return pressures.lasting[index] > 0 ? excess : 0;
    });
    // A few iterations part the neighbours that are too close. It takes more to swell a whole region.
    const int iterations = static_cast<int>(clamp(
        excesses / static_cast<double>(stage.points.particle_count()) / excess_for_an_iteration, 3.0, 40.0));
    descend(stage, 0, iterations);
    stage.for_each_particle([&](std::size_t index) {
        pressures.whole[index] = pressure_of(index);
        const float swelling = pressures.swelling[index] + wanted_[index] - residuals_[index];
        pressures.swelling[index] = pressures.whole[index] > 0 ? swelling_kept * swelling : 0;
    });
}

void PressureSolver::solve(const Stage& stage, Rows& velocities, Pressures& pressures) {
    begin(stage, velocities);
    stage.for_each_particle([&](std::size_t index) { wanted_[index] += pressures.swelling[index]; });
    take_guess(stage, pressures.lasting, velocities);
    descend(stage, tolerance_with_guess, most_pressure_iterations);
    correct_density(stage, pressures);
    find_kicks(stage, changes_);
    kick(stage, 1, velocities);
}

void PressureSolver::solve_from_nothing(const Stage& stage, Rows& velocities, Scalars& pressures) {
    assert(!stage.contacts.has_carriers());
    begin(stage, velocities);
    descend(stage, tolerance_from_nothing, most_pressure_iterations);
    find_kicks(stage, changes_);
    kick(stage, 1, velocities);
    copy_in_parallel(changes_.data(), stage.points.particle_count(), pressures.data());
}

}  // namespace sim::liquid::sph
