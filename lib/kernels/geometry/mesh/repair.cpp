#include "kernels/geometry/mesh/repair.hpp"

#include <algorithm>
#include <map>

#include "kernels/geometry/mesh/closest.hpp"
#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/geometry/mesh/stitch.hpp"
#include "kernels/geometry/search/bounds.hpp"

namespace sim {
namespace {

/// Holes up to this share of a piece's area are flaws. A scan's are a few percent; the mouth of a tall glass
/// is a tenth.
constexpr double largest_flaw = 0.05;
/// A capped piece thinner than this share of its width is a sheet, bent by the rounding of its file.
constexpr double thinnest_capped = 1e-6;
constexpr double thinnest_closed = 1e-12;

using Rim = std::vector<std::uint32_t>;

struct MeshPiece {
    std::vector<Triangle> triangles;
    std::vector<Rim> holes;  ///< each wound as its cap must be
    Bounds bounds;
    double volume = 0;  ///< negative if it faces inwards
    bool is_cavity = false;
};

/// For each vertex, where the edges that lack a triangle lead from it.
using OpenEdges = std::multimap<std::uint32_t, std::uint32_t>;

OpenEdges find_open_edges(const StitchedMesh& mesh) {
    std::vector<int> surplus(mesh.edges.edges.size());
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        for (const std::uint32_t side : mesh.edges.of_triangle[triangle]) {
            surplus[side] += runs_along(mesh.triangles[triangle], mesh.edges.edges[side]) ? 1 : -1;
        }
    }
    OpenEdges open;
    for (std::size_t side = 0; side < surplus.size(); ++side) {
        auto [from, to] = mesh.edges.edges[side].vertices;
        if (surplus[side] > 0) std::swap(from, to);
        for (int n = 0; n < abs(surplus[side]); ++n) open.emplace(from, to);
    }
    return open;
}

/// As many open edges leave a vertex as arrive, so every walk comes back. At a fork it takes the sharpest
/// turn, which follows a crack back along itself.
std::vector<Rim> find_rims(OpenEdges open, std::span<const Vec3> vertices) {
    std::vector<Rim> rims;
    std::vector<std::uint32_t> place_in_walk(vertices.size(), no_index);
    for (Rim walk; !open.empty();) {
        if (walk.size() == 1) place_in_walk[walk.back()] = no_index;
        if (walk.size() <= 1) walk = {open.begin()->first};
        const std::uint32_t here = walk.back();
        place_in_walk[here] = static_cast<std::uint32_t>(walk.size() - 1);
        const Vec3 heading = walk.size() > 1 ? vertices[here] - vertices[walk[walk.size() - 2]] : Vec3{};
        const auto [first, last] = open.equal_range(here);
        const auto edge = std::ranges::min_element(first, last, {}, [&](const auto& way) {
            return dot(heading, normalized(vertices[way.second] - vertices[here]));
        });
        walk.push_back(edge->second);
        open.erase(edge);
        const std::uint32_t start = place_in_walk[walk.back()];
        if (start == no_index) continue;
        rims.emplace_back(walk.begin() + start, walk.end() - 1);
        for (const std::uint32_t vertex : rims.back()) place_in_walk[vertex] = no_index;
        walk.resize(start + 1);
    }
    return rims;
}

/// A patch without a border is a piece. The others are joined where they share a vertex.
std::vector<MeshPiece> find_mesh_pieces(const StitchedMesh& mesh, std::span<const Vec3> vertices) {
    DisjointSets joined(mesh.patches.count());
    std::vector<std::uint32_t> patch_at(vertices.size(), no_index);
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        for (const std::uint32_t side : mesh.edges.of_triangle[triangle]) {
            const MeshEdge& edge = mesh.edges.edges[side];
            const auto along = [&](int k) { return runs_along(mesh.triangles[edge.triangles[k]], edge); };
            if (edge.triangle_count == 2 && along(0) != along(1)) continue;
            for (const std::uint32_t vertex : edge.vertices) {
                if (patch_at[vertex] == no_index) patch_at[vertex] = mesh.patches.group_of[triangle];
                joined.join(patch_at[vertex], mesh.patches.group_of[triangle]);
            }
        }
    }
    const Grouping groups = joined.groups();
    std::vector<MeshPiece> pieces(groups.count());
    for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
        MeshPiece& piece = pieces[groups.group_of[mesh.patches.group_of[triangle]]];
        piece.triangles.push_back(mesh.triangles[triangle]);
        for (const std::uint32_t vertex : mesh.triangles[triangle]) piece.bounds.add(vertices[vertex]);
    }
    for (Rim& rim : find_rims(find_open_edges(mesh), vertices)) {
        pieces[groups.group_of[patch_at[rim.front()]]].holes.push_back(std::move(rim));
    }
    return pieces;
}

std::vector<Vec3> rim_positions(const Rim& rim, std::span<const Vec3> vertices) {
    std::vector<Vec3> positions;
    for (const std::uint32_t vertex : rim) positions.push_back(vertices[vertex]);
    return positions;
}

/// The area of the fans from the middle of each hole.
double hole_area(const MeshPiece& piece, std::span<const Vec3> vertices) {
    double twice = 0;
    for (const Rim& rim : piece.holes) {
        Vec3 middle;
        for (const std::uint32_t vertex : rim) middle += vertices[vertex] / static_cast<double>(rim.size());
        for (std::size_t i = 0; i < rim.size(); ++i) {
            twice += length(cross(vertices[rim[i]] - middle, vertices[rim[(i + 1) % rim.size()]] - middle));
        }
    }
    return twice / 2;
}

