// Takes many bodies through a step at once, with contacts that are stiff springs. Those that touch nothing
// fly.
#pragma once

#include "kernels/collision/narrow_phase.hpp"
#include "kernels/rigid/collision_shapes.hpp"
#include "kernels/rigid/given_contacts.hpp"
#include "kernels/rigid/heap/group_solver.hpp"

namespace sim::rigid {

/// Holds only scratch. Call its functions in the order in which they stand.
class HeapSolver {
public:
    /// `model` and `drive` are those of the scene, or those of one island.
    HeapSolver(const Model& model, const Surroundings& surroundings, const Drive& drive,
               std::size_t collider_count);
    HeapSolver(const HeapSolver&) = delete;
    HeapSolver& operator=(const HeapSolver&) = delete;

    std::span<const SweptBody> place_bodies(const BodyState& state, std::span<const Activity> activity);
    /// Once the obstacles are placed too: raises each body's penetration to that of its deepest overlap.
    void measure_overlaps(std::span<double> penetration);
    const collision::BroadPhase& find_pairs(const Step& step);
    /// Returns the bodies and then the colliders.
    std::span<const SweptBody> swept_bodies() const { return swept_bodies_; }

    /// Leaves out the bodies that are apart, here and in `advance`; for none, pass no flags.
    void find_contacts(const ContactCache& before, std::span<const std::uint8_t> is_apart, const Step& step,
                       double delay = 0);
    /// The most pieces that any of `subdivisions` asks for.
    int pieces_wanted() const;
    /// The bodies for which the step should be cut into pieces, each with its own search for contacts.
    std::span<const collision::Subdivision> subdivisions() const { return subdivisions_; }

    /// `history.contacts` is replaced by those of the bodies that were not apart. A piece that turns out too
    /// long is cut again.
    void advance(BodyState& state, History& history, std::span<const std::uint8_t> is_apart, const Step& step,
                 int pieces, std::vector<ContactReport>& reports);

    /// Returns what the step has done to each body.
    std::span<const BodyAccount> accounts() const { return accounts_; }
    std::span<const Bounds> paths() const { return paths_.empty() ? broad_phase_.swept() : paths_; }

private:
    void place_colliders(const Step& step, double delay);
    void update_broad_phase(const Step& step);
    void add_given_contacts(const ContactCache& before, std::span<const std::uint8_t> is_apart, double delay);
    void take_piece(BodyState& state, History& history, const Step& piece, int pieces);
    bool note_surprises(const BodyState& state, const Step& piece);
    void look_for_missed_contacts(BodyState& state, std::span<const Activity> activity,
                                  std::span<const std::uint8_t> is_apart, double delay);
    void assume_resting_impulses(double duration);
    void report_contacts(std::vector<ContactReport>& reports) const;

    const Model& model_;
    const Surroundings surroundings_;
    const Drive& drive_;
    std::vector<Collider> colliders_;  ///< at the start of the piece
    std::vector<collision::ColliderShape> deformed_shapes_;
    std::vector<SweptBody> swept_bodies_;
    collision::BroadPhase broad_phase_;
    collision::NarrowPhase narrow_phase_;
    std::vector<collision::Subdivision> subdivisions_;
    std::vector<double> margins_;  ///< m by body that its load may add to its way, or empty
    ContactCache found_, spare_;
    GivenSearch given_search_;
    std::vector<std::uint32_t> given_indices_;  ///< of the points of the given contacts in `found_`, in order
    IslandPlan plan_;
    SolverBodies bodies_;
    std::vector<GroupSolver> group_solvers_;
    std::vector<ContactImpulses> impulses_;
    std::vector<BodyAccount> accounts_;
    std::vector<Bounds> paths_;  ///< unless they are the broad phase's
    std::vector<std::uint8_t> is_surprised_;
    std::vector<float> depths_;         ///< by near pair
    std::vector<double> known_depths_;  ///< by body
};

}  // namespace sim::rigid
