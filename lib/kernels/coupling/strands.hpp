// How a solver of rods takes part in islands that span solvers.
//
// A strand is as stiff along its length as a solid, and far too light for what it carries, so it is solved
// together with its contacts and with all that they move. Its solver does that, for all the rods of an island
// at once. The island lends it the bodies' paths and the surfaces of its other members, substep by substep:
//
//     stepper.begin_step(rods, step);
//     for each interval:
//         stepper.begin_interval(interval, around);     // it may ask for more substeps
//         for each substep:
//             stepper.take_substep(substep, interval);  // the strands that touch what can move
//         stepper.end_interval(interval);               // the others, in substeps of their own
//
// Until `end_interval` the rods are as they were, so an interval can be taken again.
#pragma once

#include "kernels/coupling/body_paths.hpp"
#include "kernels/coupling/surfaces.hpp"

namespace sim::coupling {

class Strands;

/// What strands may meet in an interval.
struct AroundStrands {
    /// The bodies and then the colliders, as the interval begins.
    std::span<const Collider> solids;
    BodyPaths* bodies = nullptr;
    Surfaces* surfaces = nullptr;
};

/// Holds only scratch.
class StrandStepper {
public:
    virtual ~StrandStepper() = default;

    virtual void begin_step(std::span<const Member> rods, const Step& step) = 0;
    /// s
    virtual double longest_interval(bool has_bodies) const = 0;
    /// Tells the bodies that may be touched so, and cuts the interval into more substeps if it needs them.
    virtual void begin_interval(Interval& interval, const AroundStrands& around) = 0;
    virtual bool touches_surfaces() const = 0;
    /// The sheets and the bodies have taken it already; see Surfaces for the solids. False if the interval
    /// must be taken again.
    virtual bool take_substep(int substep, const Interval& interval) = 0;
    virtual void end_interval(const Interval& interval) = 0;
};

/// A deformable of segments. Its proxy has only nodes, and its thickness is their radius.
class Strands : public Deformable {
public:
    /// One that serves all strands of this solver.
    virtual std::unique_ptr<StrandStepper> make_stepper() const = 0;
};

}  // namespace sim::coupling
