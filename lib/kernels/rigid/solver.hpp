// What every rigid solver does, and the choice between them.
#pragma once

#include <map>
#include <span>

#include "kernels/core/errors.hpp"
#include "kernels/core/step.hpp"
#include "kernels/rigid/joint.hpp"

namespace sim::rigid {

/// All that stays the same through a run. It outlives the solver.
struct Model {
    Bodies bodies;
    std::vector<Joint> joints;
    bool reports_contacts = false;  ///< whether anyone asks for Solver::contact_reports
};

/// Some of a scene's bodies and joints, numbered anew from 0. The colliders are numbered after the bodies.
struct Selection {
    std::vector<std::uint32_t> bodies, joints;  ///< their indices in the scene, rising
    std::vector<std::uint32_t> kinds;           ///< their indices too; if it is empty, all kinds are kept

    Model model_of(const Model& scene) const;
    BodyState state_of(const BodyState& scene) const;
    /// Puts the state of the selected bodies back in its place.
    void store(const BodyState& own, BodyState& scene) const;
    /// The scene's number for a body or a collider.
    std::uint32_t in_scene(std::uint32_t index, std::size_t scene_body_count) const;

    /// The entries of a list by kind.
    template <class Entry>
    std::vector<Entry> of_kinds(const std::vector<Entry>& scene) const {
        if (kinds.empty()) return scene;
        std::vector<Entry> kept;
        kept.reserve(kinds.size());
        for (const std::uint32_t kind : kinds) kept.push_back(scene[kind]);
        return kept;
    }
};

/// Marks the second number of a pair, or the `other` of a ContactReport, as that of a given contact.
inline constexpr std::uint32_t given_bit = 1U << 31U;
inline bool is_given(std::uint32_t second) { return second >= given_bit; }
/// The second number of a pair without that mark. It is a body's if it is under the count of bodies.
inline std::uint32_t unmarked(std::uint32_t second) { return second & ~given_bit; }

/// The given contacts of a body with one other, or with what nothing moves.
struct GivenPair {
    std::uint32_t body = 0, other = the_world;
    std::array<Pose, 2> start;  ///< the centre of mass and the rotation of each, as the contacts were given
    std::span<const coupling::GivenContact> contacts;
    std::uint32_t first = 0;  ///< the index of the first of them among all given contacts
};

/// What the coupling adds to a step. By default it is a whole step, and nothing is added.
struct Drive {
    double delay = 0;      ///< s from the start of the step to that of the interval
    double intervals = 1;  ///< the step's duration over the interval's. Tolerances follow the whole step.
    std::span<const std::uint8_t>
        is_absent;              ///< by body, or empty: those that are away, or have taken the step elsewhere
    std::vector<Wrench> loads;  ///< N and N·m by body, or empty
    std::vector<GivenPair> given;  ///< in the order of `body`, and then of `other`
    double age = 0;                ///< s since the contacts were given

    bool lacks(std::size_t body) const { return !is_absent.empty() && is_absent[body] != 0; }
    /// With the duration of the whole step, and the clock of the interval.
    Step whole_step(Step interval) const {
        interval.duration *= intervals;
        return interval;
    }
};

/// One point at which two things pressed on each other during a step.
struct ContactReport {
    std::uint32_t body = 0;
    /// A body, or the number of bodies plus the index of a collider, or `given_bit` plus that of a given
    /// contact.
    std::uint32_t other = 0;
    Vec3 point;    ///< m
    Vec3 normal;   ///< from `other` to `body`
    Vec3 impulse;  ///< N·s on `body`, friction included
};

/// Sums reports for each place at which a pair presses.
class ContactLog {
public:
    /// `size` is that of the pair's smaller body.
    void add(const ContactReport& report, double size);
    void move_to(std::vector<ContactReport>& reports);

private:
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<ContactReport>> by_pair_;
};

/// The other bodies may or may not have taken the step.
struct BodyDivergence : Divergence {
    BodyDivergence(std::size_t index, const Divergence& cause, std::optional<std::size_t> second = {})
        : Divergence(cause), body(index), other(second) {}
    std::size_t body;
    std::optional<std::size_t> other;  ///< what it presses on or is joined to, numbered as in a ContactReport
};

/// Holds what a method needs besides the bodies' own state.
class Solver {
public:
    virtual ~Solver() = default;

