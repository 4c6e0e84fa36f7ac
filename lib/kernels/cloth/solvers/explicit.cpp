// Explicit integration as in Provot 1995: the forces change the velocities, the new velocities move the
// particles, and whatever is then stretched beyond a limit is pulled back to it.
#include <algorithm>

#include "kernels/cloth/solvers/correcting_solver.hpp"
#include "kernels/cloth/solvers/elasticity.hpp"
#include "kernels/cloth/solvers/projection.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"

namespace sim::cloth {
namespace {

/// The forces are taken this share of a substep ahead. That damps vibrations nearly as fast as the substeps,
/// in which the energy of wind and impacts would otherwise gather, and leaves slower motion alone.
constexpr double lookahead = 0.1;
/// A substep of more radians of a vibration than 2 / √(1 + 2 lookahead) makes it grow without end.
constexpr double unstable_radians = 1.82;
/// The bound on the frequency is for the cloth at rest; this leaves room for tension, crumpling and tears.
constexpr double automatic_radians = 1.5;

std::vector<Spring> limited_links(const Elasticity& elasticity) {
    std::vector<Spring> links;
    std::ranges::copy_if(elasticity.links(), std::back_inserter(links),
                         [](const Spring& link) { return !link.is_bend; });
    return links;
}

class ExplicitSolver final : public CorrectingSolver {
public:
    ExplicitSolver(const Explicit& solver, Elasticity elasticity, const Model& model, double step_duration)
        : CorrectingSolver(model, solver.substeps.value_or(1), step_duration),
          strain_limit_(solver.strain_limit),
          elasticity_(std::move(elasticity)),
          limited_(limited_links(elasticity_), model.particle_count()),
          ahead_(model.particle_count()) {}

private:
    void correct(const Flight& flight) override {
        const std::span<const double> inverse_mass = model().inverse_mass;
        parallel_for(ahead_.size(), light_grain, [&](std::size_t particle) {
            ahead_[particle] =
                mix(flight.before[particle], flight.position[particle] - flight.push[particle], lookahead);
        });
        elasticity_.move_to(ahead_);
        parallel_for(inverse_mass.size(), light_grain / 2, [&](std::size_t particle) {
            flight.position[particle] -=
                elasticity_.gradient(particle) * (inverse_mass[particle] * square(flight.duration));
        });
        if (!strain_limit_) return;
        const double most_stretch = 1 + *strain_limit_;
        limited_.sweep([&](const Spring& link) {
            const Vec3 &from = flight.position[link.particles[0]], &to = flight.position[link.particles[1]];
            const double longest = link.rest_length * most_stretch;
            if (squared_length(to - from) <= square(longest)) return;
            project_measure(extension_of(from, to, longest), link.particles, inverse_mass, flight.position,
                            [](double /*mobility*/) { return 1.0; });
        });
    }

    std::optional<double> strain_limit_;
    Elasticity elasticity_;
    ColoredConstraints<Spring> limited_;
    std::vector<Vec3> ahead_;
};

void note_conflicts(double strain_limit, const Settings& settings, std::vector<std::string>& notices) {
    if (settings.tear_strain && *settings.tear_strain >= strain_limit) {
        notices.emplace_back(
            "solver.strain_limit keeps the cloth from reaching its tear_strain; raise it, or set it to null");
    }
    if (settings.volume_ratio && math::cbrt(*settings.volume_ratio) > 1 + strain_limit) {
        notices.emplace_back(
            "solver.strain_limit works against the volume_ratio; raise it, or set it to null");
    }
}

}  // namespace

std::unique_ptr<Solver> make_solver(Explicit& solver, const Settings& settings, const Model& model,
                                    double step_duration, std::vector<std::string>& notices) {
    Elasticity elasticity(settings.material, model);
    // One triangle that is unstable ruins all, so the worst decides.
    const double radians = step_duration * sqrt(std::ranges::max(elasticity.squared_frequencies()));
    const double safe =
        std::ceil(max(radians / automatic_radians, step_duration / longest_automatic_substep - 1e-9));
    const std::string safe_text = std::to_string(std::llround(min(safe, 1e15)));
    if (!solver.substeps) {
        if (safe > 10 * most_automatic_substeps) {
            throw InvalidSetting("solver",
                                 "the explicit solver needs " + safe_text +
                                     " substeps for this mesh and material, which is more than it chooses; "
                                     "set its substeps, soften the material, or use the implicit solver");
        }
        solver.substeps = static_cast<int>(safe);
    } else if (radians > unstable_radians * *solver.substeps) {
        notices.push_back("the explicit solver may be unstable with so few substeps; " + safe_text +
                          " are safe");
    }
    if (solver.strain_limit) note_conflicts(*solver.strain_limit, settings, notices);
    return std::make_unique<ExplicitSolver>(solver, std::move(elasticity), model, step_duration);
}

}  // namespace sim::cloth
