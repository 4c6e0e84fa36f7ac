// What a soft body is given.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/core/stepping.hpp"
#include "kernels/geometry/shapes/pin.hpp"

namespace sim::soft {

enum class Model {
    neo_hookean,  ///< rubber and flesh; it resists being squeezed flat, and comes back from inversion
    corotated,    ///< Hooke's law in axes that turn with the material
    stvk,         ///< Saint Venant–Kirchhoff; it softens as it is squeezed, and stays inverted
};

/// The constants hold as they are measured at small strain, in every model. The defaults are a firm jelly's.
struct Material {
    double density = 1000;        ///< kg/m³
    double youngs_modulus = 1e5;  ///< Pa
    double poisson_ratio = 0.45;
    Model model = Model::neo_hookean;
};

struct Settings {
    std::string name;  ///< for messages
    Shape shape;
    Pose pose;
    Vec3 velocity;                       ///< m/s, of the centre of mass
    Vec3 angular_velocity;               ///< rad/s, in world axes
    std::optional<double> element_size;  ///< m; chosen from the shape if there is none
    Material material;
    double friction = 0.5;
    double damping = 0;  ///< 1/s
    bool self_collision = true;
    std::vector<Pin> pins;
    Stepping stepping = Stepping::automatic;
    std::optional<int> substeps;  ///< the fewest in a step
};

}  // namespace sim::soft
