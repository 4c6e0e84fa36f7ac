// A velocity at every point of space: the flow that boids follow, and the wind on particles and cloth.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "kernels/fields/dense_grid.hpp"
#include "kernels/geometry/search/bounds.hpp"
#include "kernels/math/track.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim {

/// The same everywhere, but for its gusts. Those are a few waves of random direction, which are frozen into
/// the air and carried by it (Taylor's hypothesis).
struct UniformFlow {
    Track<Vec3> velocity;    ///< m/s
    double gusts = 0;        ///< their root mean square, over the speed
    double gust_size = 1;    ///< m; about half a wavelength
    std::uint64_t seed = 0;  ///< chooses the waves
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
    /// m/s at nodes that are stretched over the bounds. One node along an axis makes the flow constant along
    /// it.
    DenseGrid<Vec3> velocities;
};

using Flow = std::variant<UniformFlow, VortexFlow, GridFlow>;

/// The sum of some flows at one time. The flows must outlive it.
class VelocityField {
public:
    VelocityField() = default;
    VelocityField(const std::vector<Flow>& flows, double time);

    bool is_uniform() const { return vortices_.empty() && grids_.empty() && waves_.empty(); }

    /// Takes one point, or lanes of them.
    template <class T = double>
    SIM_INLINE Vector3<T> at(const Vector3<T>& point) const {
        Vector3<T> velocity = uniform_.as<T>();
        for (const Vortex& vortex : vortices_) {
            const Vector3<T> around = cross(vortex.axis.as<T>(), point - vortex.center.as<T>());
            velocity += around * (T(vortex.strength) / (squared_length(around) + T(vortex.squared_radius)));
        }
        if (!grids_.empty() || !waves_.empty()) velocity = with_grids_and_gusts(velocity, point);
        return velocity;
    }

private:
    struct Vortex {
        Vec3 center, axis;
        double squared_radius, strength;
    };

    struct Wave {
        Vec3 number;  ///< rad/m
        Vec3 sway;    ///< m/s at right angles to `number`, so that no air is made or lost
        double phase;
    };

    void add_gusts(const UniformFlow& flow, double time);
    Vec3 with_grids_and_gusts(Vec3 velocity, const Vec3& point) const;

    template <class Lanes>
    SIM_INLINE Vector3<Lanes> with_grids_and_gusts(const Vector3<Lanes>& velocities,
                                                   const Vector3<Lanes>& points) const {
        double at[3][lane_count], sum[3][lane_count];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            points[axis].store(at[axis]);
            velocities[axis].store(sum[axis]);
        }
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            const Vec3 velocity = with_grids_and_gusts(Vec3{sum[0][lane], sum[1][lane], sum[2][lane]},
                                                       Vec3{at[0][lane], at[1][lane], at[2][lane]});
            for (int axis = 0; axis < 3; ++axis) sum[axis][lane] = velocity[axis];
        }
        return {Lanes::load(sum[0]), Lanes::load(sum[1]), Lanes::load(sum[2])};
    }

    Vec3 uniform_;
    std::vector<Vortex> vortices_;
    std::vector<const GridFlow*> grids_;
    std::vector<Wave> waves_;
};

/// How finely the grids and gusts of some flows vary. It takes a pass over the nodes, so a model keeps it.
struct FlowShear {
    explicit FlowShear(const std::vector<Flow>& flows);

    double steepest = 0;            ///< 1/s: no gradient of their sum is greater
    double finest_cell = infinity;  ///< m
};

}  // namespace sim
