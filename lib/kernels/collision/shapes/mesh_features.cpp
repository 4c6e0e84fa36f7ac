#include <cassert>

#include "kernels/collision/shapes/features.hpp"

namespace sim::collision {
namespace {

/// Faces that bend by less than this sine are one flat face, so that rounding makes no edges across it.
constexpr double least_bend_sine = 1e-5;

/// Returns the angle between two unit vectors, to a few percent.
double rough_angle(const Vec3& first, const Vec3& second) {
    const double chord = distance(first, second);
    return chord * (1 + 0.036 * square(square(chord)));
}

}  // namespace

MeshFeatures::MeshFeatures(const MeshSurface& surface, const MeshFeatures* like)
    : surface_(&surface), links_(like != nullptr ? like->links_ : link(surface)) {
    for (std::uint32_t triangle = 0; triangle < surface.triangles().size(); ++triangle)
        edge_kinds_.push_back(
            {classify_edge(triangle, 0), classify_edge(triangle, 1), classify_edge(triangle, 2)});
    describe_vertices();
}

std::shared_ptr<const MeshFeatures::Links> MeshFeatures::link(const MeshSurface& surface) {
    const MeshEdges all = find_edges(surface.vertices().size(), surface.triangles());
    Links links{all.of_triangle, std::vector<std::uint32_t>(surface.vertices().size() + 1),
                std::vector<std::uint32_t>(2 * all.edges.size())};
    for (std::uint32_t triangle = 0; triangle < links.neighbors.size(); ++triangle) {
        for (std::uint32_t& entry : links.neighbors[triangle]) {
            const MeshEdge& edge = all.edges[entry];
            entry =
                edge.triangle_count == 2 ? edge.triangles[edge.triangles[0] == triangle ? 1 : 0] : no_index;
        }
    }
    for (const MeshEdge& edge : all.edges) {
        for (const std::uint32_t vertex : edge.vertices) ++links.ring_starts[vertex];
    }
    std::partial_sum(links.ring_starts.begin(), links.ring_starts.end(), links.ring_starts.begin());
    for (const MeshEdge& edge : all.edges) {
        links.rings[--links.ring_starts[edge.vertices[0]]] = edge.vertices[1];
        links.rings[--links.ring_starts[edge.vertices[1]]] = edge.vertices[0];
    }
    return std::make_shared<const Links>(std::move(links));
}

MeshFeatures::EdgeKind MeshFeatures::classify_edge(std::uint32_t triangle, std::size_t k) const {
    const Vec3& normal = surface_->normal(triangle);
    const std::uint32_t neighbor = links_->neighbors[triangle][k];
    if (normal == Vec3{}) return EdgeKind::flat;
    if (neighbor == no_index || surface_->normal(neighbor) == Vec3{}) return EdgeKind::border;
    const Vec3 &other = surface_->normal(neighbor), turn = cross(normal, other);
    if (squared_length(turn) < square(least_bend_sine))
        return dot(normal, other) > 0 ? EdgeKind::flat : EdgeKind::border;
    const std::array<Vec3, 3> corners = surface_->corners(triangle);
    return dot(turn, corners[(k + 1) % 3] - corners[k]) > 0 ? EdgeKind::convex : EdgeKind::concave;
}

void MeshFeatures::describe_vertices() {
    const std::span<const Triangle> triangles = surface_->triangles();
    vertices_.resize(surface_->vertices().size());
    for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
        const bool is_shell = surface_->is_shell(triangle);
        const auto [a, b, c] = surface_->corners(triangle);
        const std::array<Vec3, 3> sides{normalized(b - a), normalized(c - b), normalized(a - c)};
        for (std::size_t k = 0; k < 3; ++k) {
            const EdgeKind kind = edge_kinds_[triangle][k];
            const bool is_fold = is_shell && (kind == EdgeKind::convex || kind == EdgeKind::concave);
            for (const std::size_t end : {k, (k + 1) % 3}) {
                Vertex& vertex = vertices_[triangles[triangle][end]];
                vertex.has_convex_edge = vertex.has_convex_edge || is_fold || kind > EdgeKind::flat;
                vertex.has_concave_edge = vertex.has_concave_edge || is_fold || kind == EdgeKind::concave;
            }
            // Normals are weighted by the angle at the corner, so that it does not matter how a face is cut
            // into triangles.
            if (!is_shell) {
                vertices_[triangles[triangle][k]].outward +=
                    surface_->normal(triangle) * rough_angle(sides[k], -sides[(k + 2) % 3]);
            }
        }
    }
    for (Vertex& vertex : vertices_) vertex.outward = normalized(vertex.outward);

    std::vector<bool> is_owned(vertices_.size());
    owned_corners_.resize(triangles.size());
    for (std::uint32_t triangle = 0; triangle < triangles.size(); ++triangle) {
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t vertex = triangles[triangle][k];
            if (is_corner(vertex) && !is_owned[vertex]) owned_corners_[triangle] |= 1U << k;
            is_owned[vertex] = true;
        }
    }
}

