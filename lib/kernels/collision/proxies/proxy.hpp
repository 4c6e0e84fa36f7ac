// What a solver of points shows of itself to collision detection: nodes, and the segments and triangles that
// they carry. Proxies meet each other only where they have triangles.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/search/bounds.hpp"
#include "kernels/parallel/coloring.hpp"

namespace sim::collision {

class FeatureTree;

using Segment = std::array<std::uint32_t, 2>;

/// A weighted sum of up to four nodes: a point of a proxy, or the difference of two such points.
struct Stencil {
    std::array<std::uint32_t, 4> nodes{no_node, no_node, no_node, no_node};
    std::array<float, 4> weights{};
    std::uint32_t count = 0;
};

/// A point whose free nodes have less weight than this counts as held: it would take a wild lever to move it.
inline constexpr double least_free_weight = 0.2;

/// Nodes that one thread takes at a time in a loop that does little with each.
inline constexpr std::size_t node_grain = 1024;

/// A few nodes that lie together, with the segments and triangles that begin at them. A solid is tested
/// against the tiles near it, so its cost does not grow with the proxy.
struct Tile {
    struct Face {
        Triangle corners;  ///< indices into `nodes`
        Triangle sides;    ///< indices into `segments`
    };

    /// The tile's own come first. The others complete its segments and faces, and get their contacts
    /// elsewhere.
    std::vector<std::uint32_t> nodes;
    std::vector<Segment> segments;  ///< of indices into `nodes`
    std::size_t own_nodes = 0, own_segments = 0;
    std::vector<Face> faces;
};

struct Proxy {
    struct Face {
        Triangle nodes;
        Triangle segments;     ///< side k runs from corner k to corner k + 1
        std::uint32_t id = 0;  ///< the number by which a message calls it
    };

    std::string name;      ///< for messages
    double thickness = 0;  ///< m that it keeps from what it touches
    double friction = 0;
    bool collides_with_itself = false;
    bool collides_with_others = true;  ///< with other sheets that do too; it always collides with solids

    // The solver's own arrays, by node.
    std::span<Vec3> position;      ///< m
    std::span<Vec3> velocity;      ///< m/s
    std::span<const Vec3> rest;    ///< m, in any axes
    std::span<const double> mass;  ///< kg; a node without mass touches nothing

    /// Empty for a sheet. A solid's nodes lie a `thickness` under its surface, so that they are clear of what
    /// it touches. This is the way from each to the surface, in m.
    std::span<const Vec3> outward;
    /// For a solid at rest, by node: the way back through it, along the normal, to its other side, in m. One
    /// that is longer than the `spacing` may be given as that.
    std::vector<Vec3> through;
    /// For a solid, whose segments are in rising order: the third corners of the two faces of each.
    std::vector<Segment> tips;

    /// By node: whether contacts can move it. One that is pinned or attached to a body is held.
    std::vector<std::uint8_t> is_free;
    std::vector<Segment> segments;
    std::vector<Face> faces;
    double spacing = 0;  ///< m between neighbouring nodes at rest, on average
    /// Whether they are in fact far nearer than that, which is then the length over which it can bend. Its
    /// vertices then stand for its edges.
    bool is_finely_divided = false;
    double widest_spacing = 0;  ///< m, the longest segment at rest
    double size = 0;            ///< m, such as the root of a surface's area

    // Made from the shape at rest when they are first asked for, so no result depends on when that is.
    std::span<const Tile> tiles();
    FeatureTree& tree();
    /// The nodes that segments join to this one. The tiles must have been asked for.
    std::span<const std::uint32_t> neighbors(std::uint32_t node) const {
        return std::span(neighbors_)
            .subspan(neighbor_starts_[node], neighbor_starts_[node + 1] - neighbor_starts_[node]);
    }

    std::size_t node_count() const { return position.size(); }
    bool has_inside() const { return !outward.empty(); }

private:
    void find_neighbors();

    std::vector<Tile> tiles_;
    std::vector<std::uint32_t> neighbors_, neighbor_starts_;
    std::shared_ptr<FeatureTree> tree_;
};

/// Whether two proxies collide; they may be the same one. Those of strands have no faces.
inline bool collide(const Proxy& one, const Proxy& other) {
    if (&one == &other) return one.collides_with_itself;
    if (one.faces.empty() || other.faces.empty())
        return !one.faces.empty() || !other.faces.empty() ||
               (one.collides_with_itself && other.collides_with_itself);
    return one.has_inside() || other.has_inside() || (one.collides_with_others && other.collides_with_others);
}

}  // namespace sim::collision
