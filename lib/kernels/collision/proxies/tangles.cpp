#include "kernels/collision/proxies/tangles.hpp"

#include <algorithm>
#include <map>

#include "kernels/collision/proxies/near_solid.hpp"
#include "kernels/core/text.hpp"
#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/parallel/collect.hpp"

namespace sim::collision {

namespace {

/// A point is in a solid once it is this share of the thickness deep, so that cloth may be laid on the very
/// surface.
constexpr double least_depth = 0.1;

std::string place_text(const Vec3& point) {
    return "[" + text_of(point.x, 4) + ", " + text_of(point.y, 4) + ", " + text_of(point.z, 4) + "]";
}

bool pierces(const Vec3& from, const Vec3& to, const std::array<Vec3, 3>& triangle) {
    const auto& [a, b, c] = triangle;
    // Neighbours touch the triangle's plane, within rounding; they do not pass through it.
    const Vec3 normal = normalized(cross(b - a, c - a));
    const double depth = min(abs(dot(from - a, normal)), abs(dot(to - a, normal)));
    return depth > 1e-9 * distance(from, to) && segment_crosses_triangle(from, to, a, b, c);
}

bool triangles_cross(const std::array<Vec3, 3>& one, const std::array<Vec3, 3>& other) {
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int k) {
        return pierces(one[k], one[(k + 1) % 3], other) || pierces(other[k], other[(k + 1) % 3], one);
    });
}

/// A point of a free face of the tile that passes through the surface. A shell has no inside to tell that by,
/// and a thin rod too little.
std::optional<Vec3> point_through(const Proxy& proxy, const Tile& tile, const MeshSurface& surface,
                                  const Pose& pose) {
    for (const Tile::Face& face : tile.faces) {
        if (std::ranges::any_of(face.corners,
                                [&](std::uint32_t place) { return proxy.is_free[tile.nodes[place]] == 0; }))
            continue;
        std::array<Vec3, 3> corners;
        for (int k = 0; k < 3; ++k) corners[k] = pose.to_local(proxy.position[tile.nodes[face.corners[k]]]);
        bool crosses = false;
        surface.bvh().for_each_near(bounds_of(corners), [&](std::uint32_t triangle) {
            crosses = crosses || triangles_cross(corners, surface.corners(triangle));
        });
        if (crosses) return pose.to_world(corners[0]);
    }
    return std::nullopt;
}

std::optional<Vec3> point_inside(const Proxy& proxy, const Tile& tile, const Collider& solid) {
    std::vector<NearPoint> points;
    find_near_points(proxy, tile, {solid, 0, proxy.thickness / 2}, points);
    const auto deep = std::ranges::find_if(
        points, [&](const NearPoint& near) { return near.distance < -least_depth * proxy.thickness; });
    return deep != points.end() ? std::optional(deep->point) : std::nullopt;
}

std::vector<Bounds> tile_bounds(Proxy& proxy) {
    std::vector<Bounds> all;
    for (const Tile& tile : proxy.tiles()) {
        Bounds& bounds = all.emplace_back();
        for (const std::uint32_t node : tile.nodes) bounds.add(proxy.position[node]);
    }
    return all;
}

Bvh tree_of_faces(const Proxy& proxy) {
    std::vector<Bounds> bounds(proxy.faces.size());
    for (std::size_t index = 0; index < bounds.size(); ++index) {
        for (const std::uint32_t node : proxy.faces[index].nodes) bounds[index].add(proxy.position[node]);
    }
    return Bvh(bounds);
}

/// The middle of a face of `one` that lies in a face of `other`, if there is any.
std::optional<Vec3> shared_point(const Proxy& one, const Proxy& other) {
    const Bvh bvh = tree_of_faces(other);
    const double rounding = 1e-9 * one.spacing;
    for (const Proxy::Face& face : one.faces) {
        const Vec3 middle =
            (one.position[face.nodes[0]] + one.position[face.nodes[1]] + one.position[face.nodes[2]]) / 3;
        bool is_shared = false;
        bvh.for_each_near(Bounds{middle, middle}.grown(rounding), [&](std::uint32_t index) {
            const auto [a, b, c] = other.faces[index].nodes;
            const TrianglePoint nearest =
                closest_on_triangle(middle, other.position[a], other.position[b], other.position[c]);
            is_shared = is_shared || distance(nearest.position, middle) < rounding;
        });
        if (is_shared) return middle;
    }
    return std::nullopt;
}

