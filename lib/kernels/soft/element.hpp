// The quadratic tetrahedron, and a mesh of them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/math/matrix.hpp"

namespace sim::soft {

inline constexpr int nodes_in_element = 10, points_in_element = 4;

/// The shares of a tetrahedron's corners in a point. They sum to 1, and one is negative outside.
using Barycentric = std::array<double, 4>;

/// The node between two corners. The corners are nodes 0 to 3, and the order of the rest is VTK's.
inline constexpr std::array<std::array<int, 4>, 4> node_between{
    {{0, 4, 6, 7}, {4, 1, 5, 8}, {6, 5, 2, 9}, {7, 8, 9, 3}}};
/// The corners between which each node lies.
inline constexpr std::array<std::array<int, 2>, nodes_in_element> corners_of_node{
    {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {0, 1}, {1, 2}, {0, 2}, {0, 3}, {1, 3}, {2, 3}}};

template <class Value>
using ByNode = std::array<Value, nodes_in_element>;

inline ByNode<double> shape_functions(const Barycentric& at) {
    ByNode<double> values{};
    for (int node = 0; node < nodes_in_element; ++node) {
        const auto [a, b] = corners_of_node[node];
        values[node] = a == b ? at[a] * (2 * at[a] - 1) : 4 * at[a] * at[b];
    }
    return values;
}

inline Barycentric place_of_node(int node) {
    Barycentric at{};
    for (const int corner : corners_of_node[node]) at[corner] += 0.5;
    return at;
}

/// The four corners of a tetrahedron at rest, as a system of coordinates.
class Tetrahedron {
public:
    explicit Tetrahedron(const std::array<Vec3, 4>& corners)
        : origin_(corners[0]),
          edges_{corners[1] - origin_, corners[2] - origin_, corners[3] - origin_},
          gradients_(transpose(inverse(edges_))) {}

    /// m³; negative if the corners are wound the other way.
    double signed_volume() const { return determinant(edges_) / 6; }

    Vec3 point_at(const Barycentric& at) const { return origin_ + Vec3{at[1], at[2], at[3]} * edges_; }
    Barycentric shares_of(const Vec3& point) const {
        const auto [b, c, d] = gradients_ * (point - origin_);
        return {1 - b - c - d, b, c, d};
    }

    /// 1/m
    ByNode<Vec3> shape_gradients(const Barycentric& at) const {
        const std::array of{-gradients_.x - gradients_.y - gradients_.z, gradients_.x, gradients_.y,
                            gradients_.z};
        ByNode<Vec3> values;
        for (int node = 0; node < nodes_in_element; ++node) {
            const auto [a, b] = corners_of_node[node];
            values[node] = a == b ? of[a] * (4 * at[a] - 1) : (of[a] * at[b] + of[b] * at[a]) * 4;
        }
        return values;
    }

private:
    Vec3 origin_;
    Mat3 edges_, gradients_;
};

/// The points at which a whole tetrahedron is integrated.
inline constexpr std::array<Barycentric, points_in_element> gauss_points = [] {
    constexpr double far = 0.1381966011250105, near = 1 - 3 * far;  // (5 − √5) / 20
    return std::array<Barycentric, 4>{
        {{near, far, far, far}, {far, near, far, far}, {far, far, near, far}, {far, far, far, near}}};
}();

/// The way from corner 0 over 1 and 2 to 3 runs along three edges of a cell of the lattice.
struct Element {
    ByNode<std::uint32_t> nodes{};
    double volume = 0;  ///< m³ of solid that it stands for
    /// Equal shares of that volume at these points have its centroid and its second moments. So a linear
    /// material is integrated exactly, however the surface cuts the tetrahedron.
    std::array<Barycentric, points_in_element> points = gauss_points;
};

/// A point of the solid.
struct Site {
    std::uint32_t element = 0;
    Barycentric at{};
};

struct ElementMesh {
    std::vector<Vec3> rest;  ///< m, by node, in the axes of the shape
    std::vector<Element> elements;
    Vec3 cell_size;  ///< m, the lattice's mean along each axis

    Tetrahedron tetrahedron(const Element& element) const {
        const auto& nodes = element.nodes;
        return Tetrahedron({rest[nodes[0]], rest[nodes[1]], rest[nodes[2]], rest[nodes[3]]});
    }

    /// Its nodes, with corners 1 and 2 changing places if that makes its volume positive.
    ByNode<std::uint32_t> right_handed_nodes(const Element& element) const {
        const auto& n = element.nodes;
        return tetrahedron(element).signed_volume() > 0
                   ? n
                   : ByNode<std::uint32_t>{n[0], n[2], n[1], n[3], n[6], n[5], n[4], n[7], n[9], n[8]};
    }
};

/// The deformation gradient at a point with these shape gradients.
inline Mat3 deformation_at(const Element& element, const ByNode<Vec3>& gradients,
                           std::span<const Vec3> position) {
    Mat3 sum;
    for (int node = 1; node < nodes_in_element; ++node)
        sum += outer(position[element.nodes[node]] - position[element.nodes[0]], gradients[node]);
    return sum;
}

}  // namespace sim::soft
