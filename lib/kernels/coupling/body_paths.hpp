// The bodies of an island through one interval, as the contacts with nodes see them.
//
// Their own solver first *predicts* the interval under the loads of the last one. Each body then follows a
// parabola through the predicted ends, from which the contacts' impulses, as far as they differ from that
// load, turn it aside as they would a free body. At the end the solver takes the interval again, under the
// load that gives a free body just that motion: the *corrector*. So momentum is kept exactly, the bodies'
// joints and own contacts hold exactly, and a steady load is felt with no lag. What is left is the *mismatch*
// of a body that is not free, between where the nodes took it to be and where it ends. It falls with the
// square of the interval, and is the island's measure of error.
//
// A light body that is joined to a heavy one, or held by a floor, yields far less than a free one would. Its
// load would then build up over many intervals, like a spring's, and throw the nodes back. So such an
// interval is taken again, with the mass that the body has shown.
//
// A stiff cable is less forgiving. Whatever its end is wrongly taken to yield comes back a moment later,
// ahead of the force, and feeds its ringing. So a body that strains a rod and has not yielded as expected is
// tried in all six directions. Its path stays that of a free body, and the rod takes from it only what the
// *restraint* lets through.
#pragma once

#include "kernels/coupling/deformable.hpp"
#include "kernels/coupling/mobility.hpp"

namespace sim::coupling {

/// A body's mismatch may be this share of a proxy's thickness. The rest is a reserve against crossing.
inline constexpr double mismatch_share = 0.25;

/// One body in the substeps. Its impulses are in kg·m, like those on shifts.
struct BodyPath {
    Vec3 center;              ///< m, of mass, at the interval's start
    double inverse_mass = 0;  ///< 1/kg
    Mat3 inverse_inertia;     ///< 1/(kg·m²), in world axes
    double mobility = 1;      ///< the share of a free body's that those two are
    /// m of a mismatch that matters to the thinnest thing that it may touch; infinite if there is none.
    double tolerance = infinity;
    bool meets_elastic = false;  ///< such a solid spreads its forces over the substep, as the predictor does

    bool meets_proxy = false;  ///< of a sheet or a solid, which takes the path as it is
    bool strains_rod = false;  ///< whether it is tied to one, or is jointed and near one
    const Restraint* restraint = nullptr;

    Twist slope, bend;  ///< the predicted motion after s substeps is s × slope + s² × bend
    /// What its solver moves it out of an overlap, without speed. The path leaves that out, or it would fling
    /// the nodes.
    Twist jump;
    Twist expected_stride;  ///< what the predictor's load adds to the stride in each substep
    /// What is added to the offset in each substep. Nodes feel a force as its substep begins, and the
    /// predictor spreads it over the substep. A load that accelerates the body would then be half a substep
    /// late, and feed any vibration.
    Twist lead;
    Twist stride, offset;               ///< from the predicted motion: in a substep, and so far
    Twist moved;                        ///< the predicted motion and the offset
    Twist moved_before, stride_before;  ///< `moved`, and its whole stride, as the substep began
    Wrench impulse;                     ///< so far

    /// `thickness` is that of what may touch it.
    void note_touch(double thickness, bool is_elastic) {
        tolerance = min(tolerance, mismatch_share * thickness);
        meets_elastic = meets_elastic || is_elastic;
    }
    void note_touch(const collision::Proxy& proxy) {
        note_touch(proxy.thickness, proxy.has_inside());
        meets_proxy = true;
    }

    /// What the body will do, where the path has `motion` and the predictor had `predicted`.
    Twist restrained(const Twist& motion, const Twist& predicted) const {
        if (restraint == nullptr) return motion;
        const Twist aside = motion - predicted;
        return predicted + restraint->mobility.times<Twist>(
                               Wrench{aside.linear / inverse_mass, inverse(inverse_inertia) * aside.angular});
    }
    Twist predicted_after(double substeps) const { return (slope + bend * substeps) * substeps; }
    Twist predicted_stride_after(double substeps) const { return slope + bend * (2 * substeps); }

