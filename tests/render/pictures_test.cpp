#include <gif_lib.h>

#include <algorithm>

#include "formats/core/text.hpp"
#include "formats/file.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/parallel/parallel.hpp"
#include "render/lettering.hpp"
#include "render/pictures.hpp"
#include "sample_run.hpp"
#include "support/catch.hpp"

using namespace sim;
using namespace sim::render;
using namespace sim::test;

namespace {

RenderOptions small_picture(std::optional<int> at = std::nullopt) {
    return {.at = at, .size = PictureSize{96, 64}, .labels = false};
}

bool is_blue(const formats::Pixel& pixel) { return pixel[2] > pixel[0] + 60; }
bool is_orange(const formats::Pixel& pixel) { return pixel[0] > pixel[2] + 60; }

/// The middle of the pixels of a colour; NaN if there are none.
Vec2 middle_of(const formats::Image& image, bool (*is_color)(const formats::Pixel&)) {
    Vec2 sum;
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x)
            sum += Vec2{x + 0.5, y + 0.5} * double(is_color(image.at(x, y)));
    }
    return sum / double(std::ranges::count_if(image.pixels, is_color));
}

}  // namespace

TEST_CASE("the camera frames the whole motion and holds still") {
    Studio studio;
    write_sample_run(studio.run(), {sample_cubes(), sample_ground()}, 20, 10);
    RenderOptions options = small_picture(0);
    options.azimuth = 0;
    const Vec2 first = middle_of(decode_png(studio.render("a.png", options)), is_blue);
    options.at = RenderOptions::last_frame;
    const Vec2 last = middle_of(decode_png(studio.render("a.png", options)), is_blue);
    CHECK((first.x > 5 && first.x < 30));
    CHECK((last.x > 66 && last.x < 91));
    CHECK(last.y == near(first.y, 4));

    RenderOptions both = small_picture();
    both.azimuth = 0;
    both.overlay = true;
    const formats::Image overlay = decode_png(studio.render("a.png", both));
    for (const Vec2& place : {first, last})
        CHECK(overlay.at(int(place.x), int(place.y))[2] > overlay.at(int(place.x), int(place.y))[0] + 15);

    options.look_at = cube_pose(0, 20).to_world({0.25, 0.25, 0.25});
    CHECK(distance(middle_of(decode_png(studio.render("a.png", options)), is_blue), Vec2{48, 32}) < 1.5);
}

TEST_CASE("a sheet is the same on any number of threads, and poses draw what OBJ files do", "[slow]") {
    Studio studio, without_tables;
    const std::vector objects{sample_cubes(), sample_ground(), sample_sheet(), sample_sparks()};
    write_sample_run(studio.run(), objects, 2);
    write_sample_run(without_tables.run(), objects, 2, 1, true, false);
    std::string one, three;
    with_threads(1, [&] { one = studio.render("a.png", small_picture()); });
    with_threads(3, [&] { three = studio.render("a.png", small_picture()); });
    CHECK((one == three));
    const formats::Image sheet = decode_png(one),
                         other = decode_png(without_tables.render("a.png", small_picture()));
    CHECK(sheet.width == 3 * 96 + 2 * 6);
    CHECK(distance(middle_of(sheet, is_blue), middle_of(other, is_blue)) < 0.2);
}

TEST_CASE("a crowd is seen from above with y up, in the colours of its groups") {
    Studio studio;
    write_sample_run(studio.run(), {sample_walkers()}, 4);
    const formats::Image image = decode_png(studio.render("a.png", small_picture(4)));
    const double metre = 0.86 * 96 / 6;
    CHECK(distance(middle_of(image, is_orange), Vec2{48 - metre, 32}) < 1.5);
    CHECK(distance(middle_of(image, is_blue), Vec2{48 - metre, 32 - metre}) < 1.5);
}

TEST_CASE("storeys lie side by side, each with its landing and stairs, or stand apart") {
    const formats::FloorPlan plan = sample_building().presentation.floor_plan;
    const PlanLayout spread_out(plan, {}), stack(plan, {.storeys = Storeys::stacked}),
        top(plan, {.level = "1"});
    const Vec3 below{5, 0, -1}, on_stair{7, 2.9, -3}, above{5, 3, -1};
    CHECK((spread_out.placed(below) == below && spread_out.placed(on_stair) == on_stair));
    const Vec3 shift = spread_out.placed(above) - below;
    CHECK((shift.y == 0 && (shift.x > 12 || shift.z < -4)));
    CHECK(spread_out.labels().front().text == "0, landing");
    CHECK((stack.placed(above).x == 5 && stack.placed(above).y >= 3));
    CHECK((top.shows(3) && !top.shows(2.9) && top.placed(above) == above));
    CHECK_THROWS_WITH(PlanLayout(plan, {.level = "attic"}),
                      mentions("no level \"attic\"; it has 0, 1, landing"));
}

