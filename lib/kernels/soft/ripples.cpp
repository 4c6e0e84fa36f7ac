#include "kernels/soft/ripples.hpp"

#include <cassert>
#include <utility>

namespace sim::soft {

RippleFilter::RippleFilter(const ElementMesh& mesh, std::span<const double> mass,
                           std::span<const std::uint8_t> is_led) {
    std::vector<std::uint32_t> edge_counts(mass.size());
    for (const Element& element : mesh.elements) {
        for (int node = 4; node < nodes_in_element; ++node) {
            if (std::exchange(edge_counts[element.nodes[node]], 1) > 0) continue;
            const Edge& edge =
                edges_.emplace_back(Edge{element.nodes[corners_of_node[node][0]], element.nodes[node],
                                         element.nodes[corners_of_node[node][1]]});
            ++edge_counts[edge.from];
            ++edge_counts[edge.to];
        }
    }
    for (std::size_t node = 0; node < mass.size(); ++node)
        inverse_mass_.push_back(is_led[node] != 0 ? 0 : 1 / mass[node]);
    const auto shared = [&](std::uint32_t node) { return edge_counts[node] * inverse_mass_[node]; };
    // The motion of a pin is no ripple.
    std::erase_if(edges_, [&](const Edge& edge) {
        return is_led[edge.from] + is_led[edge.middle] + is_led[edge.to] > 1;
    });
    for (Edge& edge : edges_)
        edge.mass = 1 / (shared(edge.middle) + (shared(edge.from) + shared(edge.to)) / 4);
    impulses_.resize(edges_.size());
}

void RippleFilter::apply(std::span<Vec3> velocity, double strength) {
    assert(strength >= 0 && strength <= 1);
    for (std::size_t index = 0; index < edges_.size(); ++index) {
        const auto& [from, middle, to, mass] = edges_[index];
        impulses_[index] = (velocity[middle] - (velocity[from] + velocity[to]) * 0.5) * (mass * strength);
    }
    for (std::size_t index = 0; index < edges_.size(); ++index) {
        const auto& [from, middle, to, mass] = edges_[index];
        velocity[middle] -= impulses_[index] * inverse_mass_[middle];
        velocity[from] += impulses_[index] * (inverse_mass_[from] / 2);
        velocity[to] += impulses_[index] * (inverse_mass_[to] / 2);
    }
}

}  // namespace sim::soft
