#include "kernels/rods/stepping/team.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/rods/air.hpp"
#include "kernels/rods/hair/hair_contacts.hpp"

namespace sim::rods {
namespace {

/// How tightly a team is solved.
struct Rigor {
    /// Newton's method may err by this share of what the nodes move against each other.
    double newton_share;
    /// What is left after its first step is taken to be this share of that.
    double first_rate;
    /// Contacts may begin to slide for so many of its steps, and it ends after so many.
    int loose_steps, most_steps;
    /// A substep's error makes it no shorter than this share of a step. A vibration that would need one is
    /// let die.
    double shortest_for_error;
    /// Nothing makes it shorter than this.
    double shortest;
};
constexpr Rigor for_rope{1e-3, 0.3, 12, 24, 1.0 / 16, 1.0 / 512},
    for_hair{1e-2, 0.1, 2, 8, 1.0 / 3, 1.0 / 32};
/// Substeps with sheets and solids are short, and the next sets right what one leaves.
constexpr Rigor with_surfaces{1e-2, 0.3, 3, 16, 1.0 / 16, 1.0 / 512};

/// A substep may err by this share of the motion's speed. A vibration then takes 16 substeps or more, in
/// which it is at most 0.6% flat, and loses at most 0.15% of its size. One that errs by so many times that is
/// taken again.
constexpr double speed_error_share = 0.03, worst_error = 4;
/// A speed of this share of a strand's length in a step is rest.
constexpr double resting_speed_share = 2e-6;
/// The speed of the motion is remembered for about so many steps, so that its turning points are not taken
/// for rest.
constexpr double remembered_speed_steps = 30;
/// The substep grows by no more than this factor from one to the next, or it would fail as often as not.
constexpr double pace_growth = 1.2;
/// rad that one step of Newton's method may turn a segment, and a track twist a clamp in a substep.
constexpr double largest_turn = 0.5;
/// s. Strands that may touch a sheet or a solid take substeps of first order, and no longer than this.
constexpr double longest_with_surfaces = 1e-3;

/// A node of those is taken for a free mass, and yields by its load times the square of the substep before
/// its material answers. That is kept to these shares of the distance between it and the strand, and of that
/// between the nodes.
constexpr double pushed_share_of_gap = 0.2, pushed_share_of_spacing = 0.005;

const Rigor& rigor_of(bool is_hair, bool touches_surfaces) {
    return is_hair ? for_hair : touches_surfaces ? with_surfaces : for_rope;
}

}  // namespace

void Team::load_strand(const Strand& strand) {
    Rod& rod = *strand.rod;
    for (std::uint32_t node = strand.first; node <= strand.last(); ++node) {
        const std::uint32_t own = strand.in_rod(node);
        const RestNode& rest = rod.rest()[own];
        const Section& section = rod.sections()[own];
        const double over_span = node > strand.first && node < strand.last() ? 1 / rest.span : 0;
        chain_.set(
            node,
            NodeState<double>{
                {rod.position()[own]}, {rod.velocity()[own], section.spin}, section.frame, section.tension});
        chain_.set(node, NodeMaterial<double>{
                             rest.turn, rest.length, rest.length > 0 ? rod.stretching() / rest.length : 0,
                             sqrt(rod.twisting() * over_span), sqrt(rod.bending() * over_span),
                             rod.mass()[own], rod.inertia(own), rod.settings().damping});
    }
    const Pace& pace = rod.pace(strand.index);
    pace_ = {min(pace_.share, pace.share), max(pace_.speed, pace.speed)};
    is_hair_ = is_hair_ && rod.is_hair();
    most_share_ =
        min(most_share_, min(1.0 / rod.settings().substeps.value_or(1), largest_turn / rod.twist_in_step()));
    resting_speed_ =
        min(resting_speed_, resting_speed_share * strand.spacing() * rod.segments() / step_.duration);
}

void Team::assign(const Roster& roster, const coupling::AroundStrands& around, const Step& step) {
    step_ = step;
    strands_ = roster.strands;
    real_strands_ = strands_.size();
    if (roster.is_wide) strands_.resize(lane_count, roster.strands.back());
    std::uint32_t count = 0;
    for (Strand& strand : strands_) strand.first = std::exchange(count, count + strand.rod->segments() + 1);
    roster.is_wide ? chain_.resize(lane_count, count / lane_count) : chain_.resize(1, count);

    pace_ = {1, 0};
    is_hair_ = has_changing_loads_ = true;
    is_first_order_ = touches_surfaces_ = !roster.faces.empty();
    most_share_ = touches_surfaces_ ? min(1.0, longest_with_surfaces / step.duration) : 1;
    resting_speed_ = infinity;
    for (const Strand& strand : strands_) load_strand(strand);
    longest_push_ = infinity;
    const double radius = std::ranges::min(strands_, {}, &Strand::radius).radius();
    for (const NearFace& face : roster.faces) {
        const collision::Proxy& proxy = *around.surfaces->members()[face.member].proxy;
        longest_push_ = min(longest_push_, min(pushed_share_of_gap * (radius + proxy.thickness),
                                               pushed_share_of_spacing * proxy.spacing));
    }
    partners_.assign(around, roster.bodies);
    ties_.assign(strands_, around);
    contacts_.assign(strands_, around, roster.faces);
}

void Team::keep_pace() {
    for (const Strand& strand : strands_) strand.rod->pace(strand.index) = pace_;
}

void Team::write_back() {
    for (const Strand& strand : std::span(strands_).first(real_strands_)) {
        for (std::uint32_t node = strand.first; node <= strand.last(); ++node) {
            const NodeState<double> state = chain_.state(node);
            const std::uint32_t own = strand.in_rod(node);
            strand.rod->position()[own] = state.place.linear;
            strand.rod->velocity()[own] = state.velocity.linear;
            strand.rod->sections()[own] = {state.frame, state.tension, state.velocity.angular};
        }
    }
    keep_pace();
    ties_.write_back();
    contacts_.write_back();
}

double Team::longest_share() const { return min(pace_.share, most_share_); }

void Team::set_loads(const Moment& moment) {
    has_changing_loads_ = false;
    std::optional<Air> air;
    const Rod* in_air = nullptr;
    for (const Strand& strand : strands_) {
        const Rod& rod = *strand.rod;
        if (rod.settings().wind && std::exchange(in_air, &rod) != &rod)
            air.emplace(rod, step_.time_at(moment.start + moment.share / 2));
        has_changing_loads_ = has_changing_loads_ || rod.settings().wind;
        const std::span<const Vec3> pushes = strand.rod->hair_memory().pushes;
        for (std::uint32_t node = strand.first; node <= strand.last(); ++node) {
            NodeLoad<double> load{step_.gravity, rod.settings().damping};
            if (!pushes.empty() && pushes[strand.in_rod(node)] != Vec3{}) {
                load.drive += pushes[strand.in_rod(node)];
                is_first_order_ = true;
            }
            if (rod.settings().wind) {
                const Vec3 tangent = normalized(chain_.tangent(max(node, strand.first + 1) - 1) +
                                                chain_.tangent(min(node, strand.last() - 1)));
                const Drag drag = air->drag_on(chain_.position(node), chain_.velocity(node), tangent);
                load = {load.drive + drag.toward * drag.rate, load.drag + drag.rate};
            }
            chain_.set(node, load);
        }
    }
}

bool Team::solve_stage(Stage stage, double seconds) {
    const Rigor& rigor = rigor_of(is_hair_, touches_surfaces_);
    chain_.begin_stage(stage, seconds);
    partners_.begin_stage(stage);
    ties_.begin_stage(stage);
    links_.begin_stage(stage, [&](std::uint32_t block) {
        return block < chain_.node_count() ? chain_.position(block) - contacts_.start(block)
                                           : equations_.outer(block).shift;
    });
    double tolerance = 0, last_move = 0;
    for (int count = 0; count < rigor.most_steps; ++count) {
        equations_.linearize();
        ties_.linearize();
        links_.linearize();
        equations_.solve();
        StepSize size = chain_.measure_step();
        size.move = max(partners_.longest_step(), size.move);
        if (!std::isfinite(size.move + size.turn + size.stretch)) return false;
        if (count == 0)
            tolerance = rigor.newton_share * max(pace_.speed * seconds, size.move) + resting_speed_ * seconds;
        const double share = min(1.0, largest_turn / size.turn);
        equations_.take_step(share);
        ties_.update(share);
        const bool are_links_right = links_.update(share, tolerance, count < rigor.loose_steps);
        const double left =
            max(size.move * (count == 0 ? rigor.first_rate : min(1.0, size.move / last_move)), size.stretch);
        last_move = size.move;
        if (share < 1 || left > tolerance * (count + 1 == rigor.most_steps ? 10 : 1)) continue;
        if (are_links_right || count + 1 == rigor.most_steps) return true;
    }
    return false;
}

bool Team::solve_substep(const Moment& moment, bool is_first_order) {
    const auto take = [&](Stage stage) {
        const bool is_solved = solve_stage(stage, moment.seconds * (is_first_order ? 1 : stage_share));
        chain_.end_stage();
        partners_.end_stage(stage);
        return is_solved;
    };
    return is_first_order ? take(Stage::backward_euler)
                          : take(Stage::trapezoid) && take(Stage::backward_difference);
}

void Team::rewind() {
    chain_.rewind();
    partners_.rewind();
    links_.rewind();
}

// What the strands have met by surprise gets one more try. The shortest substep is taken however it ends, and
// if need be by backward Euler, and then without friction.
bool Team::solve_without_entering(const Moment& moment) {
    const bool is_shortest = moment.share < 1.5 * rigor_of(is_hair_, touches_surfaces_).shortest;
    for (int attempt = 0;; ++attempt) {
        if (!solve_substep(moment, is_first_order_)) {
            if (!is_shortest) return false;
            rewind();
            if (is_first_order_ || !solve_substep(moment, true)) {
                rewind();
                links_.drop_friction();
                solve_substep(moment, true);
            }
        }
        if (!contacts_.has_let_in()) return true;
        if (attempt > 0) return is_shortest;
        rewind();
        contacts_.add_missed();
    }
}

/// Returns whether the substep's error will do.
bool Team::fit_pace(const Moment& moment) {
    const Speeds speeds = chain_.measure_speeds();
    if (!(speeds.motion < coupling::divergent_speed))
        throw Divergence("it has blown up: a node is faster than 100 km/s");
    const double speed = max(pace_.speed * (1 - moment.share / remembered_speed_steps), speeds.motion);
    const double error = speeds.error / (speed_error_share * speed + resting_speed_);
    const double shortest = rigor_of(is_hair_, touches_surfaces_).shortest_for_error;
    // The error falls with the square of the substep.
    pace_.share = min(min(1.0, pace_growth * pace_.share), max(shortest, moment.share / sqrt(error)));
    if (error > worst_error && moment.share > 1.5 * shortest) return false;
    if (touches_surfaces_) {
        const double push = partners_.farthest_push() / longest_push_,
                     least = rigor_of(is_hair_, true).shortest;
        pace_.share = min(pace_.share, max(least, moment.share / sqrt(push)));
        if (push > worst_error && moment.share > 1.5 * least) return false;
    }
    pace_.speed = speed;
    return true;
}

bool Team::take_substep(const Moment& moment) {
    chain_.begin_substep();
    if (has_changing_loads_) set_loads(moment);
    partners_.begin_substep(moment);
    ties_.begin_substep(moment);
    contacts_.find(moment, step_.gravity, moment.seconds * (is_first_order_ ? 1 : stage_share));
    const bool is_solved = solve_without_entering(moment);
    if (!is_solved || !fit_pace(moment)) {
        pace_.share = min(pace_.share, moment.share / 2);
        keep_pace();
        rewind();
        return false;
    }
    ties_.end_substep();
    contacts_.end_substep();
    return true;
}

// What is left of the interval is cut evenly.
void Team::take_interval(const coupling::Interval& interval) {
    for (double start = interval.start; start < interval.end;) {
        const double count = std::ceil((interval.end - start) / longest_share() - 1e-6);
        const double end = count <= 1 ? interval.end : start + (interval.end - start) / count;
        if (take_substep({start, end - start, (start - interval.start) * step_.duration,
                          (end - start) * step_.duration}))
            start = end;
    }
}

}  // namespace sim::rods
