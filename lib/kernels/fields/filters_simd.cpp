#include "kernels/fields/filters.hpp"

#define HWY_TARGET_INCLUDE "kernels/fields/filters_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
//
#include "kernels/fields/grid_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::HWY_NAMESPACE {

void extrapolate_layer(const TileSet& region, int across, PartField from, PartField to, const Field& mass,
                       float least_mass) {
    const NodeIndex strides = region.grid().strides(), ends = region.grid().counts() + unit_step(across);
    region.wrap(from.values);
    region.wrap(from.is_known);
    each_strip(region.nodes(), [&](const Strip& strip) {
        if (strip.cell.y >= ends.y || strip.cell.z >= ends.z) return;
        const int at = strip.index;
        Floats total(0), count(0);
        each_axis([&](int axis) {
            for (const int other : {at - strides[axis], at + strides[axis]}) {
                const Floats is_known = load(from.is_known, other);
                total += is_known * load(from.values, other);
                count += is_known;
            }
        });
        const auto is_known = load(from.is_known, at) > Floats(0), is_reached = count > Floats(0);
        store(select(is_reached && !is_known, total / count, load(from.values, at)), to.values, at);
        store(only_where(
                  (is_known || is_reached || load(mass, at) > Floats(least_mass)) && before(strip, ends.x),
                  Floats(1)),
              to.is_known, at);
    });
}

void blur(const TileSet& region, int axis, Field& from, Field& to) {
    const int stride = region.grid().strides()[axis];
    region.fill_ghosts(from);
    each_strip(region.cells(), [&](const Strip& strip) {
        store((load(from, strip.index - stride) + load(from, strip.index + stride)) * Floats(0.25) +
                  load(from, strip.index) * Floats(0.5),
              to, strip.index);
    });
}

}  // namespace sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim {

void extrapolate_layer(const TileSet& region, int across, PartField from, PartField to, const Field& mass,
                       float least_mass) {
    SIM_ON_VECTOR_PATH(extrapolate_layer)(region, across, from, to, mass, least_mass);
}
void blur(const TileSet& region, int axis, Field& from, Field& to) {
    SIM_ON_VECTOR_PATH(blur)(region, axis, from, to);
}

}  // namespace sim
#endif
