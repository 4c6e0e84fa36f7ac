// Extended position-based dynamics in small steps (Macklin, Müller and Chentanez 2016; Macklin et al. 2019):
// each substep solves every triangle once, in pairs and colour by colour.
#include "kernels/cloth/solver.hpp"
#include "kernels/cloth/solvers/bending.hpp"
#include "kernels/cloth/solvers/membrane.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::cloth {
namespace {

/// Automatic substeps are this many radians of a triangle's fastest vibration.
constexpr double radians_per_substep = 1;
/// Shifts grow through an interval, and lose as many digits of a substep's corrections.
constexpr int most_substeps_per_interval = 20;

/// 1/kg. How the lengths of an element's sides answer impulses along them, at rest.
Mat3 side_mobility(const Element& element, const Model& model) {
    Mat3 mobility;
    for (int side = 0; side < 3; ++side) {
        const int before = (side + 2) % 3;
        const double shared = model.inverse_mass[element.particles[side]];
        mobility[side][side] += shared;
        mobility[before][before] += shared;
        mobility[side][before] = mobility[before][side] =
            -shared * dot(normalized(element.side(side)), normalized(element.side(before)));
    }
    return mobility;
}

/// 1/s². At least the squared angular frequency of an element's fastest vibration, and at most 32% more.
double squared_frequency(const Mat3& compliance, const Mat3& mobility) {
    const Mat3 dynamics = inverse(compliance) * mobility, squared = dynamics * dynamics;
    return sqrt(sqrt(abs(trace(squared * squared))));
}

/// 1/kg. The compliance with which one sweep in each substep gives the fabric's own. Its diagonal
/// includes the inverse masses of each side's ends.
///
/// In balance, a triangle is displaced by the others by half its own correction, on average, which adds half
/// its mobility to its compliance. That is taken off beforehand, as far as the compliance allows. Where it
/// does not allow it, a little is added instead, so that a flattened triangle is not thrown open.
Mat3 sweep_compliance(const Element& element, const Model& model, const Fabric& fabric, double substep) {
    constexpr double most_taken_off = 0.8, added_when_rigid = 0.02;
    const Mat3 compliance = stretch_compliance(element, fabric), mobility = side_mobility(element, model);
    const double stiffness = squared_frequency(compliance, mobility) * square(substep);
    if (stiffness == 0) return Mat3::identity();  // every corner is pinned
    const double share = min(1.0, 2 * most_taken_off / stiffness);
    const Vec3 of_ends{mobility.x.x, mobility.y.y, mobility.z.z};
    Vec3 own = of_ends;
    for (int side = 0; side < 3; ++side) own[side] = own[side] > 0 ? own[side] : trace(mobility);
    return compliance * (1 / square(substep)) - mobility * (share / 2) +
           Mat3::diagonal(own * (added_when_rigid * (1 - share)) + of_ends);
}

class XpbdSolver : public Solver {
public:
    XpbdSolver(Xpbd& xpbd, const Fabric& fabric, const Model& model, double step_duration,
               std::vector<std::string>& notices)
        : model_(model), fabric_(fabric), membrane_(model) {
        double bending_interval = infinity;
        if (!model.hinges.empty()) {
            bending_.emplace(model, fabric.bend);
            bending_interval =
                Bending::stable_interval(governing_value(model, bending_->squared_frequencies()));
        }
        if (!xpbd.substeps) xpbd.substeps = choose_substeps(step_duration, bending_interval, notices);
        substeps_ = *xpbd.substeps;
        const double substep = step_duration / substeps_;
        longest_interval_ = clamp(bending_interval, substep, substep * most_substeps_per_interval);
        if (bending_ && bending_->soften_for(longest_interval_) > 0.1 * model.area) {
            notices.push_back("the cloth bends more easily than material.bend says, which needs " +
                              std::to_string(std::llround(std::ceil(step_duration / bending_interval))) +
                              " substeps or the implicit solver");
        }
        tune(substep);
    }

    int substeps() const override { return substeps_; }
    double longest_interval() const override { return longest_interval_; }
    std::size_t spare_shifts() const override { return membrane_.spare_shifts(); }

    void begin(const Interval& interval, const Particles& particles, std::span<Shift>) override {
        if (interval.substep != tuned_substep_) tune(interval.substep);
        interval_ = interval;
        if (bending_) interval_.forces = forces_with_bending(particles);
        membrane_.begin(interval_, particles);
    }

    void advance(int substeps, std::span<Shift> shifts) override { membrane_.advance(substeps, shifts); }

    void end(std::span<const Shift> shifts, Particles& particles) override {
        membrane_.end(interval_, shifts, particles);
    }

private:
    int choose_substeps(double step_duration, double bending_interval,
                        std::vector<std::string>& notices) const {
        std::vector<double> squared(model_.elements.size());
        parallel_for(squared.size(), light_grain, [&](std::size_t index) {
            const Element& element = model_.elements[index];
            squared[index] =
                squared_frequency(stretch_compliance(element, fabric_), side_mobility(element, model_));
        });
        const double for_stretch = radians_per_substep / sqrt(governing_value(model_, squared));
        const double wanted =
            step_duration / min(min(for_stretch, bending_interval), longest_automatic_substep);
        if (wanted <= most_automatic_substeps) return static_cast<int>(std::ceil(wanted * (1 - 1e-9)));
        notices.push_back("the material is too stiff for " + std::to_string(most_automatic_substeps) +
                          " substeps, the most that are chosen, and will give more than it should; set "
                          "solver.substeps, or use the implicit solver");
        return most_automatic_substeps;
    }

    void tune(double substep) {
        tuned_substep_ = substep;
        membrane_.tune(
            [&](const Element& element) { return sweep_compliance(element, model_, fabric_, substep); });
    }

    /// Bending is taken where the particles are heading, which damps its fastest vibrations.
    std::span<const Vec3> forces_with_bending(const Particles& particles) {
        ahead_.resize(model_.particle_count());
        forces_.resize(model_.particle_count());
        parallel_for(ahead_.size(), light_grain, [&](std::size_t particle) {
            ahead_[particle] =
                particles.position[particle] + particles.velocity[particle] * interval_.duration();
            forces_[particle] = interval_.forces.empty() ? Vec3{} : interval_.forces[particle];
        });
        bending_->add_forces(ahead_, forces_);
        return forces_;
    }

    const Model& model_;
    Fabric fabric_;
    Membrane membrane_;
    int substeps_ = 1;
    double longest_interval_ = 0, tuned_substep_ = 0;
    std::optional<Bending> bending_;

    Interval interval_;
    std::vector<Vec3> ahead_, forces_;
};

}  // namespace

std::unique_ptr<Solver> make_solver(Xpbd& xpbd, const Settings& settings, const Model& model,
                                    double step_duration, std::vector<std::string>& notices) {
    if (std::holds_alternative<Springs>(settings.material)) {
        // One sweep over springs, each with the share that its stiffness gives it, is what XPBD comes to.
        Pbd one_sweep{xpbd.substeps, 1};
        auto solver = make_solver(one_sweep, settings, model, step_duration, notices);
        xpbd.substeps = one_sweep.substeps;
        return solver;
    }
    return std::make_unique<XpbdSolver>(xpbd, std::get<Fabric>(settings.material), model, step_duration,
                                        notices);
}

}  // namespace sim::cloth
