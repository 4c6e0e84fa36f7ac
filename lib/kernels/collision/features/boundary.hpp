// The exact surface of a primitive, an intersection or a difference: faces on planes, spheres and cylinders,
// and the edges between them (Requicha and Voelcker, "Boolean Operations in Solid Modeling", 1985). A face
// keeps no outline. The solid is asked whether a point of its carrier lies on it.
#pragma once

#include "kernels/collision/features/feature.hpp"
#include "kernels/geometry/search/bvh.hpp"

namespace sim::collision {

/// A curved edge. The feature of a circular one has the circle's centre and axis.
struct Rim {
    CarrierPair sides;
    std::vector<Vec3> stations;  ///< points along it, at most 30° apart; a whole circle repeats the first
    double radius = 0;           ///< m, of a circle; else zero
    bool is_closed = false;
};

struct Boundary {
    std::vector<Feature> features;
    Bvh tree;  ///< of the features
    std::vector<Rim> rims;
    std::vector<std::vector<Vec3>> corner_ways;  ///< the directions in which edges leave each corner
    std::vector<Vec3> inner_points;              ///< a few, just under the surface
    double least_width = 1;                      ///< m, of the shapes that it is made of

    double greatest_radius = 0;  ///< m, of its faces

    /// m: a length that is small beside the shape, and large beside the rounding at `point`.
    double hair_at(const Vec3& point) const {
        return 1e-8 * least_width + 1e-14 * (abs(point.x) + abs(point.y) + abs(point.z) + greatest_radius);
    }

    /// Whether the surface of `solid`, whose boundary this is, has this point and this normal. Edges count.
    bool has_face_at(const Solid& solid, const Vec3& point, const Vec3& normal) const;
};

/// Null if the solid is made in part of a shell.
std::shared_ptr<const Boundary> make_boundary(const Solid& solid, OpenMesh open);

/// Of the points within `radius` of a segment.
std::shared_ptr<const Boundary> make_round_boundary(const Vec3& from, const Vec3& to, double radius);

}  // namespace sim::collision
