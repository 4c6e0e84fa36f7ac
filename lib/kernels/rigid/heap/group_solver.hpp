// Takes a group of islands through the substeps of one step: small steps with one iteration each (Macklin et
// al., "Small Steps in Physics Simulation", 2019), with soft constraints and a pass that relaxes them (Catto,
// "Solver2D", 2024). Constraints of one colour share no body, so lanes take them side by side, and
// threads take the slabs of a large island.
#pragma once

#include "kernels/rigid/heap/bundles.hpp"
#include "kernels/rigid/heap/heap_joints.hpp"
#include "kernels/rigid/heap/islands.hpp"

namespace sim::rigid {

/// What a step reads and changes.
struct GroupState {
    BodyState& bodies;
    ContactCache& contacts;
    std::span<const Wrench> loads;  ///< by body, or empty
    std::span<JointState> joints;
    std::span<ContactImpulses> impulses;  ///< by contact, or empty
    std::span<BodyAccount> accounts;      ///< by body
};

/// Holds only scratch. Several may work at once, on different groups.
class GroupSolver {
public:
    GroupSolver(const Model& model, std::span<const CollisionShape> shapes, const IslandPlan& plan,
                SolverBodies& bodies)
        : model_(model), shapes_(shapes), plan_(plan), bodies_(bodies) {}

    /// Solves the group with this index in the plan. `piece` is one of `pieces` equal parts of a step, whose
    /// substeps are shared out among them.
    void solve(std::size_t group, const GroupState& state, const Step& piece, double pieces);

private:
    /// Those of the group's slabs from `first` up to `end`, counted from its first.
    Slots slots_of(std::size_t first, std::size_t end) const;
    std::ptrdiff_t count_bundles(bool Bundle::*flag);
    void prepare_contacts(const GroupState& state, const BundleContext& context);
    void run_contacts(Pass pass, const BundleContext& context);
    int hold_bodies(const BundleContext& context, int most_sweeps);
    void take_impacts(const BundleContext& context);
    void take_substeps(const GroupState& state, const Substep& substep, int count);

    const Model& model_;
    std::span<const CollisionShape> shapes_;
    const IslandPlan& plan_;
    SolverBodies& bodies_;
    IslandGroup group_;
    std::size_t slab_count_ = 0;
    std::vector<BundleList> slabs_;
    HeapJoints joints_;
    Step piece_;
    std::size_t spare_effort_ = 0;  ///< for holding
    std::span<const std::uint32_t> joint_indices_;
    std::vector<PackedMotion> before_holding_;
};

}  // namespace sim::rigid
