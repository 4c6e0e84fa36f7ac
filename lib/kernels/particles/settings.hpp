// What describes a particle system.
#pragma once

#include <optional>
#include <vector>

#include "kernels/fields/velocity_field.hpp"
#include "kernels/geometry/shapes/collider.hpp"

namespace sim::particles {

/// Drawn evenly from mean − spread to mean + spread.
struct Spread {
    double mean = 0;
    double spread = 0;
};

/// Pulls like a point mass that is smeared over `radius`: strength · d / (|d|² + radius²)^(3/2).
struct Attractor {
    Track<Vec3> position;  ///< m
    double strength = 1;   ///< m³/s²; a negative one repels
    double radius = 0.1;   ///< m
};

enum class EmitFrom { volume, surface };

struct EmitterForm {
    std::optional<Shape> shape;    ///< none for a point
    std::optional<EmitFrom> from;  ///< by default the volume, if the shape has one
};

enum class Emission {
    steady,  ///< births are evenly spaced
    random,  ///< births are a Poisson process
};

enum class Solver { verlet, semi_implicit };

struct Settings {
    EmitterForm emitter;
    Track<Vec3> position;     ///< m
    Track<Quat> rotation;     ///< turns the emitter and the velocity
    Track<double> rate{100};  ///< births per second
    Emission emission = Emission::steady;

    Spread lifetime{1};          ///< s
    Spread size;                 ///< m; the diameter
    Spread mass{1};              ///< kg
    Vec3 velocity;               ///< m/s, in the emitter's axes
    double velocity_spread = 0;  ///< m/s; the radius of the ball from which a velocity is drawn and added
    double normal_speed = 0;     ///< m/s added along the emitter's outward normal

    double drag = 0;  ///< kg/s; the force is drag · (wind − velocity)
    std::vector<Flow> wind;
    std::vector<Attractor> attractors;
    Surface surface;
    Solver solver = Solver::verlet;
};

}  // namespace sim::particles
