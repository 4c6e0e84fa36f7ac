// Reads JSON in two passes. Ours rewrites the spellings that the manual promises, token by token, and leaves
// each on its line. nlohmann/json then parses; its events build the value and the table of lines.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cassert>
#include <optional>

#include "formats/core/errors.hpp"
#include "formats/core/json.hpp"
#include "formats/core/text.hpp"
#include "kernels/core/limits.hpp"

namespace sim::formats {
namespace {

using Marks = std::initializer_list<std::string_view>;

/// Gives the length of the one of `marks` with which `text` starts; 0 if there is none.
std::size_t leading(std::string_view text, Marks marks) {
    for (const std::string_view mark : marks) {
        if (!text.empty() && text[0] == mark[0] && text.starts_with(mark)) return mark.size();
    }
    return 0;
}

/// No blank begins with a letter, a digit or a sign of ASCII, and those are most of any text.
bool begins_plainly(std::string_view text) { return !text.empty() && text[0] >= '+' && text[0] <= '}'; }

std::size_t leading_blank(std::string_view text) {
    if (begins_plainly(text)) return 0;
    return leading(text, {" ", "\n", "\t", "\r", "\f", "\v", "\u00A0", "\u2002", "\u2003", "\u2007", "\u2009",
                          "\u200B", "\u202F", "\u3000", "\uFEFF"});
}
std::size_t leading_double_quote(std::string_view text) { return leading(text, {"\"", "“", "”", "„"}); }
std::size_t leading_single_quote(std::string_view text) { return leading(text, {"'", "‘", "’"}); }

bool ends_a_word(std::string_view text) {
    if (text[0] >= '0' && text[0] <= '9') return false;
    return leading_blank(text) + leading(text, {",", ":", "[", "]", "{", "}", "\"", "//", "/*"}) > 0;
}

/// Takes the digits off the front of `text`.
std::string_view take_digits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

/// Gives none for "007", which may be octal or the end of "1,007".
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

std::string in_quotes(std::string_view word) {
    std::string text = "\"";
    for (const char letter : word) text.append(letter == '\\' ? 2 : 1, letter);
    return text + '"';
}

class JsonTidier {
public:
    JsonTidier(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

    std::string tidy() {
        bool follows_value = false;
        for (skip_blanks(); !rest_.empty(); skip_blanks()) {
            const char first = rest_[0];
            const bool is_mark = std::string_view(",:[]{}").find(first) != rest_.npos;
            if (is_mark) {
                const std::size_t at = strict_.size();
                copy(1);
                skip_blanks();
                if (first == ',' && follows_value && leading(rest_, {"]", "}"}) > 0) strict_[at] = ' ';
            } else if (leading_double_quote(rest_) + leading_single_quote(rest_) > 0) {
                tidy_string();
            } else {
                tidy_word();
            }
            follows_value = !is_mark || first == ']' || first == '}';
        }
        return std::move(strict_ += ' ');  // so that a character follows every number
    }

private:
    [[noreturn]] void fail(const std::string& cause) const {
        throw InputError(file_, 1 + std::ranges::count(strict_, '\n'), "not valid JSON: " + cause);
    }

    void copy(std::size_t count) {
        strict_ += rest_.substr(0, count);
        rest_.remove_prefix(count);
    }

    /// Makes a space of each blank or comment, or the ends of the lines that it spans.
    void skip_blanks() {
        while (true) {
            std::size_t length = leading_blank(rest_);
            if (leading(rest_, {"//", "#"}) > 0) length = std::min(rest_.find('\n'), rest_.size());
            if (rest_.starts_with("/*")) {
                length = rest_.find("*/", 2);
                if (length == rest_.npos) fail("this comment is never closed with */");
                length += 2;
            }
            if (length == 0) return;
            const std::size_t lines = std::ranges::count(rest_.substr(0, length), '\n');
            strict_.append(std::max(lines, std::size_t{1}), lines > 0 ? '\n' : ' ');
            rest_.remove_prefix(length);
        }
    }

    /// A key, or a word that is no literal, becomes a string, which the reader of its key can refuse by name.
    void tidy_word() {
        std::size_t length = 1;
        while (length < rest_.size() && !ends_a_word(rest_.substr(length))) ++length;
        const std::string_view word = rest_.substr(0, length);
        rest_.remove_prefix(length);
        const std::size_t at = strict_.size();
        skip_blanks();
        const auto literal = rest_.starts_with(':') ? std::nullopt : as_strict_literal(word);
        strict_.insert(at, literal ? *literal : in_quotes(word));
    }

    void tidy_string() {
        const bool is_plain = rest_[0] == '"';
        const auto leading_quote =
            leading_double_quote(rest_) > 0 ? leading_double_quote : leading_single_quote;
        rest_.remove_prefix(leading_quote(rest_));
        strict_ += '"';
        while (is_plain ? !rest_.starts_with('"') : leading_quote(rest_) == 0) {
            if (rest_.empty() || rest_[0] == '\n') fail("a string is not closed on its line");
            if (rest_.starts_with("\\'")) {
                rest_.remove_prefix(1);
            } else if (rest_[0] == '\\') {
                if (rest_.substr(1, 1).find_first_of("\"\\/bfnrtu") != 0)
                    fail("a backslash in a string starts an escape; write a path with / instead");
                copy(1);
            } else if (rest_[0] == '"') {
                strict_ += '\\';
            }
            copy(1);
        }
        rest_.remove_prefix(leading_quote(rest_));
        strict_ += '"';
    }

    std::string_view rest_;
    const std::string& file_;
    std::string strict_;
};

/// An iterator that shows how far the parser has read.
struct WatchedCursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    const char** at;

