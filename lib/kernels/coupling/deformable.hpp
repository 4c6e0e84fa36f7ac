// How a solver of points takes part in islands that span solvers. Its nodes have three degrees of freedom
// each. A `Sheet` takes its own substeps, and an `Elastic` solid is stepped by its island
// (elastic/elastic.hpp).
//
// A step is cut into *intervals*, and an interval into equal *substeps*. What is dear to find, such as
// contacts, is found once for an interval:
//
//     sheet.begin_interval(interval, shifts);
//     for each substep:
//         sheet.advance(substep, 1, shifts);     // inertia, forces and the material
//         ...                                    // contacts and attachments correct the shifts
//     sheet.end_interval(shifts);
//
// A correction to a shift is an impulse: the solver adds it, divided by the substep, to the node's velocity.
// Between intervals, the proxy's positions and velocities are all the state that changes, so an interval can
// be taken again.
#pragma once

#include "kernels/collision/proxies/proxy.hpp"
#include "kernels/core/state.hpp"
#include "kernels/core/step.hpp"

namespace sim::coupling {

/// How far a node has moved since the interval began. That is a short way wherever the node is, so single
/// precision holds it well.
struct alignas(16) Shift {
    Vec3f by;                ///< m
    float inverse_mass = 0;  ///< 1/kg; zero for a node that its solver moves along a given path
};

struct Interval {
    Step step;                  ///< that it is a part of
    double start = 0, end = 1;  ///< as shares of the step
    double substep = 0;         ///< s
    int substeps = 1;

    double duration() const { return substep * substeps; }
    /// The share of the step that has passed after so many of its substeps.
    double share_after(double taken) const { return mix(start, end, taken / substeps); }
};

/// A node that keeps its place on a body, and pulls on it.
struct Attachment {
    std::uint32_t node = 0;
    std::uint32_t body = 0;  ///< index into the solver of bodies
    Vec3 anchor;             ///< m, in the axes of the body's solid
    Vec3 offset;             ///< m from there in world axes, at the end of the interval that was begun last
};

/// What a fluid does to a point of a proxy through a step: the force `pull` − `damping` × its velocity.
struct Drag {
    std::uint32_t point = 0;
    Vec3 pull;           ///< N
    double damping = 0;  ///< N·s/m
    Vec3 force;          ///< N, as far as it is known
};

class Deformable {
public:
    virtual ~Deformable() = default;

    /// It may be made anew between steps, with more nodes.
    virtual collision::Proxy& proxy() = 0;
    /// In the order of their nodes, which have their own mass but are not free.
    virtual std::span<const Attachment> attachments() const { return {}; }

    /// The others that it is tied to.
    virtual std::span<const Deformable* const> partners() const { return {}; }

    /// Gives each node that follows a given path its mean velocity in this step.
    virtual void begin_step(const Step& step) = 0;
    virtual void end_step() {}

    virtual void list_fields(const StateVisitor& visit) = 0;
    /// Called once the fields were overwritten. Throws InvalidSetting if they do not fit.
    virtual void state_was_replaced() = 0;

    /// Fluids lay them before a step, and the coupling takes them away after it.
    std::vector<Drag> drags;
};

/// A deformable whose proxy has the nodes themselves, each of which is light enough to be corrected on its
/// own.
class Sheet : public Deformable {
public:
    /// The fewest in a step, while no node is faster than `speed`. An island takes as many as its neediest
    /// member.
    virtual int substeps(const Step& step, double speed, bool may_touch) const = 0;
    /// s. An interval is at least one substep, whatever this says.
    virtual double longest_interval(double time, double speed) const = 0;
    /// One for each node, and any that the solver needs after those.
    virtual std::size_t shift_count() const = 0;

    /// Fills the shifts, and gives each node that follows a given path its velocity along it.
    virtual void begin_interval(const Interval& interval, std::span<Shift> shifts) = 0;
    /// Takes `count` substeps, after `done`. Where nothing corrects the shifts, it is asked for all at once.
    virtual void advance(int done, int count, std::span<Shift> shifts) = 0;
    /// Leaves the nodes as they are at the end of the interval.
    virtual void end_interval(std::span<const Shift> shifts) = 0;

    /// Whether that interval should be taken again in more substeps.
    virtual bool needs_shorter_substeps() const = 0;
};

}  // namespace sim::coupling
