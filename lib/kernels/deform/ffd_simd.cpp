#include "kernels/deform/ffd.hpp"

#define HWY_TARGET_INCLUDE "kernels/deform/ffd_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::deform::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

SIM_VECTOR_ENTRY void add_offsets(const Bounds& box, const BezierVolume& offsets, std::span<Vec3> vertices) {
    // The lanes that the last few vertices leave free keep old numbers, which are not used.
    double numbers[3][lane_count] = {};
    Vector3<Doubles> place;
    for (std::size_t first = 0; first < vertices.size(); first += lane_count) {
        const std::span<Vec3> eight =
            vertices.subspan(first, sim::min<std::size_t>(lane_count, vertices.size() - first));
        for (std::size_t lane = 0; lane < eight.size(); ++lane) {
            for (int axis = 0; axis < 3; ++axis) numbers[axis][lane] = eight[lane][axis];
        }
        Doubles farthest(0);
        for (int axis = 0; axis < 3; ++axis) {
            place[axis] = (Doubles::load(numbers[axis]) - Doubles(box.low[axis])) / Doubles(box.size()[axis]);
            farthest = max(farthest, abs(place[axis] - Doubles(0.5)));
        }
        const LaneMask<double> is_inside = farthest <= Doubles(0.5 + lattice_tolerance);
        if (!any(is_inside)) continue;
        const Vector3<Doubles> offset = offsets.at(place);
        for (int axis = 0; axis < 3; ++axis) only_where(is_inside, offset[axis]).store(numbers[axis]);
        for (std::size_t lane = 0; lane < eight.size(); ++lane)
            eight[lane] += Vec3{numbers[0][lane], numbers[1][lane], numbers[2][lane]};
    }
}

}  // namespace sim::deform::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::deform {

void add_offsets(const Bounds& box, const BezierVolume& offsets, std::span<Vec3> vertices) {
    SIM_ON_VECTOR_PATH(add_offsets)(box, offsets, vertices);
}

}  // namespace sim::deform
#endif
