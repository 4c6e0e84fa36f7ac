// Tetrahedra for any closed surface, which need not follow it: the finite cell method (Parvizian, Düster and
// Rank 2007). Each connected part of the solid in a tetrahedron of a lattice is an element, which integrates
// over just that part. Elements share nodes only where the solid joins them, so the sides of a slot part
// however narrow it is (Molino, Bao and Fedkiw 2004). A sliver is left to a larger neighbour (Badia, Verdugo
// and Martín 2018).
#pragma once

#include <map>

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/soft/cutting.hpp"
#include "kernels/soft/lattice.hpp"

namespace sim::soft {

class Mesher {
public:
    /// The skin is closed and faces out, and none of its edges is much longer than a cell.
    Mesher(const Mesh& skin, const Lattice& lattice);

    ElementMesh& mesh() { return mesh_; }
    const ElementMesh& mesh() const { return mesh_; }

    Site site_of_vertex(std::uint32_t vertex) const;
    /// A point outside the solid goes with the nearest vertex of the skin.
    Site site_of(const Vec3& point) const;
    /// Whether the point is in the solid or on it.
    bool holds(const Vec3& point) const;

private:
    struct CellCuts {
        std::vector<std::uint32_t> triangles;
        std::array<Cut, tetrahedra_in_cell> cuts;
        std::array<std::uint32_t, tetrahedra_in_cell> first_part{};
    };
    struct Part {
        LatticeTetrahedron tetrahedron;
        Moments moments;
        std::uint32_t host = no_index;  ///< the part whose element stands for it: itself, or a larger one
        std::uint32_t element = no_index;
    };
    using Link = std::array<std::uint32_t, 2>;

    void find_cells();
    void cut_cells();
    std::vector<Link> link_parts(DisjointSets& nodes) const;
    void find_hosts(std::vector<Link> links);
    void keep_bridges(std::span<const Link> links);
    void make_elements(DisjointSets& nodes);
    void find_parts_of_vertices();
    Tetrahedron tetrahedron_of(const Part& part) const {
        return Tetrahedron(lattice_.corners_of(part.tetrahedron));
    }
    Site site_in(std::uint32_t part, const Vec3& point) const;

    const Mesh& skin_;
    const Lattice& lattice_;
    double nudge_;  ///< m
    Mesh nudged_;   ///< the skin, a little inward, so that nothing of it lies in a face of the lattice
    MeshSurface inside_;
    std::map<Cell, CellCuts> cells_;
    std::vector<Part> parts_;
    std::vector<std::uint32_t> part_of_vertex_;
    ElementMesh mesh_;
};

}  // namespace sim::soft
