#include "recording/liquid_surface.hpp"

#include <algorithm>
#include <cassert>
#include <map>
#include <numeric>
#include <optional>

#include "kernels/geometry/search/bvh.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::recording {
namespace {

/// A reflection shows every ripple of a cell's length. These passes even them out over about two cells.
constexpr int smoothing_passes = 4;
/// Normals with a lesser cosine lie on two sides of an edge, or of a small drop, and are not mixed.
constexpr float mixed_cosine = 0.8F;

constexpr std::array<Vec3f, 5> wall_normals{{{1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}, {0, -1, 0}}};
/// Stands for the free surface among the indices of walls.
constexpr std::uint8_t no_wall = wall_normals.size();

/// A face on a wall has one coordinate the same at all its corners, but for rounding.
std::uint8_t wall_of(const Vec3f& facet) {
    constexpr float most_lean = 1e-4F;
    for (std::uint8_t wall = 0; wall < no_wall; ++wall) {
        const float along = dot(facet, wall_normals[wall]);
        if (along > 0 && squared_length(facet - wall_normals[wall] * along) < square(most_lean * along))
            return wall;
    }
    return no_wall;
}

/// For each vertex, whether it is on that wall. A plane of few faces is none, but the pole of a drop.
std::vector<bool> vertices_on(std::uint8_t wall, std::span<const Vec3f> at, std::span<const Triangle> faces,
                              std::span<const std::uint8_t> walls) {
    constexpr std::size_t fewest_faces = 16;
    const auto plane_of = [&](std::size_t face) { return dot(at[faces[face][0]], wall_normals[wall]); };
    std::map<float, std::size_t> counts;
    for (std::size_t face = 0; face < faces.size(); ++face) {
        if (walls[face] == wall) ++counts[plane_of(face)];
    }
    std::vector<bool> is_on(at.size());
    for (std::size_t face = 0; face < faces.size(); ++face) {
        if (walls[face] != wall || counts[plane_of(face)] < fewest_faces) continue;
        for (const std::uint32_t vertex : faces[face]) is_on[vertex] = true;
    }
    return is_on;
}

/// The mean normal at each vertex, by area, of these triangles. Zero where there is none.
std::vector<Vec3f> smoothed_normals(std::span<const Vec3f> at, std::span<const Triangle> triangles) {
    std::vector<Vec3f> normals(at.size());
    for (const auto& [a, b, c] : triangles) {
        for (const std::uint32_t vertex : {a, b, c}) normals[vertex] += cross(at[b] - at[a], at[c] - at[a]);
    }
    for (int pass = 0; pass < smoothing_passes; ++pass) {
        std::vector<Vec3f> directions(normals.size()), sums = normals;
        std::vector<float> counts(normals.size(), 1);
        for (std::size_t i = 0; i < normals.size(); ++i) directions[i] = normalized(normals[i]);
        for (const auto& [a, b, c] : triangles) {
            for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
                if (dot(directions[from], directions[to]) < mixed_cosine) continue;
                sums[to] += normals[from];
                counts[to] += 1;
            }
        }
        for (std::size_t i = 0; i < normals.size(); ++i) normals[i] = sums[i] / counts[i];
    }
    return normals;
}

}  // namespace

LiquidNormals::LiquidNormals(std::span<const Vec3f> vertices, std::span<const Triangle> faces)
    : sources(vertices.size()), triangles(faces.begin(), faces.end()) {
    std::iota(sources.begin(), sources.end(), 0);
    std::vector<std::uint8_t> walls;
    std::vector<Triangle> free_faces;
    std::vector<std::optional<std::uint8_t>> wall_of_vertex(vertices.size());
    for (const auto& [a, b, c] : faces) {
        walls.push_back(wall_of(cross(vertices[b] - vertices[a], vertices[c] - vertices[a])));
        if (walls.back() != no_wall) continue;
        free_faces.push_back({a, b, c});
        wall_of_vertex[a] = wall_of_vertex[b] = wall_of_vertex[c] = no_wall;
    }
    normals = smoothed_normals(vertices, free_faces);
    for (Vec3f& normal : normals) {
        normal = normalized(normal.as<double>()).as<float>();
        if (normal == Vec3f{}) normal = {0, 1, 0};
    }

    std::map<std::pair<std::uint32_t, std::uint8_t>, std::uint32_t> copies;
    for (std::size_t corner = 0; corner < 3 * triangles.size(); ++corner) {
        const std::uint8_t wall = walls[corner / 3];
        std::uint32_t& vertex = triangles[corner / 3][corner % 3];
        if (!wall_of_vertex[vertex]) {
            wall_of_vertex[vertex] = wall;
            normals[vertex] = wall_normals[wall];
        }
        if (wall_of_vertex[vertex] == wall) continue;
        const auto [copy, is_new] = copies.try_emplace({vertex, wall}, std::uint32_t(normals.size()));
        if (is_new) {
            normals.push_back(wall_normals[wall]);
            sources.push_back(vertex);
        }
        vertex = copy->second;
    }
}

std::vector<Vec3f> without_bevels(std::span<const Vec3f> vertices, std::span<const Triangle> faces) {
    std::vector<std::uint8_t> walls;
    for (const auto& [a, b, c] : faces)
        walls.push_back(wall_of(cross(vertices[b] - vertices[a], vertices[c] - vertices[a])));
    std::vector<Vec3f> moved(vertices.begin(), vertices.end());
    for (std::uint8_t wall = 0; wall < no_wall; ++wall) {
        const std::vector<bool> is_on = vertices_on(wall, vertices, faces, walls);
        const int axis = largest_axis(abs(wall_normals[wall]).as<double>());
        for (const Triangle& face : faces) {
            const auto* const anchor =
                std::ranges::find_if(face, [&](std::uint32_t vertex) { return is_on[vertex]; });
            if (anchor == face.end()) continue;
            for (const std::uint32_t vertex : face) {
                const float way = vertices[*anchor][axis] - vertices[vertex][axis];
                if (!is_on[vertex] && way * wall_normals[wall][axis] > 0)
                    moved[vertex][axis] = vertices[*anchor][axis];
            }
        }
    }
    return moved;
}

std::vector<std::uint32_t> nearest_particles(std::span<const Vec3> places, std::span<const Vec3> particles) {
    assert(!particles.empty());
    std::vector<Bounds> bounds(particles.size());
    for (std::size_t i = 0; i < bounds.size(); ++i) bounds[i] = {particles[i], particles[i]};
    const Bvh tree(bounds, 16, Bvh::Split::full_leaves);
    std::vector<std::uint32_t> nearest(places.size());
    parallel_for(places.size(), 1024, [&](std::size_t place) {
        double least = infinity;
        tree.for_each_within(places[place], least, [&](std::uint32_t particle) {
            const double squared = squared_length(particles[particle] - places[place]);
            if (squared >= least) return;
            least = squared;
            nearest[place] = particle;
        });
    });
    return nearest;
}

}  // namespace sim::recording
