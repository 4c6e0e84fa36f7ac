#include "kernels/deform/lattice.hpp"

#include "kernels/core/errors.hpp"

namespace sim::deform {

std::vector<std::uint32_t> points_of(const LatticeMove& move, const LatticeSize& size,
                                     const std::string& key) {
    LatticeSize first{}, end = size;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (!move.index[axis]) continue;
        first[axis] = *move.index[axis];
        end[axis] = first[axis] + 1;
        if (first[axis] < size[axis]) continue;
        throw InvalidSetting(
            key + ".index." + std::to_string(axis),
            "the lattice's points along this axis are 0 to " + std::to_string(size[axis] - 1));
    }
    std::vector<std::uint32_t> points;
    for (std::uint32_t k = first[2]; k < end[2]; ++k) {
        for (std::uint32_t j = first[1]; j < end[1]; ++j) {
            for (std::uint32_t i = first[0]; i < end[0]; ++i)
                points.push_back((k * size[1] + j) * size[0] + i);
        }
    }
    return points;
}

}  // namespace sim::deform
