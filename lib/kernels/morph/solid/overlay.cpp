// Symmetric solids have many vertices and edges that fall on each other, where rounding would give answers
// that contradict each other. So directions are rounded to whole numbers, with a jitter that parts them, and
// every decision is the exact sign of a determinant. What the jitter parted is joined again at the end.
#include "kernels/morph/solid/overlay.hpp"

#include <algorithm>
#include <map>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/math/random.hpp"
#include "kernels/morph/solid/slivers.hpp"

namespace sim::morph {
namespace {

__extension__ using Wide = __int128;
using Direction = Vector3<std::int64_t>;

constexpr double direction_length = 0x1p40;  ///< three of them multiply to less than 2¹²⁷
constexpr double jitter = 32;

/// Positive if `point` is to the left of the arc from `a` to `b`, as seen from outside. Its sign is exact.
double side_of(const Direction& a, const Direction& b, const Direction& point) {
    const auto minor = [&](int i, int j) { return Wide{a[i]} * b[j] - Wide{a[j]} * b[i]; };
    return double(minor(1, 2) * point.x + minor(2, 0) * point.y + minor(0, 1) * point.z);
}

struct Projection {
    Projection(const Mesh& source, const Vec3& center, Random random)
        : mesh(source), edges(find_edges(source.vertices.size(), source.triangles).of_triangle) {
        for (const Vec3& vertex : mesh.vertices) {
            radii.push_back(distance(vertex, center));
            const Vec3 direction = (vertex - center) * (direction_length / radii.back());
            directions.push_back((direction + random.in_unit_ball() * jitter).as<std::int64_t>());
        }
    }

    Vec3 unit(std::uint32_t vertex) const { return directions[vertex].as<double>() / direction_length; }

    bool faces_out() const {
        return std::ranges::all_of(mesh.triangles, [&](const Triangle& triangle) {
            return side_of(directions[triangle[0]], directions[triangle[1]], directions[triangle[2]]) > 0;
        });
    }

    /// Bounds the triangle as it bulges onto the unit sphere.
    Bounds bounds(std::size_t triangle) const {
        std::array<Vec3, 3> corners;
        Bounds flat;
        for (int k = 0; k < 3; ++k) flat.add(corners[k] = unit(mesh.triangles[triangle][k]));
        return flat.grown(1 + 1e-8 -
                          length(closest_on_triangle({}, corners[0], corners[1], corners[2]).position));
    }

    /// Where the ray along the sum of the vertices' directions, with these weights, meets the mesh.
    SurfaceSpot spot(const Triangle& vertices, Vec3 weights) const {
        for (int k = 0; k < 3; ++k) weights[k] = abs(weights[k]) / radii[vertices[k]];
        return {vertices, weights / (weights.x + weights.y + weights.z)};
    }

    const Mesh& mesh;
    std::vector<Triangle> edges;  ///< of each triangle
    std::vector<Direction> directions;
    std::vector<double> radii;
};

/// One of two triangles that may overlap.
struct Overlapper {
    Overlapper(const Projection& own, std::size_t triangle, const Projection& other,
               std::size_t other_triangle)
        : corners(own.mesh.triangles[triangle]), edges(own.edges[triangle]) {
        const Triangle& fence = other.mesh.triangles[other_triangle];
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j) {
                sides[i][j] = side_of(other.directions[fence[j]], other.directions[fence[(j + 1) % 3]],
                                      own.directions[corners[i]]);
                is_in_line |= sides[i][j] == 0;
            }
        }
    }

    bool has_inside(int corner) const {
        return sides[corner].x > 0 && sides[corner].y > 0 && sides[corner].z > 0;
    }

    Triangle corners, edges;
    Mat3 sides;  ///< of each corner, to each edge of the other
    bool is_in_line = false;
};

/// An edge on the unit sphere, and a point of it.
struct Arc {
    Triangle vertices;  ///< the second is repeated
    std::array<Vec3, 2> ends;
    Vec3 weights;
};

/// Two edges that run along each other cross wherever the jitter has it. At a vertex, that adds nothing.
void slide_to_an_end(std::array<Arc, 2>& arcs) {
    constexpr double in_line = 1e-8;  // radians
    const Vec3 crossing =
        normalized(arcs[0].ends[0] * arcs[0].weights.x + arcs[0].ends[1] * arcs[0].weights.y);
    const std::array ends{arcs[0].ends[0], arcs[0].ends[1], arcs[1].ends[0], arcs[1].ends[1]};
    const Vec3 nearest = std::ranges::min(ends, {}, [&](const Vec3& end) { return distance(end, crossing); });
    for (const Arc& arc : arcs) {
        if (abs(dot(nearest, normalized(cross(arc.ends[0], arc.ends[1])))) > in_line) return;
    }
    for (Arc& arc : arcs)
        arc.weights = {length(cross(nearest, arc.ends[1])), length(cross(nearest, arc.ends[0])), 0};
}

class Merger {
public:
    Merger(const Projection& first, const Projection& second) : meshes_{&first, &second} {
        for (std::vector<SurfaceSpot>& spots : spots_) spots.resize(first.radii.size() + second.radii.size());
    }

