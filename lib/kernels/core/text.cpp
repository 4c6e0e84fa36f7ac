#include "kernels/core/text.hpp"

#include <charconv>

namespace sim {

std::string text_of(double number, int digits) {
    char text[32];
    return {text, std::to_chars(text, std::end(text), number, std::chars_format::general, digits).ptr};
}

std::string text_of(const Vec2& place) { return "(" + text_of(place.x) + ", " + text_of(place.y) + ")"; }

std::string text_of(const Vec3& place, int digits) {
    return "(" + text_of(place.x, digits) + ", " + text_of(place.y, digits) + ", " +
           text_of(place.z, digits) + ")";
}

}  // namespace sim
