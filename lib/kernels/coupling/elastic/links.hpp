// The contacts and the ties of an island's solids. Whatever the two sides are, a *link* is a weighted sum of
// unknowns that should follow a given path: in all directions for a tie, and for a contact as Coulomb's law
// allows.
#pragma once

#include "kernels/coupling/elastic/unknowns.hpp"

namespace sim::coupling {

struct Link {
    std::uint32_t first_term = 0, end_term = 0;
    std::uint32_t body = no_index;  ///< on the other side, if any; the shift of its centre is among the terms
    bool is_tie = false;
    bool is_led = false;  ///< whether it is a tie that pulls on nothing
    bool has_sheet = false,
         has_solid = false;  ///< whether the other side of a contact is a sheet, or a body or a collider
    std::uint64_t key = 0;   ///< the same for the same features in the next interval

    Vec3 normal;            ///< the way in which a contact pushes
    double separation = 0;  ///< m that it may come closer; negative if it is too close already
    double recovery = 0;    ///< m of a negative separation that a substep makes up
    double friction = 0;
    double lag = 0;  ///< s by which friction follows the load
    ContactHistory history;
    Vec3 origin, stride, bend;  ///< m. After s substeps the path is at origin + s × stride + s² × bend
    Vec3 first_arm;             ///< m from the body's centre of mass

    double inverse_mass = 0;                   ///< 1/kg, of the terms
    double normal_mass = 0, tangent_mass = 0;  ///< kg, effective

    // What one solve is to reach.
    Vec3 arm;                            ///< m
    Vec3 goal;                           ///< m, the point of the path
    double clearance = 0;                ///< m that a contact may fall short of it along the normal
    Vec3 anchor;                         ///< m from the goal at which friction holds it
    double old_load = 0, new_share = 1;  ///< kg·m, and a factor; see friction_limit

    Vec3 way;      ///< m from the goal, when that was last asked
    Vec3 impulse;  ///< kg·m on the terms: an impulse times the time through which it acts on positions
    double total_impulse = 0;  ///< kg·m along the normal, in the interval

    double friction_limit(double pressed) const { return friction * (old_load + new_share * pressed); }
};

class Links {
public:
    explicit Links(const Unknowns& unknowns) : unknowns_(unknowns) {}

    void clear();
    /// The terms may name an unknown several times. A link that can move nothing is left out.
    void add(Link link, std::span<const Term> terms);

    bool is_empty() const { return links_.empty(); }
    /// Whether any bears a load, other than a sheet's.
    bool hold_anything() const;
    /// Whether any does, or is a tie, or has a body or a collider within `reach` metres.
    bool may_hold(double reach) const;
    std::span<Link> all() { return links_; }
    std::span<const Link> all() const { return links_; }
    std::span<const Term> terms_of(const Link& link) const {
        return std::span(terms_).subspan(link.first_term, link.end_term - link.first_term);
    }

    /// Sets the goals to the paths after `substeps`. The bodies' turns are taken from `position`.
    void aim(double substeps, std::span<const Vec3> position);

    /// Readies friction for a solve in a substep of `seconds`, in which a force of 1 N is the impulse
    /// `weight`.
    void recall_loads(double seconds, double weight);

    /// m that `motion` moves the one side against the other.
    Vec3 sum_of(const Link& link, std::span<const Vec3> motion) const {
        Vec3 sum;
        for (const auto& [node, weight] : terms_of(link)) sum += motion[node] * weight;
        return link.body == no_index ? sum : sum - cross(motion[unknowns_.turn_of(link.body)], link.arm);
    }
    /// The transpose of that: adds an impulse on the link to those on the unknowns.
    void spread(const Link& link, const Vec3& impulse, std::span<Vec3> sums) const {
        for (const auto& [node, weight] : terms_of(link)) sums[node] += impulse * weight;
        if (link.body != no_index) sums[unknowns_.turn_of(link.body)] -= cross(link.arm, impulse);
    }

    /// Projected Gauss–Seidel on free masses, from the impulses that the links have. It ends once a sweep
    /// moves no point by more than `share` of what all have, or after `most_sweeps`.
    void relax(std::span<Vec3> position, double share, int most_sweeps);

    /// Gives the bodies the links' impulses, times a factor for their places and one for their strides.
    void push_bodies(double for_offset, double for_stride) const;
    /// Ends that substep: friction lets go of what has slipped, and follows the load.
    void end_substep(double seconds, double weight);

    /// m by which the links have had to move those nodes of sheets that bear the most, in the mean of the
    /// substeps.
    double mean_sheet_correction(int substeps) const;

private:
    void push(const Link& link, const Vec3& impulse, std::span<Vec3> position) const;
    double relax_contact(Link& link, std::span<Vec3> position) const;
    double relax_tie(Link& link, std::span<Vec3> position) const;

    const Unknowns& unknowns_;
    std::vector<Link> links_;
    std::vector<Term> terms_;
    std::vector<Link*> near_;
};

}  // namespace sim::coupling
