// Turns what the narrow phases found, and the solids' tethers, into the links of an interval.
#pragma once

#include "kernels/collision/proxies/near_surfaces.hpp"
#include "kernels/coupling/elastic/links.hpp"
#include "kernels/coupling/solid_contacts.hpp"

namespace sim::coupling {

/// What an island has found as an interval begins.
struct Surroundings {
    std::span<const Member> members;   ///< the sheets, and then the solids
    std::span<const Collider> solids;  ///< the bodies, and then the colliders
    std::span<const ElasticTouch> touches;
    std::span<const Shift> shifts;
};

/// Scratch.
class LinkFinder {
public:
    LinkFinder(Unknowns& unknowns, Links& links) : unknowns_(unknowns), links_(links) {}

    /// It adds to the unknowns the nodes of sheets that it needs.
    void find(const Interval& interval, const Surroundings& around);

private:
    /// A sheet that lies on a vertex of a solid.
    struct Cover {
        Vec3 normal;  ///< into the solid
        double thickness = 0, friction = 0;
    };

    const Unknowns::Part* part_with(std::uint32_t proxy_node) const;
    double gather_terms(const Stencil& stencil);
    void add_ties(const Unknowns::Part& part);
    void add_touch(const ElasticTouch& touch);
    void add_pair(const collision::NearSurfaces& near);
    void note_cover(const collision::NearSurfaces& near);
    Link contact_at(const Stencil& stencil, const Vec3& normal, double distance, double wanted,
                    std::array<double, 2> frictions) const;
    void add(Link link);

    Unknowns& unknowns_;
    Links& links_;
    Interval interval_;
    Surroundings around_;
    std::vector<collision::PlacedProxy> proxies_;
    collision::SurfacePairs pairs_;
    std::vector<std::uint32_t> unknown_of_shift_;
    std::vector<Cover> covers_;  ///< by node of the proxies; empty if there is no sheet
    std::vector<Term> terms_;
};

}  // namespace sim::coupling
