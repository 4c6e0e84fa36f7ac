#include "kernels/soft/mesher.hpp"

#include <algorithm>
#include <functional>

#include "kernels/parallel/parallel.hpp"
#include "kernels/soft/surface.hpp"

namespace sim::soft {
namespace {

/// The skin is moved inward by this share of a cell's shortest side, and aside by a tenth of that.
constexpr double nudge_share = 1e-6;
constexpr Vec3 aside{0.0713, 0.0431, 0.0557};
/// A part that fills more of its tetrahedron than this is only short by the nudge.
constexpr double whole_share = 1 - 1e-4;

/// A part that fills less than the first share is left to a neighbour that is so many times as large.
/// Otherwise a touch on its tip would crush it. Below the second share it is a speck.
constexpr double sliver_share = 0.01, speck_share = 1e-4, larger_host = 3;
/// It must lie within this share of the host's height from it, unless it is such a speck.
constexpr double farthest_guest = 0.5;

/// Elements are ordered by blocks of so many cells a side, so that a thread's share has few nodes.
constexpr int block_side = 4;

Mesh nudged(Mesh skin, double nudge) {
    const std::vector<Vec3> normals = vertex_normals(skin);
    for (std::size_t vertex = 0; vertex < normals.size(); ++vertex)
        skin.vertices[vertex] += (aside - normals[vertex]) * nudge;
    return skin;
}

MeshSurface surface_of(const Mesh& closed) {
    const std::size_t count = closed.triangles.size();
    return MeshSurface({.vertices = closed.vertices,
                        .triangles = closed.triangles,
                        .closed_count = count,
                        .piece_ends = {count}});
}

double thinnest_side(const Vec3& size) { return min(size.x, min(size.y, size.z)); }

const Cut::Facet* facet_of(const Cut& cut, std::uint32_t triangle) {
    const auto found = std::ranges::lower_bound(cut.facets, triangle, {}, &Cut::Facet::triangle);
    return found != cut.facets.end() && found->triangle == triangle ? &*found : nullptr;
}

}  // namespace

Mesher::Mesher(const Mesh& skin, const Lattice& lattice)
    : skin_(skin),
      lattice_(lattice),
      nudge_(nudge_share * thinnest_side(lattice.mean_cell_size())),
      nudged_(nudged(skin, nudge_)),
      inside_(surface_of(nudged_)) {
    find_cells();
    cut_cells();
    DisjointSets nodes(parts_.size() * nodes_in_element);
    const std::vector<Link> links = link_parts(nodes);
    find_hosts(links);
    keep_bridges(links);
    make_elements(nodes);
    find_parts_of_vertices();
}

/// Those that the skin may pass through, and those inside, which lie between two of the first in a row.
void Mesher::find_cells() {
    for (std::uint32_t triangle = 0; triangle < nudged_.triangles.size(); ++triangle) {
        const auto [a, b, c] = inside_.corners(triangle);
        const Cell low = lattice_.cell_at(min(a, min(b, c))), high = lattice_.cell_at(max(a, max(b, c)));
        for (int x = low[0]; x <= high[0]; ++x) {
            for (int y = low[1]; y <= high[1]; ++y) {
                for (int z = low[2]; z <= high[2]; ++z) cells_[{x, y, z}].triangles.push_back(triangle);
            }
        }
    }
    for (auto next = std::next(cells_.begin()); next != cells_.end(); ++next) {
        Cell cell = std::prev(next)->first;
        if (cell[0] != next->first[0] || cell[1] != next->first[1] || ++cell[2] == next->first[2]) continue;
        if (!inside_.contains(Tetrahedron(lattice_.corners_of({cell})).point_at({0.25, 0.25, 0.25, 0.25})))
            continue;
        for (; cell < next->first; ++cell[2]) cells_.try_emplace(next, cell);
    }
}

void Mesher::cut_cells() {
    const MeshEdges edges = find_edges(nudged_.vertices.size(), nudged_.triangles);
    std::vector<std::pair<Cell, CellCuts*>> cells;
    for (auto& [cell, cuts] : cells_) cells.emplace_back(cell, &cuts);
    std::ranges::stable_sort(cells, {}, [](const auto& entry) {
        return Cell{entry.first[0] / block_side, entry.first[1] / block_side, entry.first[2] / block_side};
    });
    parallel_for(cells.size(), 16, [&](std::size_t place) {
        const auto& [cell, found] = cells[place];
        for (int index = 0; index < tetrahedra_in_cell; ++index) {
            const Tetrahedron tetrahedron(lattice_.corners_of({cell, index}));
            Cut& result = found->cuts[index] = cut(tetrahedron, nudged_, edges, found->triangles);
            if (result.parts.empty() && (found->triangles.empty() ||
                                         inside_.contains(tetrahedron.point_at({0.25, 0.25, 0.25, 0.25}))))
                result = {.parts = {Moments::whole()}, .part_at_face = {}};
        }
    });
    for (const auto& [cell, found] : cells) {
        for (int index = 0; index < tetrahedra_in_cell; ++index) {
            found->first_part[index] = static_cast<std::uint32_t>(parts_.size());
            for (const Moments& moments : found->cuts[index].parts)
                parts_.push_back({{cell, index}, moments.share() > whole_share ? Moments::whole() : moments});
        }
    }
}

/// Two parts are linked if the solid goes from one to the other through a face, whose nodes they then share.
std::vector<Mesher::Link> Mesher::link_parts(DisjointSets& nodes) const {
    std::vector<Link> links;
    const auto link_across = [&](const CellCuts& own, const LatticeTetrahedron& tetrahedron, int face) {
        const LatticeTetrahedron neighbor = Lattice::neighbor_of(tetrahedron, face);
        const int index = neighbor.index;
        const auto found = cells_.find(neighbor.cell);
        if (found == cells_.end()) return;
        const Cut &near = own.cuts[tetrahedron.index], &far = found->second.cuts[index];
        const auto link = [&](std::uint32_t near_part, std::uint32_t far_part) {
            const Link pair{own.first_part[tetrahedron.index] + near_part,
                            found->second.first_part[index] + far_part};
            if (!links.empty() && links.back() == pair) return;
            links.push_back(pair);
            for (int node = 0; node < nodes_in_element; ++node) {
                if (std::ranges::count(corners_of_node[node], face) == 0)
                    nodes.join(pair[0] * nodes_in_element + node, pair[1] * nodes_in_element + node);
            }
        };
        if (near.part_at_face[face] != no_index && far.part_at_face[face] != no_index)
            link(near.part_at_face[face], far.part_at_face[face]);
        for (const Cut::Facet& facet : near.facets) {
            const Cut::Facet* const beyond =
                (facet.faces >> face & 1) != 0 ? facet_of(far, facet.triangle) : nullptr;
            if (beyond != nullptr) link(facet.part, beyond->part);
        }
    };
    for (const auto& [cell, cuts] : cells_) {
        for (int index = 0; index < tetrahedra_in_cell; ++index) {
            for (int face = 0; face < 4; ++face) link_across(cuts, {cell, index}, face);
        }
    }
    return links;
}

/// The larger parts choose first. The links go both ways.
void Mesher::find_hosts(std::vector<Link> links) {
    const auto share = [&](std::uint32_t part) { return parts_[part].moments.share(); };
    std::vector<std::uint32_t> slivers;
    for (std::uint32_t part = 0; part < parts_.size(); ++part)
        share(part) < sliver_share ? slivers.push_back(part) : void(parts_[part].host = part);
    std::ranges::stable_sort(slivers, std::greater(), share);
    std::erase_if(links, [&](const Link& link) { return share(link[0]) >= sliver_share; });
    std::ranges::sort(links);
    for (const std::uint32_t sliver : slivers) {
        Part& part = parts_[sliver];
        const Vec3 middle = tetrahedron_of(part).point_at(part.moments.centroid());
        std::uint32_t best = sliver;
        for (auto link = std::ranges::lower_bound(links, Link{sliver, 0});
             link != links.end() && (*link)[0] == sliver; ++link) {
            const std::uint32_t host = parts_[(*link)[1]].host;
            if (host == no_index || share(host) < max(share(best), larger_host * share(sliver))) continue;
            if (share(sliver) < speck_share ||
                std::ranges::min(tetrahedron_of(parts_[host]).shares_of(middle)) > -farthest_guest)
                best = host;
        }
        part.host = best;
    }
}

/// Elements that only slivers had joined would hang by an edge or a corner, and swing freely. So such slivers
/// get elements after all.
void Mesher::keep_bridges(std::span<const Link> links) {
    for (bool has_kept = true; has_kept;) {
        DisjointSets joined(parts_.size());
        for (const auto& [one, other] : links) {
            if (parts_[one].host == one && parts_[other].host == other) joined.join(one, other);
        }
        has_kept = false;
        std::vector<std::uint32_t> bridges;
        for (const auto& [one, other] : links) {
            if (parts_[one].host != one && joined.find(parts_[one].host) != joined.find(parts_[other].host))
                bridges.push_back(one);
        }
        for (const std::uint32_t part : bridges) has_kept = true, parts_[part].host = part;
    }
}

void Mesher::make_elements(DisjointSets& nodes) {
    for (const Part& part : parts_) {
        Part& host = parts_[part.host];
        if (&host == &part) continue;
        const Tetrahedron from = tetrahedron_of(part), to = tetrahedron_of(host);
        const double share = part.moments.share() * abs(from.signed_volume() / to.signed_volume());
        for (const Barycentric& point : part.moments.points())
            host.moments.add_point(to.shares_of(from.point_at(point)), share / points_in_element);
    }
    mesh_.cell_size = lattice_.mean_cell_size();
    std::vector<std::uint32_t> number_of(parts_.size() * nodes_in_element, no_index);
    for (std::uint32_t index = 0; index < parts_.size(); ++index) {
        Part& part = parts_[index];
        if (part.host != index) continue;
        part.element = static_cast<std::uint32_t>(mesh_.elements.size());
        const std::array<Vec3, 4> corners = lattice_.corners_of(part.tetrahedron);
        Element& element = mesh_.elements.emplace_back();
        element.volume = part.moments.share() * abs(Tetrahedron(corners).signed_volume());
        if (part.moments.share() != 1) element.points = part.moments.points();
        for (int node = 0; node < nodes_in_element; ++node) {
            std::uint32_t& number = number_of[nodes.find(index * nodes_in_element + node)];
            if (number == no_index) {
                number = static_cast<std::uint32_t>(mesh_.rest.size());
                mesh_.rest.push_back((corners[corners_of_node[node][0]] + corners[corners_of_node[node][1]]) /
                                     2);
            }
            element.nodes[node] = number;
        }
    }
}

/// A vertex goes with the part that one of its triangles bounds, in the tetrahedron that it is farthest in.
void Mesher::find_parts_of_vertices() {
    part_of_vertex_.assign(skin_.vertices.size(), no_index);
    std::vector<double> depths(skin_.vertices.size(), -infinity);
    for (const auto& [cell, found] : cells_) {
        for (int index = 0; index < tetrahedra_in_cell; ++index) {
            if (found.cuts[index].facets.empty()) continue;
            const Tetrahedron tetrahedron(lattice_.corners_of({cell, index}));
            for (const Cut::Facet& facet : found.cuts[index].facets) {
                for (const std::uint32_t vertex : skin_.triangles[facet.triangle]) {
                    const double depth = std::ranges::min(tetrahedron.shares_of(nudged_.vertices[vertex]));
                    if (depth <= depths[vertex]) continue;
                    depths[vertex] = depth;
                    part_of_vertex_[vertex] = found.first_part[index] + facet.part;
                }
            }
        }
    }
}

Site Mesher::site_in(std::uint32_t part, const Vec3& point) const {
    const Part& host = parts_[parts_[part].host];
    return {host.element, tetrahedron_of(host).shares_of(point)};
}

Site Mesher::site_of_vertex(std::uint32_t vertex) const {
    const Vec3& point = skin_.vertices[vertex];
    if (part_of_vertex_[vertex] != no_index) return site_in(part_of_vertex_[vertex], point);
    // Only the tip of a needle that is thinner than the nudge can have left the lattice.
    const auto away = [&](const Part& part) {
        return distance(lattice_.corners_of(part.tetrahedron)[1], point);
    };
    return site_in(static_cast<std::uint32_t>(std::ranges::min_element(parts_, {}, away) - parts_.begin()),
                   point);
}

Site Mesher::site_of(const Vec3& point) const {
    const SurfacePoint nearest = *inside_.nearest(point);
    const std::uint32_t vertex = skin_.triangles[nearest.triangle][largest_axis(nearest.weights)];
    if (skin_.vertices[vertex] == point) return site_of_vertex(vertex);
    const auto [cell, index] = lattice_.tetrahedron_at(point);
    if (const auto found = cells_.find(cell); found != cells_.end()) {
        const Cut& cut = found->second.cuts[index];
        const Cut::Facet* const facet = facet_of(cut, nearest.triangle);
        if (facet != nullptr || (!cut.parts.empty() && inside_.contains(point)))
            return site_in(found->second.first_part[index] + (facet != nullptr ? facet->part : 0), point);
    }
    const std::uint32_t element = site_of_vertex(vertex).element;
    return {element, mesh_.tetrahedron(mesh_.elements[element]).shares_of(point)};
}

bool Mesher::holds(const Vec3& point) const {
    return inside_.nearest(point, 2 * nudge_) || inside_.contains(point);
}

}  // namespace sim::soft
