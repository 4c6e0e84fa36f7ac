// Liquids in three dimensions. Their settings are liquid::Settings, of which a Scene does not use `name`.
#pragma once

#include "kernels/liquid/settings.hpp"
#include "sim/simulation.hpp"

namespace sim {

struct LiquidState {
    std::span<const std::uint64_t> ids;  ///< of the particles, rising
    std::span<const Vec3> positions;     ///< m
    std::span<const Vec3> velocities;    ///< m/s
    std::span<const double> pressures;   ///< Pa over the still air's
    double particle_mass = 0;            ///< kg
};

namespace scene {
void write_keys(const Slot& slot, const liquid::Settings& settings);
}  // namespace scene

}  // namespace sim
