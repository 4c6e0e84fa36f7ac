#include "formats/utf8.hpp"

#include <bit>

namespace sim::formats {

std::u32string code_points(std::string_view utf8) {
    std::u32string points;
    for (const char letter : utf8) {
        const auto byte = static_cast<unsigned char>(letter);
        const int marks = std::countl_one(byte);
        if (marks == 1 && !points.empty()) {
            points.back() = (points.back() & 0x7fff) << 6 | (byte & 0x3f);
        } else {
            points.push_back(byte & (0xff >> marks));
        }
    }
    return points;
}

}  // namespace sim::formats
