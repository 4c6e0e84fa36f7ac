#include "kernels/liquid/level_set.hpp"

#define HWY_TARGET_INCLUDE "kernels/liquid/level_set_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
//
#include "kernels/liquid/particle_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::liquid::HWY_NAMESPACE {

/// A cell with more than the first, between two with more than the second, is a gap among the particles and
/// no bubble.
constexpr float least_gap_fraction = 0.1F, least_flank_fraction = 0.85F;

SIM_VECTOR_ENTRY void scatter_volume(const CellGrid& grid, const Particles& particles,
                                     const TileSort::Bin& bin, Field& filled) {
    for (std::size_t first = 0; first < bin.particles.size(); first += lane_count) {
        const ParticleLanes batch(particles, bin.particles, first);
        Trilinear(grid, batch.place()).scatter(batch.volume(), filled);
    }
}

void begin_fraction(const TileSet& region, const Field& filled, Field& fraction, Field& is_settled) {
    each_strip(region.cells(), [&](const Strip& strip) {
        store(load(filled, strip.index), fraction, strip.index);
        store(Floats(1), is_settled, strip.index);
    });
}

// A cell at the depth d under a plane surface has the fraction 1 − (1 − d)² / 2.
void find_distance(const TileSet& region, const Field& fraction, Field& distance) {
    each_strip(region.cells(), [&](const Strip& strip) {
        Floats own = load(fraction, strip.index), flanks(0);
        each_axis([&](int axis) {
            const int stride = region.grid().strides()[axis];
            flanks =
                max(flanks, min(load(fraction, strip.index - stride), load(fraction, strip.index + stride)));
        });
        own = select(
            own > Floats(least_gap_fraction) && own < Floats(0.5) && flanks > Floats(least_flank_fraction),
            Floats(1), own);
        const Floats nearer_end = max(min(own, Floats(1) - own), Floats(0));
        const Floats depth = max(Floats(1) - sqrt(nearer_end * Floats(2)), Floats(1e-6));
        store(select(own > Floats(0.5), -depth, depth), distance, strip.index);
    });
}

}  // namespace sim::liquid::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::liquid {

void scatter_volume(const CellGrid& grid, const Particles& particles, const TileSort::Bin& bin,
                    Field& filled) {
    SIM_ON_VECTOR_PATH(scatter_volume)(grid, particles, bin, filled);
}
void begin_fraction(const TileSet& region, const Field& filled, Field& fraction, Field& is_settled) {
    SIM_ON_VECTOR_PATH(begin_fraction)(region, filled, fraction, is_settled);
}
void find_distance(const TileSet& region, const Field& fraction, Field& distance) {
    SIM_ON_VECTOR_PATH(find_distance)(region, fraction, distance);
}

}  // namespace sim::liquid
#endif
