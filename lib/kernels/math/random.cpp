#include "kernels/math/random.hpp"

#include "kernels/math/functions.hpp"

namespace sim {

Random Random::branch(std::string_view label) const {
    Random stream = branch(label.size());
    for (const char letter : label) stream = stream.branch(static_cast<unsigned char>(letter));
    return stream;
}

double Random::normal() {
    const double radius = sqrt(-2 * math::log(1 - uniform()));
    return radius * math::cos(2 * pi * uniform());
}

Vec3 Random::in_box(const Vec3& low, const Vec3& high) {
    // Braces evaluate from left to right; a function's arguments would not.
    return {uniform(low.x, high.x), uniform(low.y, high.y), uniform(low.z, high.z)};
}

Vec3 Random::in_unit_ball() {
    while (true) {
        const Vec3 point = in_box({-1, -1, -1}, {1, 1, 1});
        if (squared_length(point) < 1) return point;
    }
}

Vec3 Random::direction() {
    while (true) {
        const Vec3 point = in_unit_ball();
        if (squared_length(point) > 1e-6) return normalized(point);
    }
}

}  // namespace sim
