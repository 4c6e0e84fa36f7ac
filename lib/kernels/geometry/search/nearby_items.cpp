#include "kernels/geometry/search/nearby_items.hpp"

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

}  // namespace sim