Feature MeshFeatures::ridge(std::uint32_t triangle, std::size_t k) const {
    const std::uint32_t first = surface_->triangles()[triangle][k],
                        last = surface_->triangles()[triangle][(k + 1) % 3];
    const Vec3 &from = surface_->vertices()[first], &to = surface_->vertices()[last];
    const double span = distance(from, to);
    const Vec3 along = (to - from) * (1 / span), &normal = surface_->normal(triangle);
    const EdgeKind kind = edge_kinds_[triangle][k];
    const Vec3 other = kind == EdgeKind::border ? -normal : surface_->normal(links_->neighbors[triangle][k]);
    const std::array<Vec3, 2> ways{cross(normal, along), cross(along, other)};
    return {{Core::line, from, along},
            Feature::Role::ridge,
            {vertices_[first].has_concave_edge, vertices_[last].has_concave_edge},
            triangle,
            mix(from, to, 0.5),
            span / 2,
            0,
            span,
            ways,
            normalized((normal + other) * (kind == EdgeKind::concave ? -1.0 : 1.0) - ways[0] - ways[1])};
}

void MeshFeatures::add_features(std::uint32_t triangle, std::vector<Feature>& features) const {
    const std::array<Vec3, 3> corners = surface_->corners(triangle);
    const bool is_shell = surface_->is_shell(triangle);
    if (const Vec3& normal = surface_->normal(triangle); normal != Vec3{}) {
        const Vec3 center = (corners[0] + corners[1] + corners[2]) * (1.0 / 3);
        double squared_extent = 0;
        for (const Vec3& corner : corners)
            squared_extent = max(squared_extent, squared_length(corner - center));
        // The back of a triangle has the odd index.
        for (std::uint32_t back = 0; back < (is_shell ? 2U : 1U); ++back) {
            features.push_back({{Core::plane, corners[0], back == 0 ? normal : -normal},
                                Feature::Role::face,
                                {},
                                2 * triangle + back,
                                center,
                                sqrt(squared_extent)});
        }
    }
    for (std::size_t k = 0; k < 3; ++k) {
        const EdgeKind kind = edge_kinds_[triangle][k];
        const bool stands_out = kind == EdgeKind::convex || (is_shell && kind == EdgeKind::concave);
        if (kind == EdgeKind::border || (stands_out && triangle < links_->neighbors[triangle][k]))
            features.push_back(ridge(triangle, k));
        if (owns_corner(triangle, k)) features.push_back(corner(surface_->triangles()[triangle][k]));
    }
}

double MeshFeatures::lean(std::uint32_t vertex, const Vec3& direction, double limit) const {
    if (faces_away(vertices_[vertex].outward, vertices_[vertex].has_concave_edge, direction)) return infinity;
    const std::span<const Vec3> points = surface_->vertices();
    double squared_lean = 0;
    for (std::uint32_t entry = links_->ring_starts[vertex]; entry < links_->ring_starts[vertex + 1];
         ++entry) {
        const Vec3 edge = points[links_->rings[entry]] - points[vertex];
        const double rise = dot(edge, direction);
        if (rise <= 0) continue;
        if (square(rise) > square(limit) * squared_length(edge)) return infinity;
        squared_lean = max(squared_lean, square(rise) / squared_length(edge));
    }
    return sqrt(squared_lean);
}

MeshFeatures::FaceFit MeshFeatures::fit(std::uint32_t face, const Vec3& point, double rounding,
                                        double depth) const {
    assert(face / 2 < edge_kinds_.size());
    const std::uint32_t triangle = face / 2;
    const double side = face % 2 == 0 ? 1 : -1;
    const EdgeKind hollow = side > 0 ? EdgeKind::concave : EdgeKind::convex;
    const std::array<Vec3, 3> corners = surface_->corners(triangle);
    const Vec3& normal = surface_->normal(triangle);
    FaceFit found{Fit::on};
    bool is_past_a_flat_edge = false;
    for (std::size_t k = 0; k < 3; ++k) {
        const Vec3 edge = corners[(k + 1) % 3] - corners[k], offset = point - corners[k];
        const double span = length(edge), beyond = dot(cross(edge, normal), offset) / span;
        const EdgeKind kind = edge_kinds_[triangle][k];
        if (kind == EdgeKind::flat) {
            // Two faces that count as flat may yet leave a wedge between what is over each.
            is_past_a_flat_edge =
                is_past_a_flat_edge || beyond > rounding + least_bend_sine * abs(dot(offset, normal));
            continue;
        }
        if (beyond > rounding + (kind == hollow ? depth : 0)) return {};
        if (kind != hollow || beyond < -100 * rounding) continue;
        found.fit = Fit::cornered;
        if (beyond <= rounding) continue;
        found.next_normal = surface_->normal(links_->neighbors[triangle][k]) * side;
        if (dot(offset, found.next_normal) > rounding) return {};
        // A wall goes on under the floor, but not past its own end.
        const double along = dot(offset, edge) / span, past = max(-along, along - span);
        const std::uint32_t end = surface_->triangles()[triangle][along < 0 ? k : (k + 1) % 3];
        if (past > (is_corner(end) && !surface_->is_shell(triangle) ? rounding + beyond / 2 : depth))
            return {};
    }
    return is_past_a_flat_edge && found.next_normal == Vec3{} ? FaceFit{} : found;
}

}  // namespace sim::collision
