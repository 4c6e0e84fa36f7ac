#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "kernels/morph/image/image_morph.hpp"
#include "support/one_result.hpp"

namespace sim::morph {
namespace {

template <class Color>
std::shared_ptr<const Bitmap> painted(int width, int height, const Color& color) {
    Bitmap bitmap(width, height);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) bitmap.at(x, y) = color(x, y);
    }
    return std::make_shared<const Bitmap>(std::move(bitmap));
}

std::shared_ptr<const Bitmap> noise(int width, int height, Random random) {
    return painted(width, height, [&](int, int) {
        const auto byte = [&] { return std::uint8_t(1 + random.bits() % 255); };
        return Rgba{byte(), byte(), byte(), byte()};
    });
}

std::vector<LinePair> random_pairs(Random& random, int count) {
    const auto place = [&] { return Vec2{random.uniform(0, 60), random.uniform(0, 40)}; };
    std::vector<LinePair> pairs(count);
    for (LinePair& pair : pairs) pair = {{place(), place()}, {place(), place()}};
    return pairs;
}

/// As the paper has it, in double precision.
Vec2 source_by_the_paper(const LineSettings& settings, double blend, const Vec2& x, bool in_second) {
    Vec2 sum;
    double total = 0;
    for (const LinePair& pair : settings.pairs) {
        const Vec2 p = mix(pair.from[0], pair.to[0], blend), q = mix(pair.from[1], pair.to[1], blend);
        const auto [ps, qs] = in_second ? pair.to : pair.from;
        const double u = dot(x - p, q - p) / squared_length(q - p),
                     v = dot(x - p, perpendicular(q - p)) / length(q - p);
        const double apart = u < 0 ? distance(x, p) : u > 1 ? distance(x, q) : abs(v);
        const double weight = math::pow(
            math::pow(length(q - p), settings.length_weight) / (settings.softness + apart), settings.falloff);
        sum += (ps + (qs - ps) * u + perpendicular(qs - ps) * v / length(qs - ps)) * weight;
        total += weight;
    }
    return sum / total;
}

Vec2 source_in(const WarpBand& band, int x, int row, int picture) {
    return {x + 0.5 + band.line(row, 2 * picture)[x],
            band.first_row + row + 0.5 + band.line(row, 2 * picture + 1)[x]};
}

template <class Map>
ControlGrid mapped_grid(const std::vector<double>& xs, const std::vector<double>& ys, const Map& map) {
    ControlGrid grid;
    for (const double y : ys) {
        grid.emplace_back();
        for (const double x : xs) grid.back().push_back(map(Vec2{x, y}));
    }
    return grid;
}

Vec2 unmoved(const Vec2& place) { return place; }

}  // namespace

TEST_CASE("the warp by lines is that of Beier and Neely") {
    Random random(1);
    const LineSettings settings{random_pairs(random, 5), GENERATE(0.1, 3.0),
                                GENERATE(0.0, 1.0, 1.375, 2.0, 4.0), random.uniform()};
    WarpBand band(60, 7, 20);
    LineWarp(settings, 0.3).fill(band);
    double worst = 0;
    for (int pixel = 0; pixel < 60 * 20; pixel += 7) {
        const int x = pixel % 60, row = pixel / 60;
        for (const int picture : {0, 1}) {
            const Vec2 wanted = source_by_the_paper(settings, 0.3, {x + 0.5, 7.5 + row}, picture == 1);
            worst = max(worst, distance(source_in(band, x, row, picture), wanted));
        }
    }
    CHECK(worst < 2e-3);
}

TEST_CASE("a line that turns half round takes the picture through a quarter turn, pixel for pixel") {
    const auto from = noise(21, 21, Random(2));
    const auto to = painted(21, 21, [&](int x, int y) { return from->at(20 - x, 20 - y); });
    const auto quarter = painted(21, 21, [&](int x, int y) { return from->at(y, 20 - x); });
    LineSettings lines{.pairs = {{{Vec2{0, 10.5}, {21, 10.5}}, {Vec2{21, 10.5}, {0, 10.5}}}}};
    CHECK(ImageMorph(from, to, lines).at(0.5, 0.5).width == 21);  // through a point, without harm
    lines.motion = LineMotion::turning;
    CHECK(ImageMorph(from, to, lines).at(0.5, 0.5) == *quarter);
}

