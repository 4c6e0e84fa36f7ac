// The signed distance to a solid, sampled on a dense grid. A field that is read everywhere, as by a morph, is
// sampled at once; one that collisions read here and there is sampled as they ask.
#pragma once

#include <atomic>

#include "kernels/core/function_ref.hpp"
#include "kernels/fields/dense_grid.hpp"
#include "kernels/geometry/shapes/solid.hpp"

namespace sim {

/// Each count of the lattice is one more than a multiple of this.
inline constexpr int coarsest_stride = 8;

/// A query is called from several threads.
using DistanceQuery = FunctionRef<SurfaceDistance(const Vec3&)>;

/// Sets the lattice's values to the distance, in units of its spacing. They are exact within a cell of the
/// surface; farther away, where the field is smooth, most are interpolated.
void sample_distances(DistanceQuery distance_to, DenseGrid<float>& lattice);

/// Spares most distance queries of a fine mesh their search through its triangles.
/// Each cell keeps the tangent plane of the distance at its centre, from the first time that it is asked for.
/// Whichever thread asks first finds the same plane, so threads may share the grid.
class DistanceGrid {
public:
    /// Returns null for a solid that answers fast enough by itself, or has no inside.
    static std::shared_ptr<const DistanceGrid> of(const std::shared_ptr<const Solid>& solid);

    explicit DistanceGrid(std::shared_ptr<const Solid> solid);

    double cell_size() const { return cells_.spacing; }

    /// The distance is seldom too great by more than a third of a cell. The normal is only nearly of unit
    /// length.
    SurfaceDistance estimate(const Vec3& point) const;

private:
    /// The numbers are in fixed point, and all zero until they are known.
    struct alignas(8) TangentPlane {
        Vector3<std::int16_t> normal;
        std::int16_t distance = 0;
    };

    TangentPlane measure(const Vec3& center) const;

    std::shared_ptr<const Solid> solid_;
    mutable DenseGrid<std::atomic<TangentPlane>> cells_;  ///< a node is the low corner of its cell
};

}  // namespace sim
