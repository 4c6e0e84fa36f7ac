// Animated binary glTF 2.0, through tinygltf.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/core/strands.hpp"
#include "kernels/geometry/mesh/mesh.hpp"
#include "kernels/math/rotation.hpp"

namespace sim::formats {

/// WebGL 2 promises 256 layers in the texture array that holds a mesh's morph targets in three.js.
inline constexpr std::size_t most_morph_targets = 256;

struct GltfMaterial {
    std::string name;        ///< may be empty
    Vec3f color;             ///< in linear light
    bool is_liquid = false;  ///< clear and glossy, and tinted by its colour
};

/// The part of a mesh that has one material.
struct GltfPrimitive {
    GltfMaterial material;
    std::vector<std::uint32_t> vertices;  ///< indices into a shape; one on a seam comes several times
    std::vector<Triangle> triangles;      ///< of indices into `vertices`; none for lines or points
    std::vector<Vec2f> uvs;               ///< one for each of `vertices`, or none; v runs down
    std::vector<StrandSegment> lines;     ///< of indices into `vertices`, in place of triangles

    bool is_points() const { return triangles.empty() && lines.empty(); }
};

/// A mesh with one set of triangles, and how it moves or deforms.
struct GltfActor {
    struct Shape {
        std::vector<Vec3f> positions;
        std::vector<Vec3f> normals;  ///< of unit length; none asks for flat shading
    };

    std::string name;
    std::vector<GltfPrimitive> primitives;
    std::size_t first_time = 0;  ///< the index of the clip's time at which it has its first shape
    /// Those after the first become morph targets, one for each following time: `most_morph_targets` at most.
    std::vector<Shape> shapes;
    /// For each copy of the mesh, a pose at each time or one for all. None for a mesh in world space.
    std::vector<std::vector<Pose>> copies;
    /// These times are in seconds. Before the first and from the second on, the mesh is scaled to nothing.
    std::optional<float> appears, vanishes;
};

/// `times` rise, in seconds. Throws OutputError if the file would pass the format's 4 GB.
std::string format_glb(const std::vector<GltfActor>& actors, const std::vector<float>& times);

}  // namespace sim::formats
