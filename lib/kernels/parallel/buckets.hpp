// A stable counting sort on all threads.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace sim {

class Buckets {
public:
    /// Puts item i in bucket `keys[i]`, which is below `bucket_count`.
    void sort(std::span<const std::uint32_t> keys, std::size_t bucket_count);

    /// All items, by bucket and by index within a bucket.
    std::span<const std::uint32_t> order() const { return order_; }
    /// Where a bucket starts in `order`; the one past the last starts at its end.
    std::uint32_t start(std::size_t bucket) const { return starts_[bucket]; }
    std::span<const std::uint32_t> operator[](std::size_t bucket) const {
        return order().subspan(starts_[bucket], starts_[bucket + 1] - starts_[bucket]);
    }

private:
    std::vector<std::uint32_t> order_, starts_;
    std::vector<std::uint32_t> places_;  ///< by block of items, and then by bucket
};

}  // namespace sim
