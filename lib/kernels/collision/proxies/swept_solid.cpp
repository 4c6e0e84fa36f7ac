#include "kernels/collision/proxies/swept_solid.hpp"

#include <algorithm>

#include "kernels/collision/proxies/approach.hpp"
#include "kernels/geometry/mesh/crests.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"

namespace sim::collision {
namespace {

/// The paths of a tile's nodes in the axes of a solid, where only its deformation moves it.
class TileSweep {
public:
    TileSweep(const Proxy& proxy, const Tile& tile, const SolidSweep& sweep)
        : proxy_(proxy),
          tile_(tile),
          sweep_(sweep),
          margin_(sweep.closest + sweep.after.deformation_speed() * sweep.after.elapsed) {
        for (const std::uint32_t node : tile.nodes) {
            start_.push_back(sweep.before.pose.to_local(sweep.start[node]));
            move_.push_back(sweep.after.pose.to_local(proxy.position[node]) - start_.back());
        }
    }

    bool meets(const Solid& solid) const {
        if (!solid.joined_parts().empty()) {
            return std::ranges::any_of(solid.joined_parts_near(swept_bounds()),
                                       [&](const auto& part) { return meets(*part); });
        }
        const Crests* const crests = solid.crests();
        const MeshSurface* const surface = solid.surface();
        for (std::uint32_t place = 0; place < tile_.own_nodes && surface != nullptr &&
                                      surface->closed_count() < surface->triangles().size();
             ++place) {
            if (node_meets(place, *surface)) return true;
        }
        if (crests == nullptr || crests->corners.empty()) return false;
        return std::ranges::any_of(std::span(tile_.segments).first(tile_.own_segments),
                                   [&](const Segment& segment) { return segment_meets(segment, *crests); }) ||
               std::ranges::any_of(tile_.faces,
                                   [&](const Tile::Face& face) { return face_meets(face.corners, *crests); });
    }

private:
    /// A point's place at the start, and its move.
    using Path = std::array<Vec3, 2>;

    /// Nothing outside these can be met.
    Bounds swept_bounds() const {
        Bounds around;
        for (std::size_t place = 0; place < start_.size(); ++place) {
            around.add(start_[place]);
            around.add(start_[place] + move_[place]);
        }
        return around.grown(margin_);
    }

    Path path_of(std::uint32_t place) const { return {start_[place], move_[place]}; }

    Path path_of(std::uint32_t vertex, std::span<const Vec3> vertices) const {
        const Deformation* const deformation = sweep_.before.deformation.get();
        if (deformation == nullptr) return {vertices[vertex], {}};
        const Vec3 from = deformation->vertex(vertex, sweep_.before.elapsed);
        return {from, deformation->vertex(vertex, sweep_.after.elapsed) - from};
    }

    bool shows(const Prominence& crest) const {
        return crest.shows_at(proxy_.widest_spacing, proxy_.thickness);
    }

    bool pair_meets(bool is_edges, const std::array<Path, 4>& paths) const {
        return find_meeting(is_edges, {paths[0][0], paths[1][0], paths[2][0], paths[3][0]},
                            {paths[0][1], paths[1][1], paths[2][1], paths[3][1]}, sweep_.closest)
            .has_value();
    }

    /// Whether `meets(item)` for any item of the tree near the paths of these nodes. Where one of them is
    /// held, shorter intervals would not help.
    template <class Places, class Meets>
    bool any_near(const Places& places, const Bvh& bvh, const Meets& meets) const {
        Bounds around;
        for (const std::uint32_t place : places) {
            if (proxy_.is_free[tile_.nodes[place]] == 0) return false;
            around.add(start_[place]);
            around.add(start_[place] + move_[place]);
        }
        bool any = false;
        bvh.for_each_near(around.grown(margin_), [&](std::uint32_t item) { any = any || meets(item); });
        return any;
    }

    bool node_meets(std::uint32_t place, const MeshSurface& surface) const {
        return any_near(std::array{place}, surface.bvh(), [&](std::uint32_t triangle) {
            const auto corner = [&](int k) {
                return path_of(surface.triangles()[triangle][k], surface.vertices());
            };
            return surface.is_shell(triangle) &&
                   pair_meets(false, {path_of(place), corner(0), corner(1), corner(2)});
        });
    }

    bool segment_meets(const Segment& segment, const Crests& crests) const {
        return any_near(segment, crests.of_edges, [&](std::uint32_t edge) {
            const auto end = [&](int k) { return path_of(crests.edges[edge].ends[k], crests.vertices); };
            return shows(crests.edges[edge].prominence) &&
                   pair_meets(true, {path_of(segment[0]), path_of(segment[1]), end(0), end(1)});
        });
    }

    bool face_meets(const Triangle& corners, const Crests& crests) const {
        return any_near(corners, crests.of_corners, [&](std::uint32_t corner) {
            return shows(crests.corners[corner].prominence) &&
                   pair_meets(false, {path_of(crests.corners[corner].vertex, crests.vertices),
                                      path_of(corners[0]), path_of(corners[1]), path_of(corners[2])});
        });
    }

    const Proxy& proxy_;
    const Tile& tile_;
    const SolidSweep& sweep_;
    double margin_;  ///< m from where a part of the solid was as the step began, within which it may be met
    std::vector<Vec3> start_, move_;
};

}  // namespace

bool has_met_solid(const Proxy& proxy, const Tile& tile, const SolidSweep& sweep) {
    const Solid& solid = *sweep.before.solid;
    return (solid.crests() != nullptr || !solid.joined_parts().empty()) &&
           TileSweep(proxy, tile, sweep).meets(solid);
}

}  // namespace sim::collision
