// Takes a group of islands through the substeps of one step: small steps with one iteration each (Macklin et
// al., "Small Steps in Physics Simulation", 2019), with soft constraints and a pass that relaxes them (Catto,
// "Solver2D", 2024). Constraints of one colour share no body, so threads and lanes take them in any order.
#pragma once

#include "kernels/rigid/contact/islands.hpp"
#include "kernels/rigid/contact/joint_rows.hpp"

namespace sim::rigid {

/// What a step changes.
struct GroupState {
    BodyState& bodies;
    Contacts& contacts;
    std::span<JointState> joints;
    std::span<ContactImpulses> impulses;  ///< by contact, or empty
};

/// Holds only scratch. Several may work at once, on different groups.
class GroupSolver {
public:
    GroupSolver(const Model& model, const IslandPlan& plan, SolverBodies& bodies)
        : model_(model), plan_(plan), bodies_(bodies) {}

    /// `piece` is one of `pieces` equal parts of a step, whose substeps are shared out among them.
    void solve(const IslandGroup& group, const GroupState& state, const Step& piece, int pieces);

private:
    /// The items in a block of a parallel loop; all of them, unless the group is shared out among threads.
    std::size_t grain(std::size_t items) const { return is_threaded_ ? items : UINT32_MAX; }
    std::uint32_t node_of(std::uint32_t body) const;
    void bundle_contacts(const IslandGroup& group, std::span<const ContactKey> keys);
    void order_joints(const IslandGroup& group, const GroupState& state, double time);
    void run_joints(Pass pass, const Substep& substep);
    void run_contacts(Pass pass, const BundleContext& context);
    void take_impacts(const BundleContext& context);
    void take_substeps(const IslandGroup& group, const GroupState& state, const Substep& substep, int count);

    const Model& model_;
    const IslandPlan& plan_;
    SolverBodies& bodies_;
    bool is_threaded_ = false;
    std::vector<std::uint32_t> nodes_;
    std::vector<Bundle> bundles_;
    std::vector<std::size_t> bundle_starts_;  ///< of each colour, and the end
    std::vector<JointRows> joints_;
    std::vector<std::uint32_t> joint_starts_;
};

}  // namespace sim::rigid