    /// Where its path is at the share `left` of a substep before that one's end.
    Twist moved_short_of(int substep, double left) const {
        return moved - stride_after(substep + 1) * left + (bend - expected_stride * 0.5) * square(left);
    }

    /// What it moves in a substep, at the velocity that it has after so many.
    Twist stride_after(double substeps) const { return predicted_stride_after(substeps) + stride; }

    Twist response_to(const Wrench& wrench) const {
        return {wrench.linear * inverse_mass, inverse_inertia * wrench.angular};
    }

    /// 1/kg: how far the point at `arm` yields along a unit `direction` to an impulse along it.
    double inverse_mass_at(const Vec3& arm, const Vec3& direction) const {
        const Vec3 jacobian = cross(arm, direction);
        return inverse_mass + dot(jacobian, inverse_inertia * jacobian);
    }

    /// An impulse that is not at the substep's start counts for more or less in the place than in the stride.
    void apply(const Wrench& wrench, double for_offset, double for_stride) {
        const Twist response = response_to(wrench);
        stride = stride + response * for_stride;
        offset = offset + response * for_offset;
        moved = moved + response * for_offset;
        impulse += wrench * for_stride;
    }
    void apply_impulse(const Vec3& linear, const Vec3& arm, double for_offset = 1, double for_stride = 1) {
        apply({linear, cross(arm, linear)}, for_offset, for_stride);
    }
};

class BodyPaths {
public:
    /// Detaches the bodies at `indices` for the step. Without any, `solver` may be null. `jointed` is the
    /// solver's.
    BodyPaths(BodySolver* solver, std::span<const std::uint32_t> indices,
              std::span<const std::uint8_t> jointed, std::span<const Collider> colliders, const Step& step);

    std::size_t count() const { return bodies_.size(); }
    /// The place among these of a body of the solver.
    std::uint32_t place_of(std::uint32_t index) const;
    const Body& body(std::size_t place) const { return bodies_[place]; }
    bool is_jointed(std::size_t place) const { return jointed_[indices_[place]] != 0; }
    /// As it is now, with its present velocity.
    Collider solid(std::size_t place) const;
    Pose pose(std::size_t place) const { return detached_->motion(place).pose; }
    BodyPath& operator[](std::size_t place) { return paths_[place]; }

    /// Readies the paths for an interval from here. It may then be tried many times.
    void mark();
    void rewind();

    /// `impulses` gets the N·s of each contact, which last until the corrector is taken.
    void predict(const Interval& interval, std::span<const GivenContact> contacts, std::span<Vec3> impulses);
    void begin_substep(int substep);
    /// Leaves the bodies at the end of the interval. Returns the error, which is too large above 1.
    double correct();
    /// After that, returns whether the interval is to be taken again with other restraints.
    bool revise_restraints();
    /// Given that error, returns whether the interval is to be taken again with other masses.
    bool revise_masses(double error);

    void hand_back();

private:
    /// From the mark to where the body is now.
    Twist motion_so_far(std::size_t place, double duration) const;
    void advance();
    void set_mobility(std::size_t place, double mobility);
    /// How far the corrector has turned the body from its predicted velocity, as a share of what the path
    /// has.
    double shown_mobility(std::size_t place) const;

    /// J that the difference between two velocities would have.
    double energy_of(std::size_t place, const Twist& velocity) const;
    void measure_restraint(std::size_t place, double energy);

    BodySolver* solver_;
    std::span<const std::uint32_t> indices_;
    std::span<const std::uint8_t> jointed_;
    std::unique_ptr<DetachedBodies> detached_;
    std::vector<Body> bodies_;
    std::vector<Mat3> inverse_inertias_;  ///< in the bodies' own axes

    Interval interval_;
    std::span<const GivenContact> contacts_;
    std::span<Vec3> impulses_;
    std::vector<BodyMotion> at_mark_;
    std::vector<Load> loads_;
    std::vector<BodyPath> paths_;
    enum class Masses { free, on_trial, settled } masses_ = Masses::free;  ///< since the mark
    double error_when_free_ = 0;
    std::vector<std::optional<Restraint>> restraints_;  ///< they last through the step
    bool has_measured_ = false;                         ///< since the mark
};

}  // namespace sim::coupling