    reference operator*() const { return **at; }
    WatchedCursor& operator++() {
        ++*at;
        return *this;
    }
    bool operator==(const WatchedCursor& other) const { return *at == *other.at; }
};

/// The library's own builder knows no lines, lets a repeated key replace the first, and searches an object
/// for every key that it adds.
class JsonBuilder final : public Json::json_sax_t {
public:
    JsonBuilder(std::string strict, const std::string& file, JsonLines& lines)
        : text_(std::move(strict)), file_(file), root_lines_(lines) {}

    Json parse() {
        const char* end = text_.data() + text_.size();
        Json::sax_parse(WatchedCursor{&cursor_}, WatchedCursor{&end}, this);
        return std::move(root_);
    }

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(std::int64_t value) override { return add(value); }
    bool number_unsigned(std::uint64_t value) override { return add(value); }
    bool number_float(double value, const std::string& /*text*/) override { return add(value); }
    bool string(std::string& value) override { return add(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_array(std::size_t /*size*/) override { return add(Json::array()); }
    bool start_object(std::size_t /*size*/) override { return add(Json::object()); }

    bool key(std::string& key) override {
        accept_until(cursor_);
        member_ = &add_member(*open_.back().json, key);
        open_.back().lines->inside.push_back({line_});
        return true;
    }

    bool end_array() override {
        accept_until(cursor_);
        open_.pop_back();
        return true;
    }

    bool end_object() override {
        refuse_repeated_keys();
        return end_array();
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const Json::exception& error) override {
        const std::string cause = cause_of(error.what());
        throw InputError(file_, line_, "not valid JSON: " + cause);
    }

private:
    /// A list or an object that is not yet closed.
    struct Open {
        Json* json;
        JsonLines* lines;
        int bracket_line;
    };

    void accept_until(const char* end) {
        line_ += static_cast<int>(std::count(accepted_, end, '\n'));
        accepted_ = end;
    }

    bool add(Json value) {
        accept_until(value.is_number() ? cursor_ - 1
                                       : cursor_);  // the parser looks one character past a number
        Open place{&root_, &root_lines_, line_};
        if (member_ != nullptr) {
            place = {std::exchange(member_, nullptr), &open_.back().lines->inside.back(), line_};
        } else if (!open_.empty()) {
            place = {&open_.back().json->emplace_back(),
                     &open_.back().lines->inside.emplace_back(JsonLines{line_}), line_};
        } else {
            root_lines_ = {line_};
        }
        *place.json = std::move(value);
        if (place.json->is_structured()) open_.push_back(place);
        if (open_.size() <= limits::deepest_nesting) return true;
        throw InputError(
            file_, line_,
            "lists and objects are nested more than " + std::to_string(limits::deepest_nesting) + " deep");
    }

    void refuse_repeated_keys() {
        const auto& members = open_.back().json->get_ref<const Json::object_t&>();
        assert(members.size() == open_.back().lines->inside.size());
        keys_.clear();
        for (const auto& [key, value] : members)
            keys_.emplace_back(key, open_.back().lines->inside[keys_.size()].line);
        std::ranges::sort(keys_);
        const auto first = std::ranges::adjacent_find(keys_, {}, &std::pair<std::string_view, int>::first);
        if (first == keys_.end()) return;
        std::string path;
        for (std::size_t level = 0; level + 1 < open_.size(); ++level) {
            const Json& parent = *open_[level].json;
            path +=
                (parent.is_array() ? std::to_string(parent.size() - 1) : std::prev(parent.end()).key()) + '.';
        }
        throw InputError(file_, first[1].second,
                         path + std::string(first->first) + ": this key is repeated; it is also on line " +
                             std::to_string(first->second));
    }

    /// Moves past the blanks, and gives what is left of the text.
    std::string_view next_text() {
        const std::string_view rest(accepted_, text_.data() + text_.size());
        accept_until(accepted_ + std::min(rest.find_first_not_of(" \n"), rest.size()));
        return trim_blanks(rest.substr(accepted_ - rest.data()));
    }

    /// Moves to the token that the parser refused, and says what is wrong in the words of a person who typed
    /// it.
    std::string cause_of(const std::string& message) {
        const bool follows_item = !open_.empty() && member_ == nullptr && !open_.back().json->empty();
        const bool is_separated =
            next_text().starts_with(member_ != nullptr ? ':' : ',') && (follows_item || member_ != nullptr);
        if (is_separated) accept_until(accepted_ + 1);
        const std::string_view rest = next_text();
        const std::size_t bad_token =
            std::min(message.find("invalid string"), message.find("number overflow"));
        if (bad_token != message.npos) return message.substr(bad_token, 200);
        if (open_.empty()) {
            if (root_.is_structured())
                return excerpt(rest) +
                       " comes after the end; is there a } too many before it, or a { too few?";
            if (root_lines_.line == 0 && rest.empty()) return "there is nothing in it";
            if (root_lines_.line > 0) line_ = root_lines_.line;
            return "it should start with {, not " +
                   excerpt(root_.is_string() ? root_.get<std::string>()
                                             : text_.substr(text_.find_first_not_of(" \n")));
        }
        const bool has_keys = open_.back().json->is_object();
        const std::string innermost =
            (has_keys ? "the { of line " : "the [ of line ") + std::to_string(open_.back().bracket_line);
        if (rest.empty()) return "the text ends before " + innermost + " is closed";
        if (member_ != nullptr)
            return (is_separated ? "a value is missing before " : "a colon is missing between a key and ") +
                   excerpt(rest);
        if (!is_separated && (rest[0] == ']' || rest[0] == '}'))
            return rest[0] + (" cannot close " + innermost);
        if (follows_item && !is_separated) {
            return rest[0] == ':' ? "a colon cannot stand inside " + innermost + " after a value"
                                  : "a comma is missing before " + excerpt(rest);
        }
        if (has_keys && rest[0] >= '0' && rest[0] <= '9')
            return "a number cannot hold a comma, as before " +
                   excerpt(rest.substr(0, rest.find_first_of(",} \n"))) + "; write 0.5 or 1000";
        return (has_keys ? "a key is missing before " : "a value is missing before ") + excerpt(rest);
    }

    const std::string text_;
    const std::string& file_;
    const char* cursor_ = text_.data();    ///< the next character that the parser takes
    const char* accepted_ = text_.data();  ///< the end of the last token that it accepted
    int line_ = 1;                         ///< the line of that token
    Json root_;
    JsonLines& root_lines_;
    std::vector<Open> open_;
    Json* member_ = nullptr;  ///< the place for the value of a key that was just read
    std::vector<std::pair<std::string_view, int>> keys_;
};

}  // namespace

Json parse_json(std::string_view text, const std::string& file, JsonLines& lines) {
    lines = {};
    return JsonBuilder(JsonTidier(text, file).tidy(), file, lines).parse();
}

Json parse_json(std::string_view text, const std::string& file) {
    JsonLines lines;
    return parse_json(text, file, lines);
}

}  // namespace sim::formats
