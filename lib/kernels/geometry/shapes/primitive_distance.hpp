// Exact signed distances of the primitives, in their own axes.
#pragma once

#include "kernels/geometry/shapes/solid.hpp"

namespace sim {

inline SurfaceDistance distance_to(const Plane& plane, const Vec3& point) {
    return {dot(plane.normal, point) - plane.offset, plane.normal};
}

inline SurfaceDistance distance_to(const Sphere& sphere, const Vec3& point) {
    const double from_center = length(point);
    return {from_center - sphere.radius, from_center > 0 ? point / from_center : Vec3{0, 1, 0}};
}

inline SurfaceDistance distance_to(const Box& box, const Vec3& point) {
    const Vec3 half = box.size * 0.5;
    const Vec3 outside = point - clamp(point, -half, half);
    if (const double gap = length(outside); gap > 0) return {gap, outside / gap};
    const Vec3 beyond = abs(point) - half;
    const int axis = largest_axis(beyond);
    Vec3 normal;
    normal[axis] = point[axis] < 0 ? -1 : 1;
    return {beyond[axis], normal};
}

inline SurfaceDistance distance_to(const Capsule& capsule, const Vec3& point) {
    const double half = capsule.length / 2;
    const Vec3 offset{point.x, point.y - clamp(point.y, -half, half), point.z};
    const double from_axis = length(offset);
    return {from_axis - capsule.radius, from_axis > 0 ? offset / from_axis : Vec3{1, 0, 0}};
}

inline SurfaceDistance distance_to(const Cylinder& cylinder, const Vec3& point) {
    const double from_axis = length(Vec2{point.x, point.z});
    const Vec3 outwards = from_axis > 0 ? Vec3{point.x, 0, point.z} / from_axis : Vec3{1, 0, 0};
    const SurfaceDistance side{from_axis - cylinder.radius, outwards};
    const SurfaceDistance cap{abs(point.y) - cylinder.height / 2, {0, point.y < 0 ? -1.0 : 1.0, 0}};
    if (side.distance <= 0 || cap.distance <= 0) return side.distance > cap.distance ? side : cap;
    const Vec3 from_rim = side.normal * side.distance + cap.normal * cap.distance;
    return {length(from_rim), normalized(from_rim)};
}

}  // namespace sim
