#include <algorithm>

#include "kernels/morph/solid/field_blend.hpp"

#define HWY_TARGET_INCLUDE "kernels/morph/solid/field_blend_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
// Only then:
#include "kernels/morph/gather_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::morph::HWY_NAMESPACE {

using Places = Vector3<Floats>;

/// Trilinear. Beyond the lattice, the way to it is added.
inline Floats distance_at(const DenseGrid<float>& field, const Places& place) {
    const Places last = (field.counts - NodeIndex{1, 1, 1}).as<Floats>();
    const Places within = clamp(place, Places{Floats(0), Floats(0), Floats(0)}, last);
    Vector3<Ints> cell;
    Places share;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
        cell[axis] = min(truncated(within[axis]), Ints(field.counts[axis] - 2));
        share[axis] = within[axis] - as_floats(cell[axis]);
    }
    const Ints first = (cell.z * Ints(field.counts.y) + cell.y) * Ints(field.counts.x) + cell.x;
    const auto along_x = [&](int y, int z) HWY_ATTR {
        const float* row = &field.values[field.index({0, y, z})];
        return mix(gathered(row, first), gathered(row + 1, first), share.x);
    };
    return mix(mix(along_x(0, 0), along_x(1, 0), share.y), mix(along_x(0, 1), along_x(1, 1), share.y),
               share.z) +
           length(place - within);
}

inline Places way_at(const FieldBlend& fields, const Places& place) {
    constexpr float softness = 1e-3F;  // cells², which keeps a weight finite at its own feature
    Places sum{Floats(0), Floats(0), Floats(0)};
    if (fields.pulls.empty()) return sum;
    Floats total(0);
    for (const FieldBlend::Pull& pull : fields.pulls) {
        const Floats weight =
            Floats(1) / (squared_length(place - pull.place.as<Floats>()) + Floats(softness));
        total += weight;
        sum += pull.way.as<Floats>() * weight;
    }
    return sum * (Floats(1) / total);
}

SIM_VECTOR_ENTRY void blend_plane(const FieldBlend& fields, int z, const NodeIndex& corner,
                                  DenseGrid<float>& frame) {
    const Floats blend(fields.blend);
    for (int y = 0; y < frame.counts.y; ++y) {
        for (int x = 0; x < frame.counts.x; x += lane_count) {
            Places place = (corner + NodeIndex{x, y, z}).as<Floats>();
            place.x += Floats::indices();
            const Places way = way_at(fields, place), start = place - way * blend;
            float values[lane_count];
            mix(distance_at(fields.from, start), distance_at(fields.to, start + way), blend).store(values);
            std::copy_n(values, sim::min<int>(lane_count, frame.counts.x - x),
                        &frame.values[frame.index({x, y, z})]);
        }
    }
}

}  // namespace sim::morph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::morph {

void FieldBlend::fill_plane(int z, const NodeIndex& corner, DenseGrid<float>& frame) const {
    SIM_ON_VECTOR_PATH(blend_plane)(*this, z, corner, frame);
}

}  // namespace sim::morph
#endif
