// A velocity at every point of space: the flow that boids follow, and the wind that carries particles.
#pragma once

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "kernels/geometry/search/bounds.hpp"
#include "kernels/math/track.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim {

struct UniformFlow {
    Track<Vec3> velocity;  ///< m/s
};

/// Turns like a solid near its axis and slows as 1 / distance far from it: the speed at a distance r is
/// `speed` · 2 r R / (r² + R²).
struct VortexFlow {
    Track<Vec3> center;  ///< m; a point of the axis
    Vec3 axis{0, 1, 0};  ///< of unit length; the flow is right-handed about it
    double radius = 1;   ///< m; R, where the flow is fastest
    double speed = 1;    ///< m/s
};

/// Interpolated linearly between the nodes of a lattice. Outside, it is that of the nearest point within.
struct GridFlow {
    Bounds bounds;
    std::array<std::uint32_t, 3>
        resolution{};              ///< nodes along each axis; one makes the flow constant along it
    std::vector<Vec3> velocities;  ///< m/s at every node; x changes fastest, then y
};

using Flow = std::variant<UniformFlow, VortexFlow, GridFlow>;

/// The sum of some flows at one time. The flows must outlive it.
class VelocityField {
public:
    VelocityField() = default;
    VelocityField(const std::vector<Flow>& flows, double time);

    bool is_uniform() const { return vortices_.empty() && grids_.empty(); }

    /// For one point, or for lanes of them.
    template <class T = double>
    SIM_INLINE Vector3<T> at(const Vector3<T>& point) const {
        Vector3<T> velocity = uniform_.as<T>();
        for (const Vortex& vortex : vortices_) {
            const Vector3<T> around = cross(vortex.axis.as<T>(), point - vortex.center.as<T>());
            velocity += around * (T(vortex.strength) / (squared_length(around) + T(vortex.squared_radius)));
        }
        for (const GridFlow* grid : grids_) velocity += interpolate(*grid, point);
        return velocity;
    }

private:
    struct Vortex {
        Vec3 center, axis;
        double squared_radius, strength;
    };

    static Vec3 interpolate(const GridFlow& grid, const Vec3& point);

    template <class Lanes>
    SIM_INLINE static Vector3<Lanes> interpolate(const GridFlow& grid, const Vector3<Lanes>& points) {
        double x[lane_count], y[lane_count], z[lane_count];
        points.x.store(x);
        points.y.store(y);
        points.z.store(z);
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            const Vec3 velocity = interpolate(grid, Vec3{x[lane], y[lane], z[lane]});
            x[lane] = velocity.x;
            y[lane] = velocity.y;
            z[lane] = velocity.z;
        }
        return {Lanes::load(x), Lanes::load(y), Lanes::load(z)};
    }

    Vec3 uniform_;
    std::vector<Vortex> vortices_;
    std::vector<const GridFlow*> grids_;
};

}  // namespace sim
