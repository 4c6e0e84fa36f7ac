#include "kernels/cloth/pbd.hpp"

#include "kernels/cloth/correcting_solver.hpp"
#include "kernels/cloth/elasticity.hpp"
#include "kernels/cloth/fabric.hpp"
#include "kernels/cloth/projection.hpp"
#include "kernels/math/functions.hpp"

namespace sim::cloth {
namespace {

/// A substep with n iterations can be √n times this many radians of the bound on the fastest vibration.
constexpr double radians_per_sweep = 2;
constexpr int most_automatic_iterations = 200;

struct StiffHinge : Hinge {
    double stiffness = 0;  ///< N·m
};

std::vector<StiffHinge> stiff_hinges(const Model& model, const Elasticity& elasticity) {
    std::vector<StiffHinge> hinges;
    hinges.reserve(model.hinges.size());
    for (const Hinge& hinge : model.hinges)
        hinges.push_back({hinge, elasticity.hinge_stiffness(hinges.size())});
    return hinges;
}

class PbdSolver final : public CorrectingSolver {
public:
    PbdSolver(const Pbd& pbd, const Elasticity& elasticity, const Model& model, double step_duration)
        : CorrectingSolver(model, pbd.substeps.value_or(1), step_duration),
          iterations_(pbd.iterations.value_or(1)),
          stretch_share_(share_of_iteration(pbd.stiffness)),
          bend_share_(share_of_iteration(pbd.bend_stiffness)),
          links_(elasticity.links(), model.particle_count()),
          hinges_(stiff_hinges(model, elasticity), model.particle_count()) {}

private:
    /// The share with which all the iterations together take `stiffness` of an error away.
    std::optional<double> share_of_iteration(std::optional<double> stiffness) const {
        if (!stiffness) return std::nullopt;
        return 1 - math::pow(1 - *stiffness, 1.0 / iterations_);
    }

    void correct(const Flight& flight) override {
        const double per_iteration = square(flight.duration) / iterations_;
        const auto project = [&](const auto& constraint, const auto& measure,
                                 const std::optional<double>& given) {
            project_measure(measure, constraint.particles, model().inverse_mass, flight.position,
                            [&](double mobility) {
                                if (given) return *given;
                                // The material's force acts on the mean of the errors before and after the
                                // projection.
                                const double pull = constraint.stiffness * per_iteration * mobility;
                                return min(1.0, pull / (1 + pull / 2));
                            });
        };
        for (int iteration = 0; iteration < iterations_; ++iteration) {
            hinges_.sweep([&](const StiffHinge& hinge) {
                const HingeAngle found = hinge_angle(hinge, flight.position);
                project(hinge, Measure<4>{found.angle, found.gradient}, bend_share_);
            });
            links_.sweep([&](const Spring& link) {
                const auto [a, b] = link.particles;
                project(link, extension_of(flight.position[a], flight.position[b], link.rest_length),
                        link.is_bend ? bend_share_ : stretch_share_);
            });
        }
    }

    int iterations_;
    std::optional<double> stretch_share_, bend_share_;  ///< none to follow the material
    ColoredConstraints<Spring> links_;
    ColoredConstraints<StiffHinge> hinges_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(Pbd& pbd, const Settings& settings, const Model& model,
                                    double step_duration, std::vector<std::string>& notices) {
    const Elasticity elasticity(settings.material, model);
    // Substeps² × iterations make the cloth stiff, so substeps are the better buy.
    const double radians = step_duration * sqrt(governing_value(model, elasticity.squared_frequencies()));
    const double needed = square(radians / radians_per_sweep);
    const bool is_automatic = !pbd.substeps || !pbd.iterations;
    if (!pbd.substeps) {
        const double longest = step_duration / sqrt(needed / pbd.iterations.value_or(1));
        pbd.substeps =
            substeps_within(step_duration, min(longest, longest_automatic_substep), most_automatic_substeps);
    }
    const double iterations = needed / square<double>(*pbd.substeps);
    if (!pbd.iterations) {
        const bool is_at_the_cap = *pbd.substeps >= most_automatic_substeps;
        pbd.iterations = substeps_within(iterations, 1, is_at_the_cap ? 1 : most_automatic_iterations);
    }
    if (is_automatic && !pbd.stiffness && iterations > 2 * *pbd.iterations) {
        notices.emplace_back(
            "the material is too stiff for the substeps and iterations chosen, and will give more than it "
            "should; "
            "raise solver.substeps, or use the implicit solver");
    }
    return std::make_unique<PbdSolver>(pbd, elasticity, model, step_duration);
}

}  // namespace sim::cloth
