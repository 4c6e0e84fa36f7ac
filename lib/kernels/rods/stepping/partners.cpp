#include "kernels/rods/stepping/partners.hpp"

#include <algorithm>
#include <cassert>

namespace sim::rods {

using coupling::Twist;

void Partners::assign(const coupling::AroundStrands& around, std::span<const std::uint32_t> bodies) {
    around_ = around;
    places_ = bodies;
    bodies_.resize(bodies.size());
}

std::size_t Partners::index_of(std::uint32_t place) const {
    const auto found = std::ranges::lower_bound(places_, place);
    assert(found != places_.end() && *found == place);
    return static_cast<std::size_t>(found - places_.begin());
}

void Partners::begin_substep(const Moment& moment) {
    moment_ = moment;
    equations_.outers().clear();
    block_of_node_.clear();
    has_pushed_nodes_ = false;
    for (std::size_t index = 0; index < places_.size(); ++index) {
        const coupling::BodyPath& path = (*around_.bodies)[places_[index]];
        const coupling::SpatialMatrix mass =
            path.restraint != nullptr ? path.restraint->mass
                                      : coupling::SpatialMatrix{Mat3::identity() * (1 / path.inverse_mass),
                                                                inverse(path.inverse_inertia)};
        bodies_[index] = {equations_.add_outer(mass.linear), path, mass,
                          path.restrained(path.moved_before, path.predicted_after(moment.index)),
                          path.restrained(path.stride_before, path.predicted_stride_after(moment.index))};
        equations_.outer(equations_.add_outer(mass.angular)).mixed = mass.mixed;
    }
}

std::uint32_t Partners::block_of_node(std::uint32_t node) {
    const auto [entry, is_new] = block_of_node_.try_emplace(node);
    if (is_new)
        entry->second = equations_.add_outer(Mat3::identity() * (1 / around_.surfaces->inverse_mass(node)));
    return entry->second;
}

Vec3 Partners::subtract_point(std::uint32_t member, std::uint32_t face, const Vec3& weights,
                              std::vector<Term>& terms) {
    const coupling::Surfaces& surfaces = *around_.surfaces;
    of_surface_.clear();
    for (int k = 0; k < 3; ++k) {
        if (weights[k] != 0)
            surfaces.add_terms(member, surfaces.members()[member].proxy->faces[face].nodes[k], weights[k],
                               of_surface_);
    }
    Vec3 held_move;
    for (const auto& [node, weight] : of_surface_) {
        if (surfaces.inverse_mass(node) == 0) {
            held_move += surfaces.move_of(node) * weight;
        } else {
            coupling::add_term(terms, 0, {block_of_node(node), -weight});
        }
    }
    return held_move;
}

void Partners::rewind() {
    for (std::size_t index = 0; index < places_.size(); ++index)
        (*around_.bodies)[places_[index]] = bodies_[index].at_start;
    if (!std::exchange(has_pushed_nodes_, false)) return;
    for (const auto& [node, block] : block_of_node_)
        around_.surfaces->push(node, equations_.outer(block).free - equations_.outer(block).shift);
}

void Partners::begin_stage(Stage stage) {
    for (std::size_t index = 0; index < places_.size(); ++index) {
        const Body& body = bodies_[index];
        const coupling::BodyPath& path = (*around_.bodies)[places_[index]];
        const double left = stage == Stage::trapezoid ? 1 - 2 * stage_share : 0;
        const Twist free = path.restrained(path.moved_short_of(moment_.index, left),
                                           path.predicted_after(moment_.index + 1 - left)) -
                           body.before;
        const Twist guess = stage == Stage::backward_difference ? shift(places_[index]) * (0.5 / stage_share)
                                                                : body.stride * (1 - left);
        Outer &center = equations_.outer(body.block), &turn = equations_.outer(body.block + 1);
        center = {center.mass, guess.linear, free.linear};
        turn = {turn.mass, guess.angular, free.angular, turn.mixed};
    }
    assert(block_of_node_.empty() || stage == Stage::backward_euler);
    for (const auto& [node, block] : block_of_node_)
        equations_.outer(block).shift = equations_.outer(block).free = around_.surfaces->move_of(node);
}

void Partners::end_stage(Stage stage) {
    const double for_offset = stage == Stage::trapezoid ? 2 * carried_share : 1;
    const double for_stride =
        stage == Stage::backward_euler ? 1 : (stage == Stage::trapezoid ? carried_share : 1) / stage_share;
    const auto push_on = [&](std::uint32_t block) {
        return equations_.outer(block).shift - equations_.outer(block).free;
    };
    for (std::size_t index = 0; index < places_.size(); ++index) {
        const std::uint32_t block = bodies_[index].block;
        (*around_.bodies)[places_[index]].apply(
            bodies_[index].mass.times<coupling::Wrench>(Twist{push_on(block), push_on(block + 1)}),
            for_offset, for_stride);
    }
    for (const auto& [node, block] : block_of_node_) around_.surfaces->push(node, push_on(block));
    has_pushed_nodes_ = true;
}

double Partners::longest_step() const {
    double longest = 0;
    for (const auto& [node, block] : block_of_node_)
        longest = max(longest, length(equations_.step_of(block)));
    return longest;
}

double Partners::farthest_push() const {
    double farthest = 0;
    for (const auto& [node, block] : block_of_node_)
        farthest = max(farthest, distance(equations_.outer(block).shift, equations_.outer(block).free));
    return farthest;
}

Twist Partners::shift(std::uint32_t place) const {
    const std::uint32_t block = block_of_body(place);
    return {equations_.outer(block).shift, equations_.outer(block + 1).shift};
}

Vec3 Partners::center_at(std::uint32_t place, const Twist& shift) const {
    const Body& body = bodies_[index_of(place)];
    return body.at_start.center + body.before.linear + shift.linear;
}

Pose Partners::pose_at(std::uint32_t place, const Twist& shift) const {
    const Body& body = bodies_[index_of(place)];
    const Pose& first = around_.solids[place].pose;
    const Quat turn = turn_by(body.before.angular + shift.angular);
    return {center_at(place, shift) + rotate(turn, first.position - body.at_start.center),
            turn * first.rotation};
}

Collider Partners::solid(std::uint32_t place) const {
    const coupling::BodyPath& path = (*around_.bodies)[place];
    const Twist velocity = (path.restrained(path.moved, path.predicted_after(moment_.index + 1)) -
                            bodies_[index_of(place)].before) *
                           (1 / moment_.seconds);
    Collider solid = around_.solids[place];
    solid.pose = pose_at(place, {});
    solid.velocity = velocity.at(solid.pose.position - first_center(place));
    solid.angular_velocity = velocity.angular;
    return solid;
}

}  // namespace sim::rods
