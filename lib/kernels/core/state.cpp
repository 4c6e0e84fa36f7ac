#include "kernels/core/state.hpp"

#include <cstdint>
#include <cstring>

namespace sim {
namespace {

/// NaN and infinity are the numbers with every exponent bit set.
template <class Bits>
bool no_exponent_is_full(std::span<const std::byte> bytes, Bits exponent) {
    bool full = false;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Bits)) {
        Bits bits = 0;
        std::memcpy(&bits, &bytes[at], sizeof bits);
        full |= (bits & exponent) == exponent;
    }
    return !full;
}

}  // namespace

bool StateField::is_finite() const {
    if (kind == Kind::single_precision) return no_exponent_is_full<std::uint32_t>(bytes(), 0x7f800000);
    if (kind == Kind::double_precision)
        return no_exponent_is_full<std::uint64_t>(bytes(), 0x7ff0000000000000);
    return true;
}

}  // namespace sim
