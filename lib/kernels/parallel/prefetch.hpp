// Asks for memory before it is needed, where the processor cannot foresee the need.
#pragma once

#include <cstddef>

#include "kernels/math/number.hpp"

namespace sim {

inline constexpr std::size_t cache_line_bytes = 64;

/// Fetches the cache lines of so many bytes. One that they only reach into at their end may be left out.
template <std::size_t Bytes>
SIM_INLINE void prefetch(const void* from) {
    asm volatile("");  // or GCC takes a function that only prefetches for one without effect
#pragma GCC unroll 32
    for (std::size_t at = 0; at < Bytes; at += cache_line_bytes)
        __builtin_prefetch(static_cast<const char*>(from) + at);
}

}  // namespace sim
