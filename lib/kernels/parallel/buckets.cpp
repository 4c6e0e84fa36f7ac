#include "kernels/parallel/buckets.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "kernels/parallel/parallel.hpp"

namespace sim {

// Each block counts its keys. A running sum over the buckets, and within each over the blocks, then gives
// every block its own places in every bucket. So the blocks write without meeting, and the order does not
// depend on them.
void Buckets::sort(std::span<const std::uint32_t> keys, std::size_t bucket_count) {
    assert(std::ranges::all_of(keys, [&](std::uint32_t key) { return key < bucket_count; }));
    constexpr std::size_t most_blocks = 32, cache_line = 16;
    const std::size_t grain = std::max({std::size_t{512}, keys.size() / most_blocks + 1, 8 * bucket_count});
    const std::size_t blocks = (keys.size() + grain - 1) / grain, stride = bucket_count + cache_line;
    places_.resize(blocks * stride);
    parallel_blocks(keys.size(), grain, [&](std::size_t begin, std::size_t end) {
        std::uint32_t* const counts = &places_[begin / grain * stride];
        std::fill_n(counts, bucket_count, 0);
        for (std::size_t item = begin; item < end; ++item) ++counts[keys[item]];
    });

    starts_.assign(bucket_count + 1, 0);
    std::uint32_t place = 0;
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
        for (std::size_t block = 0; block < blocks; ++block)
            place += std::exchange(places_[block * stride + bucket], place);
        starts_[bucket + 1] = place;
    }

    order_.resize(keys.size());
    parallel_blocks(keys.size(), grain, [&](std::size_t begin, std::size_t end) {
        std::uint32_t* const places = &places_[begin / grain * stride];
        for (std::size_t item = begin; item < end; ++item)
            order_[places[keys[item]]++] = static_cast<std::uint32_t>(item);
    });
}

}  // namespace sim
