// Text that is read word by word, as that of STL and PLY files is.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"

namespace sim::formats {

class WordReader {
public:
    /// `text` comes from normalize_text.
    WordReader(std::string_view text, const std::string& file, std::size_t first_line = 1)
        : rest_(text), file_(file), line_(first_line) {}

    /// Gives an empty word at the end of the text.
    std::string_view next() {
        const auto* first = std::ranges::find_if_not(rest_, is_blank);
        const auto* last = std::find_if(first, rest_.end(), is_blank);
        if (first != last) line_ += static_cast<std::size_t>(std::count(rest_.begin(), first, '\n'));
        rest_ = {last, rest_.end()};
        return {first, last};
    }

    /// Tells whether the next word is on a later line than the last one.
    bool is_at_line_end() const {
        const auto* word = std::ranges::find_if_not(rest_, is_blank);
        return word != rest_.end() && std::find(rest_.begin(), word, '\n') != word;
    }
    bool is_at_end() const { return std::ranges::all_of(rest_, is_blank); }

    void skip_line() { rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size())); }

    /// Both throw InputError, at the line of the last word.
    [[noreturn]] void fail(const std::string& cause) const { throw InputError(file_, line_, cause); }
    [[noreturn]] void fail_expecting(const std::string& wanted, std::string_view found) const {
        fail(found.empty() ? "the file is cut short: " + wanted + " should follow"
                           : "expected " + wanted + ", not " + excerpt(with_invalid_utf8_marked(found)));
    }

private:
    static bool is_blank(unsigned char letter) { return letter <= ' '; }

    std::string_view rest_;
    const std::string& file_;
    std::size_t line_;
};

}  // namespace sim::formats
