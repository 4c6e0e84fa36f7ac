#include "formats/json.hpp"

#include "kernels/math/random.hpp"
#include "support/catch.hpp"

namespace sim::formats {
namespace {

Json json_of(const std::string& text) { return parse_json(text, "a.json"); }

TEST_CASE("JSON values keep their lines") {
    const Json json = json_of("{\n\"a\": 1\n,\"b\": [2,\n3\n],\n/* x\n*/ \"c\":\n{}}");
    CHECK(json.find("a")->line == 2);
    CHECK(json.find("b")->items()->at(0).line == 3);
    CHECK(json.find("b")->items()->at(1).line == 4);
    CHECK(json.find("c")->line == 7);
}

TEST_CASE("JSON may have comments and trailing commas, but not inside strings") {
    CHECK(json_of("[1, \"a\\\",]//\", /* ,] */ {\"b\": 2, // ,\n},]") ==
          Json::array({1, "a\",]//", Json::object({{"b", 2}})}));
    CHECK_THROWS_WITH(json_of("[,]"), test::mentions("a.json:1"));
    CHECK_THROWS_WITH(json_of("[1,,]"), test::mentions("a.json:1"));
}

TEST_CASE("bad JSON is named with its line") {
    CHECK_THROWS_WITH(json_of("{\"a\": 1\n\"b\": 2}"), test::mentions("a.json:2: not valid JSON"));
    CHECK_THROWS_WITH(json_of("{\"x\": [{\"a\": 1,\n\"a\": 2}]}"),
                      test::mentions("a.json:2: x.0.a: this key is repeated"));
    CHECK_THROWS_WITH(json_of("\n[1e999]"), test::mentions("a.json:2"));
    CHECK_THROWS_WITH(json_of(""), test::mentions("a.json:1"));
    CHECK_THROWS_WITH(json_of(std::string(100'000, '[')), test::mentions("nested"));
}

TEST_CASE("what is written as JSON reads back exactly") {
    Random random(1);
    Json numbers = Json::array({0.0, -0.0, 100000, 1e300, 5e-324});
    for (int i = 0; i < 500; ++i)
        numbers.push_back(std::ldexp(random.normal(), static_cast<int>(random.uniform(-80, 80))));
    const Json json =
        Json::object({{"ü \"\\\n\t\x01", numbers}, {"b", Json::array({true, Json(), Json::object()})}});
    CHECK(json_of(format_json(json)) == json);
    CHECK(format_compact_json(json_of(format_json(json))) == format_compact_json(json));
    CHECK(format_compact_json(Json::array({100000, 0.1})) == "[100000, 0.1]");
}

}  // namespace
}  // namespace sim::formats
