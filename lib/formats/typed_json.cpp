#include "formats/typed_json.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "formats/errors.hpp"
#include "formats/text.hpp"
#include "kernels/core/limits.hpp"

namespace sim::formats {
namespace {

using Marks = std::initializer_list<std::string_view>;

/// The length of the one of `marks` with which `text` starts; 0 if there is none.
std::size_t leading(std::string_view text, Marks marks) {
    for (const std::string_view mark : marks) {
        if (!text.empty() && text[0] == mark[0] && text.starts_with(mark)) return mark.size();
    }
    return 0;
}

std::size_t leading_blank(std::string_view text) {
    return leading(text, {" ", "\n", "\t", "\r", "\f", "\v", "\u00A0", "\u2002", "\u2003", "\u2007", "\u2009",
                          "\u200B", "\u202F", "\u3000", "\uFEFF"});
}
std::size_t leading_double_quote(std::string_view text) { return leading(text, {"\"", "“", "”", "„"}); }
std::size_t leading_single_quote(std::string_view text) { return leading(text, {"'", "‘", "’"}); }

bool ends_a_word(std::string_view text) {
    return leading_blank(text) + leading(text, {",", ":", "[", "]", "{", "}", "\"", "//", "/*"}) > 0;
}

/// Takes the digits off the front of `text`.
std::string_view take_digits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

/// None for "007", which may be octal or the end of "1,007".
std::optional<std::string> as_strict_number(std::string_view word) {
    const auto take = [&](Marks marks) {
        const std::size_t length = leading(word, marks);
        word.remove_prefix(length);
        return length > 0;
    };
    const auto take_sign = [&] { return !take({"+"}) && take({"-", "−", "–"}) ? "-" : ""; };
    std::string number = take_sign();
    const std::string_view whole = take_digits(word), fraction = take({"."}) ? take_digits(word) : "";
    if ((whole.empty() && fraction.empty()) || (whole.size() > 1 && whole[0] == '0')) return std::nullopt;
    number.append(whole.empty() ? "0" : whole).append(fraction.empty() ? "" : ".").append(fraction);
    if (take({"e", "E"})) {
        number.append("e").append(take_sign());
        const std::string_view exponent = take_digits(word);
        if (exponent.empty()) return std::nullopt;
        number += exponent;
    }
    return word.empty() ? std::optional(number) : std::nullopt;
}

std::optional<std::string> as_strict_literal(std::string_view word) {
    if (word == "true" || word == "True" || word == "TRUE") return "true";
    if (word == "false" || word == "False" || word == "FALSE") return "false";
    if (word == "null" || word == "None" || word == "NULL") return "null";
    return as_strict_number(word);
}

class StrictJsonWriter {
public:
    StrictJsonWriter(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

    std::string write() {
        if (!skip_blanks()) fail("there is nothing in it");
        const std::string_view start = rest_;
        const std::size_t first_line = line_;
        write_value();
        if (skip_blanks()) {
            if (start[0] != '{' && start[0] != '[') {
                line_ = first_line;
                fail("it should start with {, not " + excerpt(start));
            }
            fail(excerpt(rest_) + " comes after the end; is there a } too many before it, or a { too few?");
        }
        return std::move(strict_);
    }

private:
    [[noreturn]] void fail(const std::string& cause) const {
        throw InputError(file_, line_, "not valid JSON: " + cause);
    }

    /// Drops characters, all but the ends of lines.
    void skip(std::size_t count) {
        const std::size_t lines = std::ranges::count(rest_.substr(0, count), '\n');
        strict_.append(lines, '\n');
        line_ += lines;
        rest_.remove_prefix(std::min(count, rest_.size()));
    }

    void copy(std::size_t count) {
        strict_ += rest_.substr(0, count);
        rest_.remove_prefix(count);
    }

    /// Comments too. Returns whether anything is left.
    bool skip_blanks() {
        while (true) {
            std::size_t length = leading_blank(rest_);
            if (leading(rest_, {"//", "#"}) > 0) length = rest_.find('\n');
            if (rest_.starts_with("/*")) {
                length = rest_.find("*/", 2);
                if (length == std::string_view::npos) fail("this comment is never closed with */");
                length += 2;
            }
            if (length == 0) return !rest_.empty();
            skip(length);
        }
    }

    /// The next character inside the innermost list or object.
    char next() {
        if (skip_blanks()) return rest_[0];
        fail("the text ends before " + innermost() + " is closed");
    }

    std::string innermost() const {
        return std::string("the ") + open_.back().bracket + " of line " + std::to_string(open_.back().line);
    }

    void write_value() {
        if (rest_[0] == '[' || rest_[0] == '{') return write_items();
        if (write_string()) return;
        const std::string_view word = take_word("a value");
        // Any other word is text, which the reader of its key can refuse by name.
        if (const std::optional<std::string> literal = as_strict_literal(word)) {
            strict_ += *literal;
        } else {
            write_quoted(word);
        }
    }

    void write_items() {
        if (open_.size() == limits::deepest_nesting) {
            throw InputError(file_, line_,
                             "lists and objects are nested more than " +
                                 std::to_string(limits::deepest_nesting) + " deep");
        }
        const bool has_keys = rest_[0] == '{';
        const auto is_at_end = [&] { return next() == ']' || rest_[0] == '}'; };
        open_.push_back({rest_[0], line_});
        copy(1);
        for (bool is_first = true; !is_at_end(); is_first = false) {
            if (!is_first) strict_ += ',';
            if (has_keys) write_key();
            write_value();
            if (is_at_end()) break;
            if (rest_[0] == ':') fail("a colon cannot stand inside " + innermost() + " after a value");
            if (rest_[0] != ',') fail("a comma is missing before " + excerpt(rest_));
            skip(1);
        }
        if (rest_[0] != (has_keys ? '}' : ']')) fail(rest_[0] + (" cannot close " + innermost()));
        copy(1);
        open_.pop_back();
    }

    void write_key() {
        const std::string_view start = rest_;
        if (!write_string()) write_quoted(take_word("a key"));
        const std::string_view key = start.substr(0, start.size() - rest_.size());
        if (next() != ':') {
            if (key[0] >= '0' && key[0] <= '9')
                fail("a number cannot hold a comma, as before " + excerpt(key) + "; write 0.5 or 1000");
            fail("a colon is missing between a key and " + excerpt(rest_));
        }
        copy(1);
        next();
    }

    std::string_view take_word(std::string_view wanted) {
        std::size_t length = 0;
        while (length < rest_.size() && !ends_a_word(rest_.substr(length))) ++length;
        if (length == 0) fail(std::string(wanted) + " is missing before " + excerpt(rest_));
        const std::string_view word = rest_.substr(0, length);
        rest_.remove_prefix(length);
        return word;
    }

    void write_quoted(std::string_view word) {
        strict_ += '"';
        for (const char letter : word) strict_.append(letter == '\\' ? 2 : 1, letter);
        strict_ += '"';
    }

    /// Returns false if no string starts here.
    bool write_string() {
        const bool is_plain = rest_[0] == '"';
        const auto leading_quote =
            leading_double_quote(rest_) > 0 ? leading_double_quote : leading_single_quote;
        if (leading_quote(rest_) == 0) return false;
        skip(leading_quote(rest_));
        strict_ += '"';
        while (is_plain ? !rest_.starts_with('"') : leading_quote(rest_) == 0) {
            if (rest_.empty() || rest_[0] == '\n') fail("a string is not closed on its line");
            if (rest_.starts_with("\\'")) {
                skip(1);
            } else if (rest_[0] == '\\') {
                if (rest_.substr(1, 1).find_first_of("\"\\/bfnrtu") != 0)
                    fail("a backslash in a string starts an escape; write a path with / instead");
                copy(1);
            } else if (rest_[0] == '"') {
                strict_ += '\\';
            }
            copy(1);
        }
        skip(leading_quote(rest_));
        strict_ += '"';
        return true;
    }

    struct Opening {
        char bracket;
        std::size_t line;
    };

    std::string_view rest_;
    const std::string& file_;
    std::size_t line_ = 1;
    std::vector<Opening> open_;
    std::string strict_;
};

}  // namespace

std::string to_strict_json(std::string_view text, const std::string& file) {
    return StrictJsonWriter(text, file).write();
}

}  // namespace sim::formats