TEST_CASE("the ends are the images themselves, and are approached smoothly") {
    Random random(3);
    const auto from = noise(61, 43, Random(4)), to = noise(61, 43, Random(5));
    const ControlGrid grid = mapped_grid({0, 20, 61}, {0, 43}, unmoved);
    for (const ImageMethod& method :
         {ImageMethod(LineSettings{random_pairs(random, 4)}),
          ImageMethod(GridSettings{grid, mapped_grid({0, 40, 61}, {0, 43}, unmoved)})}) {
        const ImageMorph morph(from, to, method);
        CHECK((morph.at(0, 0) == *from && morph.at(1e-9, 0) == *from));
        CHECK((morph.at(1, 1) == *to && morph.at(1 - 1e-9, 1) == *to));
        test::check_one_result([&] { return morph.at(0.4, 0.6); });
    }
}

TEST_CASE("a dissolve weighs colours by their alpha, so a clear pixel lends none") {
    const auto plain = [](Rgba color) { return painted(3, 2, [&](int, int) { return color; }); };
    const auto dissolved = [&](Rgba a, Rgba b) {
        return ImageMorph(plain(a), plain(b), {}).at(0.25, 0.25).at(2, 1);
    };
    CHECK(dissolved({0, 100, 200, 255}, {200, 100, 0, 255}) == Rgba{50, 100, 150, 255});
    CHECK(dissolved({255, 0, 0, 200}, {0, 255, 0, 0}) == Rgba{255, 0, 0, 150});
    CHECK(dissolved({200, 0, 0, 80}, {0, 0, 200, 240}) == Rgba{100, 0, 100, 120});
    CHECK(dissolved({9, 9, 9, 0}, {9, 9, 9, 0}) == Rgba{0, 0, 0, 0});
}

TEST_CASE("sampling interpolates between pixels, and averages stripes that shrink below one") {
    const auto ramp = painted(32, 4, [](int x, int) { return Rgba{std::uint8_t(8 * x), 0, 0, 255}; });
    const LineSettings shift{.pairs = {{{Vec2{0, 0}, {0, 4}}, {Vec2{1, 0}, {1, 4}}}}};
    CHECK(ImageMorph(ramp, ramp, shift).at(0.25, 0).at(10, 2)[0] == 78);

    const auto stripes = painted(400, 4, [](int x, int) {
        return Rgba{std::uint8_t(x % 2 * 255), 0, 0, 255};
    });
    const double narrow = GENERATE(200.0, 100.0, 93.0, 57.0);
    const LineSettings squeeze{.pairs = {{{Vec2{0, 2}, {400, 2}}, {Vec2{0, 2}, {narrow, 2}}}}};
    const Bitmap frame = ImageMorph(stripes, stripes, squeeze).at(1, 0);
    for (int x = 1; x < 50; ++x) CHECK(frame.at(x, 2)[0] == test::near(127.5, 30));
}

TEST_CASE("a grid that turns and grows is inverted exactly, and holds its offsets beyond its border") {
    const auto interpolation = GENERATE(GridInterpolation::spline, GridInterpolation::linear);
    const auto moved = [](const Vec2& p) { return p * 1.1 + perpendicular(p) * 0.3 + Vec2{9, -14}; };
    const std::vector<double> xs{-40, 5, 9, 120}, ys{-40, 30, 90};
    WarpBand band(60, 3, 40);
    GridWarp({mapped_grid(xs, ys, unmoved), mapped_grid(xs, ys, moved), interpolation}, 0.6).fill(band);
    WarpBand around(60, 3, 40);
    const auto shifted = [](const Vec2& p) { return p + Vec2{10, 5}; };
    GridWarp(
        {mapped_grid({20, 30}, {10, 20}, unmoved), mapped_grid({20, 30}, {10, 20}, shifted), interpolation},
        0.6)
        .fill(around);
    double worst = 0;
    for (int row = 0; row < band.rows; ++row) {
        for (int x = 0; x < band.stride; ++x) {
            const Vec2 pixel{x + 0.5, row + 3.5}, first = source_in(band, x, row, 0),
                                                  second = source_in(band, x, row, 1);
            worst = max(worst, distance(moved(first), second) + distance(mix(first, second, 0.6), pixel));
            worst = max(worst, distance(source_in(around, x, row, 0), pixel - Vec2{6, 3}));
        }
    }
    CHECK(worst < 1e-4);
}

