#include "formats/bytes.hpp"

#include <cstdint>

namespace sim::formats {

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text((bytes.size() + 2) / 3 * 4, '=');
    for (std::size_t group = 0; 3 * group < bytes.size(); ++group) {
        const std::string_view three = bytes.substr(3 * group, 3);
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < three.size(); ++i)
            bits |= std::uint32_t{std::uint8_t(three[i])} << (16 - 8 * i);
        for (std::size_t i = 0; i <= three.size(); ++i)
            text[4 * group + i] = digits[bits >> (18 - 6 * i) & 63];
    }
    return text;
}

}  // namespace sim::formats
