// A soft body as a member of an island: its proxy, the paths of its pins, and its state.
#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/soft/body.hpp"

namespace sim::soft {

// A vertex's normal weighs each triangle by 1 − cos of its angle there. Areas would tilt it along a rim.
void Body::place_proxy() {
    parallel_for(skin_position_.size(), collision::node_grain, [&](std::size_t vertex) {
        skin_position_[vertex] = embedding_.at(vertex, nodes_.position);
        skin_velocity_[vertex] = embedding_.at(vertex, nodes_.velocity);
        skin_outward_[vertex] = {};
    });
    for (const collision::Proxy::Face& face : proxy_.faces) {
        const auto [a, b, c] = face.nodes;
        const Vec3 ab = normalized(skin_position_[b] - skin_position_[a]),
                   bc = normalized(skin_position_[c] - skin_position_[b]),
                   ca = normalized(skin_position_[a] - skin_position_[c]), normal = normalized(cross(ab, bc));
        skin_outward_[a] += normal * (1 + dot(ca, ab));
        skin_outward_[b] += normal * (1 + dot(ab, bc));
        skin_outward_[c] += normal * (1 + dot(bc, ca));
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

double Body::highest_frequency(std::span<const Vec3> position) {
    elasticity_->find_stiffening(position, stiffening_);
    double most = 1;
    for (std::size_t node = 0; node < stiffening_.size(); ++node) {
        if (std::isnan(stiffening_[node])) return infinity;
        most = max(most, stiffening_[node] * liveliness_[node]);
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
