// Continuous collision detection for a ball: its time of impact with a shape, which is taken apart into
// pieces for which that time is exact.
//
// A distance to the whole shape tells only of its nearest surface, so a path that skims a floor learns
// nothing from it about a wall ahead. Each piece is asked instead, and the answers are combined as the shape
// is.
#pragma once

#include <map>
#include <optional>

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/solid.hpp"

namespace sim::collision::ball {

struct Members;

struct Part {
    enum class Kind {
        half_space,
        convex,  ///< a sphere, box, capsule or cylinder
        hollow,  ///< all that is outside a sphere or a capsule
        mesh,
        cavity,  ///< all that is outside a closed mesh
        any_of,
        all_of,
    };

    Kind kind = Kind::half_space;
    Plane plane;                             ///< of a half-space
    std::shared_ptr<const Solid> solid;      ///< of the other pieces
    std::shared_ptr<const Members> members;  ///< of any_of and all_of
};

/// Keeps the parts of combined shapes from step to step, because a mesh among them is slow to make.
class PartCache {
public:
    Part part_for(const std::shared_ptr<const Solid>& solid);

private:
    std::map<std::shared_ptr<const Solid>, Part> combined_;
};

/// A piece that is smooth from outside: a primitive, or one triangle of a mesh.
struct Feature {
    const Part* part = nullptr;
    std::uint32_t triangle = no_index;

    bool operator==(const Feature&) const = default;
};

/// A ball on a straight path, in the shape's axes.
struct Sweep {
    Vec3 from, path;
    double radius = 0;  ///< m

    /// Null unless the shape is a mesh that deforms. Then these are its vertices at the end of the step, and
    /// the ball moves between the two fractions of the step.
    const MeshSurface* deformed = nullptr;
    double first_blend = 0, last_blend = 0;

    Vec3 at(double fraction) const { return from + path * fraction; }
    double blend_at(double fraction) const { return mix(first_blend, last_blend, fraction); }
};

struct Impact {
    double fraction = 0;      ///< of the path
    SurfaceDistance surface;  ///< from the ball's centre
    Feature feature;
};

/// A ball touches what is no farther than this from it; m.
inline constexpr double contact_tolerance = 1e-9;

/// Where the ball first touches the part, from `fraction` of its path on. A ball that starts inside touches
/// the nearest surface at once.
std::optional<Impact> first_impact(const Part& part, const Sweep& sweep, double fraction = 0);

/// Measures from the start of the sweep, which must be outside the shape.
SurfaceDistance distance_to(const Feature& feature, const Sweep& sweep);

using Corners = std::array<Vec3, 3>;

/// The corners of a feature that is a triangle, `blend` of the way to `deformed` unless that is null.
Corners corners_of(const Feature& feature, const MeshSurface* deformed, double blend);

}  // namespace sim::collision::ball
