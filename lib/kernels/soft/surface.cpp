#include "kernels/soft/surface.hpp"

#include <algorithm>
#include <map>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/core/text.hpp"
#include "kernels/geometry/csg/csg.hpp"
#include "kernels/geometry/mesh/refine.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::soft {
namespace {

/// Left to itself, a body gets so many cells across the cube of its volume, and two through a beam, unless
/// that makes more elements than the last.
constexpr double cells_across = 5, most_chosen_elements = 8000;

/// A ball of this detail is short of its volume by 0.6%, and of its radius by 0.3%.
constexpr int least_detail = 10;
/// The curved parts of a combined shape are cut along each other, which multiplies their triangles.
constexpr int combined_detail = 6;
/// Elements that are flatter than this would need substeps without end.
constexpr double least_thickness_share = 0.005;
/// Places within this share of the shape's size are one.
constexpr double rounding_share = 1e-9;

double area_of(const Mesh& mesh) {
    double twice = 0;
    for (const auto& [a, b, c] : mesh.triangles)
        twice += length(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]));
    return twice / 2;
}

/// Roughly: the cells inside, and half of those that the surface passes through.
double elements_in(const Form& form, double size) {
    return tetrahedra_in_cell * (form.mass.volume / (size * size * size) + form.area / (2 * size * size));
}

double chosen_element_size(const Form& form) {
    double size = min(math::cbrt(form.mass.volume) / cells_across, 2 * form.mass.volume / form.area);
    while (elements_in(form, size) > most_chosen_elements) size *= 1.05;
    return size;
}

/// The closed surface of any shape, as coarse as it comes.
Mesh closed_surface(const Shape& shape, double tolerance) {
    std::vector<std::string> given_before;
    if (!parts_of(shape).empty())
        return without_t_junctions(csg_mesh(shape, combined_detail, OpenMesh::capped, given_before),
                                   tolerance);
    RepairedMesh repaired = repair(tessellate(shape), OpenMesh::capped, name_of(shape), given_before);
    if (repaired.piece_ends.size() > 1) return without_t_junctions(outer_surface(repaired), tolerance);
    Mesh mesh;
    std::vector<std::uint32_t> number_of(repaired.vertices.size(), no_index);
    for (Triangle triangle : std::span(repaired.triangles).first(repaired.closed_count)) {
        for (std::uint32_t& corner : triangle) {
            if (number_of[corner] == no_index) {
                number_of[corner] = static_cast<std::uint32_t>(mesh.vertices.size());
                mesh.vertices.push_back(repaired.vertices[corner]);
            }
            corner = number_of[corner];
        }
        mesh.triangles.push_back(triangle);
    }
    return mesh;
}

/// The outside of a lattice, with a vertex at each node.
Mesh faces_of(const Lattice& lattice) {
    Mesh mesh;
    std::map<Cell, std::uint32_t> numbers;
    const auto vertex = [&](const Cell& halves) {
        const auto [entry, is_new] =
            numbers.try_emplace(halves, static_cast<std::uint32_t>(mesh.vertices.size()));
        if (!is_new) return entry->second;
        Vec3& point = mesh.vertices.emplace_back();
        for (int axis = 0; axis < 3; ++axis)
            point[axis] =
                (lattice.planes(axis)[halves[axis] / 2] + lattice.planes(axis)[(halves[axis] + 1) / 2]) / 2;
        return entry->second;
    };
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2, side = face % 2, u = (axis + 2 - side) % 3, v = (axis + 1 + side) % 3;
        for (int i = 0; i < 2 * lattice.cell_count(u); ++i) {
            for (int j = 0; j < 2 * lattice.cell_count(v); ++j) {
                std::array<std::uint32_t, 4> quad{};
                for (int k = 0; k < 4; ++k) {
                    Cell halves{};
                    halves[axis] = 2 * side * lattice.cell_count(axis);
                    halves[u] = i + (k + 1) / 2 % 2;
                    halves[v] = j + k / 2;
                    quad[k] = vertex(halves);
                }
                // The diagonals follow those of the elements.
                const int first = (i / 2 + j / 2) % 2;
                mesh.triangles.push_back({quad[first], quad[first + 1], quad[first + 2]});
                mesh.triangles.push_back({quad[first], quad[first + 2], quad[(first + 3) % 4]});
            }
        }
    }
    return mesh;
}

/// The ledges of what the pins hold come first, since a clamp that is a little off changes a beam the most. A
/// thin slab gets one plane, through its middle.
std::vector<Ledge> ledges_for(const Settings& settings, const Mesh& surface, double element_size,
                              double tolerance) {
    std::vector<Ledge> ledges;
    for (const Pin& pin : settings.pins) {
        if (!pin.inside) continue;
        const Mesh held = tessellate(placed(*pin.inside, inverse(settings.pose)));
        const Bounds bounds = bounds_of(held.vertices);
        for (Ledge ledge : ledges_of(held, tolerance)) {
            if (bounds.size()[ledge.axis] < thinnest_cell * element_size)
                ledge.level = bounds.center()[ledge.axis];
            ledges.push_back(ledge);
        }
    }
    std::ranges::copy(ledges_of(surface, tolerance), std::back_inserter(ledges));
    return ledges;
}

