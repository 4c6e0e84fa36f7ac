// Shallow water over terrain, among solids. Start here.
//
// A substep pours the sources, moves the water by finite volumes (stream.hpp, sweep.hpp), and then fits it
// to the solids that move in it or hang over it (press.hpp). Colliders that have never moved are part of the
// ground (ground.hpp).
#pragma once

#include "kernels/waves/filling.hpp"
#include "kernels/waves/hull_cutter.hpp"
#include "kernels/waves/press.hpp"
#include "kernels/waves/stream.hpp"

namespace sim::waves {

struct State {
    Water water;
    std::vector<std::uint32_t> displaced_cells;  ///< those with a solid under their level
    std::vector<double> displaced;               ///< m: its thickness in each
    std::vector<std::uint8_t> has_moved;         ///< by collider
    std::vector<double> flooded;                 ///< by solid's id: the share of its hollows that is full
    std::int32_t substeps = 0;                   ///< of the last step

    void list_fields(const StateVisitor& visit) {
        water.list_fields(visit);
        visit("displaced cells", displaced_cells);
        visit("displaced thickness", displaced);
        visit("moved colliders", has_moved);
        visit("flooded share", flooded);
        visit("substeps", substeps);
    }
};

class Solver {
public:
    /// `name` is that by which bodies may ignore it. Throws InvalidSetting.
    Solver(Settings settings, std::string name, const Vec3& gravity, std::vector<std::string>& notices);
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;
    ~Solver() = default;

    /// Names the collider that was made of the bed, which is then no obstacle. Comes before the start.
    void set_bed_collider(std::size_t index) { bed_collider_ = index; }
    /// Fills in the water around the solids. Comes once, before the first step. Throws InvalidSetting.
    void start(const coupling::Surroundings& surroundings, double time);
    /// May throw Divergence.
    void step(const coupling::Surroundings& surroundings, const Step& step);

    void list_fields(const StateVisitor& visit);
    /// Throws InvalidSetting if the state does not fit the grid.
    void state_was_replaced();
    void release_scratch() { stream_.release_scratch(); }

    const Settings& settings() const { return settings_; }
    const Basin& basin() const { return basin_; }
    const Water& water() const { return state_.water; }
    int substeps_taken() const { return state_.substeps; }
    bool is_wet(std::size_t cell) const { return state_.water.depth[cell] > basin_.dry_depth; }
    /// Heights, as in basin.hpp. The level is the head of the pressure, also where a hull is in the way.
    double ground(std::size_t cell) const { return ground_.heights[cell]; }
    double level(std::size_t cell) const { return relief_.floor[cell] + state_.water.depth[cell]; }
    /// Whether water stands between the cell and the next along an axis.
    bool joins_next(std::size_t cell, std::size_t next, int axis) const;

private:
    void fill();
    void set_going(const VelocityField& field);
    void lay_ground();
    void lay_floor();
    void notice_moving_colliders();
    bool stands_still(const coupling::ImmersedSolid& solid) const;
    std::vector<Hull> cut_hulls(double seconds);
    std::vector<Slab> wet_slabs() const;
    void make_room(std::span<const Hull> hulls);
    void displace(std::span<const double> thicknesses);
    double longest_substep(const Step& step, double done);
    void take_substep(double seconds, double start_time, double end_time);

    Settings settings_;
    Basin basin_;
    std::vector<double> starting_levels_;  ///< until the start
    Bounds region_;
    Sides sides_;
    std::vector<Tap> taps_;
    std::vector<std::uint32_t> tapped_cells_;
    /// As they were at the start, with their ids. Only those that have not moved count.
    std::vector<coupling::ImmersedSolid> colliders_;
    std::size_t collider_count_ = 0;  ///< of the whole scene
    std::optional<std::size_t> bed_collider_;

    State state_;
    coupling::Boundary boundary_;

    Ground ground_;
    Relief relief_;
    Stream stream_;
    HullCutter cutter_;
    Patch patch_;
};

}  // namespace sim::waves
