#include "kernels/rods/stepping/ties.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"

namespace sim::rods {
namespace {

/// A tie is so many times as stiff as all else that holds its node.
constexpr double tie_ratio = 2000;
/// s over which an end makes up what it is off its body by. What lingers comes back out of step with the
/// force, and feeds the ringing of a cable.
constexpr double healing_time = 0.001;
/// The share of what it is off a surface that it makes up in a substep.
constexpr double surface_healing = 0.5;

/// A clamp's frame never changes its sign, so that its joint resists up to a full turn like any other.
Quat continued(const Quat& frame, const Quat& last) { return dot(frame, last) < 0 ? frame * -1.0 : frame; }

}  // namespace

void Ties::assign(std::span<const Strand> strands, const coupling::AroundStrands& around) {
    surfaces_ = around.surfaces;
    const std::span<const coupling::Member> members = surfaces_->members();
    ties_.clear();
    for (const Strand& strand : strands) {
        for (int side = 0; side < 2; ++side) {
            if (!strand.rod->is_held(side)) continue;
            const std::uint32_t body = strand.rod->held_end(strand.index, side).body;
            const auto member =
                std::ranges::find(members, strand.rod->surface(side), &coupling::Member::deformable);
            ties_.push_back(
                {&strand, side, side == 0 ? strand.first : strand.last(),
                 side == 0 ? strand.first : strand.last() - 1,
                 body == no_index ? no_index : around.bodies->place_of(body),
                 member == members.end() ? no_index : static_cast<std::uint32_t>(member - members.begin()),
                 strand.rod->clamp(strand.index, side)});
        }
    }
}

Vec3 Ties::arm_of(const Tie& tie, const coupling::Twist& shift) const {
    return partners_.pose_at(tie.body, shift)
               .to_world(tie.strand->rod->held_end(tie.strand->index, tie.side).place) -
           partners_.center_at(tie.body, shift);
}

Joint<double> Ties::joint_of(const Tie& tie, const Quat& clamp) const {
    const Rod& rod = *tie.strand->rod;
    const double span = rod.rest()[tie.strand->in_rod(tie.node)].span;

    return joint_between(clamp, chain_.frame(tie.segment), {}, sqrt(rod.twisting() / span),
                         sqrt(rod.bending() / span));
}

// The seat is where the surface would take it if it were left alone. A clamp turns with the face, but not
// against it.
void Ties::seat_on_surface(Tie& tie) {
    const Rod& rod = *tie.strand->rod;
    const HeldEnd& held = rod.held_end(tie.strand->index, tie.side);
    const std::vector<collision::Proxy::Face>& faces = surfaces_->members()[tie.member].proxy->faces;
    if (held.face >= faces.size()) throw Divergence("the surface that a rod is tied to has lost that face");
    Mat3 start, end;
    for (int k = 0; k < 3; ++k) {
        start[k] = surfaces_->position(tie.member, faces[held.face].nodes[k]);
        end[k] = start[k] + surfaces_->move(tie.member, faces[held.face].nodes[k]);
    }
    partners_.subtract_point(tie.member, held.face, held.weights, tie.terms);
    tie.miss =
        chain_.position(tie.node) -
        rod.seat(tie.strand->index, tie.side, moment_.start, axes_of_face(start, held.weights)).position;
    tie.seat =
        rod.seat(tie.strand->index, tie.side, moment_.start + moment_.share, axes_of_face(end, held.weights));
}

void Ties::begin_substep(const Moment& moment) {
    moment_ = moment;
    for (Tie& tie : ties_) {
        const Rod& rod = *tie.strand->rod;
        tie.terms.assign(1, {tie.node, 1});
        if (tie.body != no_index) tie.terms.push_back({partners_.block_of_body(tie.body), -1});
        if (tie.member != no_index) seat_on_surface(tie);
        if (rod.end(tie.side).type == Support::clamped) {
            const Joint<double> joint = joint_of(tie, tie.clamp);
            tie.old_torque = row_of(tie, joint.strain * joint.gradient);
        }
        if (tie.body == no_index) continue;
        tie.first_arm = arm_of(tie, {});
        tie.miss =
            chain_.position(tie.node) -
            rod.seat(tie.strand->index, tie.side, moment.start, partners_.pose_at(tie.body, {})).position;
    }
}

void Ties::begin_stage(Stage stage) {
    for (Tie& tie : ties_) {
        const Rod& rod = *tie.strand->rod;
        const double length = rod.rest()[tie.strand->in_rod(tie.segment)].length;
        tie.stiffness =
            tie_ratio * (rod.stretching() / length + 12 * rod.bending() / (length * square(length)) +
                         rod.mass()[tie.strand->in_rod(tie.node)] / square(chain_.seconds()));
        // So that it is stretched as far by the sum of two forces as by one.
        if (stage == Stage::trapezoid) tie.stiffness *= 2;
        tie.force = chain_.tangent(tie.segment) * (chain_.tension(tie.segment) * (tie.side == 0 ? -1 : 1));
        if (tie.body == no_index && tie.member == no_index)
            tie.seat = rod.seat(tie.strand->index, tie.side, moment_.end_of(stage));
    }
}

Carried Ties::point_of(const Tie& tie) const {
    if (tie.body == no_index) return {tie.terms};
    return {tie.terms, tie.terms[1].node + 1, tie.arm};
}

void Ties::hold_place(Tie& tie) {
    Vec3 goal = tie.seat.position;
    if (tie.member != no_index) {
        goal += tie.miss * (1 - surface_healing);
        for (const auto& [block, weight] : std::span(tie.terms).subspan(1))
            goal -= (equations_.outer(block).shift - equations_.outer(block).free) * weight;
    }
    if (tie.body != no_index) {
        const double passed = (moment_.end_of(chain_.stage()) - moment_.start) / moment_.share;
        goal += tie.miss * (1 - passed * min(1.0, moment_.seconds / healing_time));
        tie.arm = arm_of(tie, partners_.shift(tie.body));
        // The pull turns with the body. In the trapezoidal stage it has the mean of the two levers.
        const double of_new = chain_.stage() == Stage::trapezoid ? 0.5 : 1;
        const std::uint32_t turn = point_of(tie).turn;
        const Vec3 way = normalized(tie.arm);
        equations_.add_force(turn, cross(tie.force, tie.first_arm - tie.arm) * (1 - of_new));
        equations_.add_stiffness(
            turn, turn, (Mat3::identity() - outer(way, way)) * (of_new * max(0.0, -dot(tie.force, tie.arm))));
    }
    tie.applied = (goal - chain_.position(tie.node)) * tie.stiffness;
    equations_.add_spring(point_of(tie), tie.applied, Mat3::identity() * tie.stiffness);
}

/// The derivatives of the segment's turn against the clamp, about an axis.
Ties::Row Ties::row_of(const Tie& tie, const Vec3& axis) const {
    const Vec3 tangent = chain_.tangent(tie.segment),
               across = cross(axis, tangent) * (1 / chain_.length(tie.segment));
    return {{{tie.segment, {-across, dot(axis, tangent)}},
             {tie.segment + 1, {across}},
             {point_of(tie).turn, {-axis}}}};
}

void Ties::hold_turn(const Tie& tie) {
    const Joint<double> joint = joint_of(tie, continued(tie.seat.rotation, tie.clamp));
    const std::array rows{row_of(tie, joint.gradient.x), row_of(tie, joint.gradient.y),
                          row_of(tie, joint.gradient.z)};
    const std::size_t count = tie.body == no_index ? 2 : 3;
    const Row torque = row_of(tie, joint.strain * joint.gradient);
    for (std::size_t k = 0; k < count; ++k) {
        const bool has_old = chain_.stage() == Stage::trapezoid;
        equations_.add_force(torque[k].block,
                             (has_old ? torque[k].by + tie.old_torque[k].by : torque[k].by) * -1.0);
    }
    equations_.add_squares(
        {std::span(rows[0]).first(count), std::span(rows[1]).first(count), std::span(rows[2]).first(count)});
}

void Ties::linearize() {
    for (Tie& tie : ties_) {
        const Rod& rod = *tie.strand->rod;
        if (tie.body != no_index)
            tie.seat = rod.seat(tie.strand->index, tie.side, moment_.end_of(chain_.stage()),
                                partners_.pose_at(tie.body, partners_.shift(tie.body)));
        hold_place(tie);
        if (rod.end(tie.side).type == Support::clamped) hold_turn(tie);
    }
}

void Ties::update(double share) {
    for (Tie& tie : ties_) {
        if (tie.body != no_index)
            tie.force =
                mix(tie.force, tie.applied - equations_.step_of(point_of(tie)) * tie.stiffness, share);
    }
}

void Ties::end_substep() {
    for (Tie& tie : ties_) {
        const Quat turn = tie.body == no_index ? Quat{} : turn_by(equations_.step_of(point_of(tie).turn));
        tie.clamp = continued(turn * tie.seat.rotation, tie.clamp);
    }
}

void Ties::write_back() const {
    for (const Tie& tie : ties_) tie.strand->rod->clamp(tie.strand->index, tie.side) = tie.clamp;
}

}  // namespace sim::rods