    /// The colliders are those that the solver was made with, as they move through this step.
    void step(BodyState& state, std::span<const Collider> colliders, const Step& step) {
        begin_step(colliders, step);
        advance(state, colliders, step, {});
    }
    /// Call it once in each step, before `advance`.
    virtual void begin_step(std::span<const Collider> /*colliders*/, const Step& /*step*/) {}
    /// Takes the step, or one interval of it. The colliders are still those of the whole step.
    virtual void advance(BodyState& state, std::span<const Collider> colliders, const Step& interval,
                         const Drive& drive) = 0;

    /// A solver for `model`, whose first bodies and joints are those selected from this one's, and keep their
    /// history. Any further ones are new.
    virtual std::unique_ptr<Solver> copy_for(const Model& model, const Selection& selection) const = 0;
    struct Copy {
        const Solver& solver;
        const Selection& selection;
    };
    /// Takes the history of the bodies that were absent from the last step from the copies that stepped them.
    virtual void take_over(std::span<const Copy> /*copies*/) {}

    /// Fills the `penetration` of the bodies from `first` up to `end`, which have yet to take a step.
    virtual void survey(BodyState& /*state*/, std::span<const Collider> /*colliders*/, std::size_t /*first*/,
                        std::size_t /*end*/) {}

    virtual void list_fields(const StateVisitor& /*visit*/) {}

    /// Something else has changed the body's pose or velocity since the last step.
    virtual void body_was_disturbed(std::size_t /*body*/) {}

    virtual void wake(std::size_t /*body*/) {}
    /// Wakes the bodies that touch any of these, which are in rising order.
    virtual void wake_neighbors(std::span<const std::uint32_t> /*bodies*/) {}

    /// Moves the vertices of the body's tessellation, in its own axes, by how much the body is deformed.
    virtual void deform(std::size_t /*body*/, std::span<Vec3> /*vertices*/) const {}

    /// The mean of the last step.
    virtual JointLoad joint_load(std::size_t /*joint*/, double /*step_duration*/) const { return {}; }
    /// Whether its spring has overloaded it within the last step, for the rest of which it did not hold.
    virtual bool has_snapped(std::size_t /*joint*/) const { return false; }
    /// rad of a hinge that has a spring, with its whole turns.
    virtual double hinge_angle(std::size_t /*joint*/) const { return 0; }

    struct Substeps {
        int most = 0;        ///< that any island took
        int heap_guess = 0;  ///< the most that any heap began with, before its error doubled them
    };
    /// Of the last step. Bodies that flew or slept took none.
    virtual Substeps substeps() const { return {}; }

    /// The reports of the last `advance`. Those of given contacts come whether the model asks or not.
    virtual std::span<const ContactReport> contact_reports() const { return {}; }
};

/// Throws InvalidSetting if the model needs more than the chosen solver does.
std::unique_ptr<Solver> make_solver(const SolverSettings& settings, const Model& model,
                                    const BodyState& start, std::span<const Collider> colliders);

// What make_solver chooses between.
std::unique_ptr<Solver> solver_for(const ContactSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);
std::unique_ptr<Solver> solver_for(const ImpulseSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);
std::unique_ptr<Solver> solver_for(const PenaltySettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);
std::unique_ptr<Solver> solver_for(const BarrierSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);
std::unique_ptr<Solver> solver_for(const ShapeMatchingSettings& settings, const Model& model,
                                   const BodyState& start, std::span<const Collider> colliders);

}  // namespace sim::rigid