/// Caps the piece and measures its volume. Returns false, and leaves it as it was, if it is a shell.
bool close_piece(MeshPiece& piece, std::span<const Vec3> vertices, OpenMesh open) {
    double area = 0;
    for (const auto& [a, b, c] : piece.triangles) {
        area += length(cross(vertices[b] - vertices[a], vertices[c] - vertices[a])) / 2;
    }
    if (open == OpenMesh::shell && hole_area(piece, vertices) > largest_flaw * area) return false;

    const std::size_t given = piece.triangles.size();
    for (const Rim& rim : piece.holes) {
        for (const auto& [a, b, c] : triangulate(rim_positions(rim, vertices))) {
            piece.triangles.push_back({rim[a], rim[b], rim[c]});
        }
    }
    const Vec3 middle = piece.bounds.center();
    for (const auto& [a, b, c] : piece.triangles) {
        piece.volume += dot(vertices[a] - middle, cross(vertices[b] - middle, vertices[c] - middle)) / 6;
    }
    const double thinnest = piece.holes.empty() ? thinnest_closed : thinnest_capped;
    if (abs(piece.volume) > thinnest * area * sqrt(area)) return true;
    piece.triangles.resize(given);
    return false;
}

bool encloses(const MeshPiece& outer, const MeshPiece& inner, std::span<const Vec3> vertices) {
    if (!outer.bounds.contains(inner.bounds.low) || !outer.bounds.contains(inner.bounds.high)) return false;
    constexpr std::size_t samples = 8;
    for (std::size_t sample = 0; sample < samples; ++sample) {
        const Vec3& point = vertices[inner.triangles[sample * inner.triangles.size() / samples][sample % 3]];
        int winding = 0;
        for (const auto& [a, b, c] : outer.triangles)
            winding += ray_winding(point, vertices[a], vertices[b], vertices[c]);
        if (winding == 0) return false;
    }
    return true;
}

/// Leaves the largest piece first.
void find_cavities(std::vector<MeshPiece>& pieces, std::span<const Vec3> vertices) {
    const auto faces_out = [](const MeshPiece& piece) { return piece.volume > 0; };
    if (std::ranges::all_of(pieces, faces_out) || std::ranges::none_of(pieces, faces_out)) return;
    std::ranges::stable_sort(pieces, {}, [](const MeshPiece& piece) { return -abs(piece.volume); });
    for (auto inner = pieces.begin(); inner != pieces.end(); ++inner) {
        const auto outer =
            std::find_if(std::make_reverse_iterator(inner), pieces.rend(),
                         [&](const MeshPiece& piece) { return encloses(piece, *inner, vertices); });
        inner->is_cavity =
            outer != pieces.rend() && !outer->is_cavity && faces_out(*outer) != faces_out(*inner);
    }
}

void keep_used_vertices(RepairedMesh& mesh, std::span<const Vec3> vertices) {
    std::vector<std::uint32_t> renamed(vertices.size(), no_index);
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::uint32_t vertex : triangle) renamed[vertex] = 0;
    }
    for (std::uint32_t vertex = 0; vertex < vertices.size(); ++vertex) {
        if (renamed[vertex] == no_index) continue;
        renamed[vertex] = static_cast<std::uint32_t>(mesh.vertices.size());
        mesh.vertices.push_back(vertices[vertex]);
        mesh.sources.push_back(vertex);
    }
    for (Triangle& triangle : mesh.triangles) {
        for (std::uint32_t& vertex : triangle) vertex = renamed[vertex];
    }
}

}  // namespace

RepairedMesh repair(const Mesh& mesh, OpenMesh open, const std::string& name,
                    std::vector<std::string>& notices) {
    const StitchedMesh stitched = stitch(mesh);
    std::vector<MeshPiece> closed, shells;
    for (MeshPiece& piece : find_mesh_pieces(stitched, mesh.vertices)) {
        (close_piece(piece, mesh.vertices, open) ? closed : shells).push_back(std::move(piece));
    }
    find_cavities(closed, mesh.vertices);

    RepairedMesh result;
    std::size_t holes = 0, turned = 0;
    for (const MeshPiece& piece : closed) {
        const bool turn = (piece.volume < 0) != piece.is_cavity;
        for (const auto& [a, b, c] : piece.triangles)
            result.triangles.push_back(turn ? Triangle{a, c, b} : Triangle{a, b, c});
        result.piece_ends.push_back(result.triangles.size());
        holes += piece.holes.size();
        turned += turn ? 1 : 0;
    }
    result.closed_count = result.triangles.size();
    for (const MeshPiece& piece : shells) {
        result.triangles.insert(result.triangles.end(), piece.triangles.begin(), piece.triangles.end());
    }
    keep_used_vertices(result, mesh.vertices);

    const auto report = [&](std::size_t count, const char* verb, const char* noun, const char* rest) {
        if (count == 0) return;
        notices.push_back(name + ": " + verb + " " + std::to_string(count) + " " + noun +
                          (count > 1 ? "s" : "") + rest);
    };
    report(stitched.doubled_count, "left out", "triangle", " lying on top of others");
    report(closed.empty() ? 0 : stitched.flipped_count, "flipped", "triangle", " wound against the rest");
    report(holes, "capped", "hole", " to make it a solid");
    report(turned, "turned", "inside-out piece", " outwards");
    report(shells.size(), "took", "open piece", " as a sheet with two sides and no inside");
    return result;
}

}  // namespace sim
