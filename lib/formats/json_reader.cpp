// Reads JSON with nlohmann/json's event parser, which lets us keep lines and refuse repeated keys.
#include <nlohmann/json.hpp>

#include <algorithm>

#include "formats/errors.hpp"
#include "formats/json.hpp"
#include "formats/typed_json.hpp"

namespace sim::formats {
namespace {

/// Counts lines as the parser takes characters. It looks one character past a number, which may be a line's
/// end, so a line counts only once something on it has been taken.
struct LineCounter {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    const char* at;
    int* line;
    bool line_ended = false;

    reference operator*() const { return *at; }
    LineCounter& operator++() {
        if (line_ended) ++*line;
        line_ended = *at++ == '\n';
        return *this;
    }
    bool operator==(const LineCounter& other) const { return at == other.at; }
};

class JsonBuilder final : public nlohmann::json::json_sax_t {
public:
    explicit JsonBuilder(const std::string& file) : file_(file) {}

    Json parse(const std::string& text) {
        nlohmann::json::sax_parse(LineCounter{text.data(), &line_},
                                  LineCounter{text.data() + text.size(), &line_}, this,
                                  nlohmann::json::input_format_t::json);
        return std::move(root_);
    }

    bool null() override { return add({}); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(std::int64_t value) override { return add(value); }
    bool number_unsigned(std::uint64_t value) override { return add(value); }
    bool number_float(double value, const std::string& /*text*/) override { return add(value); }
    bool string(std::string& value) override { return add(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_array(std::size_t /*size*/) override { return add(Json::array()); }
    bool start_object(std::size_t /*size*/) override { return add(Json::object()); }

    bool key(std::string& key) override {
        Json::Object& members = *open_.back()->members();
        members.push_back({std::move(key), {}});
        members.back().value.line = line_;
        return true;
    }

    bool end_array() override {
        open_.pop_back();
        return true;
    }

    bool end_object() override {
        refuse_repeated_keys(*open_.back()->members());
        open_.pop_back();
        return true;
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const nlohmann::json::exception& error) override {
        // "[json.exception...] parse error at line 1, column 2: syntax error while parsing value - cause"
        const std::string message = error.what();
        const std::size_t dash = message.find(" - ");
        const std::string cause =
            dash != std::string::npos ? message.substr(dash + 3) : message.substr(message.find("] ") + 2);
        throw InputError(file_, line_, "not valid JSON: " + cause.substr(0, 200));
    }

private:
    bool add(Json value) {
        Json* place = &root_;
        value.line = line_;
        if (!open_.empty() && open_.back()->items() != nullptr) {
            place = &open_.back()->items()->emplace_back();
        } else if (!open_.empty()) {
            place = &open_.back()->members()->back().value;
            value.line = place->line;
        }
        *place = std::move(value);
        if (place->items() != nullptr || place->members() != nullptr) open_.push_back(place);
        return true;
    }

    void refuse_repeated_keys(const Json::Object& members) {
        keys_.clear();
        for (const auto& [key, value] : members) keys_.emplace_back(key, value.line);
        std::ranges::sort(keys_);
        const auto first = std::ranges::adjacent_find(keys_, {}, &std::pair<std::string_view, int>::first);
        if (first == keys_.end()) return;
        throw InputError(file_, first[1].second,
                         open_path() + std::string(first->first) +
                             ": this key is repeated; it is also on line " + std::to_string(first->second));
    }

    std::string open_path() const {
        std::string path;
        for (std::size_t level = 0; level + 1 < open_.size(); ++level) {
            const Json& parent = *open_[level];
            path += parent.items() != nullptr ? std::to_string(parent.items()->size() - 1)
                                              : parent.members()->back().key;
            path += '.';
        }
        return path;
    }

    const std::string& file_;
    int line_ = 1;
    Json root_;
    std::vector<Json*> open_;
    std::vector<std::pair<std::string_view, int>> keys_;
};

}  // namespace

Json parse_json(std::string_view text, const std::string& file) {
    return JsonBuilder(file).parse(to_strict_json(text, file));
}

}  // namespace sim::formats
