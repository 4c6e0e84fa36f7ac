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

double PressureSolver::choose_bearers(const Stage& stage) {
    return stage.sum([&](std::size_t index) {
        const bool bears = changes_[index] > -guesses_[index] || residuals_[index] > 0;
        preconditioner_[index] = bears ? inverse_diagonal_[index] : 0;
        directions_[index] = preconditioner_[index] * residuals_[index];
        return directions_[index] * residuals_[index];
    });
}

void PressureSolver::descend(const Stage& stage, double error, double goal, int iterations) {
    for (int iteration = 0; iteration < iterations && error > goal; ++iteration) {
        find_response(stage, directions_, laplacian_share);
        const double curvature = -stage.sum([&](std::size_t index) {
            responses_[index] -= compliance * directions_[index];
            return directions_[index] * responses_[index];
        });
        if (!(curvature > 0)) break;
        const auto step = static_cast<float>(error / curvature);
        const double next = stage.sum([&](std::size_t index) {
            changes_[index] += step * directions_[index];
            residuals_[index] += step * responses_[index];
            return preconditioner_[index] * square(residuals_[index]);
        });
        const auto kept = static_cast<float>(next / error);
        stage.for_each_particle([&](std::size_t index) {
            directions_[index] = preconditioner_[index] * residuals_[index] + kept * directions_[index];
        });
        error = next;
    }
    stage.for_each_particle(
        [&](std::size_t index) { changes_[index] = max(changes_[index], -guesses_[index]); });
}

// Rounds of conjugate gradients, between which negative pressures are cut off and the bearers chosen anew.
// The first rounds are short, as that choice is then still wrong in many places.
void PressureSolver::relax(const Stage& stage, double share) {
    double error = choose_bearers(stage);
    if (!std::isfinite(error)) throw Divergence("its pressure is no longer finite");
    const auto count = static_cast<double>(stage.points.particle_count());
    const double goal =
        clamp(square(share) * error, square(least_residual) * count, square(most_residual) * count);
    for (int length = 6; error > goal && length <= 400; length += length / 2) {
        descend(stage, error, goal / 2, length);
        find_response(stage, changes_, laplacian_share);
        stage.for_each_particle([&](std::size_t index) {
            residuals_[index] = wanted_[index] + responses_[index] - compliance * changes_[index];
        });
        error = choose_bearers(stage);
    }
}

void PressureSolver::begin(const Stage& stage, Rows& velocities) {
    for (Scalars* field : {&guesses_, &changes_, &wanted_, &residuals_, &directions_, &responses_,
                           &inverse_diagonal_, &preconditioner_})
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
        pressures.lasting[index] = guesses_[index] + changes_[index];
        wanted_[index] = residuals_[index] +=
            correction_rate * excess - allowance(excess) - pressures.swelling[index];
        return pressures.lasting[index] > 0 ? excess : 0;
    });
    // A few iterations part the neighbours that are too close. It takes more to swell a whole region.
    const int iterations = static_cast<int>(clamp(
        excesses / static_cast<double>(stage.points.particle_count()) / excess_for_an_iteration, 3.0, 40.0));
    descend(stage, choose_bearers(stage), 0, iterations);
    stage.for_each_particle([&](std::size_t index) {
        pressures.whole[index] = guesses_[index] + changes_[index];
        const float swelling = pressures.swelling[index] + wanted_[index] - residuals_[index];
        pressures.swelling[index] = pressures.whole[index] > 0 ? swelling_kept * swelling : 0;
    });
}

void PressureSolver::solve(const Stage& stage, Rows& velocities, Pressures& pressures) {
    begin(stage, velocities);
    stage.for_each_particle([&](std::size_t index) { wanted_[index] += pressures.swelling[index]; });
    take_guess(stage, pressures.lasting, velocities);
    relax(stage, tolerance_with_guess);
    correct_density(stage, pressures);
    find_kicks(stage, changes_);
    kick(stage, 1, velocities);
}

void PressureSolver::solve_from_nothing(const Stage& stage, Rows& velocities, Scalars& pressures) {
    assert(!stage.contacts.has_carriers());
    begin(stage, velocities);
    relax(stage, tolerance_from_nothing);
    find_kicks(stage, changes_);
    kick(stage, 1, velocities);
    copy_in_parallel(changes_.data(), stage.points.particle_count(), pressures.data());
}

}  // namespace sim::liquid::sph
