// One step of an island: deformables and bodies that may touch each other, in intervals and substeps that all
// share.
#pragma once

#include "kernels/collision/proxies/proxy_pairs.hpp"
#include "kernels/coupling/elastic/group.hpp"
#include "kernels/coupling/solid_contacts.hpp"
#include "kernels/coupling/strands.hpp"
#include "kernels/geometry/search/nearby_items.hpp"

namespace sim::coupling {

inline constexpr double most_refinement = 16;

/// What an island's errors asked for at the end of its last step. Each of its deformables remembers it.
struct Pace {
    using Scalar = double;
    double interval_share = 1;  ///< of a step: the longest interval that keeps the bodies' mismatch small
    double refinement = 1;      ///< the whole number of substeps into which each of the solvers' own is cut

    bool is_possible() const {
        return interval_share > 0 && interval_share <= 1 && refinement >= 1 && refinement <= most_refinement;
    }
};

/// Holds only scratch.
class IslandStepper {
public:
    /// The members have begun the step, and their extents are measured. Updates the pace. Throws Divergence.
    /// `ranges` holds the `range_of` each collider.
    void step(std::span<Member> members, BodyPaths& bodies, std::span<const Collider> colliders,
              const NearbyItems& ranges, const Step& step, Pace& pace);

private:
    std::span<Shift> shifts_of(const Member& member);
    void find_solids(double elapsed);
    void place_solids(double elapsed, std::vector<Collider>& solids) const;
    void gather();
    void begin_rods();
    bool may_be_corrected(const Member& member);
    double longest_interval(double time);
    double longest_for_members(double time, double longest);

    void take_intervals();
    int take_interval(int done);
    int ticks_within(double longest, int done) const;
    Interval interval_of(int done, int ticks) const;
    bool try_interval(const Interval& interval, bool can_shorten);

    bool needs_halving(const Interval& interval, int halvings) const;
    bool fit_substeps(const Interval& interval);

    void find_contacts(const Interval& interval);
    bool take_stiff_substep(int substep, const Interval& interval);
    bool take_substeps(const Interval& interval);
    void solve_contacts(int substep, const Interval& interval);
    void settle_layers(const Interval& interval);
    void keep_start();
    void rewind();
    void finish_interval();

    Step step_;
    Pace pace_;
    std::span<Member> all_;      ///< the sheets, the elastic solids and the rods, in that order
    std::span<Member> members_;  ///< the first two of those
    std::span<Member> sheets_;
    BodyPaths* bodies_ = nullptr;
    std::span<const Collider> colliders_;
    const NearbyItems* ranges_ = nullptr;
    double thinnest_ = 0;  ///< m, of the proxies
    int substeps_ = 1;     ///< in the step, before any refinement
    int ticks_in_substep_ = 1;

    std::vector<std::uint32_t> near_colliders_;  ///< that the interval may meet, in their order
    /// The bodies and then those colliders, as the interval begins and ends.
    std::vector<Collider> solids_, solids_after_;
    std::vector<collision::PlacedProxy>
        proxies_;                          ///< of the sheets, if they collide with themselves or each other
    std::vector<Shift> shifts_, settled_;  ///< of all sheets
    std::vector<Vec3> at_start_;           ///< their positions and velocities, to take an interval again
    SolidContacts solid_contacts_;
    collision::ProxyPairs proxy_pairs_;
    std::vector<Contact> contacts_;
    NodeContacts with_proxies_, with_colliders_;
    BodyContacts with_bodies_;
    ElasticGroup elastic_;
    Surfaces surfaces_;
    bool is_dragged_ = false;  ///< whether a fluid acts on any member
    std::unique_ptr<StrandStepper> kept_strands_;
    StrandStepper* strands_ = nullptr;  ///< that, if the island has rods
};

}  // namespace sim::coupling
