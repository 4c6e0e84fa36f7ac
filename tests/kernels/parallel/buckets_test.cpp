// The counting sort against the standard library's.
#include "kernels/parallel/buckets.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/math/random.hpp"
#include "kernels/parallel/parallel.hpp"
#include "support/catch.hpp"

namespace sim {

TEST_CASE("buckets hold their items in order") {
    Random random(4);
    Buckets buckets;
    for (const std::size_t count : {20'000, 0, 7, 513}) {
        std::vector<std::uint32_t> keys(count), expected(count);
        for (std::uint32_t& key : keys) key = static_cast<std::uint32_t>(random.uniform(0, 40));
        std::iota(expected.begin(), expected.end(), 0U);
        std::ranges::stable_sort(expected, {}, [&](std::uint32_t item) { return keys[item]; });
        with_threads(3, [&] { buckets.sort(keys, 41); });
        CHECK(std::ranges::equal(buckets.order(), expected));
        for (const std::uint32_t bucket : {0U, 17U, 40U})
            CHECK(std::ssize(buckets[bucket]) == std::ranges::count(keys, bucket));
    }
}

}  // namespace sim
