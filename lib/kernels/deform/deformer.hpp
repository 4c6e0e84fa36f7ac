// A deformer moves the vertices of a mesh, in the axes of the mesh's shape. Each kind has settings, and a
// function `bind` that makes it for one mesh and throws InvalidSetting if the two do not fit.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/geometry/shapes/selection.hpp"
#include "kernels/geometry/shapes/shape.hpp"
#include "kernels/math/track.hpp"

namespace sim::deform {

/// Vertices that are worth a task when each takes some nanoseconds.
inline constexpr std::size_t vertex_grain = 4096;

/// A number that a deformer has solved for.
struct Reading {
    std::string name;
    double value = 0;
};

/// What it gives depends on the time, the vertices, and what it follows; never on earlier calls.
class Deformer {
public:
    virtual ~Deformer() = default;

    /// May throw Divergence.
    virtual void apply(double time, std::span<Vec3> vertices) = 0;
    /// The readings of the last call, always with the same names.
    virtual std::vector<Reading> readings() const { return {}; }
};

struct Binding {
    const Shape& shape;
    std::span<const Vec3> rest;  ///< the shape's own vertices
    const Mesh& mesh;            ///< as the deformers before this one leave it at time 0
    Pose pose;                   ///< of the shape's axes in the world at time 0
    std::vector<std::string>& notices;
    mutable VertexSelector selector{mesh.vertices, pose};

    /// A mesh that was modelled together with the shape's, with the shape's scale and pose applied.
    Mesh placed(const MeshShape& file) const;
};

/// Some vertices, and how far they are dragged.
struct Handle {
    std::vector<std::uint32_t> vertices;
    std::optional<Shape> inside;  ///< in the world at time 0
    Track<Vec3> offset;           ///< m
};

/// Rising, each once. `key` is the handle's, for errors.
std::vector<std::uint32_t> vertices_of(const Handle& handle, const std::string& key, const Binding& binding);

/// Throws if a lattice holds none of the mesh's vertices, and gives a notice if it holds only some.
void report_coverage(std::size_t inside, const Binding& binding);

}  // namespace sim::deform
