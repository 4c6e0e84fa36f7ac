#include <nlohmann/json.hpp>

#include "formats/core/json.hpp"
#include "kernels/math/random.hpp"
#include "render/thinning.hpp"
#include "sample_run.hpp"
#include "support/catch.hpp"

using namespace sim;
using namespace sim::test;

namespace {

// An object's name is also a folder's, so it has no slash. A group's or a path's may end a script.
const std::string markup_name = "<img src=x onerror=alert(1)> {{data}}";
const std::string markup_label = "</script><i id=\"injected\">&amp;";

std::string text_between(const std::string& text, const std::string& before, const std::string& after) {
    const std::size_t start = text.find(before);
    if (start == std::string::npos) return "";
    return text.substr(start + before.size(),
                       text.find(after, start + before.size()) - start - before.size());
}

formats::Json data_of(const std::string& page) {
    return formats::parse_json(text_between(page, "type=\"application/json\">", "</script>"), "page");
}

}  // namespace

TEST_CASE("a page needs no other file, and keeps names as text") {
    Studio studio;
    SampleObject cubes = sample_cubes();
    cubes.name = markup_name;
    write_sample_run(studio.run(), {cubes, sample_ground(), sample_walkers(markup_label)}, 3);
    const std::string page = studio.render("a.html");
    for (const char* unwanted : {"<img", "<link", "<i id", "http:", "https:"})
        CHECK(page.find(unwanted) == std::string::npos);
    const formats::Json data = data_of(page);
    CHECK(data.at("objects").at(0).at("name").get<std::string>() == markup_name);
    CHECK(data.at("frames").dump() == "[0,1,2,3]");
    CHECK(data.at("note").get<std::string>().empty());
}

TEST_CASE("a large run is thinned to the size asked for, and says so") {
    Studio studio;
    write_sample_run(studio.run(), {sample_sheet(48)}, 40);
    const std::string page = studio.render("a.html", {.megabytes = 0.08});
    CHECK((page.size() <= 80'000 && page.size() > 65'000));
    CHECK_THAT(data_of(page).at("note").get<std::string>(),
               mentions("0.08 MB") && mentions("vertices of \"sheet\""));
    CHECK_THAT(studio.notices, mentions("thinned"));
    CHECK(data_of(page).at("frames").back().get<int>() == 40);
    CHECK_THROWS_WITH(studio.render("a.html", {.megabytes = 0.001}), mentions("--max-mb"));
}

TEST_CASE("thinning keeps the same points, with their colours, while others come and go") {
    const auto kept_of = [](std::uint64_t first) {
        render::Part part;
        std::vector<std::uint64_t> ids;
        for (std::uint64_t id = first; id < 1000; ++id) {
            ids.push_back(id);
            part.vertices.push_back({float(id), 0, 0});
        }
        part.colors = part.vertices;
        return render::Thinner(10).thin(part, ids);
    };
    const render::Part all = kept_of(0), later = kept_of(503);
    CHECK(all.vertices.size() == near(100, 3));
    CHECK(all.colors == all.vertices);
    CHECK(std::equal(later.vertices.rbegin(), later.vertices.rend(), all.vertices.rbegin()));
}

TEST_CASE("thinning keeps some of many strands whole, and the ends of each of a few") {
    const auto thinned = [](std::uint32_t vertices_in_strand) {
        render::Part part{.vertices_in_strand = vertices_in_strand, .strand_radius = 0.5F};
        for (int vertex = 0; vertex < 2000; ++vertex) part.vertices.push_back({float(vertex), 0, 0});
        part.colors = part.vertices;
        part = render::Thinner(10).thin(part, {});
        CHECK((part.colors == part.vertices && part.strand_radius == 0.5F));
        return part;
    };
    const render::Part hair = thinned(4), ropes = thinned(1000);
    CHECK(hair.vertices_in_strand == 4);
    CHECK(hair.vertices.size() == near(200, 12));
    for (std::size_t i = 0; i < hair.vertices.size(); ++i)
        CHECK(std::size_t(hair.vertices[i].x) % 4 == i % 4);
    REQUIRE((ropes.vertices_in_strand == 100 && ropes.vertices.size() == 200));
    CHECK((ropes.vertices[99].x == 999 && ropes.vertices[100].x == 1000));
}

TEST_CASE("a page holds the vertices of strands, and no triangles") {
    Studio studio;
    write_sample_run(studio.run(), {sample_strands()}, 1);
    const formats::Json data = data_of(studio.render("a.html"));
    const formats::Json& part = data.at("objects").at(0).at("parts").at(1);
    CHECK(part.at("verticesInStrand") == 5);
    CHECK_FALSE(part.contains("triangles"));
    CHECK(data.at("blobs").at(part.at("vertexColors").get<std::size_t>()).at(2) == 10);
}

TEST_CASE("a sweep without frames still gets its plots") {
    Studio studio;
    studio.write_sweep("seed", false);
    CHECK(data_of(studio.render("a.html")).at("rows").size() == 4);
    CHECK_THAT(studio.notices, mentions("--formats"));
}

TEST_CASE("a sweep's pictures give way to --max-mb before its rows do") {
    Studio studio;
    studio.write_sweep("gravity.1");
    const formats::Json whole = data_of(studio.render("a.html", {.size = render::PictureSize{240, 160}}));
    CHECK(whole.at("pictures").size() == 3);
    CHECK(whole.at("units").at(1) == "m/s²");

    double bytes = 0;
    for (const formats::Json& picture : whole.at("pictures"))
        bytes += double(picture.get<std::string>().size());
    const formats::Json thinned = data_of(
        studio.render("a.html", {.size = render::PictureSize{240, 160}, .megabytes = 1.9e-6 * bytes}));
    CHECK(thinned.at("pictures").size() == 2);
    CHECK(thinned.at("rows").size() == 4);
    CHECK_THAT(studio.notices, mentions("pictures of 2 of the 4 runs"));
}

TEST_CASE("a page holds a million points, and grows past its usual size rather than thin them", "[slow]") {
    constexpr std::size_t count = 1'000'000;
    SampleObject cloud = sample_sparks();
    cloud.mesh = [](int frame) {
        Random random(frame);
        formats::FrameMesh mesh{std::vector<Vec3>(count)};
        const auto place = [&] { return double(random.bits() % 60'000); };
        for (Vec3& vertex : mesh.vertices) vertex = {place(), place(), place()};
        return mesh;
    };
    Studio studio;
    write_sample_run(studio.run(), {cloud}, 3, 1, true, false);
    const std::string page = studio.render("a.html");
    const formats::Json data = data_of(page);
    CHECK(page.size() > 20'000'000);
    CHECK_THAT(studio.notices, mentions("MB; --max-mb thins it"));
    REQUIRE(data.at("frames").size() == 4);
    for (const formats::Json& part : data.at("objects").at(0).at("parts"))
        CHECK(data.at("blobs").at(part.at("vertices").at("steps").get<std::size_t>()).at(2) == count);
}
