// Shallow water over terrain.
#pragma once

#include "kernels/waves/settings.hpp"
#include "sim/simulation.hpp"

namespace sim {

/// The cell in column i along x and row j along z is at [j × stride + i].
struct WavesState {
    std::span<const double> depths;                     ///< m of water alone
    std::array<std::span<const double>, 2> discharges;  ///< m²/s along x and z: depth × velocity
    std::size_t columns = 0, rows = 0, stride = 0;
};

namespace scene {
void write_keys(const Slot& slot, const waves::Settings& settings);
}  // namespace scene

}  // namespace sim
