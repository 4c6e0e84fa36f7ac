#include "formats/json.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace sim::formats {

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(Array items) : value_(std::move(items)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json::~Json() = default;

Json& Json::operator=(Json other) noexcept {
    line = other.line;
    value_ = std::move(other.value_);
    return *this;
}

Json Json::array(std::initializer_list<Json> items) { return Array(items); }

Json Json::object(std::initializer_list<Member> members) {
    Json object;
    object.value_ = Object(members);
    return object;
}

const Json* Json::find(std::string_view key) const {
    if (members() == nullptr) return nullptr;
    const auto found = std::ranges::find(*members(), key, &Member::key);
    return found == members()->end() ? nullptr : &found->value;
}

Json* Json::find(std::string_view key) { return const_cast<Json*>(std::as_const(*this).find(key)); }

Json& Json::set(std::string_view key, Json value) {
    if (Json* present = find(key)) return *present = std::move(value);
    return std::get<Object>(value_).emplace_back(Member{std::string(key), std::move(value)}).value;
}

void Json::push_back(Json value) { std::get<Array>(value_).push_back(std::move(value)); }

bool Json::operator==(const Json& other) const { return value_ == other.value_; }

namespace {

void append_json_string(std::string& out, const std::string& text) {
    out += '"';
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') out += '\\';
        if (letter == '\n') {
            out += "\\n";
        } else if (static_cast<unsigned char>(letter) < 0x20) {
            out.append(letter < 0x10 ? "\\u000" : "\\u001").append(1, "0123456789abcdef"[letter & 15]);
        } else {
            out += letter;
        }
    }
    out += '"';
}

void append_json_number(std::string& out, double number) {
    if (!std::isfinite(number)) {
        out += "null";
    } else if (number == 0 && std::signbit(number)) {
        out += "-0.0";  // "-0" would be read as the integer 0
    } else {
        // A count stays an integer for readers that tell 100000 from 1e+05.
        char digits[32];
        const bool whole = number == floor(number) && abs(number) < 0x1p53;
        const auto written = whole ? std::to_chars(digits, std::end(digits), number, std::chars_format::fixed)
                                   : std::to_chars(digits, std::end(digits), number);
        out.append(digits, written.ptr);
    }
}

bool holds_no_object(const Json& value) {
    return value.members() == nullptr &&
           (value.items() == nullptr || std::ranges::all_of(*value.items(), holds_no_object));
}

/// A negative depth keeps the value on one line.
void append_json(std::string& out, const Json& value, int depth) {
    if (value.is_null()) return void(out += "null");
    if (value.boolean() != nullptr) return void(out += *value.boolean() ? "true" : "false");
    if (value.number() != nullptr) return append_json_number(out, *value.number());
    if (value.text() != nullptr) return append_json_string(out, *value.text());

    const bool is_array = value.items() != nullptr;
    const std::size_t size = is_array ? value.items()->size() : value.members()->size();
    const bool on_one_line = depth < 0 || size == 0 || holds_no_object(value);
    const auto break_line = [&](int level) {
        out.append("\n").append(2 * static_cast<std::size_t>(level), ' ');
    };
    out += is_array ? '[' : '{';
    for (std::size_t i = 0; i < size; ++i) {
        if (i > 0) out += on_one_line ? ", " : ",";
        if (!on_one_line) break_line(depth + 1);
        if (!is_array) {
            append_json_string(out, (*value.members())[i].key);
            out += ": ";
        }
        append_json(out, is_array ? (*value.items())[i] : (*value.members())[i].value,
                    on_one_line ? -1 : depth + 1);
    }
    if (!on_one_line) break_line(depth);
    out += is_array ? ']' : '}';
}

}  // namespace

std::string format_json(const Json& value) {
    std::string out;
    append_json(out, value, 0);
    out += '\n';
    return out;
}

std::string format_compact_json(const Json& value) {
    std::string out;
    append_json(out, value, -1);
    return out;
}

}  // namespace sim::formats
