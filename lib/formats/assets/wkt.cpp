#include "formats/assets/wkt.hpp"

#include <algorithm>

#include "formats/errors.hpp"
#include "formats/number_text.hpp"
#include "formats/text.hpp"

namespace sim::formats {
namespace {

class WktReader {
public:
    WktReader(std::string_view text, const std::string& file) : text_(text), file_(file) {}

    std::vector<WktPolygon> read() {
        while (!peek().empty()) {
            const bool is_quoted = accept("\"");  // as a cell of a table, or a string of a program
            if (accept("SRID")) {
                expect("=");
                number();
                expect(";");
            }
            geometry(0);
            if (is_quoted) expect("\"");
        }
        if (polygons_.empty()) fail("there is no polygon");
        return std::move(polygons_);
    }

private:
    void geometry(int depth) {
        constexpr int deepest = 32;
        if (depth > deepest) fail("collections are nested too deeply");
        const auto accept_kind = [&](const std::string& kind) {
            // QGIS and PostGIS join the letters of further axes to the kind: PolygonZ.
            if (accept(kind + 'Z') || accept(kind + 'M') || accept(kind + "ZM")) return true;
            if (!accept(kind)) return false;
            for (const char* axes : {"Z", "M", "ZM"}) accept(axes);
            return true;
        };
        if (accept_kind("POLYGON")) return polygon();
        if (accept_kind("MULTIPOLYGON")) return list([&] { polygon(); });
        if (accept_kind("GEOMETRYCOLLECTION")) return list([&] { geometry(depth + 1); });
        fail_expecting("POLYGON, MULTIPOLYGON or GEOMETRYCOLLECTION");
    }

    void polygon() {
        WktPolygon rings;
        int numbers_in_each = 0;
        list([&] {
            rings.emplace_back();
            list([&] { rings.back().push_back(point(numbers_in_each)); });
            if (rings.back().size() < 3) fail("a ring needs at least three corners");
        });
        if (!rings.empty()) polygons_.push_back(std::move(rings));
    }

    /// All corners of a polygon have as many numbers as its first, or a lost comma would hide a corner.
    Vec2 point(int& numbers_in_each) {
        constexpr int most_numbers = 4;
        const Vec2 place{number(), number()};
        int count = 2;
        for (; count < most_numbers && peek() != "," && peek() != ")"; ++count) number();
        if (numbers_in_each == 0) numbers_in_each = count;
        if (count != numbers_in_each) {
            fail("this corner has " + std::to_string(count) + " numbers, and the first has " +
                 std::to_string(numbers_in_each) + "; is a comma missing?");
        }
        return place;
    }

    template <class ReadItem>
    void list(const ReadItem& read_item) {
        if (accept("EMPTY")) return;
        expect("(");
        do {
            read_item();
        } while (accept(","));
        expect(")");
    }

    double number() {
        const std::string_view token = peek();
        const std::optional<double> value = parse_number(token, false);
        if (!value) fail_expecting("a number");
        place_ += token.size();
        return *value;
    }

    /// Gives the next word, number or sign, which is empty at the end.
    std::string_view peek() {
        place_ = min(text_.find_first_not_of(" \t\r\n", place_), text_.size());
        const std::size_t end = text_.find_first_of(" \t\r\n(),=;\"", place_);
        return text_.substr(place_, end == place_ ? 1 : end - place_);
    }

    bool accept(std::string_view capitals) {
        const auto capital = [](char letter) {
            return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
        };
        if (!std::ranges::equal(peek(), capitals, {}, capital)) return false;
        place_ += capitals.size();
        return true;
    }

    void expect(std::string_view sign) {
        if (!accept(sign)) fail_expecting(excerpt(sign));
    }

    [[noreturn]] void fail_expecting(const std::string& wanted) {
        fail("expected " + wanted + ", not " + (peek().empty() ? "the end of the file" : excerpt(peek())));
    }

    [[noreturn]] void fail(const std::string& cause) const {
        throw InputError(file_, 1 + std::ranges::count(text_.substr(0, place_), '\n'), cause);
    }

    std::string_view text_;
    const std::string& file_;
    std::size_t place_ = 0;
    std::vector<WktPolygon> polygons_;
};

}  // namespace

std::vector<WktPolygon> parse_wkt(std::string_view text, const std::string& file) {
    return WktReader(text, file).read();
}

std::string format_wkt(std::span<const std::vector<Vec2>> polygons) {
    std::vector<std::string> members;
    for (const std::vector<Vec2>& polygon : polygons) {
        std::vector<std::string> ring(polygon.size());
        for (std::size_t i = 0; i < ring.size(); ++i)
            ring[i] = number_text(polygon[i].x) + ' ' + number_text(polygon[i].y);
        if (!ring.empty() && ring.back() != ring.front()) ring.push_back(ring.front());
        members.push_back("POLYGON ((" + listed(ring) + "))");
    }
    return "GEOMETRYCOLLECTION (" + listed(members) + ')';
}

}  // namespace sim::formats