TEST_CASE("one storey is drawn with its own people, paths and map") {
    Studio studio;
    write_sample_run(studio.run(), {sample_building()}, 2);
    RenderOptions options = small_picture(0);
    options.level = "1";
    const auto drawn = [&] { return decode_png(studio.render("a.png", options)); };
    const auto is_person = [](const formats::Pixel& pixel) { return is_orange(pixel) && pixel[0] > 205; };
    const double metre = 0.86 * 96 / 6;
    CHECK(distance(middle_of(drawn(), is_person), Vec2{48 - 2 * metre, 32 - metre}) < 2);
    CHECK(std::ranges::none_of(drawn().pixels, is_blue));

    options.at.reset();
    options.study = Study::paths;
    const auto warmth_at = [&](int x, int y) { return drawn().at(x, y)[0] - drawn().at(x, y)[2]; };
    CHECK(warmth_at(int(48 - metre), int(32 - metre)) > 40);
    CHECK(warmth_at(int(48 + metre), int(32 - metre)) < 15);

    // The high end of the scale is purple, and the two columns have it in different cells.
    const auto is_purple = [](const formats::Pixel& pixel) { return pixel[2] > pixel[1] + 30; };
    for (const auto& [study, place] :
         {std::pair{Study::max_density, Vec2{-2, 1}}, {Study::density, Vec2{0, -1}}}) {
        options.study = study;
        CHECK(distance(middle_of(drawn(), is_purple), Vec2{48, 32} + place * metre) < 1.5);
    }
    options.color = "speed";
    CHECK_THROWS_WITH(drawn(), mentions("--show paths only"));
}

TEST_CASE("the people left are plotted with their range over seeds, until a run stops with some inside") {
    Studio studio;
    const formats::SweepFolder sweep(studio.run());
    const auto plotted = [&](const std::string& slow_end) {
        for (const int seed : {0, 1}) {
            write_sample_run(sweep.run(seed).root(), {sample_walkers()}, 1, 1, false, false);
            formats::write_file(sweep.run(seed).statistics_file("people"),
                                "frame,time,active\n0,0,8\n" + (seed == 0 ? "1,0.1,0\n" : slow_end));
        }
        formats::write_file(sweep.results_file(), "run,seed,status,digest\n0,0,complete,\n1,1,complete,\n");
        return decode_png(studio.render(
            "a.png", {.size = PictureSize{400, 300}, .labels = false, .study = Study::people_left}));
    };
    // In the second tenth of a second, one run has 8 people and the other none.
    const formats::Image image = plotted("1,0.1,8\n2,0.2,0\n");
    const auto blueness = [&](int x, int y) { return image.at(x, y)[2] - image.at(x, y)[0]; };
    const int top = 47, bottom = 248;
    CHECK((blueness(150, top) > 100 && blueness(150, top + 50) < 15));
    CHECK(blueness(300, (top + bottom) / 2) > 100);
    CHECK((blueness(300, top + 9) > 25 && blueness(300, bottom - 9) > 25 && blueness(300, top - 5) < 15));
    CHECK(plotted("1,0.1,8\n").at(370, bottom - 1) != image.at(370, bottom - 1));
}

TEST_CASE("colours follow a column over the range of the whole run") {
    Studio studio;
    write_sample_run(studio.run(), {sample_sheet()}, 1);
    const Recording recording(studio.run());
    RenderOptions options{.color = "speed"};
    const FrameSelection selection(recording, options);
    const Stage stage({&selection, 1}, options);
    const ValueRange range = stage.coloring().legend().range.value_or(ValueRange{});
    CHECK((range.low == 0 && range.high == 2.5));
    const Part sheet = stage.parts(selection, 0).front();
    CHECK(sheet.color(0, 0) == ramp_color(1));
    CHECK(sheet.color(0, 1) == ramp_color(0.5));

    options.color = "sped";
    CHECK_THROWS_WITH(studio.render("a.png", options), mentions("no object has a column \"sped\""));
}

