#include "kernels/geometry/shapes/tessellate.hpp"

#include <map>

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/math/functions.hpp"

namespace sim {
namespace {

/// A sphere of 252 vertices, true to about 1% of its radius. Every frame of a body repeats them.
constexpr int plain_detail = 5;
/// A hollow shows its facets more than a ball does.
constexpr int combined_detail = 8;

void add_quad(Mesh& mesh, std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
    mesh.triangles.push_back({a, b, c});
    mesh.triangles.push_back({a, c, d});
}

Mesh plane_mesh(const Plane& plane, const Pose& pose) {
    const Vec3 origin = pose.to_local({});
    const Vec3 middle = origin + plane.normal * (plane.offset - dot(origin, plane.normal));
    const Vec3 across = any_perpendicular(plane.normal) * (shown_plane_size / 2);
    const Vec3 along = cross(plane.normal, across);
    Mesh mesh;
    mesh.vertices = {middle - across - along, middle + across - along, middle + across + along,
                     middle - across + along};
    add_quad(mesh, 0, 1, 2, 3);
    return mesh;
}

/// Bits 0, 1 and 2 of a vertex's index are its sides along x, y and z.
Mesh box_mesh(const Box& box) {
    Mesh mesh;
    for (int corner = 0; corner < 8; ++corner) {
        mesh.vertices.push_back(
            scaled(box.size, Vec3{(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, (corner >> 2) - 0.5}));
    }
    for (int axis = 0; axis < 3; ++axis) {
        const std::uint32_t far = 1U << axis, u = 1U << (axis + 1) % 3, v = 1U << (axis + 2) % 3;
        add_quad(mesh, 0, v, u + v, u);
        add_quad(mesh, far, far + u, far + u + v, far + v);
    }
    return mesh;
}

/// Turns rings (radius, height), from the bottom up, about y, and closes them with two poles at ±`pole`.
Mesh revolved(std::span<const Vec2> rings, double pole, int segment_count) {
    const auto segments = static_cast<std::uint32_t>(segment_count);
    Mesh mesh;
    for (const Vec2& ring : rings) {
        for (std::uint32_t k = 0; k < segments; ++k) {
            const double angle = 2 * pi * k / segments;
            mesh.vertices.push_back({ring.x * math::sin(angle), ring.y, ring.x * math::cos(angle)});
        }
    }
    const auto bottom = static_cast<std::uint32_t>(mesh.vertices.size()), top_ring = bottom - segments;
    mesh.vertices.push_back({0, -pole, 0});
    mesh.vertices.push_back({0, pole, 0});
    for (std::uint32_t k = 0; k < segments; ++k) {
        const std::uint32_t next = (k + 1) % segments;
        mesh.triangles.push_back({bottom, next, k});
        for (std::uint32_t ring = 0; ring < top_ring; ring += segments) {
            add_quad(mesh, ring + k, ring + next, ring + segments + next, ring + segments + k);
        }
        mesh.triangles.push_back({bottom + 1, top_ring + k, top_ring + next});
    }
    return mesh;
}

Mesh cylinder_mesh(const Cylinder& cylinder, int detail) {
    const double half = cylinder.height / 2;
    return revolved(std::array{Vec2{cylinder.radius, -half}, Vec2{cylinder.radius, half}}, half, 8 * detail);
}

Mesh capsule_mesh(const Capsule& capsule, int detail) {
    std::vector<Vec2> rings;
    for (int k = 0; k < detail; ++k) {
        const double latitude = pi / 2 * k / detail;
        const Vec2 ring =
            Vec2{math::cos(latitude), math::sin(latitude)} * capsule.radius + Vec2{0, capsule.length / 2};
        rings.push_back(ring);
        if (ring.y > 0) rings.insert(rings.begin(), {ring.x, -ring.y});
    }
    return revolved(rings, capsule.length / 2 + capsule.radius, 4 * detail);
}

int pieces_in(double whole, double longest) { return static_cast<int>(std::ceil(whole / longest)); }

/// Adds rings along a straight line from the last ring to `end`.
void add_rings(std::vector<Vec2>& rings, const Vec2& end, double edge) {
    const Vec2 start = rings.back();
    const int count = pieces_in(distance(start, end), edge);
    for (int k = 1; k <= count; ++k)
        rings.push_back(k < count ? mix(start, end, static_cast<double>(k) / count) : end);
}

Mesh even_cylinder(const Cylinder& cylinder, double edge, int segments) {
    const double half = cylinder.height / 2;
    std::vector<Vec2> rings{{0, -half}};
    for (const Vec2& end : {Vec2{cylinder.radius, -half}, {cylinder.radius, half}, {0, half}})
        add_rings(rings, end, edge);
    return revolved(std::span(rings).subspan(1, rings.size() - 2), half, segments);
}

Mesh even_capsule(const Capsule& capsule, double edge, int segments) {
    const int quarter = segments / 4;
    const auto ring = [&](int k, double side) {
        const double latitude = pi / 2 * k / quarter;
        return Vec2{capsule.radius * math::cos(latitude),
                    side * (capsule.radius * math::sin(latitude) + capsule.length / 2)};
    };
    std::vector<Vec2> rings;
    for (int k = quarter; k-- > 0;) rings.push_back(ring(k, -1));
    add_rings(rings, ring(0, 1), edge);
    for (int k = 1; k < quarter; ++k) rings.push_back(ring(k, 1));
    return revolved(rings, capsule.length / 2 + capsule.radius, segments);
}

/// Faces up. The diagonals are parallel: alternating ones would make a cloth twice too stiff in twist.
Mesh grid_mesh(const Grid& grid) {
    const auto [columns, rows] = grid.resolution;
    Mesh mesh;
    for (std::uint32_t j = 0; j < rows; ++j) {
        for (std::uint32_t i = 0; i < columns; ++i) {
            const double u = i / (columns - 1.0), v = j / (rows - 1.0);
            mesh.vertices.push_back({(u - 0.5) * grid.size.x, 0, (v - 0.5) * grid.size.y});
            mesh.uvs.push_back({u, 1 - v});
            if (i == 0 || j == 0) continue;
            const std::uint32_t here = j * columns + i, above = here - columns;
            add_quad(mesh, above - 1, here - 1, here, above);
        }
    }
    mesh.uv_triangles = mesh.triangles;
    return mesh;
}

Mesh scaled_mesh(const MeshShape& form) {
    Mesh mesh = *form.mesh;
    for (Vec3& vertex : mesh.vertices) vertex *= form.scale;
    return mesh;
}

/// It has a vertex at each pole, so that a ball that has not turned stands on a vertex and is its full
/// height.
Mesh icosahedron() {
    Mesh mesh;
    for (std::uint32_t k = 0; k < 10; ++k) {
        const double angle = pi / 5 * k;
        const bool upper = k % 2 == 0;
        mesh.vertices.push_back(normalized(Vec3{math::sin(angle), upper ? 0.5 : -0.5, math::cos(angle)}));
        const std::uint32_t between = (k + 1) % 10, next = (k + 2) % 10;
        mesh.triangles.push_back(upper ? Triangle{10, k, next} : Triangle{11, next, k});
        mesh.triangles.push_back(upper ? Triangle{k, between, next} : Triangle{k, next, between});
    }
    mesh.vertices.push_back({0, 1, 0});
    mesh.vertices.push_back({0, -1, 0});
    return mesh;
}

}  // namespace

Mesh geodesic_sphere(double radius, int frequency) {
    const Mesh base = icosahedron();
    Mesh mesh;
    // A vertex is known by its whole-number weights on the twelve corners, whichever face asks for it.
    std::map<std::array<int, 12>, std::uint32_t> known;
    for (const Triangle& face : base.triangles) {
        const auto vertex = [&](int i, int j) {
            std::array<int, 12> weights{};
            weights[face[0]] = frequency - i - j;
            weights[face[1]] = i;
            weights[face[2]] = j;
            const auto [entry, is_new] =
                known.emplace(weights, static_cast<std::uint32_t>(mesh.vertices.size()));
            if (is_new) {
                Vec3 sum;
                for (const std::uint32_t corner : face) sum += base.vertices[corner] * weights[corner];
                mesh.vertices.push_back(normalized(sum) * radius);
            }
            return entry->second;
        };
        for (int j = 0; j < frequency; ++j) {
            for (int i = 0; i + j < frequency; ++i) {
                mesh.triangles.push_back({vertex(i, j), vertex(i + 1, j), vertex(i, j + 1)});
                if (i > 0) mesh.triangles.push_back({vertex(i, j), vertex(i, j + 1), vertex(i - 1, j + 1)});
            }
        }
    }
    return mesh;
}

std::optional<Mesh> tessellate_evenly(const Shape& shape, double edge, int least_detail) {
    const auto quarter_of = [&](double radius) {
        return max(least_detail, pieces_in(pi / 2 * radius, edge));
    };
    Mesh mesh;
    if (const auto* sphere = std::get_if<Sphere>(&shape.form)) {
        mesh = geodesic_sphere(sphere->radius, max(least_detail, pieces_in(1.2 * sphere->radius, edge)));
    } else if (const auto* capsule = std::get_if<Capsule>(&shape.form)) {
        mesh = even_capsule(*capsule, edge, 4 * quarter_of(capsule->radius));
    } else if (const auto* cylinder = std::get_if<Cylinder>(&shape.form)) {
        mesh = even_cylinder(*cylinder, edge, 4 * quarter_of(cylinder->radius));
    } else {
        return std::nullopt;
    }
    for (Vec3& vertex : mesh.vertices) vertex = shape.pose.to_world(vertex);
    return mesh;
}

Mesh tessellate(const Shape& shape) {
    return tessellate(shape, parts_of(shape).empty() ? plain_detail : combined_detail);
}

Mesh tessellate(const Shape& shape, int detail) {
    std::vector<std::string> notices;  // whoever uses the shape as a solid gets the same ones
    if (!parts_of(shape).empty()) return csg_mesh(shape, detail, OpenMesh::shell, notices);
    Mesh mesh =
        std::visit(FormCases{[&](const Plane& plane) { return plane_mesh(plane, shape.pose); },
                             [&](const Sphere& sphere) { return geodesic_sphere(sphere.radius, detail); },
                             [](const Box& box) { return box_mesh(box); },
                             [&](const Capsule& capsule) { return capsule_mesh(capsule, detail); },
                             [&](const Cylinder& cylinder) { return cylinder_mesh(cylinder, detail); },
                             [](const Grid& grid) { return grid_mesh(grid); },
                             [](const MeshShape& form) { return scaled_mesh(form); },
                             [](const auto& /*combination of nothing*/) { return Mesh{}; }},
                   shape.form);
    if (shape.pose == Pose{}) return mesh;
    for (Vec3& vertex : mesh.vertices) vertex = shape.pose.to_world(vertex);
    return mesh;
}

}  // namespace sim
