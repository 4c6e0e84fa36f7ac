#include "kernels/geometry/search/nearby_items.hpp"

#include <algorithm>

namespace sim {

NearbyItems::NearbyItems(std::span<const Bounds> item_bounds) {
    constexpr std::size_t few = 16;  // a list can be tested for eight points at once, and a tree cannot
    std::vector<Bounds> leaves;
    for (std::uint32_t item = 0; item < item_bounds.size(); ++item) {
        if (item_bounds.size() <= few || !item_bounds[item].is_finite()) {
            listed_.push_back(item);
        } else {
            unlisted_.push_back(item);
            leaves.push_back(item_bounds[item]);
        }
    }
    if (!leaves.empty()) tree_ = Bvh(leaves, 1);
}

std::vector<std::uint32_t> NearbyItems::in_order_near(const Bounds& region) const {
    std::vector<std::uint32_t> items;
    for_each_near(region, [&](std::uint32_t item) { items.push_back(item); });
    std::ranges::sort(items);
    return items;
}

}  // namespace sim