TEST_CASE("scenery that would hide the motion is drawn as glass") {
    const Mesh box = tessellate({Box{{3, 3, 3}}});
    SampleObject crate = sample_ground();
    crate.name = "crate";
    crate.presentation.endless = false;
    crate.mesh = [&](int) { return formats::FrameMesh{box.vertices, std::make_shared<const Faces>(box)}; };
    Studio studio;
    write_sample_run(studio.run(), {crate, sample_cubes()}, 1);
    CHECK(std::ranges::any_of(decode_png(studio.render("a.png", small_picture(0))).pixels, is_blue));
    CHECK_THAT(studio.notices, mentions("\"crate\" would hide"));
}

TEST_CASE("a film keeps real time and shows what the series does") {
    Studio studio;
    write_sample_run(studio.run(), {sample_cubes(), sample_sparks()}, 6, 2);
    RenderOptions options = small_picture();
    options.labels = true;
    options.color = "vx";
    studio.render("a.gif", options);
    studio.render("series/f%03d.png", options);

    const auto close = [](GifFileType* file) { DGifCloseFile(file, nullptr); };
    const std::unique_ptr<GifFileType, decltype(close)> film(
        DGifOpenFileName((studio.path() / "a.gif").c_str(), nullptr), close);
    REQUIRE((film && DGifSlurp(film.get()) == GIF_OK));
    REQUIRE(film->ImageCount == 4);
    formats::Image shown(film->SWidth, film->SHeight);
    for (int i = 0; i < film->ImageCount; ++i) {
        GraphicsControlBlock control;
        DGifSavedExtensionToGCB(film.get(), i, &control);
        if (i < 3) CHECK(control.DelayTime == 20);
        const GifImageDesc& place = film->SavedImages[i].ImageDesc;
        for (int k = 0; k < place.Width * place.Height; ++k) {
            const int index = film->SavedImages[i].RasterBits[k];
            const GifColorType& color = film->SColorMap->Colors[index];
            if (index != control.TransparentColor)
                shown.at(place.Left + k % place.Width, place.Top + k / place.Width) = {color.Red, color.Green,
                                                                                       color.Blue};
        }
        const formats::Image exact =
            decode_png(formats::read_file(studio.path() / ("series/f00" + std::to_string(i) + ".png")));
        int worst = 0;
        for (std::size_t k = 0; k < exact.pixels.size(); ++k)
            worst = max(worst, abs(exact.pixels[k][1] - shown.pixels.at(k)[1]));
        CHECK(worst < 20);
    }
}

TEST_CASE("a sweep gives a panel for each run that did not fail") {
    Studio studio;
    studio.write_sweep("objects.cubes.a rather long name for a parameter");
    CHECK(decode_png(studio.render("a.png", {.size = PictureSize{96, 64}})).width == 3 * 96 + 2 * 6);
    CHECK_THAT(studio.notices, mentions("000003: failed"));
    CHECK_THROWS_WITH(studio.render("a.gif"), mentions("name one run"));
}

TEST_CASE("a sweep over two paths is laid out as their grid") {
    Studio studio;
    const formats::SweepFolder sweep(studio.run());
    const bool has_labels = GENERATE(false, true);
    std::string results = has_labels ? "run,a,b,label,status,digest\n" : "run,a,b,status,digest\n";
    for (int run = 0; run < 6; ++run) {
        write_sample_run(sweep.run(run).root(), {sample_sparks()}, 1);
        results += std::to_string(run) +
                   (run < 2   ? ",1,"
                    : run < 4 ? ",2,"
                              : ",3,") +
                   "xy"[run % 2] + (has_labels ? ",case " + std::to_string(run / 2) : "") + ",complete,0\n";
    }
    formats::write_file(sweep.results_file(), results);
    const formats::Image sheet = decode_png(studio.render("a.png", {.size = PictureSize{32, 20}}));
    CHECK((sheet.width == 2 * 32 + 6 && sheet.height == 3 * 20 + 2 * 6));
}

