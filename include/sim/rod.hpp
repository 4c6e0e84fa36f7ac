// Rods: hair, rope, cable and springs. Their settings are rods::Settings, of which a Scene does not use
// `name`.
#pragma once

#include "kernels/rods/settings.hpp"
#include "sim/simulation.hpp"

namespace sim {

struct RodState {
    std::span<const Vec3> positions;   ///< m, by node, strand after strand
    std::span<const Vec3> velocities;  ///< m/s, likewise
    std::span<const double> masses;    ///< kg, likewise
    std::size_t nodes_in_strand = 0;
};

namespace scene {
void write_keys(const Slot& slot, const rods::Settings& settings);
}  // namespace scene

}  // namespace sim
