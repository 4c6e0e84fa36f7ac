// What a user says about one cloth.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernels/geometry/shapes/pin.hpp"
#include "kernels/geometry/shapes/shape.hpp"
#include "kernels/math/track.hpp"
#include "kernels/sparse/linear_settings.hpp"

namespace sim::cloth {

/// A membrane with no Poisson effect that also resists bending. With its first four constants alone, it is
/// isotropic if shear = stretch / 2.
struct Fabric {
    double area_density = 0;               ///< kg/m²
    double stretch = 0;                    ///< N/m, along the warp
    double shear = 0;                      ///< N/m
    double bend = 0;                       ///< N·m
    std::optional<double> weft_stretch{};  ///< N/m; the same as `stretch` if left out
    std::optional<double>
        compression{};  ///< N/m that the warp and the weft resist being shortened by, at most

    double weft() const { return weft_stretch.value_or(stretch); }
};

// docs/cloth.md derives these from their sources.
inline constexpr Fabric cotton{0.150, 10350, 67, 2.3e-6, 3950, 15};
inline constexpr Fabric wool{0.235, 12400, 24, 2.8e-6, 4630, 24};
inline constexpr Fabric silk{0.083, 1790, 103, 2.8e-7, 774, 8};
inline constexpr Fabric denim{0.324, 2030, 27, 8e-5, 411, 32};

/// Each stiffness is that of one spring, so the cloth changes with its mesh.
struct Springs {
    double area_density = 0;          ///< kg/m²
    double structural_stiffness = 0;  ///< N/m
    double shear_stiffness = 0;       ///< N/m
    double bend_stiffness = 0;        ///< N/m
};

using Material = std::variant<Fabric, Springs>;

/// Stands for the solver that meets the material soonest, which takes its place as the cloth is made.
struct Automatic {
    bool is_alone = false;  ///< nothing else can touch the cloth; a scene sets this
};

struct Verlet {
    std::optional<int> substeps;  ///< in a step; chosen from the mesh and the material if left out
};

struct Xpbd {
    std::optional<int> substeps;  ///< in a step; chosen from the mesh and the material if left out
};

struct Pbd {
    std::optional<int> substeps;    ///< in a step; chosen if left out
    std::optional<int> iterations;  ///< in a substep; chosen if left out
    /// The shares of a distance's and of a bend's error that a substep takes away, from 0 to 1. Left out,
    /// each constraint has the share that matches the material.
    std::optional<double> stiffness, bend_stiffness;
};

struct Explicit {
    std::optional<int> substeps;               ///< in a step; chosen if left out
    std::optional<double> strain_limit = 0.1;  ///< of an edge, or of a structural or shear spring
};

struct Implicit {
    std::optional<int> substeps;          ///< in a step; chosen if left out
    std::optional<int> contact_substeps;  ///< in a step in which the cloth may touch something
    int iterations = 30;                  ///< the most Newton iterations in a substep
    double tolerance = 0.5;               ///< m/s² of the residual, at which they end
    sparse::LinearSettings linear;
};

using SolverSettings = std::variant<Automatic, Verlet, Xpbd, Pbd, Explicit, Implicit>;

using Pin = sim::Pin;

struct Wind {
    Track<Vec3> velocity;        ///< m/s
    double air_density = 1.225;  ///< kg/m³
    double drag = 1.2;           ///< coefficient of a sheet that faces the flow
    double lift = 1.2;           ///< coefficient; if it equals `drag`, the force is along the normal
    double gusts = 0;            ///< how much the velocity varies, as a share of its size
    double gust_size = 1;        ///< m
};

struct Settings {
    std::string name;  ///< for messages
    Shape shape;       ///< a grid, a mesh or a sphere, at rest
    Pose pose;
    Vec3 velocity;  ///< m/s
    Material material = cotton;
    SolverSettings solver;
    double friction = 0.5;
    double thickness = 0.002;  ///< m that the cloth keeps from what it touches
    double damping = 0;        ///< 1/s
    bool weld = true;          ///< vertices at one position act as one
    std::vector<Pin> pins;
    std::optional<Wind> wind;
    bool self_collision = true;
    bool cloth_collision = true;  ///< with other cloths that have it too
    std::optional<double> tear_strain;
    std::optional<double> volume_ratio;  ///< of a closed mesh's volume to its volume at rest
    std::uint64_t seed = 0;              ///< of the gusts
};

}  // namespace sim::cloth
