// Small soft bodies, and fields on their nodes.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "kernels/math/random.hpp"
#include "kernels/soft/body.hpp"
#include "support/catch.hpp"

namespace sim::soft {

inline const Shape tilted_box{Box{{0.3, 0.2, 0.15}},
                              {{0.1, 0.2, 0.3}, from_rotation_vector({0.3, 0.5, -0.4})}};
inline const Shape notched_box{Difference{
    {{Box{{0.3, 0.2, 0.2}}}, {Box{{0.2, 0.1, 0.4}}, {{0.1, 0.07, 0}, from_rotation_vector({0, 0.2, 0.5})}}}}};

inline Body body_of(const Shape& shape, double element_size, const Material& material = {}) {
    std::vector<std::string> notices;
    return {{.shape = shape, .element_size = element_size, .material = material}, notices};
}

inline std::vector<Vec3> noise(std::size_t count, int seed = 1) {
    Random random(seed);
    std::vector<Vec3> values(count);
    for (Vec3& value : values) value = random.in_unit_ball();
    return values;
}

inline std::vector<Vec3> moved(std::vector<Vec3> from, std::span<const Vec3> direction, double factor) {
    sparse::add_multiple(from, direction, factor);
    return from;
}

inline std::vector<Vec3> mapped(std::vector<Vec3> points, const Mat3& map) {
    for (Vec3& point : points) point = map * point;
    return points;
}

inline double norm(std::span<const Vec3> values) { return sqrt(sparse::inner_product(values, values)); }

}  // namespace sim::soft
