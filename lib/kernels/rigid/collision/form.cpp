#include "kernels/rigid/collision/form.hpp"

#include <algorithm>

#include "kernels/geometry/mesh_surface.hpp"
#include "kernels/geometry/tessellate.hpp"
#include "kernels/math/functions.hpp"

namespace sim::rigid {
namespace {

/// An edge under this share of the smallest body's size is left to the vertices at its ends; a right-angled
/// one, which could sink deeper between them, under a third of that.
constexpr double shortest_edge_share = 0.3;
/// Faces that bend by less than this sine are one flat face.
constexpr double least_ridge = 1e-5;
/// A probe may press a little beyond the normals of its faces, for it is tested before it touches.
constexpr double facing_allowance = 0.35;
constexpr int rim_corners = 12;

Part primitive_part(const Shape& shape) {
    Part part{.pose = shape.pose};
    if (const auto* sphere = std::get_if<Sphere>(&shape.form)) {
        part.kind = Part::Kind::round;
        part.radius = sphere->radius;
    } else if (const auto* capsule = std::get_if<Capsule>(&shape.form)) {
        part.kind = Part::Kind::round;
        part.radius = capsule->radius;
        part.half.y = capsule->length / 2;
    } else if (const auto* cylinder = std::get_if<Cylinder>(&shape.form)) {
        part.kind = Part::Kind::cylinder;
        part.radius = cylinder->radius;
        part.half.y = cylinder->height / 2;
    } else if (const auto* box = std::get_if<Box>(&shape.form)) {
        part.kind = Part::Kind::box;
        part.half = box->size / 2;
    } else if (const auto* plane = std::get_if<Plane>(&shape.form)) {
        part.kind = Part::Kind::plane;
        const Vec3 across = any_perpendicular(plane->normal);
        const Mat3 axes{across, plane->normal, cross(across, plane->normal)};
        part.pose = shape.pose * Pose{plane->normal * plane->offset, from_matrix(transpose(axes))};
    }
    return part;
}

void add_parts(const std::shared_ptr<const Solid>& solid, OpenMesh open, std::vector<Part>& parts) {
    const Shape& shape = solid->shape();
    if (const auto* members = std::get_if<Union>(&shape.form)) {
        for (Shape member : members->shapes) {
            member.pose = shape.pose * member.pose;
            std::vector<std::string> repeated;  // making the whole solid has named the same repairs
            add_parts(make_solid(member, repeated, open), open, parts);
        }
        return;
    }
    parts.push_back(primitive_part(shape));
    parts.back().solid = solid;
    parts.back().is_shell = solid->surface() != nullptr && !solid->surface()->is_closed();
}

/// The corners on which a cylinder stands. Its other points of contact are found as it moves.
std::vector<Probe> rim_probes(const Part& part) {
    std::vector<Probe> probes;
    for (const double end : {-1.0, 1.0}) {
        for (int corner = 0; corner < rim_corners; ++corner) {
            const double angle = 2 * pi * corner / rim_corners;
            const Vec3 radial{math::cos(angle), 0, math::sin(angle)};
            const Vec3 point = part.pose.to_world(radial * part.radius + part.half * end);
            const Vec3 outward = normalized(radial + Vec3{0, end, 0});
            probes.push_back({point, point, rotate(part.pose.rotation, outward), facing_allowance});
        }
    }
    return probes;
}

/// One for each vertex. `normals` gets those of the triangles.
std::vector<Probe> vertex_probes(std::span<const Vec3> vertices, std::span<const Triangle> triangles,
                                 std::vector<Vec3>& normals) {
    std::vector<Probe> probes;
    for (const Vec3& vertex : vertices) probes.push_back({vertex, vertex, {}, 1});
    for (const Triangle& triangle : triangles) {
        const auto side = [&](std::size_t from) {
            return normalized(vertices[triangle[(from + 1) % 3]] - vertices[triangle[from]]);
        };
        const std::array<Vec3, 3> sides{side(0), side(1), side(2)};
        normals.push_back(normalized(cross(sides[0], sides[1])));
        // Weighted by the angle at the corner, so that it does not matter how a face is cut into triangles.
        for (std::size_t k = 0; k < 3; ++k) {
            probes[triangle[k]].outward +=
                normals.back() * math::acos(clamp(-dot(sides[k], sides[(k + 2) % 3]), -1.0, 1.0));
        }
    }
    for (Probe& probe : probes) probe.outward = normalized(probe.outward);
    for (std::size_t face = 0; face < triangles.size(); ++face) {
        for (const std::uint32_t vertex : triangles[face]) {
            Probe& probe = probes[vertex];
            probe.least_facing = min(probe.least_facing, dot(probe.outward, normals[face]));
        }
    }
    return probes;
}

/// The ridges and their ends. What is flat or hollow cannot be the first to touch, and would only trip what
/// rolls over it.
std::vector<Probe> surface_probes(std::span<const Vec3> vertices, std::span<const Triangle> triangles,
                                  bool is_shell, double shortest_edge) {
    std::vector<Vec3> normals;
    std::vector<Probe> corners = vertex_probes(vertices, triangles, normals), probes;
    std::vector<bool> is_on_ridge(vertices.size());
    for (const MeshEdge& edge : find_edges(vertices.size(), triangles).edges) {
        const Vec3 &from = vertices[edge.vertices[0]], &to = vertices[edge.vertices[1]];
        const Vec3& normal = normals[edge.triangles[0]];
        Probe probe{from, to, normal};
        double sharpness = 1;
        if (edge.triangle_count == 2) {
            const Vec3& other = normals[edge.triangles[1]];
            const double ridge = dot(cross(normal, other), normalized(to - from));
            if ((is_shell ? abs(ridge) : ridge) < least_ridge) continue;
            probe.outward = normalized(normal + other);
            probe.least_facing = dot(probe.outward, normal);
            sharpness = min(1.0, 1 - dot(normal, other));
        } else {  // a border presses every way
            for (const std::uint32_t vertex : edge.vertices) corners[vertex].least_facing = -1;
        }
        for (const std::uint32_t vertex : edge.vertices) is_on_ridge[vertex] = true;
        if (distance(from, to) * (1 + 2 * sharpness) >= shortest_edge) probes.push_back(probe);
    }
    for (std::size_t vertex = 0; vertex < corners.size(); ++vertex) {
        if (is_on_ridge[vertex]) probes.push_back(corners[vertex]);
    }
    for (Probe& probe : probes) probe.least_facing -= facing_allowance;
    return probes;
}

std::vector<Probe> probes_of(const Part& part, double shortest_edge) {
    if (part.kind == Part::Kind::round || !part.solid->bounds().is_finite()) return {};
    if (part.kind == Part::Kind::cylinder) return rim_probes(part);
    if (const MeshSurface* surface = part.solid->surface()) {
        return surface_probes(surface->vertices(), surface->triangles(), part.is_shell, shortest_edge);
    }
    const Mesh mesh = tessellate(part.solid->shape());
    const Grouping welded = weld(mesh.vertices);
    std::vector<Vec3> vertices;
    for (const std::uint32_t first : welded.first_of) vertices.push_back(mesh.vertices[first]);
    return surface_probes(vertices, welded_triangles(mesh.triangles, welded), false, shortest_edge);
}

void add_probes(Part& part, double shortest_edge) {
    part.probes = probes_of(part, shortest_edge);
    std::vector<Bounds> bounds;
    for (const Probe& probe : part.probes)
        bounds.push_back({min(probe.from, probe.to), max(probe.from, probe.to)});
    part.probe_tree = Bvh(bounds);
}

double reach_of(const Part& part, const Vec3& center) {
    const bool is_turned_on_a_lathe = part.kind == Part::Kind::round || part.kind == Part::Kind::cylinder;
    double reach =
        is_turned_on_a_lathe ? distance(part.pose.position, center) + part.half.y + part.radius : 0;
    for (const Probe& probe : part.probes) reach = max(reach, distance(probe.from, center));
    return reach;
}

}  // namespace

std::vector<Form> make_forms(const Bodies& bodies) {
    double least_size = infinity;
    for (const BodyKind& kind : bodies.kinds) least_size = min(least_size, kind.size);

    std::vector<Form> forms;
    for (const BodyKind& kind : bodies.kinds) {
        Form form{.bounds = kind.solid->bounds(), .size = kind.size, .thickness = kind.thickness};
        add_parts(kind.solid, OpenMesh::capped, form.parts);
        for (Part& part : form.parts) {
            add_probes(part, shortest_edge_share * least_size);
            part.grid = DistanceGrid::of(part.solid);
            form.reach = max(form.reach, reach_of(part, kind.center));
        }
        form.swing = form.is_ball() ? 0 : form.reach;
        forms.push_back(std::move(form));
    }
    return forms;
}

const Form& ColliderForm::update(const Collider& collider, std::span<const Form> of_bodies,
                                 bool is_near_a_body) {
    if (is_lasting_ && !collider.deformation && collider.solid == solid_) return form_;
    is_lasting_ = !collider.deformation;
    solid_ = collider.solid_now();
    form_ = {.bounds = solid_->bounds()};
    add_parts(solid_, OpenMesh::shell, form_.parts);
    // A ball finds all of its contacts in the other's field.
    if (std::ranges::all_of(of_bodies, &Form::is_ball) || !(is_lasting_ || is_near_a_body)) return form_;
    const double least_size = std::ranges::min_element(of_bodies, {}, &Form::size)->size;
    for (Part& part : form_.parts) {
        add_probes(part, shortest_edge_share * least_size);
        if (is_lasting_) part.grid = DistanceGrid::of(part.solid);
    }
    return form_;
}

}  // namespace sim::rigid
