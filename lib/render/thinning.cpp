#include "render/thinning.hpp"

#include <algorithm>
#include <map>

namespace sim::render {
namespace {

constexpr std::uint32_t dropped_vertex = ~0U;

/// The vertices in each piece, if the mesh is a row of more than `least` pieces of one size. Else 0.
std::size_t piece_size_of(const Part& part, std::size_t least) {
    if (!part.faces) return 1;
    std::size_t size = 0;
    for (const Triangle& triangle : part.faces->triangles) {
        if (size > 0 && std::ranges::min(triangle) >= size) break;
        size = max(size, std::size_t{std::ranges::max(triangle)} + 1);
    }
    const auto is_in_one = [&](const Triangle& corners) {
        return std::ranges::min(corners) / size == std::ranges::max(corners) / size;
    };
    const bool in_pieces = size > 0 && part.vertices.size() % size == 0 &&
                           part.vertices.size() / size > least &&
                           std::ranges::all_of(part.faces->triangles, is_in_one);
    return in_pieces ? size : 0;
}

/// The faces with their new indices, less the triangles that lose a corner or have two made one.
std::shared_ptr<const Faces> renumbered(const Faces& faces, std::span<const std::uint32_t> new_index) {
    Faces kept;
    for (const Triangle& triangle : faces.triangles) {
        const std::uint32_t a = new_index[triangle[0]], b = new_index[triangle[1]],
                            c = new_index[triangle[2]];
        if (max(a, max(b, c)) != dropped_vertex && a != b && b != c && c != a)
            kept.triangles.push_back({a, b, c});
    }
    return std::make_shared<const Faces>(std::move(kept));
}

}  // namespace

bool Thinner::keeps(std::uint64_t id) const {
    // Multiples of the golden ratio spread evenly, without the stripes that every nth of a grid would make.
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    return id * golden <= UINT64_MAX / keep_one_in_;
}

Thinner::Selection Thinner::whole_pieces(const Part& part, std::size_t piece_size,
                                         std::span<const std::uint64_t> ids) const {
    const bool has_ids = ids.size() * piece_size == part.vertices.size();
    Selection selection;
    std::vector<std::uint32_t> new_index(part.vertices.size(), dropped_vertex);
    for (std::uint32_t vertex = 0; vertex < new_index.size(); ++vertex) {
        if (!keeps(has_ids ? ids[vertex / piece_size] : vertex / piece_size)) continue;
        new_index[vertex] = std::uint32_t(selection.vertices.size());
        selection.vertices.push_back(vertex);
    }
    if (part.faces) selection.faces = renumbered(*part.faces, new_index);
    return selection;
}

// Vertex clustering (Rossignac and Borrel 1993): the first vertex in each cell of a grid stands for all in
// it.
const Thinner::Selection& Thinner::coarse_surface(const Part& part) {
    if (coarsened_faces_ && coarsened_faces_->triangles == part.faces->triangles &&
        coarse_.vertices.back() < part.vertices.size())
        return coarse_;
    const std::vector<Vec3f>& at = part.vertices;
    double area = 0;
    for (const auto& [a, b, c] : part.faces->triangles)
        area += length(cross(at[b] - at[a], at[c] - at[a])) / 2;
    const double cell = max(sqrt(area * double(keep_one_in_) / double(at.size())), 1e-9);

    coarse_ = {};
    std::map<std::array<double, 3>, std::uint32_t> cells;
    std::vector<std::uint32_t> new_index(at.size());
    for (std::uint32_t vertex = 0; vertex < at.size(); ++vertex) {
        const Vec3 place = (at[vertex] - at.front()).as<double>() / cell;
        const auto [known, is_new] = cells.try_emplace(
            {std::round(place.x), std::round(place.y), std::round(place.z)}, std::uint32_t(cells.size()));
        if (is_new) coarse_.vertices.push_back(vertex);
        new_index[vertex] = known->second;
    }
    coarse_.faces = renumbered(*part.faces, new_index);
    coarsened_faces_ = part.faces;
    return coarse_;
}

/// Of many strands, some go. Each of a few keeps its ends, and evenly spaced vertices between them.
Part Thinner::thin_strands(const Part& part) const {
    constexpr std::size_t few_strands = 40;
    const std::size_t each = part.vertices_in_strand, strands = part.vertices.size() / each;
    const bool are_many = strands > few_strands;
    const std::size_t segments = are_many ? each - 1 : max((each - 1) / keep_one_in_, std::size_t{1});
    Part thinned{.finish = part.finish,
                 .vertices_in_strand = std::uint32_t(segments + 1),
                 .strand_radius = part.strand_radius};
    for (std::size_t strand = 0; strand < strands; ++strand) {
        if (are_many && !keeps(strand)) continue;
        for (std::size_t step = 0; step <= segments; ++step) {
            const std::size_t vertex = strand * each + step * (each - 1) / segments;
            thinned.vertices.push_back(part.vertices[vertex]);
            thinned.colors.push_back(part.color(0, vertex));
        }
    }
    return thinned;
}

Part Thinner::thin(Part part, std::span<const std::uint64_t> ids) {
    if (keep_one_in_ == 1 || part.vertices.empty()) return part;
    if (part.is_strands()) return thin_strands(part);
    Part thinned{part.vertices, part.faces, {}, {}, part.finish, part.ball_radius};
    thinned.tint_length = part.tint_length;
    // Copies go only where their mesh is too plain to give up as much.
    constexpr std::size_t plainest_mesh = 40;
    if (part.placements.size() > 1 && part.vertices.size() < plainest_mesh * keep_one_in_) {
        for (std::size_t copy = 0; copy < part.placements.size(); ++copy) {
            if (!keeps(ids.size() == part.placements.size() ? ids[copy] : copy)) continue;
            thinned.placements.push_back(part.placements[copy]);
            thinned.colors.push_back(part.color(copy, 0));
        }
        return thinned;
    }

    const std::size_t piece_size = piece_size_of(part, plainest_mesh);
    const Selection selection = piece_size > 0 ? whole_pieces(part, piece_size, ids) : coarse_surface(part);
    const bool varies = part.colors.size() > part.placements.size();
    thinned.vertices.clear();
    for (const std::uint32_t vertex : selection.vertices) {
        if (varies && thinned.vertices.size() % max(piece_size, std::size_t{1}) == 0)
            thinned.colors.push_back(part.color(0, vertex));
        thinned.vertices.push_back(part.vertices[vertex]);
    }
    thinned.faces = selection.faces;
    thinned.placements = std::move(part.placements);
    if (!varies) thinned.colors = std::move(part.colors);
    return thinned;
}

}  // namespace sim::render
