// Soft bodies. Their settings are soft::Settings, of which a Scene does not use `name`.
#pragma once

#include "kernels/soft/settings.hpp"
#include "sim/simulation.hpp"

namespace sim {

struct SoftState {
    std::span<const Vec3> positions;      ///< m, by vertex of the surface
    std::span<const Vec3> velocities;     ///< m/s, likewise
    std::span<const Triangle> triangles;  ///< of those vertices
    std::span<const Vec3> nodes;          ///< m, of the tetrahedra
    std::span<const double> node_masses;  ///< kg
};

namespace scene {
void write_keys(const Slot& slot, const soft::Settings& settings);
}  // namespace scene

}  // namespace sim