TEST_CASE("a long line keeps its two ends, in whole letters, and fits") {
    const std::string line = "Ölfass " + std::string(100'000, 'm') + " число = 12";
    for (const float width : {250.F, 257.F, 400.F}) {
        const std::string shown = shortened_to(line, width, 13);
        CHECK((shown.starts_with("Ölfass") && shown.ends_with("= 12")));
        CHECK(text_width(shown, 13) == Approx(width - 10).margin(10));
    }
    for (float width = 0; width < 200; width += 3)
        CHECK(formats::find_invalid_utf8(shortened_to(line, width, 13)) == std::string::npos);
    CHECK(shortened_to("a = 1", 100, 13) == "a = 1");
}

TEST_CASE("an object keeps its colour when another is hidden, and a lone group takes its object's") {
    Studio studio;
    write_sample_run(studio.run(), {sample_cubes(), sample_walkers("a")}, 1);
    RenderOptions options = small_picture(0);
    options.hidden = {"cubes"};
    const formats::Image image = decode_png(studio.render("a.png", options));
    CHECK(std::ranges::any_of(image.pixels, is_orange));
    CHECK(std::ranges::none_of(image.pixels, is_blue));
}

TEST_CASE("what cannot be drawn is named, and nothing is written") {
    Studio studio;
    CHECK_THROWS_WITH(studio.render("a.png"), mentions("is not a run folder"));
    write_sample_run(studio.run(), {sample_cubes()}, 4, 2, false);
    CHECK_THROWS_WITH(studio.render("a.png"), mentions("--formats obj"));
    write_sample_run(studio.run(), {sample_cubes()}, 4, 2);
    CHECK_THROWS_WITH(studio.render("a.jpg"), mentions(".png, .gif, .html"));
    CHECK_THROWS_WITH(studio.render("a.png", {.at = 3}), mentions("--every 1"));
    CHECK_THROWS_WITH(studio.render("a.png", {.at = 5}), mentions("from 0 to 4"));
    CHECK_THROWS_WITH(studio.render("a.gif", {.at = 2}), mentions("--from"));
    CHECK_THROWS_WITH(studio.render("a.png", {.speed = 2}), mentions("--speed is for"));
    CHECK_THROWS_WITH(studio.render("a.gif", {.megabytes = 2}), mentions("--max-mb is for"));
    CHECK_THROWS_WITH(studio.render("a.html", small_picture()), mentions("--size is for"));
    CHECK_THROWS_WITH(studio.render("a.png", {.from = 5}), mentions("leave no frame"));
    CHECK_THROWS_WITH(studio.render("a.png", {.hidden = {"cube"}}), mentions("it has cubes"));
    CHECK_THROWS_WITH(studio.render("a.png", {.hidden = {"cubes"}}), mentions("no object to show"));
    CHECK_THROWS_WITH(studio.render("a.png", {.size = PictureSize{8192, 8192}}), mentions("--size"));
    CHECK_THROWS_AS(studio.render("run/manifest.json/a.png", small_picture(0)), OutputError);
    formats::write_file(studio.run() / "frames/cubes/cubes_000004.csv",
                        "frame,time,id,x,y,z,qw,qx,qy,qz\n4,0.4,0,nan,0,0,1,0,0,0\n");
    CHECK_THROWS_WITH(studio.render("a.png"), mentions("frame 4"));
    CHECK_FALSE(formats::is_present(studio.path() / "a.png"));
}

TEST_CASE("a strand has its true width, a hair has that of a pixel, and neither has gaps") {
    const double radius = GENERATE(0.05, 4e-5);
    SampleObject strand = sample_strands(1, 31, radius);
    strand.mesh = [wavy = strand.mesh](int frame) {
        formats::FrameMesh mesh = wavy(frame);
        for (Vec3& vertex : mesh.vertices) vertex.y = 0.1 * vertex.x;
        return mesh;
    };
    Studio studio;
    write_sample_run(studio.run(), {strand}, 0, 1, true, false);
    RenderOptions options = small_picture(0);
    options.azimuth = options.elevation = options.field_of_view = 0;
    const formats::Image image = decode_png(studio.render("a.png", options));
    // The strand and its ends take 86% of the picture's width.
    const double width = max(2 * radius * 0.86 * 96 / (1 + 2 * radius), 1.0);
    for (int x = 12; x < 84; ++x) {
        int rows = 0;
        for (int y = 0; y < image.height; ++y) rows += int(image.at(x, y)[2] > image.at(x, y)[0] + 15);
        CHECK((rows >= int(width) && rows <= width + 2));
    }
}

TEST_CASE("strands take the colours of a column, cast a shadow, and are the same on any number of threads") {
    Studio studio;
    write_sample_run(studio.run(), {sample_strands(3, 9, 0.05)}, 0);
    RenderOptions options = small_picture(0);
    options.azimuth = 0;
    options.color = "tension";
    std::string one, three;
    with_threads(1, [&] { one = studio.render("a.png", options); });
    with_threads(3, [&] { three = studio.render("a.png", options); });
    CHECK((one == three));
    const formats::Image image = decode_png(one);
    CHECK(middle_of(image, is_blue).x + 20 < middle_of(image, is_orange).x);
    const auto is_shadow = [](const formats::Pixel& pixel) {
        return pixel[0] < 200 && pixel[0] > 120 && abs(pixel[2] - pixel[0]) < 15;
    };
    CHECK(std::ranges::count_if(image.pixels, is_shadow) > 50);
}
