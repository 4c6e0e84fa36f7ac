// What water does to the solids in it through one substep, made linear about given levels and the solids'
// velocities at the end.
//
// A wet surface feels the hydrostatic pressure of its cell. Shallow water knows no flow around things, so the
// pressure drag of a bluff body and the mass that it must lift with it are added facet by facet.
#pragma once

#include "kernels/coupling/fluid/boundary.hpp"
#include "kernels/waves/patch.hpp"

namespace sim::waves {

class Loads {
public:
    struct Setting {
        const Basin& basin;
        const Patch& patch;
        const coupling::Boundary& boundary;
        std::span<const double> ground;    ///< by cell
        std::span<const Vec2> velocities;  ///< of the water, by slot
        double density, seconds;
    };

    /// `levels` are by slot, as are all the spans below.
    Loads(const Setting& setting, std::span<const Hull> hulls, std::span<const double> levels);

    /// Adds the thickness by which the solids grow into each cell, if the levels stay.
    void add_growth(std::span<double> thicknesses) const;
    /// Adds the thickness by which they yield to a rise of the levels. This is symmetric and positive.
    void add_yield(std::span<const double> rises, std::span<double> thicknesses) const;
    void add_diagonal_of_yield(std::span<double> diagonal) const;

    /// What follows from a rise of the levels.
    struct Outcome {
        std::vector<coupling::Wrench> impulses;  ///< by carrier
        std::vector<double> handed_over;         ///< m of depth that paddles take through each face
        std::vector<Vec2> drag;                  ///< N·s on the water in each cell, if it keeps its velocity
        std::vector<double> drag_mass;           ///< kg: the rate at which that falls with its velocity
    };
    Outcome outcome(std::span<const double> rises) const;

private:
    using Wrench = coupling::Wrench;
    using Twist = coupling::Twist;

    /// A carrier's motion times `area` is the rate at which it takes room in a cell.
    struct Term {
        std::uint32_t slot = 0, carrier = 0;
        Wrench area;
    };
    /// Moves water at `weight` times the speed of `site` along `normal`.
    struct Push {
        std::uint32_t index = 0;  ///< a slot for drag, and a face for a paddle
        coupling::Site site;
        Vec3 normal;
        double weight = 0;
    };
    /// The impulse on a carrier is `impulse` less `resistance` times its velocity.
    struct Carrier {
        bool is_wet = false;
        Wrench impulse;
        coupling::SpatialMatrix resistance{};
        coupling::SpatialMatrix mobility{};  ///< with that resistance
        Twist gain;                          ///< of velocity, if the levels stay
    };

    void add_facet(const Hull& hull, const Facet& facet, double level);
    void add_wet(const Hull& hull, std::uint32_t slot, const Corners& corners, double level, bool is_sheet);
    void add_buried(const Hull& hull, std::uint32_t slot, const Corners& corners, double level);
    void add_pressure(const Hull& hull, std::uint32_t slot, const coupling::Site& site,
                      const Corners& corners, const Vec3& area, double level);
    void add_paddle(const Hull& hull, const Paddle& paddle, std::span<const double> levels);
    void add_fringe(const Hull& hull, const Fringe& fringe, std::span<const double> levels);
    /// Through the face after a slot.
    void hand_over(std::uint32_t slot, int axis, const coupling::Site& site, double area);
    Vec3 starting_velocity(const Hull& hull, const coupling::Site& site, const Vec3& point) const;
    void add_area(std::uint32_t slot, const coupling::Site& site, const Vec3& area);
    void add_impulse(const coupling::Site& site, const Vec3& impulse);
    void add_buoyant_stiffness(const coupling::Site& site, const Corners& corners);
    void add_mass(const Hull& hull, const coupling::Site& site, const Vec3& center, const Vec3& area);
    void add_drag(std::uint32_t slot, const coupling::Site& site, const Vec3& velocity, const Vec3& area,
                  bool is_sheet);
    void settle(std::uint32_t carrier);
    /// The velocity that each carrier loses by a rise of the levels.
    const std::vector<Twist>& losses(std::span<const double> rises) const;

    Setting setting_;
    double impulse_per_volume_;  ///< N·s/m³: the weight of water through the substep
    std::vector<Carrier> carriers_;
    std::vector<std::uint32_t> wet_carriers_;
    std::vector<Term> terms_;
    std::vector<std::uint32_t> last_terms_;  ///< by slot
    std::vector<double> driven_;             ///< m³/s that colliders take, by slot
    std::vector<Push> drags_, paddles_;
    mutable std::vector<Wrench> sums_;
    mutable std::vector<Twist> losses_;
};

}  // namespace sim::waves
