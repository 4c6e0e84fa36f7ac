// Finds the pairs from two short-lived lists whose bounding spheres come near each other, without building a
// tree. An item has a `center` and an `extent`.
#pragma once

#include <span>

#include "kernels/geometry/search/bounds.hpp"

namespace sim::collision {

/// Moves the items that `belongs` accepts to the front, in their order, and returns those.
template <class Item, class Belongs>
std::span<Item> bring_forward(std::span<Item> items, const Belongs& belongs) {
    std::size_t count = 0;
    for (Item& item : items) {
        if (belongs(item)) std::swap(items[count++], item);
    }
    return items.first(count);
}

template <class Item>
std::span<Item*> bring_near(std::span<Item*> items, std::span<Item*> others, double range) {
    Bounds region;
    for (const Item* other : others) region.add(Bounds{other->center, other->center}.grown(other->extent));
    if (region.is_empty()) return {};
    return bring_forward(items, [&](const Item* item) {
        return region.squared_distance_to(item->center) <= square(item->extent + range);
    });
}

/// Calls `visit(of_a, of_b)`. The longer list is halved until few pairs are left, so both are reordered.
template <class Item, class Visit>
void for_each_near_pair(std::span<Item*> of_a, std::span<Item*> of_b, double range, const Visit& visit) {
    constexpr std::size_t most_undivided_pairs = 512, fewest_divided = 12;
    if (of_a.size() * of_b.size() > most_undivided_pairs) {
        of_a = bring_near(of_a, of_b, range);
        of_b = bring_near(of_b, of_a, range);
    }
    if (of_a.size() * of_b.size() > most_undivided_pairs && min(of_a.size(), of_b.size()) >= fewest_divided) {
        const bool is_a_longer = of_a.size() > of_b.size();
        const std::span<Item*> longer = is_a_longer ? of_a : of_b;
        Bounds centers;
        for (const Item* item : longer) centers.add(item->center);
        const int axis = largest_axis(centers.size());
        const std::size_t count = bring_forward(longer, [&](const Item* item) {
                                      return item->center[axis] < centers.center()[axis];
                                  }).size();
        if (count > 0 && count < longer.size()) {
            for (const auto half : {longer.first(count), longer.subspan(count)})
                for_each_near_pair(is_a_longer ? half : of_a, is_a_longer ? of_b : half, range, visit);
            return;
        }
    }
    for (Item* first : of_a) {
        for (Item* second : of_b) {
            if (squared_length(first->center - second->center) <=
                square(first->extent + second->extent + range))
                visit(*first, *second);
        }
    }
}

}  // namespace sim::collision
