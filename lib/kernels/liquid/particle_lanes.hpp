// Eight particles of a bin in vector lanes. It is used as kernels/parallel/lanes.hpp is.
#if defined(SIM_PARTICLE_LANES_HPP) == defined(HWY_TARGET_TOGGLE)  // once for each vector path
#ifdef SIM_PARTICLE_LANES_HPP
#undef SIM_PARTICLE_LANES_HPP
#else
#define SIM_PARTICLE_LANES_HPP
#endif

#include "kernels/fields/grid_lanes.hpp"
#include "kernels/liquid/solver.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::liquid::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Lanes beyond the end of the list repeat its last particle.
class ParticleLanes {
public:
    ParticleLanes(const Particles& particles, std::span<const std::uint32_t> listed, std::size_t first)
        : count_(min(lane_count, listed.size() - first)) {
#pragma GCC unroll 8
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            own_[lane] = &particles.all[listed[first + min(lane, count_ - 1)]];
    }

    std::size_t count() const { return count_; }
    /// The share of a cell that each fills, which is zero for the repeats.
    Floats volume() const {
        return only_where(Floats::indices() < Floats(count_), Floats(1 / particles_in_cell));
    }

    Vector3<Floats> place() const {
        const auto columns = load_rows([&](std::size_t lane) { return &own_[lane]->place.x; });
        return {columns[0], columns[1], columns[2]};
    }
    Trilinear::Sample motion(int axis) const {
        const auto columns = load_rows([&](std::size_t lane) { return &own_[lane]->motion[axis].value; });
        return {columns[0], {columns[1], columns[2], columns[3]}};
    }

private:
    std::size_t count_;
    const Particle* own_[lane_count];
};

}  // namespace sim::liquid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