/// Pairs of faces, one of each proxy, of which a side of the first passes through the second.
std::vector<std::array<std::uint32_t, 2>> find_tangles(const Proxy& one, const Proxy& other) {
    const std::span<const Vec3> corners = other.position;
    std::vector<std::uint32_t> face_at(one.segments.size(), no_index);
    for (const Proxy::Face& face : one.faces) {
        for (const std::uint32_t segment : face.segments) face_at[segment] = min(face_at[segment], face.id);
    }
    const Bvh bvh = tree_of_faces(other);
    std::vector<std::array<std::uint32_t, 2>> tangles;
    collect(one.segments.size(), node_grain, tangles, [&](std::size_t index, auto& found) {
        const Vec3 &from = one.position[one.segments[index][0]], &to = one.position[one.segments[index][1]];
        bvh.for_each_near({min(from, to), max(from, to)}, [&](std::uint32_t face) {
            const auto [a, b, c] = other.faces[face].nodes;
            if (pierces(from, to, {corners[a], corners[b], corners[c]}))
                found.push_back({face_at[index], other.faces[face].id});
        });
    });
    return tangles;
}

}  // namespace

void report_tangles(const Proxy& proxy, const Proxy& other, std::vector<std::string>& notices) {
    constexpr std::size_t most_named = 5;
    std::vector<std::array<std::uint32_t, 2>> tangles = find_tangles(proxy, other);
    if (&other != &proxy) {
        for (const auto [theirs, own] : find_tangles(other, proxy)) tangles.push_back({own, theirs});
        if (proxy.has_inside() || other.has_inside()) {
            if (!tangles.empty() || shared_point(proxy, other))
                notices.push_back("it starts in or through \"" + other.name +
                                  "\", and may stay caught there; move one of them clear");
            return;
        }
        const std::optional<Vec3> shared = tangles.empty() ? shared_point(proxy, other) : std::nullopt;
        if (shared) {
            notices.push_back("it starts in the very surface of \"" + other.name + "\" near " +
                              place_text(*shared) +
                              ", so neither is on top and they will tangle; part them by their thickness");
        }
    }
    if (tangles.empty()) return;
    const bool is_itself = &other == &proxy;
    std::string text = "it starts tangled with " + (is_itself ? "itself" : '"' + other.name + '"') +
                       " and will stay so; an edge passes through a triangle in " +
                       std::to_string(tangles.size()) + " places:";
    for (std::size_t index = 0; index < min(tangles.size(), most_named); ++index) {
        text += (index == 0 ? " triangles " : ", ") + std::to_string(tangles[index][0]) + " and " +
                std::to_string(tangles[index][1]);
    }
    notices.push_back(text + (tangles.size() > most_named ? ", ..." : ""));
}

const MeshSurface& SolidSurfaces::of(const Solid& solid) {
    if (solid.surface() != nullptr) return *solid.surface();
    std::shared_ptr<const Solid>& shell = shells_[&solid];
    if (!shell) {
        const Mesh mesh = tessellate(solid.shape());
        shell = make_shell(mesh.vertices, mesh.triangles);
    }
    return *shell->surface();
}

void report_solids_crossed(Proxy& proxy, std::span<const Collider> solids, SolidSurfaces& surfaces,
                           FunctionRef<std::string(std::size_t)> name_of, std::vector<std::string>& notices) {
    const Bounds whole = bounds_of(proxy.position);
    const double radius = length(whole.size()) / 2;
    std::optional<Bvh> of_tiles;
    std::map<std::string, Vec3> crossed;
    for (std::size_t index = 0; index < solids.size(); ++index) {
        const Collider& solid = solids[index];
        if (!solid.bounds().overlaps(whole) || solid.distance_to(whole.center(), radius).distance > radius)
            continue;
        if (!of_tiles) of_tiles.emplace(tile_bounds(proxy));
        prepare_for_search(*solid.solid);
        std::optional<Vec3> point;
        of_tiles->for_each_near(solid.bounds(), [&](std::uint32_t tile) {
            if (!point) point = point_inside(proxy, proxy.tiles()[tile], solid);
            if (!point)
                point = point_through(proxy, proxy.tiles()[tile], surfaces.of(*solid.solid), solid.pose);
        });
        if (point) crossed.emplace(name_of(index), *point);
    }
    for (const auto& [name, point] : crossed) {
        notices.push_back("it starts in or through " + name + ", near " + place_text(point) +
                          ", and may stay caught there; move one of them clear");
    }
}

}  // namespace sim::collision
