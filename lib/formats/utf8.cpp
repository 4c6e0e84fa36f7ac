#include "formats/utf8.hpp"

#include <utf8.h>

namespace sim::formats {

std::size_t find_invalid_utf8(std::string_view bytes) { return utf8::find_invalid(bytes); }

std::string with_invalid_utf8_marked(std::string_view bytes) { return utf8::replace_invalid(bytes); }

std::u32string code_points(std::string_view text) { return utf8::utf8to32(with_invalid_utf8_marked(text)); }

bool append_utf8(std::string& text, char32_t code) {
    try {
        utf8::append(code, text);
        return true;
    } catch (const utf8::invalid_code_point&) {
        return false;
    }
}

}  // namespace sim::formats
