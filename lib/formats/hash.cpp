#include "formats/hash.hpp"

#include <xxhash.h>

namespace sim::formats {

std::string hash_of(std::span<const std::byte> bytes) {
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data(), bytes.size()));
    std::string digits;
    for (const unsigned char byte : hash.digest) {
        for (const int half : {byte >> 4, byte & 15}) digits += "0123456789abcdef"[half];
    }
    return digits;
}

}  // namespace sim::formats
