// A soft body as a member of an island: its proxy, the paths of its pins, and its state.
#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/soft/body.hpp"

namespace sim::soft {

void Body::place_proxy() {
    parallel_for(skin_position_.size(), collision::node_grain, [&](std::size_t vertex) {
        skin_position_[vertex] = embedding_.at(vertex, nodes_.position);
        skin_velocity_[vertex] = embedding_.at(vertex, nodes_.velocity);
        skin_outward_[vertex] = {};
    });
    for (std::size_t face = 0; face < proxy_.faces.size(); ++face) {
        const Triangle& corners = proxy_.faces[face].nodes;
        const Vec3& first = skin_position_[corners[0]];
        const Vec3 normal = cross(skin_position_[corners[1]] - first, skin_position_[corners[2]] - first);
        for (int k = 0; k < 3; ++k) skin_outward_[corners[k]] += normal * corner_weights_[face][k];
    }
    parallel_for(skin_position_.size(), collision::node_grain, [&](std::size_t vertex) {
        skin_outward_[vertex] = normalized(skin_outward_[vertex]) * proxy_.thickness;
        skin_position_[vertex] -= skin_outward_[vertex];
    });
}

// A path starts where its point is, and goes through the pin's places at the middle and the end of the step.
void Body::begin_step(const Step& step) {
    for (std::size_t index = 0; index < holds_.size(); ++index) {
        const coupling::Hold& hold = holds_[index];
        const Track<Vec3>& offset = settings_.pins[hold.pin].offset;
        const Vec3 at_start = offset.at(step.start_time);
        coupling::Tether& tether = tethers_[index];
        tether.start = hold.is_attached ? at_start : embedding_.at(hold.point, nodes_.position);
        const Vec3 at_end = offset.at(step.end_time), end = hold.is_attached ? at_end : hold.place + at_end;
        tether.bend = (at_start + at_end - offset.at(step.time_at(0.5)) * 2) * 2;
        tether.slope = end - tether.start - tether.bend;
    }
}

/// Single precision stirs the nodes by a few millionths of the speed of sound.
bool Body::may_be_rough() const {
    constexpr double fastest_rough_sound = 200;  // m/s
    const Moduli& moduli = elasticity_->moduli();
    return moduli.lame() + 2 * moduli.shear < settings_.material.density * square(fastest_rough_sound);
}

coupling::Elastic::Options Body::options() const {
    return {.damping = settings_.damping,
            .stepping = settings_.stepping,
            .least_substeps = settings_.substeps.value_or(1),
            .crossing_time = crossing_time_,
            .substeps_in_a_solve = may_be_rough() ? 14.0 : 6.0};
}

void Body::find_quick_forces(std::span<const Vec3> position, UseForces use) {
    may_be_rough() ? elasticity_->find_rough_forces(position, use) : elasticity_->find_forces(position, use);
}

void Body::calm(std::span<Vec3> velocity, double seconds) {
    if (!ripples_) ripples_.emplace(mesh_, nodes_.mass, nodes_.is_led);
    ripples_->apply(velocity, min(1.0, ripple_rate_ * seconds));
}

double Body::highest_frequency(std::span<const Vec3> position) {
    elasticity_->bound_stiffnesses(position, stiffnesses_);
    double most = 1;
    for (std::size_t node = 0; node < stiffnesses_.size(); ++node) {
        if (stiffnesses_[node] <= most * critical_stiffnesses_[node]) continue;
        if (std::isnan(stiffnesses_[node])) return infinity;
        most = stiffnesses_[node] / critical_stiffnesses_[node];
    }
    return frequency_at_rest_ * sqrt(most);
}

std::vector<Vec3> Body::grid_places() const {
    const Vec3 low = bounds_of(mesh_.rest).low, &size = mesh_.cell_size;
    std::vector<Vec3> places;
    places.reserve(mesh_.rest.size());
    for (const Vec3& place : mesh_.rest)
        places.push_back(scaled(place - low, {1 / size.x, 1 / size.y, 1 / size.z}));
    return places;
}

void Body::list_fields(const StateVisitor& visit) {
    visit("position", nodes_.position);
    visit("velocity", nodes_.velocity);
    memory_.list_fields(visit);
}

void Body::state_was_replaced() {
    const std::size_t count = mesh_.rest.size();
    if (nodes_.position.size() != count || nodes_.velocity.size() != count || !memory_.fits(count))
        throw InvalidSetting("", "the state is not one of this soft body");
    memory_.preconditioner.state_was_replaced();
    place_proxy();
}

}  // namespace sim::soft
