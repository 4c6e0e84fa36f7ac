// An array that all threads grow and thin out. A std::vector would fill and move its elements on one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "kernels/parallel/parallel.hpp"

namespace sim {

template <class Element>
struct UninitializingAllocator : std::allocator<Element> {
    static_assert(std::is_trivially_copyable_v<Element>);
    template <class Other>
    struct rebind {
        using other = UninitializingAllocator<Other>;
    };
    void construct(Element* /*place*/) {}
};

/// The elements that `resize` adds have no value until they are written.
template <class Element>
using LargeArray = std::vector<Element, UninitializingAllocator<Element>>;

inline constexpr std::size_t copying_grain = 8192;

template <class Element>
void copy_in_parallel(const Element* from, std::size_t count, Element* to) {
    parallel_blocks(count, copying_grain, [&](std::size_t begin, std::size_t end) {
        std::copy(from + begin, from + end, to + begin);
    });
}

template <class Element>
void grow(LargeArray<Element>& array, std::size_t size) {
    if (size <= array.capacity()) return array.resize(size);
    LargeArray<Element> larger;
    larger.reserve(2 * size);  // memory that is never touched costs nothing
    larger.resize(size);
    copy_in_parallel(array.data(), array.size(), larger.data());
    array.swap(larger);
}

/// Leaves the elements with these indices, which ascend.
template <class Element>
void keep_only(std::span<const std::uint32_t> kept, LargeArray<Element>& array) {
    // Elements move in waves through a buffer that stays cached. A wave overwrites only what has been read.
    LargeArray<Element> wave(std::min(kept.size(), 32 * copying_grain));
    for (std::size_t first = 0; first < kept.size(); first += wave.size()) {
        const std::size_t count = std::min(wave.size(), kept.size() - first);
        parallel_for(count, copying_grain,
                     [&](std::size_t index) { wave[index] = array[kept[first + index]]; });
        copy_in_parallel(wave.data(), count, array.data() + first);
    }
    array.resize(kept.size());
}

/// The indices below `count` for which `holds(index)`, in order.
template <class Condition>
LargeArray<std::uint32_t> indices_where(std::size_t count, const Condition& holds) {
    std::vector<std::size_t> starts((count + copying_grain - 1) / copying_grain + 1);
    parallel_blocks(count, copying_grain, [&](std::size_t begin, std::size_t end) {
        std::size_t found = 0;
        for (std::size_t index = begin; index < end; ++index) found += holds(index) ? 1 : 0;
        starts[begin / copying_grain + 1] = found;
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    LargeArray<std::uint32_t> indices(starts.back());
    parallel_blocks(count, copying_grain, [&](std::size_t begin, std::size_t end) {
        std::size_t place = starts[begin / copying_grain];
        for (std::size_t index = begin; index < end; ++index) {
            if (holds(index)) indices[place++] = static_cast<std::uint32_t>(index);
        }
    });
    return indices;
}

}  // namespace sim
