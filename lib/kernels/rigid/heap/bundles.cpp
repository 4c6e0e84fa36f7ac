#include "kernels/rigid/heap/bundles.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "kernels/parallel/coloring.hpp"
#include "kernels/rigid/solver.hpp"

namespace sim::rigid {

void BundleList::fill(std::span<const std::uint32_t> contacts, std::span<const ContactKey> keys,
                      std::span<const std::uint32_t> slot_of, const Slots& slots) {
    const auto world = static_cast<std::uint32_t>(slot_of.size());
    nodes_.resize(2 * contacts.size());
    for (std::size_t index = 0; index < contacts.size(); ++index) {
        const auto [a, b] = keys[contacts[index]].pair;
        nodes_[2 * index] = slot_of[a] - slots.first;
        nodes_[2 * index + 1] = unmarked(b) < world ? slot_of[unmarked(b)] - slots.first : no_node;
    }
    assert(std::ranges::all_of(
        nodes_, [&](std::uint32_t node) { return node == no_node || node < slots.end - slots.first; }));
    const Coloring coloring = color_constraints(nodes_, 2, slots.end - slots.first);
    const auto bundles_for = [](std::size_t lanes) { return (lanes + lane_count - 1) / lane_count; };
    count_ = 0;
    for (std::size_t color = 0; color < coloring.color_count(); ++color)
        count_ += bundles_for(coloring.color(color).size());
    if (bundles_.capacity() < count_) {
        // Nothing in them is worth a copy. Room that is only reserved costs no page, and a growing heap needs
        // it.
        bundles_ = std::vector<Bundle>();
        bundles_.reserve(2 * count_);
    }
    bundles_.resize(max(bundles_.size(), count_));
    for (Bundle& bundle : bundles()) {
        bundle.a.fill(world);
        bundle.b.fill(world);
        bundle.lanes_used = bundle.given_lanes = bundle.point_count = 0;
    }

    // A bundle costs as much as its lane with the most points, so those with equally many go together.
    std::size_t first_lane = 0;
    for (std::size_t color = 0; color < coloring.color_count(); ++color) {
        std::array<std::size_t, most_points + 1> next_lane{};
        for (const std::uint32_t index : coloring.color(color))
            ++next_lane[keys[contacts[index]].point_count];
        std::exclusive_scan(next_lane.rbegin(), next_lane.rend(), next_lane.rbegin(), first_lane);
        for (const std::size_t index : coloring.color(color)) {
            const std::uint32_t points = keys[contacts[index]].point_count;
            const std::size_t place = next_lane[points]++, lane = place % lane_count;
            Bundle& bundle = bundles_[place / lane_count];
            bundle.a[lane] = slots.first + nodes_[2 * index];
            if (nodes_[2 * index + 1] != no_node) bundle.b[lane] = slots.first + nodes_[2 * index + 1];
            bundle.contact[lane] = contacts[index];
            bundle.point_count = max(bundle.point_count, points);
            if (is_given(keys[contacts[index]].pair.b)) bundle.given_lanes |= 1U << lane;
            ++bundle.lanes_used;
        }
        first_lane += lane_count * bundles_for(coloring.color(color).size());
    }
}

}  // namespace sim::rigid
