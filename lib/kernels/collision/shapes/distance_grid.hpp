// A cache that spares most of the distance queries between two meshes their search through the triangles.
#pragma once

#include <atomic>

#include "kernels/geometry/shapes/solid.hpp"

namespace sim::collision {

/// Each cell keeps the tangent plane of the distance at its centre, from the first time that it is asked for.
/// Whichever thread asks first finds the same plane, so threads may share the grid.
class DistanceGrid {
public:
    /// Null for a solid that answers fast enough by itself, or has no inside.
    static std::shared_ptr<const DistanceGrid> of(const std::shared_ptr<const Solid>& solid);

    explicit DistanceGrid(std::shared_ptr<const Solid> solid);

    double cell_size() const { return cell_size_; }

    /// Seldom too great by more than a third of a cell. The normal is only nearly of unit length.
    SurfaceDistance estimate(const Vec3& point) const;

private:
    /// In fixed point; all zero until it is known.
    struct alignas(8) TangentPlane {
        Vector3<std::int16_t> normal;
        std::int16_t distance = 0;
    };

    TangentPlane measure(const Vec3& center) const;

    std::shared_ptr<const Solid> solid_;
    double cell_size_ = 0;
    Vec3 corner_;
    Vector3<int> counts_;
    mutable std::vector<std::atomic<TangentPlane>> cells_;
};

}  // namespace sim::collision
