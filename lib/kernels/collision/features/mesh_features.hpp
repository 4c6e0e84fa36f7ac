// The features of a mesh. They are made as they are needed, from the mesh's own triangles and tree.
#pragma once

#include "kernels/collision/features/feature.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"

namespace sim::collision {

class MeshFeatures {
public:
    /// `surface` must outlive it. Given `like`, which is of another refit of the same mesh, it takes less
    /// time.
    explicit MeshFeatures(const MeshSurface& surface, const MeshFeatures* like = nullptr);

    const MeshSurface& surface() const { return *surface_; }

    /// Adds the face of a triangle, both for a shell, and the ridges and corners that belong to it.
    void add_features(std::uint32_t triangle, std::vector<Feature>& features) const;

    Feature corner(std::uint32_t vertex) const {
        const Vec3& point = surface_->vertices()[vertex];
        return {{Core::point, point}, Feature::Role::corner, {}, vertex, point};
    }

    /// Whether a ridge ends at the vertex.
    bool is_corner(std::uint32_t vertex) const { return vertices_[vertex].has_ridge; }
    /// Whether the triangle's vertex `k` is a corner, and belongs to no other triangle.
    bool owns_corner(std::uint32_t triangle, std::size_t k) const {
        return (owned_corners_[triangle] >> k & 1) != 0;
    }

    /// The greatest sine by which an edge of the vertex rises along `direction`, or anything above `limit`.
    double lean(std::uint32_t vertex, const Vec3& direction, double limit) const;

    struct FaceFit {
        Fit fit = Fit::off;
        Vec3 next_normal;  ///< of the face that it lies under, if it does
    };
    /// Of the foot of `point` on a face. It is on it within `rounding`, and cornered up to `depth` beyond.
    FaceFit fit(std::uint32_t face, const Vec3& point, double rounding, double depth) const;

private:
    /// What a refit keeps.
    struct Links {
        std::vector<Triangle>
            neighbors;  ///< of each triangle, across each edge; no_index unless there is one
        std::vector<std::uint32_t> ring_starts, rings;  ///< the vertices round each vertex
    };
    enum class Bend : std::int8_t { hollow = -1, flat = 0, ridge = 1, border = 2 };
    struct Vertex {
        Vec3 outward;  ///< zero for a shell
        bool has_ridge = false, has_hollow = false;
    };

    static std::shared_ptr<const Links> link(const MeshSurface& surface);
    Bend measure_bend(std::uint32_t triangle, std::size_t k) const;
    void describe_vertices();
    Feature ridge(std::uint32_t triangle, std::size_t k) const;

    const MeshSurface* surface_;
    std::shared_ptr<const Links> links_;
    std::vector<std::array<Bend, 3>> bends_;
    std::vector<Vertex> vertices_;
    std::vector<std::uint8_t> owned_corners_;
};

}  // namespace sim::collision
