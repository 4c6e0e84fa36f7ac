// One cloth: its settings, its model at rest, its state and its solver.
#pragma once

#include "kernels/cloth/solver.hpp"
#include "kernels/core/state.hpp"
#include "kernels/core/step.hpp"

namespace sim::cloth {

/// A particle that a pin holds.
struct Hold {
    std::uint32_t particle = 0;
    std::uint32_t pin = 0;  ///< index into Settings::pins
    Vec3 first_place;       ///< m, before any offset
    Vec3 place;             ///< m, at the end of the coming step; whoever carries the pin sets it every step
};

struct Statistics {
    double kinetic_energy = 0, potential_energy = 0, elastic_energy = 0;  ///< J
    double mean_strain = 0, max_strain = 0;  ///< of |edge length / rest length − 1|
    double min_y = 0;                        ///< m
    double volume = 0;                       ///< m³; zero unless the cloth is closed
    Vec3 momentum;                           ///< kg·m/s
    std::size_t pieces = 0;
};

class Cloth {
public:
    /// Throws InvalidSetting. `notices` gets a sentence for each compromise.
    Cloth(Settings settings, double step_duration, std::vector<std::string>& notices);
    Cloth(const Cloth&) = delete;
    Cloth& operator=(const Cloth&) = delete;

    /// With the automatic choices filled in.
    const Settings& settings() const { return settings_; }
    const Mesh& rest_mesh() const { return rest_; }
    const Topology& topology() const { return topology_; }
    const Model& model() const { return model_; }
    const Particles& particles() const { return particles_; }
    Particles& particles() { return particles_; }
    Solver& solver() { return *solver_; }
    const Solver& solver() const { return *solver_; }
    std::span<Hold> holds() { return holds_; }

    /// Where the pins are a `fraction` of the way through the step, given where they were at its start.
    void pin_targets(const Step& step, double fraction, std::span<const PinTarget> at_start,
                     std::vector<PinTarget>& targets) const;
    std::vector<PinTarget> pins_now() const;

    /// Splits the particles at which the cloth is strained beyond `tear_strain`, if it has one.
    void tear();

    /// Of the steps since it was last restarted. The system notes each step's.
    const Convergence& convergence() const { return convergence_; }
    void note_convergence() { convergence_ += solver_->take_convergence(); }
    void restart_convergence() { convergence_ = {}; }

    Statistics statistics(const Vec3& gravity) const;

    void list_fields(const StateVisitor& visit);
    /// To be called once the fields were overwritten.
    void state_was_replaced();

private:
    void build_model();
    void find_holds();
    void build_solver(std::vector<std::string>& notices);

    Settings settings_;
    double step_duration_;
    Mesh rest_;
    Topology topology_;
    Particles particles_;
    Convergence convergence_;
    Model model_;
    std::vector<Hold> holds_;
    std::unique_ptr<Solver> solver_;
};

}  // namespace sim::cloth
