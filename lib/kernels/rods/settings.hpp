// What a scene says of a rod: one strand along given points, or many that are grown on a surface.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/core/follow.hpp"
#include "kernels/geometry/shapes/shape.hpp"
#include "kernels/math/track.hpp"

namespace sim::rods {

/// A plastic cord by default.
struct Material {
    double density = 1000;        ///< kg/m³
    double youngs_modulus = 1e8;  ///< Pa
    double poisson_ratio = 0.3;
};

enum class Support { free, pinned, clamped };

struct End {
    Support type = Support::free;
    Track<Vec3> offset;       ///< m from its place, in world axes
    Track<double> twist_deg;  ///< right-handed about the way from the rod's start to its end
    std::optional<Follow> follow;
};

struct Curl {
    double radius = 0.01;  ///< m, of the helix
    double pitch = 0.03;   ///< m that it advances in a turn
};

struct Growth {
    std::string object;
    std::uint32_t id = 0;  ///< of a body, if the object has many
    std::uint32_t count = 1;
    double length = 0.1;  ///< m along a strand
    std::optional<Shape> inside;
    std::optional<Curl> curl;
    double variation = 0;  ///< the share by which lengths and curls differ, and the tangent of their lean
};

struct Wind {
    Track<Vec3> velocity;        ///< m/s
    double air_density = 1.225;  ///< kg/m³
    double drag = 1;             ///< coefficient of a cylinder across a fast flow
    double gusts = 0;            ///< how much the velocity varies, as a share of its size
    double gust_size = 1;        ///< m
};

struct Settings {
    std::string name;          ///< for messages
    std::vector<Vec3> points;  ///< m; the centre line at rest, unless the rod is grown
    std::optional<Growth> grow;
    std::optional<int> segments;  ///< of each strand
    double radius = 0.005;        ///< m
    Material material;
    End start, end;
    Vec3 velocity;  ///< m/s
    double friction = 0.5;
    double damping = 0;  ///< 1/s
    std::optional<Wind> wind;
    bool self_collision = true;
    std::optional<int> substeps;  ///< the fewest in a step
};

}  // namespace sim::rods
