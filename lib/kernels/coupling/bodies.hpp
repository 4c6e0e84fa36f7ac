// How a solver of bodies takes part in islands that span solvers. A body is one node with six degrees of
// freedom, and its proxy is its solid.
//
// The solver keeps its joints and the contacts of its bodies with each other and with colliders. The coupling
// borrows the bodies of an island, steps them through short intervals under what the other solvers do to
// them, and hands them back before the solver steps the rest:
//
//     auto island = solver.detach(bodies, colliders, step);
//     for each interval:
//         island->mark();
//         island->advance(...);       // the predictor, under the last loads
//         island->rewind();
//         island->advance(...);       // the corrector, under the loads that the other solvers gave
//     solver.hand_back(std::move(island));
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/step.hpp"
#include "kernels/geometry/shapes/collider.hpp"

namespace sim::coupling {

/// What stays the same of a body. Vectors are in the axes of its solid.
struct Body {
    std::shared_ptr<const Solid> solid;
    Surface surface;
    double mass = 0;                         ///< kg
    Vec3 center;                             ///< m, of mass
    Mat3 inertia;                            ///< kg·m², about the centre of mass
    double size = 0;                         ///< m, about its least width
    std::span<const std::string> ignored{};  ///< the names of what it passes through, in order
    double volume = 0;                       ///< m³

    bool ignores(const std::string& name) const { return std::ranges::binary_search(ignored, name); }
};

struct BodyMotion {
    Pose pose;              ///< of the solid's axes
    Vec3 velocity;          ///< m/s, of the centre of mass
    Vec3 angular_velocity;  ///< rad/s, in world axes
};

/// A force and a torque about the centre of mass, in world axes, or their impulses.
struct Wrench {
    using Scalar = double;
    Vec3 linear, angular;

    Wrench& operator+=(const Wrench& other) {
        linear += other.linear;
        angular += other.angular;
        return *this;
    }
    Wrench operator*(double factor) const { return {linear * factor, angular * factor}; }
    Wrench operator/(double divisor) const { return {linear / divisor, angular / divisor}; }
};

/// What other solvers do to a body in one interval. A body stays awake while it has a load or a given
/// contact.
struct Load {
    Wrench kick;    ///< N·s and N·m·s, at the interval's start
    Wrench steady;  ///< N and N·m, all through it
};

/// A contact that the coupling finds and the bodies' own solver resolves, together with its joints and its
/// other contacts. It stands for something light that cannot give way, such as cloth that is pinned, or
/// squeezed between two solids. Its normal and its lever arms stay as they are in world axes through the
/// interval, so a ball rolls on it. It does not bounce, and gives way where it would crush a body or break a
/// joint open. As on a floor, the contacts of a pair that face the same way are borne by the four outermost
/// or deepest of them, whose impulses leave out the friction against twisting.
struct GivenContact {
    std::uint32_t body = 0;                ///< index into the detached bodies
    std::optional<std::uint32_t> other{};  ///< likewise; none for what nothing moves
    Vec3 point;                            ///< m, at the interval's start
    Vec3 normal;                           ///< from `other` to `body`
    double separation = 0;  ///< m that they may come closer; an overlap is undone without speed
    Vec3 surface_velocity;  ///< m/s of what nothing moves, at the point
    double friction = 0;
};

/// Some bodies of a solver, with their own copy of its state. They are numbered in the order of the list that
/// detached them. Dropping it leaves the solver as it was.
class DetachedBodies {
public:
    virtual ~DetachedBodies() = default;

    virtual BodyMotion motion(std::size_t body) const = 0;
    /// N and N·m: the mean of the load in the body's last interval, kick included, also if that was in the
    /// step before. It is part of the solver's state, and zero for a body that took that step without being
    /// detached.
    virtual Wrench last_load(std::size_t body) const = 0;

    /// Takes `interval`, which begins `elapsed` seconds into the step, with a load for each body. `impulses`
    /// gets the N·s that each contact put on its `body`. Of one pair, contacts are listed together. May throw
    /// Divergence.
    virtual void advance(const Step& interval, double elapsed, std::span<const Load> loads,
                         std::span<const GivenContact> contacts, std::span<Vec3> impulses) = 0;

    /// `rewind` undoes every advance since the last `mark`, and may be called many times.
    virtual void mark() = 0;
    virtual void rewind() = 0;
};

class BodySolver {
public:
    virtual ~BodySolver() = default;

    virtual std::size_t body_count() const = 0;
    virtual Body body(std::size_t index) const = 0;
    /// One that has yet to come, or has gone, touches nothing and must not be detached.
    virtual bool is_away(std::size_t index) const = 0;
    /// At the start of the coming step.
    virtual BodyMotion motion(std::size_t index) const = 0;
    /// m/s² that gravity and the body's own force and torque give any point of it in that step.
    virtual double top_acceleration(std::size_t index, const Step& step) const = 0;
    /// The pairs of bodies that are joined, and so belong to one island.
    virtual std::vector<std::array<std::uint32_t, 2>> joined_pairs() const = 0;
    /// By body, whether it has a joint, be that with the world.
    virtual std::vector<std::uint8_t> jointed() const = 0;

    /// `bodies` is in rising order, and holds all that are joined to any of them. The colliders, as they move
    /// through `step`, last until the bodies are handed back.
    virtual std::unique_ptr<DetachedBodies> detach(std::span<const std::uint32_t> bodies,
                                                   std::span<const Collider> colliders, const Step& step) = 0;
    /// The bodies have taken the whole step. When the solver takes it, next, it steps only the others, as if
    /// these were not there, and then takes over the state of these.
    virtual void hand_back(std::unique_ptr<DetachedBodies> bodies) = 0;

    /// Adds to what a body bears in the coming step, whoever then takes it through that.
    virtual void lay_load(std::size_t index, const Load& load) = 0;
};

/// The body as an obstacle that keeps its present velocity.
Collider moving_solid(const Body& body, const BodyMotion& motion);

/// Where something is as a step begins, and how fast any point of it is by the end.
struct Sweep {
    Bounds bounds;
    double speed = 0;  ///< m/s
};

Sweep sweep_of(const BodySolver& bodies, std::size_t index, const Step& step);

}  // namespace sim::coupling
