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

/// The same with `find(begin, end, found)`, for long lists that are made again and again. `blocks` is
/// scratch.
template <class Item, class Find>
void collect_blocks(std::size_t count, std::size_t grain, std::vector<Item>& all,
                    std::vector<std::vector<Item>>& blocks, const Find& find) {
    const std::size_t block_count = (count + grain - 1) / grain;
    if (blocks.size() < block_count) blocks.resize(block_count);
    parallel_blocks(count, grain, [&](std::size_t begin, std::size_t end) {
        std::vector<Item> found =
            std::move(blocks[begin / grain]);  // its own, so that no two threads share a cache line
        found.clear();
        find(begin, end, found);
        blocks[begin / grain] = std::move(found);
    });
    for (std::size_t block = 0; block < block_count; ++block)
        all.insert(all.end(), blocks[block].begin(), blocks[block].end());
}

}  // namespace sim
