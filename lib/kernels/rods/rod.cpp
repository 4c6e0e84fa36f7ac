#include "kernels/rods/rod.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/search/bvh.hpp"
#include "kernels/math/random.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/rods/hair/hair_contacts.hpp"
#include "kernels/rods/joint.hpp"

namespace sim::rods {
namespace {

/// A node is buried if it is nearer to a solid than this share of the radius. One that only lies on it is
/// not.
constexpr double buried_share = 0.5, clear_share = 1.5;

Quat frame_along(const Vec3& tangent) {
    const Vec3 normal = any_perpendicular(tangent);
    return from_matrix(transpose(Mat3{tangent, normal, cross(tangent, normal)}));
}

Pose pose_between(const Pose& from, const Pose& to, double share) {
    return {mix(from.position, to.position, share),
            from.rotation == to.rotation ? to.rotation : slerp(from.rotation, to.rotation, share)};
}

}  // namespace

Pose axes_of_face(const Mat3& corners, const Vec3& weights) {
    const Mat3 axes = coupling::axes_of_triangle(corners);
    return {weights * corners, axes.z == Vec3{} ? Quat{} : from_matrix(transpose(axes))};
}

Rod::Rod(Settings settings, std::uint64_t gust_seed)
    : settings_(std::move(settings)),
      key_(Random().branch(settings_.name).bits()),
      stretching_(settings_.material.youngs_modulus * pi * square(settings_.radius)),
      bending_(stretching_ * square(settings_.radius) / 4),
      twisting_(bending_ / (1 + settings_.material.poisson_ratio)),
      polar_density_(settings_.material.density * pi * square(square(settings_.radius)) / 2),
      hair_memory_(std::make_shared<HairMemory>()) {
    if (const std::optional<Wind>& wind = settings_.wind)
        air_.emplace_back(UniformFlow{wind->velocity, wind->gusts, wind->gust_size, gust_seed});
    proxy_.name = settings_.name;
    proxy_.thickness = settings_.radius;
    proxy_.friction = settings_.friction;
    proxy_.collides_with_itself = settings_.self_collision;
}

void Rod::lay_strand(std::size_t strand) {
    const std::uint32_t first = first_node(strand), last = first + segments();
    Vec3 tangent = normalized(position_[first + 1] - position_[first]);
    Quat frame = frame_along(tangent);
    for (std::uint32_t node = first; node < last; ++node) {
        const Vec3 edge = position_[node + 1] - position_[node];
        sections_[node].frame = transported(frame, tangent, normalized(edge), 0.0);
        rest_[node].turn = node > first ? turn_between(frame, sections_[node].frame) : Vec3{};
        rest_[node].length = length(edge);
        for (const std::uint32_t end : {node, node + 1}) rest_[end].span += length(edge) / 2;
        frame = sections_[node].frame;
        tangent = normalized(edge);
    }
    for (std::uint32_t node = first; node <= last; ++node)
        mass_[node] = settings_.material.density * pi * square(settings_.radius) * rest_[node].span;
}

void Rod::lay(std::vector<Vec3> nodes) {
    assert(position_.empty() && !nodes.empty() && nodes.size() % (segments() + 1) == 0);
    rest_position_ = position_ = std::move(nodes);
    const std::size_t count = position_.size();
    velocity_.assign(count, settings_.velocity);
    sections_.resize(count);
    rest_.resize(count);
    mass_.resize(count);
    paces_.resize(count / (segments() + 1));
    grips_.resize(strand_count());
    grip_counts_.resize(strand_count());
    parallel_for(strand_count(), 64, [&](std::size_t strand) { lay_strand(strand); });

    for (std::uint32_t side = 0; side < 2; ++side) {
        for (std::size_t strand = 0; strand < strand_count() && is_held(static_cast<int>(side)); ++strand) {
            const std::uint32_t node = first_node(strand) + side * segments();
            holds_.push_back({node, side, position_[node], position_[node]});
            clamps_.push_back(sections_[node - side].frame);
            velocity_[node] = {};
        }
    }
    held_.resize(holds_.size());
    for (const RestNode& node : rest_)
        proxy_.spacing += node.span / static_cast<double>(count - strand_count());
    proxy_.size = proxy_.spacing * segments();
    show_state();
}

void Rod::show_state() {
    proxy_.position = position_;
    proxy_.velocity = velocity_;
    proxy_.rest = rest_position_;
    proxy_.mass = mass_;
}

/// Gives a held end the motion of what it is tied to, and a grown strand that too.
void Rod::start_with(const coupling::Hold& hold, const Vec3& velocity, const Vec3& spin) {
    velocity_[hold.point] = velocity;
    for (std::uint32_t node = hold.point + 1; settings_.grow && node <= hold.point + segments(); ++node)
        velocity_[node] += velocity + cross(spin, position_[node] - hold.place);
}

void Rod::attach(int side, const coupling::Carrier& carrier) {
    const auto& [pose, velocity, spin] = carrier.motion;
    for (std::size_t strand = 0; strand < strand_count(); ++strand) {
        coupling::Hold& hold = holds_[hold_of(strand, side)];
        hold.is_attached = true;
        hold.axes = pose;
        held_[hold_of(strand, side)].body = carrier.body;
        start_with(hold, velocity + cross(spin, hold.place - pose.to_world(carrier.center_of_mass)), spin);
    }
    const coupling::Hold& first = holds_[hold_of(0, side)];
    attachments_.push_back({first.point, carrier.body, pose.to_local(first.place)});
}

void Rod::attach(int side, coupling::Deformable& surface) {
    const collision::Proxy& other = surface.proxy();
    const auto at_corners = [&](std::span<const Vec3> values, std::size_t face) {
        const auto [a, b, c] = other.faces[face].nodes;
        return Mat3{values[a], values[b], values[c]};
    };
    std::vector<Bounds> bounds(other.faces.size());
    for (std::size_t face = 0; face < bounds.size(); ++face) {
        for (const std::uint32_t corner : other.faces[face].nodes) bounds[face].add(other.position[corner]);
    }
    const Bvh tree(bounds);
    parallel_for(strand_count(), 64, [&](std::size_t strand) {
        coupling::Hold& hold = holds_[hold_of(strand, side)];
        HeldEnd& held = held_[hold_of(strand, side)];
        double squared_reach = infinity;
        tree.for_each_within(hold.place, squared_reach, [&](std::uint32_t face) {
            const Mat3 corners = at_corners(other.position, face);
            const TrianglePoint nearest = closest_on_triangle(hold.place, corners.x, corners.y, corners.z);
            if (!(squared_length(nearest.position - hold.place) < squared_reach)) return;
            squared_reach = squared_length(nearest.position - hold.place);
            held.face = face;
            held.weights = nearest.weights;
        });
        hold.is_attached = true;
        hold.axes = axes_of_face(at_corners(other.position, held.face), held.weights);
        start_with(hold, held.weights * at_corners(other.velocity, held.face), {});
    });
    partners_.push_back(surfaces_[side] = &surface);
}

void Rod::seat_ends() {
    for (std::size_t index = 0; index < holds_.size(); ++index) {
        const Pose& axes = carriers_.emplace_back(holds_[index].axes);
        held_[index].place = axes.to_local(holds_[index].first_place);
        held_[index].frame = inverse(axes.rotation) * clamps_[index];
    }
}

void Rod::bury_ends(std::span<const Collider> solids) {
    parallel_for(holds_.size(), 64, [&](std::size_t index) {
        const coupling::Hold& hold = holds_[index];
        for (const Collider& solid : solids) {
            const auto distance_at = [&](std::uint32_t step) {
                const Vec3& place = rest_position_[hold.pin == 0 ? hold.point + step : hold.point - step];
                return solid.distance_to(place, 2 * settings_.radius).distance / settings_.radius;
            };
            std::uint32_t count = 0;
            while (count <= segments() && distance_at(count) < buried_share) ++count;
            // And on to where it is clear, for as long as it is on its way out.
            while (count > 0 && count <= segments() && distance_at(count) < clear_share &&
                   distance_at(count) > distance_at(count - 1))
                ++count;
            held_[index].buried = max(held_[index].buried, count);
        }
    });
}

// The parabola through the leads at the start, the middle and the end of the step.
Lead Rod::lead_at(int side, double share) const {
    const Lead &start = leads_[side], &middle = middle_leads_[side], &end = next_leads_[side];
    const double of_middle = 4 * share * (1 - share), of_end = share * (2 * share - 1);
    return {start.offset + (middle.offset - start.offset) * of_middle + (end.offset - start.offset) * of_end,
            start.twist + (middle.twist - start.twist) * of_middle + (end.twist - start.twist) * of_end};
}

Seat Rod::seat(std::size_t strand, int side, double share, const Pose& carrier) const {
    const std::size_t hold = hold_of(strand, side);
    const HeldEnd& held = held_[hold];
    const Pose axes =
        holds_[hold].is_attached ? carrier : pose_between(carriers_[hold], holds_[hold].axes, share);
    const Lead lead = lead_at(side, share);
    const Quat frame = axes.rotation * held.frame;
    return {axes.to_world(held.place) + lead.offset,
            lead.twist == 0 ? frame : frame * from_axis_angle({1, 0, 0}, lead.twist)};
}

double Rod::twist_in_step() const {
    return max(abs(next_leads_[0].twist - leads_[0].twist), abs(next_leads_[1].twist - leads_[1].twist));
}

int Rod::substeps_taken() const {
    const double share = paces_.empty() ? 1 : std::ranges::min(paces_, {}, &Pace::share).share;
    return max(settings_.substeps.value_or(1), static_cast<int>(std::ceil(1 / share)));
}

// What a track is off by as the step begins, as it may be in the first, is made up evenly. A jump within the
// step is spread over it too, since a parabola would overshoot.
void Rod::begin_step(const Step& step) {
    for (int side = 0; side < 2; ++side) {
        const auto middle_of = [&](const auto& track, const auto& reached) {
            const auto first = track.at(step.start_time), last = track.at(step.end_time);
            if (track.current().interpolation == Interpolation::step) return mix(reached, last, 0.5);
            return track.at(step.time_at(0.5)) + (reached - first) * 0.5;
        };
        const End& own = end(side);
        middle_leads_[side] = {middle_of(own.offset, leads_[side].offset),
                               radians(middle_of(own.twist_deg, leads_[side].twist / radians(1)))};
        next_leads_[side] = {own.offset.at(step.end_time), radians(own.twist_deg.at(step.end_time))};
    }
}

void Rod::end_step() {
    leads_ = next_leads_;
    for (std::size_t hold = 0; hold < holds_.size(); ++hold) carriers_[hold] = holds_[hold].axes;
    all_grips_.clear();
    for (std::size_t strand = 0; strand < strand_count(); ++strand) {
        all_grips_.insert(all_grips_.end(), grips_[strand].begin(), grips_[strand].end());
        grip_counts_[strand] = static_cast<std::uint32_t>(grips_[strand].size());
    }
}

void Rod::list_fields(const StateVisitor& visit) {
    visit("position", position_);
    visit("velocity", velocity_);
    visit("sections", sections_);
    visit("paces", paces_);
    visit("carriers", carriers_);
    visit("clamps", clamps_);
    visit("leads", leads_);
    visit("grips", all_grips_);
    visit("grip_counts", grip_counts_);
    hair_memory_->list_fields(visit);
}

void Rod::state_was_replaced() {
    const std::size_t count = rest_.size();
    const auto is_possible = [](const Pace& pace) {
        return pace.share > 0 && pace.share <= 1 && pace.speed >= 0;
    };
    if (position_.size() != count || velocity_.size() != count || sections_.size() != count ||
        paces_.size() != grips_.size() || grip_counts_.size() != grips_.size() ||
        carriers_.size() != holds_.size() || clamps_.size() != holds_.size() ||
        std::accumulate(grip_counts_.begin(), grip_counts_.end(), std::size_t{0}) != all_grips_.size() ||
        !std::ranges::all_of(paces_, is_possible) || !hair_memory_->fits(count))
        throw InvalidSetting("", "the state is not one of this rod");
    std::span<const Grip> left = all_grips_;
    for (std::size_t strand = 0; strand < strand_count(); ++strand) {
        const std::span<const Grip> own = left.first(grip_counts_[strand]);
        grips_[strand].assign(own.begin(), own.end());
        left = left.subspan(own.size());
    }
    show_state();
}

}  // namespace sim::rods