TEST_CASE("beyond a grid, a pixel has the offsets of the border on its ray from the middle") {
    // The frame's grid is the square of half side 10 about (30, 30), and the first image's is that turned.
    const Vec2 middle{30, 30};
    const auto turned = [&](const Vec2& p) { return p + perpendicular(p - middle) * 0.5; };
    WarpBand band(60, 0, 60);
    GridWarp({mapped_grid({20, 40}, {20, 40}, turned), mapped_grid({20, 40}, {20, 40}, unmoved)}, 1)
        .fill(band);
    double worst = 0;
    for (int row = 0; row < band.rows; ++row) {
        for (int x = 0; x < band.stride; ++x) {
            const Vec2 pixel{x + 0.5, row + 0.5}, ray = pixel - middle;
            const Vec2 held = middle + ray * min(1.0, 10 / max(abs(ray.x), abs(ray.y)));
            worst = max(worst, distance(source_in(band, x, row, 0), pixel + turned(held) - held));
        }
    }
    CHECK(worst < 1e-4);
}

TEST_CASE("a grid is refused if a cell's sides cross, or if it collapses between the images") {
    const auto moved_by = [](const auto& map) {
        return GridSettings{mapped_grid({-4, 0, 4}, {-4, 0, 4}, unmoved),
                            mapped_grid({-4, 0, 4}, {-4, 0, 4}, map)};
    };
    const auto with_middle_at = [&](const Vec2& place) {
        return moved_by([&](const Vec2& p) { return p == Vec2{} ? place : p; });
    };
    CHECK_THROWS_WITH(check(with_middle_at({5, 0})), test::mentions("folds"));
    CHECK_NOTHROW(check(with_middle_at({3, 3})));
    CHECK_THROWS_WITH(check(moved_by([](const Vec2& p) {
                          return Vec2{p.x, -p.y};
                      })),
                      test::mentions("collapse"));
    CHECK_THROWS_WITH(check(moved_by([](const Vec2& p) { return p * -0.7; })), test::mentions("collapse"));
    CHECK_NOTHROW(check(moved_by([](const Vec2& p) { return perpendicular(p) - p; })));
}

TEST_CASE("a control point takes its pixel along, and a narrow cell beside a wide one does not fold") {
    const GridSettings grids{mapped_grid({0, 6.5, 9.5, 90}, {0, 9}, unmoved),
                             mapped_grid({0, 54.5, 57.5, 90}, {0, 9}, unmoved)};
    WarpBand band(90, 4, 1);
    GridWarp(grids, 0.5).fill(band);
    CHECK(source_in(band, 30, 0, 0).x == test::near(6.5, 1e-4));
    CHECK(source_in(band, 33, 0, 1).x == test::near(57.5, 1e-4));
    for (int x = 1; x < 90; ++x) CHECK(source_in(band, x, 0, 0).x > source_in(band, x - 1, 0, 0).x);
}

TEST_CASE("images of two sizes, a line without length and a folded or ragged grid are refused") {
    const auto image = noise(4, 3, Random(6));
    CHECK_THROWS_WITH(ImageMorph(image, noise(3, 4, Random(6)), {}),
                      test::mentions("4x3 pixels and `to` is 3x4"));
    CHECK_THROWS_WITH(ImageMorph(image, image, LineSettings{{LinePair{}}}), test::mentions("must be apart"));
    const auto with_columns = [&](const std::vector<double>& xs) {
        return ImageMorph(
            image, image,
            GridSettings{mapped_grid({0, 1, 2}, {0, 1}, unmoved), mapped_grid(xs, {0, 1}, unmoved)});
    };
    CHECK_THROWS_WITH(with_columns({0, 2, 1}), test::mentions("folds"));
    CHECK_THROWS_WITH(with_columns({0, 2}), test::mentions("needs 3 points"));
}

}  // namespace sim::morph
