#include "formats/text.hpp"

#include "support/catch.hpp"

namespace sim::formats {

using namespace std::string_literals;

TEST_CASE("Every encoding and line end gives the same text") {
    for (const std::string& bytes : {"a,ü€\n"s, "\xEF\xBB\xBF"s + "a,ü€\r\n", "a,\xFC\x80\r"s,
                                     "a,ü\x80\n\x1A"s, "\xFF\xFE"s + "a\0,\0\xFC\0\xAC\x20\r\0\n\0"s,
                                     "a\0,\0\xFC\0\xAC\x20\n\0"s, "\xFE\xFF\0a\0,\0\xFC\x20\xAC\0\n"s}) {
        CHECK(decode_text(bytes, "a.csv") == "a,ü€\n");
    }
    CHECK(decode_text("\xFF\xFE\x3D\xD8\x30\xDC", "a.csv") == "\U0001F430");
    CHECK(decode_text("", "a.csv").empty());
}

TEST_CASE("What is not text is refused by name") {
    CHECK_THROWS_WITH(decode_text("version https://git-lfs.github.com/spec/v1\n", "b.obj"),
                      test::mentions("LFS"));
    CHECK_THROWS_WITH(decode_text("ply\nend_header\n\0\1\2"s, "b.obj"),
                      test::mentions("b.obj:3: this is binary"));
    CHECK_THROWS_WITH(decode_text("PK\3\4", "a.csv"), test::mentions("workbook"));
    CHECK_THROWS_WITH(decode_text("\xFF\xFE\x3D\xD8", "a.csv"), test::mentions("UTF-16"));
}

TEST_CASE("An excerpt is short and ends between characters") {
    CHECK(excerpt("3.o") == "\"3.o\"");
    CHECK(excerpt(std::string(39, 'a') + "üb") == '"' + std::string(39, 'a') + "...\"");
}

}  // namespace sim::formats