    /// Returns false if a vertex is exactly in line with an edge.
    bool add_overlap(std::size_t first_triangle, std::size_t second_triangle) {
        const std::array pair{Overlapper(*meshes_[0], first_triangle, *meshes_[1], second_triangle),
                              Overlapper(*meshes_[1], second_triangle, *meshes_[0], first_triangle)};
        if (pair[0].is_in_line || pair[1].is_in_line) return false;

        // The overlap is convex, and its border is the part of each of the six edges that is in the other
        // triangle.
        std::array<std::uint32_t, 6> starts, ends;
        starts.fill(no_index);
        ends.fill(no_index);
        for (int mesh = 0; mesh < 2; ++mesh) {
            for (int k = 0; k < 3; ++k) {
                if (pair[mesh].has_inside(k))
                    starts[3 * mesh + k] = ends[3 * mesh + (k + 2) % 3] =
                        add_corner(pair[mesh], k, mesh, pair[1 - mesh]);
            }
        }
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j) {
                const bool leaves = pair[0].sides[i][j] > 0;
                if ((pair[0].sides[(i + 1) % 3][j] > 0) == leaves || (pair[1].sides[j][i] > 0) == leaves ||
                    (pair[1].sides[(j + 1) % 3][i] > 0) != leaves)
                    continue;
                ends[leaves ? i : 3 + j] = starts[leaves ? 3 + j : i] = add_crossing(pair, {i, j});
            }
        }
        add_fan(starts, ends);
        return true;
    }

    Overlay finish() && {
        Mesh merged{{std::move(triangles_)}};
        for (const SurfaceSpot& spot : spots_[0])
            merged.vertices.push_back(spot.of(meshes_[0]->mesh.vertices));
        const Grouping groups = remove_slivers(merged);
        Overlay result{.triangles = std::move(merged.triangles)};
        for (const std::uint32_t vertex : groups.first_of) {
            result.on_first.push_back(spots_[0][vertex]);
            result.on_second.push_back(spots_[1][vertex]);
        }
        // A vertex of the second mesh keeps its exact place, also where it has joined one of the first.
        const std::size_t skipped = meshes_[0]->radii.size();
        for (std::size_t vertex = skipped; vertex < skipped + meshes_[1]->radii.size(); ++vertex)
            result.on_second[groups.group_of[vertex]] = spots_[1][vertex];
        return result;
    }

private:
    std::uint32_t add_corner(const Overlapper& own, int corner, int mesh, const Overlapper& other) {
        const std::uint32_t vertex = own.corners[corner], index = vertex + mesh * meshes_[0]->radii.size();
        const Vec3& sides = own.sides[corner];
        spots_[mesh][index] = {{vertex, vertex, vertex}, {1, 0, 0}};
        spots_[1 - mesh][index] = meshes_[1 - mesh]->spot(other.corners, {sides.y, sides.z, sides.x});
        return index;
    }

    std::uint32_t add_crossing(const std::array<Overlapper, 2>& pair, const std::array<int, 2>& edges) {
        const auto [entry, is_new] =
            crossings_.try_emplace({pair[0].edges[edges[0]], pair[1].edges[edges[1]]}, spots_[0].size());
        if (!is_new) return entry->second;
        std::array<Arc, 2> arcs;
        for (int mesh = 0; mesh < 2; ++mesh) {
            const int from = edges[mesh], to = (from + 1) % 3, crossed = edges[1 - mesh];
            const Overlapper& own = pair[mesh];
            arcs[mesh] = {{own.corners[from], own.corners[to], own.corners[to]},
                          {meshes_[mesh]->unit(own.corners[from]), meshes_[mesh]->unit(own.corners[to])},
                          {abs(own.sides[to][crossed]), abs(own.sides[from][crossed]), 0}};
        }
        slide_to_an_end(arcs);
        for (int mesh = 0; mesh < 2; ++mesh)
            spots_[mesh].push_back(meshes_[mesh]->spot(arcs[mesh].vertices, arcs[mesh].weights));
        return entry->second;
    }

    void add_fan(const std::array<std::uint32_t, 6>& starts, const std::array<std::uint32_t, 6>& ends) {
        const std::uint32_t apex = std::ranges::min(starts);
        for (std::size_t side = 0; side < starts.size(); ++side) {
            if (starts[side] != no_index && starts[side] != apex && ends[side] != apex)
                triangles_.push_back({apex, starts[side], ends[side]});
        }
    }

    std::array<const Projection*, 2> meshes_;
    std::array<std::vector<SurfaceSpot>, 2> spots_;  ///< the vertices of both meshes, and then the crossings
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> crossings_;  ///< by their edges
    std::vector<Triangle> triangles_;
};

std::optional<Overlay> merge(const Projection& first, const Projection& second) {
    if (!first.faces_out() || !second.faces_out()) return std::nullopt;
    std::vector<Bounds> bounds(second.mesh.triangles.size());
    for (std::size_t triangle = 0; triangle < bounds.size(); ++triangle)
        bounds[triangle] = second.bounds(triangle);
    const Bvh tree(bounds);
    Merger merger(first, second);
    bool is_decided = true;
    for (std::size_t triangle = 0; is_decided && triangle < first.mesh.triangles.size(); ++triangle) {
        const Bounds region = first.bounds(triangle);
        tree.for_each_near(region, [&](std::uint32_t other) {
            if (bounds[other].overlaps(region)) is_decided &= merger.add_overlap(triangle, other);
        });
    }
    return is_decided ? std::optional(std::move(merger).finish()) : std::nullopt;
}

}  // namespace

std::optional<Overlay> overlay(const Mesh& first, const Vec3& first_center, const Mesh& second,
                               const Vec3& second_center) {
    constexpr std::uint64_t attempts = 16;
    for (std::uint64_t attempt = 0; attempt < attempts; ++attempt) {
        const Random random(attempt);
        if (auto merged =
                merge({first, first_center, random.branch(0)}, {second, second_center, random.branch(1)}))
            return merged;
    }
    return std::nullopt;
}

}  // namespace sim::morph
