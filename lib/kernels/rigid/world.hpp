// The rigid bodies of a scene: their model, their state and the solver that steps them. Start here.
//
// Bodies are numbered without gaps, in the order in which they were added, so removing one changes the
// indices of the later ones. A handle names a body for as long as it exists, and is never used again.
//
// Lending bodies to the coupling, adding some and removing some are all one operation: a selection of the
// bodies is numbered anew, and gets a solver of its own with a copy of their history. A body outside
// its lifetime keeps its number. The model has only the joints that hold, so a joint is known by its id.
#pragma once

#include "kernels/core/state_copy.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

enum class BodyHandle : std::uint32_t {};

struct NewBody {
    std::uint32_t kind = 0;
    coupling::BodyMotion motion;
};

class World final : public coupling::BodySolver {
public:
    /// Throws InvalidSetting if the model needs more than the chosen solver does.
    World(Model model, BodyState start, const SolverSettings& settings, std::span<const Collider> colliders);
    ~World() override;

    const Model& model() const { return *model_; }
    const BodyState& state() const { return state_; }
    const Solver& solver() const { return *solver_; }
    /// The reports of the last step, those of detached bodies included.
    std::span<const ContactReport> contact_reports() const { return reports_; }

    /// The colliders are those that it was made with, as they move through this step. Throws BodyDivergence.
    void step(std::span<const Collider> colliders, const Step& step);

    /// As it was given, with handles in place of indices.
    const Joint& joint(std::uint32_t id) const { return first_joints_[id]; }
    /// A joint holds while it is unbroken and both of its bodies are there.
    bool holds(std::uint32_t id) const { return joint_indices_[id] != no_index; }
    bool is_broken(std::uint32_t id) const { return is_broken_[id] != 0; }
    /// J in a joint's spring.
    double spring_energy(std::uint32_t id, double time) const;
    /// By id: the mean of the step just taken, on each joint's first body and about its anchor.
    std::span<const Wrench> joint_loads() const { return joint_loads_; }

    BodyHandle handle_of(std::size_t index) const { return handles_[index]; }
    /// Nothing, if the body has been removed.
    std::optional<std::size_t> index_of(BodyHandle handle) const;
    /// Call these between steps. Each call costs in proportion to the scene, so pass all bodies at once. They
    /// throw std::out_of_range for a kind or a body that does not exist, and then change nothing.
    std::vector<BodyHandle> add(std::span<const NewBody> bodies, std::span<const Collider> colliders);
    /// The bodies' joints go with them, and what they touched or were joined to wakes.
    void remove(std::span<const BodyHandle> bodies);

    /// A saved state can be restored into any world that was made from the same model. One that names other
    /// kinds of bodies throws InvalidSetting.
    void list_fields(const StateVisitor& visit);

    std::size_t body_count() const override { return model_->bodies.count(); }
    coupling::Body body(std::size_t index) const override;
    bool is_away(std::size_t index) const override { return model_->bodies[index].is_away; }
    coupling::BodyMotion motion(std::size_t index) const override;
    double top_acceleration(std::size_t index, const Step& step) const override;
    std::vector<std::array<std::uint32_t, 2>> joined_pairs() const override;
    std::vector<std::uint8_t> jointed() const override;
    /// What is detached throws BodyDivergence with the indices of this world.
    std::unique_ptr<coupling::DetachedBodies> detach(std::span<const std::uint32_t> bodies,
                                                     std::span<const Collider> colliders,
                                                     const Step& step) override;
    void hand_back(std::unique_ptr<coupling::DetachedBodies> bodies) override;
    void lay_load(std::size_t index, const coupling::Load& load) override;

private:
    class Detached;
    /// What of the model is state.
    struct Makeup {
        std::vector<std::uint32_t> kinds;   ///< by body
        std::vector<std::uint8_t> is_away;  ///< by kind
        std::vector<std::uint32_t> joints;  ///< their ids

        bool operator==(const Makeup&) const = default;
    };

    std::vector<std::uint8_t> find_absent() const;
    void advance_and_break(std::span<const Collider> colliders, const Step& step, const Drive& drive);
    void break_joints(std::span<const std::uint32_t> joints);
    void let_come_and_go(std::span<const Collider> colliders, const Step& step);

    /// The bodies, which are in rising order, and the joints among them.
    Selection select(std::vector<std::uint32_t> bodies) const;
    /// `model` begins with the `kept` bodies and joints.
    void replace_model(Model model, const Selection& kept);
    void take_over_detached();

    /// With indices for its bodies, if it is to hold.
    std::optional<Joint> joint_in_place(std::uint32_t id) const;
    Model model_without_joints() const;
    /// Gives the model the kinds that are away, and the joints that are to hold.
    void update_model();
    void restore_model();
    Makeup modeled_makeup() const;
    void note_model();

    std::unique_ptr<const Model> model_;
    std::vector<Joint> first_joints_;
    std::unique_ptr<Solver> solver_;

    BodyState state_;
    std::vector<BodyHandle> handles_;  ///< by body, rising
    Makeup makeup_;
    std::vector<std::uint8_t> is_broken_;  ///< by id
    std::uint32_t next_handle_ = 0;
    std::vector<Wrench> last_loads_;  ///< by body, or empty if none was detached

    std::vector<BodyHandle> modeled_handles_;  ///< `handles_` as the model was made, to notice a restore
    std::vector<std::unique_ptr<Detached>> handed_back_;
    std::vector<coupling::Load> laid_loads_;  ///< by body, or empty
    std::vector<ContactReport> reports_;
    std::vector<std::uint32_t> joint_indices_;  ///< in the model, by id
    std::vector<Wrench> joint_loads_;
    StateCopy before_step_;
};

}  // namespace sim::rigid
