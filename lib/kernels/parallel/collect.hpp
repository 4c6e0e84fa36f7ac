// Lists that threads fill, in an order that does not depend on them.
#pragma once

#include "kernels/parallel/parallel.hpp"

namespace sim {

/// Appends what `find(index, found)` adds for each index below `count` to `all`, in the order of the indices.
template <class Item, class Find>
void collect(std::size_t count, std::size_t grain, std::vector<Item>& all, const Find& find) {
    std::vector<std::vector<Item>> blocks((count + grain - 1) / grain);
    parallel_blocks(count, grain, [&](std::size_t begin, std::size_t end) {
        std::vector<Item> found;
        for (std::size_t index = begin; index < end; ++index) find(index, found);
        blocks[begin / grain] = std::move(found);
    });
    for (const std::vector<Item>& found : blocks) all.insert(all.end(), found.begin(), found.end());
}

}  // namespace sim
