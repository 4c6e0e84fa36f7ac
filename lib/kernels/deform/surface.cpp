#include "kernels/deform/surface.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"

namespace sim::deform {
namespace {

/// A sliver counts as this thick for its length, which bounds its cotangents.
double solid_area(const Vec3& a, const Vec3& b, const Vec3& c) {
    constexpr double least_thickness = 1e-3;
    const double longest = max(squared_length(b - a), max(squared_length(c - b), squared_length(a - c)));
    return max(length(cross(b - a, c - a)), least_thickness * longest) / 2;
}

void add_edge(std::vector<sparse::Row>& rows, std::uint32_t one, std::uint32_t other, double weight) {
    rows[one].add(one, weight);
    rows[one].add(other, -weight);
    rows[other].add(other, weight);
    rows[other].add(one, -weight);
}

}  // namespace

WeldedSurface::WeldedSurface(const Mesh& mesh) {
    if (mesh.vertices.size() > limits::most_factorised_vertices) {
        throw InvalidSetting("", "this solves equations over the mesh, which may then have at most " +
                                     std::to_string(limits::most_factorised_vertices) + " vertices");
    }
    nodes = weld(mesh.vertices);
    for (const std::uint32_t first : nodes.first_of) places.push_back(mesh.vertices[first]);
    triangles = welded_triangles(mesh.triangles, nodes);
    pieces = connected_pieces(size(), triangles);

    std::vector<std::uint32_t> counts(size());
    for (const Triangle& triangle : triangles) {
        for (const std::uint32_t node : triangle) {
            if (++counts[node] <= limits::most_triangles_at_a_vertex) continue;
            throw InvalidSetting("", "vertex " + std::to_string(nodes.first_of[node]) +
                                         " is a corner of more than " +
                                         std::to_string(limits::most_triangles_at_a_vertex) + " triangles");
        }
    }
}

std::vector<sparse::Row> WeldedSurface::cotangent_laplacian() const {
    std::vector<sparse::Row> rows(size());
    for (const Triangle& triangle : triangles) {
        const double area = solid_area(places[triangle[0]], places[triangle[1]], places[triangle[2]]);
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t one = triangle[(k + 1) % 3], other = triangle[(k + 2) % 3];
            const Vec3& corner = places[triangle[k]];
            add_edge(rows, one, other, dot(places[one] - corner, places[other] - corner) / (4 * area));
        }
    }
    return rows;
}

std::vector<sparse::Row> WeldedSurface::uniform_laplacian() const {
    std::vector<sparse::Row> rows(size());
    for (const MeshEdge& edge : find_edges(size(), triangles).edges)
        add_edge(rows, edge.vertices[0], edge.vertices[1], 1);
    return rows;
}

std::vector<double> WeldedSurface::areas() const {
    std::vector<double> shares(size());
    for (const auto& [a, b, c] : triangles) {
        for (const std::uint32_t node : {a, b, c})
            shares[node] += solid_area(places[a], places[b], places[c]) / 3;
    }
    for (double& share : shares)
        share = share > 0 ? share : 1;  // a loose vertex, which is coupled to nothing
    return shares;
}

AnchoredSystem::AnchoredSystem(std::vector<sparse::Row> rows, const std::vector<bool>& is_given,
                               std::span<const Vec3> places)
    : factor_(uncouple(rows, is_given), places) {
    if (!factor_.is_positive())
        throw InvalidSetting("",
                             "the mesh's triangles are too thin or too unequal to solve equations over it");
}

std::span<const sparse::Row> AnchoredSystem::uncouple(std::vector<sparse::Row>& rows,
                                                      const std::vector<bool>& is_given) {
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
        auto& [columns, values] = rows[index];
        if (is_given[index]) {
            rows[index] = {{index}, {1}};
            continue;
        }
        std::size_t kept = 0;
        for (std::size_t k = 0; k < columns.size(); ++k) {
            if (is_given[columns[k]]) {
                couplings_.push_back({index, columns[k], values[k]});
            } else {
                columns[kept] = columns[k];
                values[kept++] = values[k];
            }
        }
        columns.resize(kept);
        values.resize(kept);
    }
    return rows;
}

// The free rows say A_ff x_f = b_f − A_fg x_g. The given rows are those of the identity, which keeps the
// matrix symmetric.
void AnchoredSystem::solve(std::span<Vec3> vector) {
    for (const auto& [free, given, value] : couplings_) vector[free] -= vector[given] * value;
    factor_.solve(vector);
}

}  // namespace sim::deform
