// One cloth: its settings, its model at rest, its state and its solver. A coupling::Coupling steps it.
#pragma once

#include "kernels/cloth/volume.hpp"
#include "kernels/cloth/wind.hpp"
#include "kernels/coupling/holds.hpp"

namespace sim::cloth {

struct Statistics {
    double kinetic_energy = 0, potential_energy = 0, elastic_energy = 0;  ///< J
    double mean_strain = 0, max_strain = 0;  ///< of |edge length / rest length − 1|
    double min_y = 0;                        ///< m
    double volume = 0;                       ///< m³; zero unless the cloth is closed
    Vec3 momentum;                           ///< kg·m/s
    std::size_t pieces = 0;
};

class Cloth final : public coupling::Sheet {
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
    const Solver& solver() const { return *solver_; }
    std::span<coupling::Hold> holds() { return holds_; }
    std::span<const coupling::Hold> holds() const { return holds_; }

    /// Once, before the first step, ties each pin that has a carrier to that body, on which it then pulls.
    /// Its particles start at the body's velocity.
    void attach(std::span<const std::optional<coupling::Carrier>> of_pin);

    /// Returns how well the steps since the last restart were solved.
    const Convergence& convergence() const { return convergence_; }

    void restart_convergence() { convergence_ = {}; }

    Statistics statistics(const Vec3& gravity) const;

    void list_fields(const StateVisitor& visit) override;
    void state_was_replaced() override;

    // In stepping.cpp.
    collision::Proxy& proxy() override { return proxy_; }
    std::span<const coupling::Attachment> attachments() const override { return attachments_; }
    void begin_step(const Step& step) override;
    void end_step() override;
    int substeps(const Step& step, double speed, bool may_touch) const override;
    double longest_interval(double time, double speed) const override;
    std::size_t shift_count() const override { return model_.particle_count() + solver_->spare_shifts(); }
    void begin_interval(const coupling::Interval& interval, std::span<Shift> shifts) override;
    void advance(int done, int count, std::span<Shift> shifts) override;
    void end_interval(std::span<const Shift> shifts) override { solver_->end(shifts, particles_); }
    bool needs_shorter_substeps() const override { return solver_->needs_shorter_substeps(); }

private:
    void build_model();
    void find_holds();
    void build_solver(std::vector<std::string>& notices);
    void build_proxy();
    /// Where the holds are a `fraction` of the way through the step.
    void aim_holds(const Step& step, double fraction);
    void set_pin_velocities(double duration);

    Settings settings_;
    double step_duration_;
    Mesh rest_;
    Topology topology_;
    Particles particles_;
    Convergence convergence_;
    Model model_;
    std::vector<coupling::Hold> holds_;
    std::vector<coupling::Attachment> attachments_;  ///< one for each hold that is attached

    // Made anew when the cloth tears.
    std::unique_ptr<Solver> solver_;
    std::optional<WindForces> wind_;
    std::optional<VolumeConstraint> volume_;
    collision::Proxy proxy_;

    // Scratch.
    std::vector<Vec3> places_at_start_;  ///< of the holds, before any offset
    std::vector<PinTarget> targets_;
};

/// The rest mesh's faces, with the corners that tears have given them.
inline Faces faces_of(const Cloth& cloth) {
    return {cloth.topology().triangles, cloth.rest_mesh().uvs, cloth.rest_mesh().uv_triangles};
}

/// The vertices are in the order of the shape's.
inline std::vector<Vec3> vertices_of(const Cloth& cloth) {
    std::vector<Vec3> vertices;
    vertices.reserve(cloth.topology().particle_of.size());
    for (const std::uint32_t particle : cloth.topology().particle_of)
        vertices.push_back(cloth.particles().position[particle]);
    return vertices;
}

}  // namespace sim::cloth