void refuse_too_many_elements(const Form& form) {
    const double count = elements_in(form, form.element_size);
    if (count <= limits::most_soft_elements) return;
    double fitting = form.element_size;
    while (elements_in(form, fitting) > limits::most_soft_elements) fitting *= 1.05;
    throw InvalidSetting("element_size", "it would make about " + text_of(count, 2) +
                                             " elements, and memory is kept for " +
                                             std::to_string(limits::most_soft_elements) + "; take " +
                                             text_of(fitting * 1.05, 2) + " or more");
}

}  // namespace

Form make_form(const Settings& settings, std::vector<std::string>& notices) {
    const Shape& shape = settings.shape;
    Form form;
    try {
        form.mass = mass_properties(shape, notices);
    } catch (const InvalidSetting& error) {
        throw InvalidSetting("shape",
                             std::string("a soft body needs a shape with an inside: ") + error.what());
    }
    const double tolerance = rounding_share * length(bounds_of(shape).size());
    form.skin = closed_surface(shape, tolerance);
    form.area = area_of(form.skin);
    form.element_size = settings.element_size.value_or(chosen_element_size(form));
    refuse_too_many_elements(form);
    if (const double thickness = 2 * form.mass.volume / form.area;
        thickness < least_thickness_share * min(form.element_size, sqrt(form.area))) {
        throw InvalidSetting("shape", "it is about " + text_of(thickness, 2) + " m thick, which is under " +
                                          text_of(least_thickness_share) +
                                          " of `element_size`; so thin a sheet is a `cloth`");
    }

    if (std::optional<Mesh> even = tessellate_evenly(shape, form.element_size / 2, least_detail))
        form.skin = *std::move(even);
    form.lattice.emplace(bounds_of(form.skin.vertices), form.element_size,
                         ledges_for(settings, form.skin, form.element_size, tolerance));
    const bool fills_lattice = std::holds_alternative<Box>(shape.form) && shape.pose.rotation == Quat{};
    form.skin =
        fills_lattice ? faces_of(*form.lattice) : refined(std::move(form.skin), 0.75 * form.element_size);
    if (std::holds_alternative<MeshShape>(shape.form)) form.shown = tessellate(shape);
    return form;
}

Vec3 corner_weights(std::span<const Vec3> vertices, const Triangle& triangle) {
    constexpr double least_sine = 1e-6;  // of a triangle whose normal is not just rounding
    Vec3 weights;
    for (int k = 0; k < 3; ++k) {
        const Vec3 &at = vertices[triangle[k]], along = vertices[triangle[(k + 1) % 3]] - at,
                   back = vertices[triangle[(k + 2) % 3]] - at;
        const double area = length(cross(along, back));
        if (!(area > least_sine * length(along) * length(back))) return {};
        weights[k] = math::atan2(area, dot(along, back)) / area;
    }
    return weights;
}

std::vector<Vec3> vertex_normals(const Mesh& skin) {
    std::vector<Vec3> normals(skin.vertices.size());
    for (const Triangle& triangle : skin.triangles) {
        const Vec3 &first = skin.vertices[triangle[0]], weights = corner_weights(skin.vertices, triangle);
        for (int k = 0; k < 3; ++k)
            normals[triangle[k]] +=
                cross(skin.vertices[triangle[1]] - first, skin.vertices[triangle[2]] - first) * weights[k];
    }
    for (Vec3& normal : normals) normal = normalized(normal);
    return normals;
}

std::vector<Vec3> ways_through(const Mesh& skin, double longest) {
    std::vector<Bounds> bounds;
    bounds.reserve(skin.triangles.size());
    for (const auto& [a, b, c] : skin.triangles)
        bounds.push_back(bounds_of(std::array{skin.vertices[a], skin.vertices[b], skin.vertices[c]}));
    const Bvh tree(bounds);
    std::vector<Vec3> ways = vertex_normals(skin);
    parallel_for(ways.size(), 256, [&](std::size_t vertex) {
        const Vec3 &from = skin.vertices[vertex], to = from - ways[vertex] * longest;
        double share = 1;
        tree.for_each_near({min(from, to), max(from, to)}, [&](std::uint32_t triangle) {
            const auto [a, b, c] = skin.triangles[triangle];
            const auto crossing =
                segment_crosses_triangle(from, to, skin.vertices[a], skin.vertices[b], skin.vertices[c]);
            if (crossing && crossing->fraction > 1e-6) share = min(share, crossing->fraction);
        });
        ways[vertex] = (to - from) * share;
    });
    return ways;
}

}  // namespace sim::soft
