#include "formats/number_text.hpp"

#include <charconv>
#include <cmath>

namespace sim::formats {

char* put_number(char* out, double value) {
    const double size = std::abs(value);
    if (size < 1e15 && size == static_cast<double>(static_cast<std::int64_t>(size))) {
        if (std::signbit(value)) *out++ = '-';
        return put_whole_number(out, static_cast<std::uint64_t>(size));
    }
    return std::to_chars(out, out + number_room - 1, value).ptr;
}

char* put_whole_number(char* out, std::uint64_t value) {
    return std::to_chars(out, out + number_room - 2, value).ptr;
}

std::string number_text(double value) {
    char text[number_room];
    return {text, put_number(text, value)};
}

std::optional<double> exact_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

}  // namespace sim::formats
