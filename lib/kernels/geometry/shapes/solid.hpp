// A shape made ready for distance queries.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/mesh/repair.hpp"
#include "kernels/geometry/search/bounds.hpp"
#include "kernels/geometry/shapes/shape.hpp"

namespace sim {

/// Constant once made, so threads may share it. Its axes are those that the shape's pose is given in.
class Solid {
public:
    Solid(Shape shape, const Bounds& bounds) : shape_(std::move(shape)), bounds_(bounds) {}
    virtual ~Solid() = default;

    const Shape& shape() const { return shape_; }
    const Bounds& bounds() const { return bounds_; }

    /// Exact for primitives and meshes. For combined shapes the sign is exact and the size a lower bound.
    /// Where the point is more than `reach` outside, the answer may be any lower bound above `reach`.
    virtual SurfaceDistance distance_to(const Vec3& point, double reach = infinity) const = 0;

    /// The triangles of a mesh or a grid, welded, facing out, with the pose and scale applied; else null.
    virtual const class MeshSurface* surface() const { return nullptr; }

    /// The solids that a union joins; else none.
    virtual std::span<const std::shared_ptr<const Solid>> joined_parts() const { return {}; }
    /// Those of them whose bounds overlap `region`, in their order.
    virtual std::vector<std::shared_ptr<const Solid>> joined_parts_near(const Bounds& /*region*/) const {
        return {};
    }

    /// Null for a primitive or a union. They are found at the first call, with those of a union's parts, and
    /// that must not be inside a parallel loop. A mesh's are on the vertices of its surface.
    virtual const struct Crests* crests() const { return nullptr; }

private:
    Shape shape_;
    Bounds bounds_;
};

/// A mesh that nearly encloses a volume is closed. One that does not, such as terrain, a cup of no thickness
/// or a grid, is a shell: it has no inside and its distance is never negative. `notices` gets a sentence for
/// each repair. A rigid body asks for OpenMesh::capped, to get the solid that mass_properties weighs.
std::shared_ptr<const Solid> make_solid(const Shape& shape, std::vector<std::string>& notices,
                                        OpenMesh open = OpenMesh::shell);

/// Triangles taken as they are, with no inside. Vertices at one place stay apart, as the sides of a tear
/// must.
std::shared_ptr<const Solid> make_shell(std::span<const Vec3> vertices, std::vector<Triangle> triangles);

/// A copy of a solid that has a surface, with new positions for the vertices of its shape's mesh.
std::shared_ptr<const Solid> refitted(const Solid& solid, std::span<const Vec3> vertices);

}  // namespace sim
