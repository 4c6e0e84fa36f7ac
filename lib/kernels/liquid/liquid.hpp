// A liquid in three dimensions. Start here.
//
// It is particles of equal mass, which one of two methods moves: flip/ or sph/. They share how particles come
// and go (seeding.hpp), where they put the surface (level_set.hpp), and what is read off them (measures.hpp).
#pragma once

#include "kernels/liquid/level_set.hpp"
#include "kernels/liquid/seeding.hpp"

namespace sim::liquid {

class Liquid {
public:
    /// Throws InvalidSetting.
    Liquid(Settings settings, std::vector<std::string>& notices);
    Liquid(const Liquid&) = delete;
    Liquid& operator=(const Liquid&) = delete;
    ~Liquid();

    /// Fills it, around the solids as they are before the first step. Throws InvalidSetting.
    void start(const coupling::Surroundings& surroundings, const Step& step,
               std::vector<std::string>& notices);
    /// Throws Divergence.
    void step(const coupling::Surroundings& surroundings, const Step& step);

    const Settings& settings() const { return settings_; }
    const CellGrid& grid() const { return grid_; }
    const Particles& particles() const { return particles_; }
    /// m³
    double particle_volume() const {
        return grid_.cell_size() * square(grid_.cell_size()) / particles_in_cell;
    }
    /// In the last step.
    int substeps_taken() const { return substeps_taken_; }
    /// m³/s that the sources and the inflows bring, less what the inflows take away.
    double net_inflow(double time) const;

    /// Where the liquid is between two steps, among the solids as they are then.
    const LevelSet& level_set(const coupling::Surroundings& surroundings, const Vec3& gravity);

    void list_fields(const StateVisitor& visit);
    /// Throws InvalidSetting if the fields do not fit.
    void state_was_replaced();
    void release_scratch();

private:
    void make_scratch();
    double longest_substep(const Step& step, double time) const;
    /// The key of a source or a side that brings more liquid to where there is no room for it.
    std::optional<std::string> find_overfilled(const Vec3& gravity, double time);
    void add_particle(const Vec3f& place, const Vec3& velocity);
    /// Between two times on the animation clock.
    std::vector<Pouring> pour(double start, double end, double seconds);
    void hold_in_nozzles(std::span<const Pouring> sources);
    void let_in(const Substep& substep);
    void let_out();

    Settings settings_;
    CellGrid grid_;
    std::vector<Tap> taps_;
    std::vector<InflowRows> inflows_;

    Particles particles_;
    std::uint64_t next_id_ = 0;
    std::vector<double> poured_;  ///< particles, by source
    /// By row of each inflow: the share of a spacing that its last particle has come in.
    std::vector<double> inflow_phases_;
    coupling::Boundary boundary_;

    std::optional<LevelSet> level_set_;
    bool is_level_set_current_ = false;
    std::unique_ptr<Solver> solver_;
    int substeps_taken_ = 0;
};

}  // namespace sim::liquid
