// Hashes of files and states: XXH3 with 128 bits.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace sim::formats {

/// 32 hexadecimal digits.
std::string hash_of(std::span<const std::byte> bytes);

inline std::string hash_of(std::string_view text) { return hash_of(std::as_bytes(std::span(text))); }

}  // namespace sim::formats
