// The particles of a liquid, and what a method has to do with them. All else is the same for every method:
// see liquid.hpp.
#pragma once

#include "kernels/coupling/fluid/boundary.hpp"
#include "kernels/fields/cell_grid.hpp"
#include "kernels/liquid/settings.hpp"
#include "kernels/parallel/large_array.hpp"

namespace sim::liquid {

/// Eight fill a cell.
inline constexpr double particles_in_cell = 8;

struct alignas(16) Particle {
    using Scalar = float;

    /// One component of the velocity.
    struct Component {
        float value = 0;  ///< m/s
        Vec3f gradient;   ///< m/s for each cell, if the method keeps it
    };

    Vec3f place;         ///< in cells from the domain's low corner
    float pressure = 0;  ///< Pa over the still air's
    std::array<Component, 3> motion{};

    Vec3f velocity() const { return {motion[0].value, motion[1].value, motion[2].value}; }
    void set_velocity(const Vec3f& velocity) {
        for (int axis = 0; axis < 3; ++axis) motion[axis].value = velocity[axis];
    }
};

/// They are in whatever order the method likes.
struct Particles {
    LargeArray<Particle> all;
    LargeArray<std::uint64_t> ids;

    std::size_t size() const { return all.size(); }
};

/// A source that is pouring.
struct Pouring {
    const Solid* shape = nullptr;
    Vec3 velocity;           ///< m/s
    double rate = 0;         ///< m³/s
    bool is_nozzle = false;  ///< it is full, and all its particles begin the substep at that velocity
};

struct Substep {
    double duration = 0;  ///< s
    double time = 0;      ///< s on the animation clock, at its middle
    Vec3 gravity;         ///< m/s²
    bool is_last = true;  ///< of its step; no other needs to give the particles their pressure
    std::span<const Pouring> sources{};
};

/// Holds only scratch.
class Solver {
public:
    virtual ~Solver() = default;

    /// s, while neither a particle nor a solid is faster than `speed`.
    virtual double longest_substep(const Particles& particles, double speed, double gravity) const = 0;

    /// Gives the particles the pressure that they start with, among solids that do not yield.
    virtual void find_pressure(const Substep& /*substep*/, Particles& /*particles*/,
                               coupling::Boundary& /*boundary*/) {}

    /// The boundary has begun the substep. Particles that cross an open, inflow or periodic side are left
    /// beyond it. Throws Divergence.
    virtual void take(const Substep& substep, Particles& particles, coupling::Boundary& boundary) = 0;
};

}  // namespace sim::liquid
