// The narrow phase between a proxy and a solid of any kind, through the solid's distance field alone.
#pragma once

#include "kernels/collision/proxies/proxy.hpp"
#include "kernels/geometry/shapes/collider.hpp"

namespace sim::collision {

/// A point of a proxy, and how it stands to a solid.
struct NearPoint {
    Stencil stencil;
    Vec3 point;           ///< m
    Vec3 normal;          ///< the way in which the solid would push it
    double distance = 0;  ///< m; negative inside
};

struct SolidQuery {
    const Collider& solid;
    double reach = 0;  ///< m within which a point is near
    /// m. A held node that is nearer than this was put there on purpose, as a flag is pinned inside its pole.
    /// It is left out, with its segments and faces.
    double least_held_distance = 0;
    /// Whether the points push the solid in return. One that is a little off would then turn it, and a solid
    /// that is smaller than a face needs several to stand on.
    bool is_body = false;
};

/// Adds the tile's nodes that are near the solid, and those points of its segments and faces that are nearer
/// than any node, so that no corner pokes between the nodes.
void find_near_points(const Proxy& proxy, const Tile& tile, const SolidQuery& query,
                      std::vector<NearPoint>& found);

}  // namespace sim::collision
