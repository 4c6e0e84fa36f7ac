// What every rigid solver does, and the choice between them.
#pragma once

#include <span>
#include <variant>

#include "kernels/core/errors.hpp"
#include "kernels/core/step.hpp"
#include "kernels/rigid/joint.hpp"
#include "kernels/rigid/textbook/settings.hpp"

namespace sim::rigid {

struct ContactSettings {
    std::optional<int> substeps;  ///< the fewest of each step; an island takes more where its error asks
    bool sleeping = true;
};

using SolverSettings =
    std::variant<ContactSettings, ImpulseSettings, PenaltySettings, BarrierSettings, ShapeMatchingSettings>;

/// All that stays the same through a run. It outlives the solver.
struct Model {
    Bodies bodies;
    std::vector<Joint> joints;
    bool reports_contacts = false;  ///< whether anyone asks for Solver::contact_reports
};

/// One point at which two things pressed on each other during a step.
struct ContactReport {
    std::uint32_t body = 0;
    std::uint32_t other = 0;  ///< a body, or the number of bodies plus the index of a collider
    Vec3 point;               ///< m
    Vec3 normal;              ///< from `other` to `body`
    Vec3 impulse;             ///< N·s on `body`, friction included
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
    virtual void step(BodyState& state, std::span<const Collider> colliders, const Step& step) = 0;

    /// Fills the state's `penetration` before the first step.
    virtual void survey(BodyState& /*state*/, std::span<const Collider> /*colliders*/) {}

    virtual void list_fields(const StateVisitor& /*visit*/) {}

    /// Something else has changed the body's pose or velocity since the last step.
    virtual void body_was_disturbed(std::size_t /*body*/) {}

    /// Moves the vertices of the body's tessellation, in its own axes, by how much the body is deformed.
    virtual void deform(std::size_t /*body*/, std::span<Vec3> /*vertices*/) const {}

    /// Of the last step.
    virtual std::span<const ContactReport> contact_reports() const { return {}; }
};

/// Throws InvalidSetting if the model needs more than the chosen solver does.
std::unique_ptr<Solver> make_solver(const SolverSettings& settings, const Model& model,
                                    const BodyState& start, std::span<const Collider> colliders);

}  // namespace sim::rigid
