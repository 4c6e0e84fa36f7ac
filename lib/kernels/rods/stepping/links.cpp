#include "kernels/rods/stepping/links.hpp"

#include <algorithm>

#include "kernels/coupling/contacts.hpp"

namespace sim::rods {
namespace {

using coupling::tangential;
using State = Link::State;

/// Friction within this share of its limit was sliding.
constexpr double sliding_share = 0.98;
/// A contact may be off its plane by this factor on what Newton's method errs, and by this share of the
/// radius, but not by more than so many m/s in a stage.
constexpr double depth_ratio = 3, depth_share = 2e-3, off_speed = 1e-3;
/// The share by which a force may be off.
constexpr double force_share = 0.02;
/// A spring that leaves its contact off its plane stiffens by this factor.
constexpr double stiffening = 10;

double depth_of(const Link& link) { return link.least - dot(link.way, link.normal); }
Vec3 slip_of(const Link& link) { return tangential(link.way - link.anchor, link.normal); }
double load_of(const Link& link) { return dot(link.force, link.normal); }

void start_from(Link& link, const Vec3& force) {
    const double load = dot(force, link.normal);
    link.force = load > 0 ? force : Vec3{};
    link.state = load <= 0 ? State::open
                 : length(tangential(force, link.normal)) < sliding_share * link.friction * load
                     ? State::sticking
                     : State::sliding;
}

/// As it would be for a free node.
void close(Link& link) {
    link.force = link.normal * (link.weight * depth_of(link));
    link.state = !link.is_marginal && length(slip_of(link)) < link.friction * depth_of(link) ? State::sticking
                                                                                             : State::sliding;
}

/// Sets what the stage is to reach. `way` is still that of the stage before.
void aim(Link& link, Stage stage) {
    if (stage == Stage::backward_euler) {
        link.least = -link.gap;
        link.anchor = {};
    } else if (stage == Stage::trapezoid) {
        // The way at which the stage leaves the sides with a given stride, and that stride.
        constexpr double of_drift = stage_share * (2 - 1 / carried_share),
                         of_stride = stage_share / carried_share;
        const double drift = dot(link.drift, link.normal), ahead = link.gap + look_ahead * drift;
        const bool is_too_late = ahead < 0 && link.gap >= 0;
        link.least = of_drift * drift - of_stride * (is_too_late ? ahead / (1 - look_ahead) : ahead);
        link.anchor = link.drift * of_drift;
        link.force *= 2;
    } else {
        constexpr double lever = look_ahead / stage_share;
        link.anchor = link.way * carried_share;
        link.least = (lever * dot(link.anchor, link.normal) - link.gap) / (1 + lever);
        if (link.gap >= 0) link.least = max(link.least, -link.gap);
        link.force *= 0.5;
    }
}

/// Changes the state of a closed contact, and returns the N by which its force was wrong.
double revise(Link& link, bool may_slip) {
    const double load = load_of(link), limit = link.friction * max(load, 0.0);
    const Vec3 friction = tangential(link.force, link.normal);
    if (load < 0) {
        link.state = State::open;
        link.is_marginal = !may_slip;
        return length(std::exchange(link.force, {}));
    }
    if (link.is_marginal) return 0;
    if (link.state == State::sticking) {
        if (!may_slip || squared_length(friction) <= square(limit)) return 0;
        link.state = State::sliding;
        return length(friction) - limit;
    }
    if (const double against = dot(slip_of(link), link.heading); against > 0 && link.friction > 0) {
        link.state = State::sticking;
        return min(against * link.stiffness, 2 * length(friction));
    }
    return may_slip ? distance(friction, normalized(friction - slip_of(link) * link.stiffness) * limit) : 0;
}

}  // namespace

void Links::clear() {
    links_.clear();
    terms_.clear();
    marked_forces_.clear();
}

void Links::add(Link link, std::span<const Term> terms) {
    link.first_term = static_cast<std::uint32_t>(terms_.size());
    for (const Term& term : terms) add_term(terms_, link.first_term, term);
    link.end_term = static_cast<std::uint32_t>(terms_.size());
    marked_forces_.push_back(link.force);
    start_from(link, link.force);
    links_.push_back(link);
}

void Links::rewind() {
    for (std::size_t index = 0; index < links_.size(); ++index)
        start_from(links_[index], marked_forces_[index]);
}

void Links::drop_friction() {
    for (Link& link : links_) {
        link.friction = 0;
        start_from(link, link.normal * load_of(link));
    }
}

void Links::begin_stage(Stage stage, FunctionRef<Vec3(std::uint32_t)> shift_of) {
    const double share = stage == Stage::trapezoid ? 2 * stage_share : 1;
    for (Link& link : links_) {
        aim(link, stage);
        link.is_marginal = false;
        link.way = point_of(link).move_by(shift_of) - (link.stride + link.bend * share) * share;
        if (link.state == State::open && depth_of(link) > 0) close(link);
    }
}

void Links::linearize() {
    for (Link& link : links_) {
        if (link.state == State::open) continue;
        const double load = load_of(link);
        Vec3 friction = tangential(link.force, link.normal) - slip_of(link) * link.stiffness;
        link.heading = {};
        link.across = link.stiffness;
        if (link.state == State::sliding) {
            const double needed = length(friction),
                         limit = link.is_marginal ? 0 : link.friction * max(load, 0.0);
            link.heading = needed > 0 ? friction / needed : Vec3{};
            link.across = needed > limit ? link.stiffness * limit / needed : limit > 0 ? link.stiffness : 0;
            friction = link.heading * limit;
        }
        link.applied = link.normal * (load + link.stiffness * depth_of(link)) + friction;
        equations_.add_spring(point_of(link), link.applied,
                              outer(link.normal, link.normal * (link.stiffness - link.across)) +
                                  (Mat3::identity() - outer(link.heading, link.heading)) * link.across);
    }
}

bool Links::update(double share, double tolerance, bool may_slip) {
    bool are_right = true;
    for (Link& link : links_) {
        const Vec3 step = equations_.step_of(point_of(link));
        link.way += step * share;
        const double off = link.state == State::open ? depth_of(link) : abs(depth_of(link));
        const bool is_off = off > min(depth_ratio * tolerance, link.radius) +
                                      min(depth_share * link.radius, off_speed * equations_.seconds());
        if (link.state == State::open) {
            if (depth_of(link) > 0) close(link);
            are_right = are_right && !is_off;
            continue;
        }
        const Vec3 solved = link.applied -
                            link.normal * (dot(link.normal, step) * (link.stiffness - link.across)) -
                            (step - link.heading * dot(link.heading, step)) * link.across;
        link.force = mix(link.force, solved, share);
        // What is crushed between colliders would press ever harder.
        if (const double most = link.most_stiffness * link.radius; squared_length(link.force) > square(most))
            link.force *= most / length(link.force);
        const bool can_stiffen = is_off && share == 1 && link.stiffness < link.most_stiffness;
        if (can_stiffen) link.stiffness = min(stiffening * link.stiffness, link.most_stiffness);
        const double allowed = force_share * abs(load_of(link)) + depth_ratio * tolerance * link.weight;
        are_right = revise(link, may_slip) <= allowed && are_right && !can_stiffen;
    }
    return are_right;
}

}  // namespace sim::rods
