#include "formats/assets/wkt.hpp"

#include "support/catch.hpp"

namespace sim::formats {

TEST_CASE("WKT gives the same polygon however a program spells it") {
    const WktPolygon wanted{{{0, 0}, {4, 0}, {4, 3.5}, {0, 0}}, {{2, 1}, {3, 1}, {3, 2}}};
    const char* text =
        GENERATE("POLYGON ((0 0, 4 0, 4 3.5, 0 0), (2 1, 3 1, 3 2))",
                 "polygon((0 0,+4 0,4e0 3.5,0 0),\n\t(2 1,3 1,3 2))\n",
                 "SRID=25832;MultiPolygon Z (((0 0 9, 4 0 9, 4 3.5 9, 0 0 9), (2 1 9, 3 1 9, 3 2 9)), EMPTY)",
                 "\"PolygonZM ((0 0 9 1, 4 0 9 1, 4 3.5 9 1, 0 0 9 1), (2 1 9 1, 3 1 9 1, 3 2 9 1))\"",
                 "GEOMETRYCOLLECTION (POLYGON EMPTY, POLYGON ((0 0, 4 0, 4 3.5, 0 0), (2 1, 3 1, 3 2)))");
    CHECK(parse_wkt(text, "plan.wkt") == std::vector<WktPolygon>{wanted});
}

TEST_CASE("WKT may hold a polygon on each line") {
    CHECK(parse_wkt("POLYGON ((0 0, 1 0, 1 1))\nPOLYGON ((5 0, 6 0, 6 1))", "plan.wkt").size() == 2);
}

TEST_CASE("broken WKT is refused with its line") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"", "plan.wkt:1: there is no polygon"},
        {"LINESTRING (0 0, 1 1)",
         "plan.wkt:1: expected POLYGON, MULTIPOLYGON or GEOMETRYCOLLECTION, not \"LINESTRING\""},
        {"POLYGON ((0 0,\n1 nan, 2 2))", "plan.wkt:2: expected a number, not \"nan\""},
        {"POLYGON ((0,5 0, 1 0, 1 1))", "plan.wkt:1: expected a number, not \",\""},
        {"POLYGON ((0 0, 4 0\n4 3, 0 3, 0 0))",
         "plan.wkt:2: this corner has 4 numbers, and the first has 2; is a comma missing?"},
        {"POLYGON ((0 0 4 0, 4 3, 0 3, 0 0))",
         "plan.wkt:1: this corner has 2 numbers, and the first has 4; is a comma missing?"},
        {"POLYGON ((0 0, 1 0))", "plan.wkt:1: a ring needs at least three corners"},
        {"POLYGON ((0 0, 1 0, 1 1)", "plan.wkt:1: expected \")\", not the end of the file"},
    }));
    CHECK_THROWS_WITH(parse_wkt(text, "plan.wkt"), message);
}

}  // namespace sim::formats
