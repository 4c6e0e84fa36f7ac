// The largest ball in the kernel is a linear program in its centre c and radius r. Newton's method follows
// the maximum of r + μ Σ wᵢ log(dᵢ − nᵢ·c − r) as μ falls (Boyd and Vandenberghe 2004, chapter 11). With Σ wᵢ
// = 1 that maximum is within μ of the best radius, which proves an empty kernel to be so.
#include "kernels/morph/solid/star_center.hpp"

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/math/functions.hpp"

namespace sim::morph {
namespace {

/// From nearer to a face's plane than this share of the solid's size, the face is as good as seen edge on.
constexpr double least_clearance = 1e-5;

/// A plane in units of the solid's size, about the middle of its bounds.
struct FacePlane {
    Vec3 normal;
    double offset;
    double weight;
};

struct Ball {
    Vec3 center;
    double radius = 0;
};

std::vector<FacePlane> planes_of(const Mesh& mesh, const Bounds& bounds) {
    std::vector<FacePlane> planes;
    double total = 0;
    for (const auto& [i, j, k] : mesh.triangles) {
        const auto local = [&](std::uint32_t vertex) {
            return (mesh.vertices[vertex] - bounds.center()) / length(bounds.size());
        };
        const Vec3 normal = cross(local(j) - local(i), local(k) - local(i));
        planes.push_back({normalized(normal), dot(normalized(normal), local(i)), length(normal)});
        total += length(normal);
    }
    // Faces are weighted by area, so that the result does not follow the triangulation; but no face may count
    // for nothing.
    for (FacePlane& plane : planes) plane.weight = 0.99 * plane.weight / total + 0.01 / double(planes.size());
    return planes;
}

double slack_of(const FacePlane& plane, const Ball& ball) {
    return plane.offset - dot(plane.normal, ball.center) - ball.radius;
}

/// Newton's step for `gain` r + Σ wᵢ log(slackᵢ). With no gain, the radius is held.
Ball newton_step(std::span<const FacePlane> planes, const Ball& ball, double gain) {
    Mat3 curvature;
    Vec3 slope, coupling;
    double radius_curvature = 0, radius_slope = gain;
    for (const FacePlane& plane : planes) {
        const double slack = slack_of(plane, ball), once = plane.weight / slack, twice = once / slack;
        slope -= plane.normal * once;
        radius_slope -= once;
        curvature += outer(plane.normal, plane.normal * twice);
        coupling += plane.normal * twice;
        radius_curvature += twice;
    }
    const Mat3 inverted = inverse(curvature);
    const Vec3 held = inverted * slope, per_radius = inverted * coupling;
    const double growth =
        gain > 0 ? (radius_slope - dot(coupling, held)) / (radius_curvature - dot(coupling, per_radius)) : 0;
    return {held - per_radius * growth, growth};
}

Ball maximized(std::span<const FacePlane> planes, Ball ball, double gain) {
    constexpr int most_steps = 60, halvings = 12;
    for (int iteration = 0; iteration < most_steps; ++iteration) {
        const Ball step = newton_step(planes, ball, gain);
        const auto closing = [&](const FacePlane& plane) {
            return dot(plane.normal, step.center) + step.radius;
        };
        const auto slope_at = [&](double share) {
            double slope = gain * step.radius;
            for (const FacePlane& plane : planes)
                slope -= plane.weight * closing(plane) / (slack_of(plane, ball) - share * closing(plane));
            return slope;
        };
        if (!(slope_at(0) > 1e-14)) break;
        double share = 1;
        for (const FacePlane& plane : planes) {
            if (closing(plane) > 0) share = min(share, 0.9 * slack_of(plane, ball) / closing(plane));
        }
        for (int halving = 0; halving < halvings && slope_at(share) < -0.5 * slope_at(0); ++halving)
            share /= 2;
        ball = {ball.center + step.center * share, ball.radius + step.radius * share};
    }
    return ball;
}

double clearance_of(std::span<const FacePlane> planes, const Vec3& point) {
    double least = infinity;
    for (const FacePlane& plane : planes) least = min(least, slack_of(plane, {point}));
    return least;
}

/// Sums the solid angles of the triangles (Van Oosterom and Strackee 1983).
double times_surrounded(const Mesh& mesh, const Vec3& point) {
    double angle = 0;
    for (const auto& [i, j, k] : mesh.triangles) {
        const Vec3 a = normalized(mesh.vertices[i] - point), b = normalized(mesh.vertices[j] - point),
                   c = normalized(mesh.vertices[k] - point);
        angle += 2 * math::atan2(dot(a, cross(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
    }
    return angle / (4 * pi);
}

}  // namespace

bool sees_whole_surface(const Mesh& mesh, const Vec3& point) {
    const Bounds bounds = bounds_of(mesh.vertices);
    const Vec3 local = (point - bounds.center()) / length(bounds.size());
    return clearance_of(planes_of(mesh, bounds), local) >= least_clearance &&
           times_surrounded(mesh, point) < 1.5;
}

std::optional<Vec3> find_star_center(const Mesh& mesh) {
    const Bounds bounds = bounds_of(mesh.vertices);
    const std::vector<FacePlane> planes = planes_of(mesh, bounds);
    Ball ball{{}, clearance_of(planes, {}) - 1};
    for (double doubt = 1; clearance_of(planes, ball.center) < 2 * least_clearance; doubt /= 4) {
        ball = maximized(planes, ball, 1 / doubt);
        if (ball.radius + 2 * doubt < least_clearance || doubt < least_clearance / 4) break;
    }
    const double clearance = clearance_of(planes, ball.center);
    if (!(clearance >= least_clearance)) return std::nullopt;
    // The centre is sought in the kernel made smaller by what a centre must keep clear of.
    ball = maximized(planes, {ball.center, min(1.5 * least_clearance, (clearance + least_clearance) / 2)}, 0);
    const Vec3 center = bounds.center() + ball.center * length(bounds.size());
    return sees_whole_surface(mesh, center) ? std::optional(center) : std::nullopt;
}

}  // namespace sim::morph
