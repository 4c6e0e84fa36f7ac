// The finite volumes against the closed forms of the shallow water equations.
#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/waves/measures.hpp"
#include "support/one_result.hpp"

namespace sim::waves {
namespace {

constexpr double g = 9.81;

Settings basin_of(const Vec2& low, const Vec2& high, double cell_size) {
    return {.domain = {{low.x, 0, low.y}, {high.x, 0, high.y}}, .cell_size = cell_size};
}

Shape block(const Vec3& low, const Vec3& high) { return {Box{high - low}, {(low + high) / 2.0, {}}}; }

/// Over the square from −2 to 2.
template <class Height>
Heights sampled(int nodes, const Height& height) {
    std::vector<double> values;
    for (int node = 0; node < nodes * nodes; ++node) {
        const int row = node / nodes;
        values.push_back(height(4.0 * (node % nodes) / (nodes - 1) - 2, 4.0 * row / (nodes - 1) - 2));
    }
    return {{nodes, nodes}, values};
}

Heights islands() {
    return sampled(21, [](double x, double z) { return 0.3 * math::sin(3 * x) * math::cos(2 * z); });
}

struct Lake {
    explicit Lake(Settings settings, const Vec3& gravity = {0, -g, 0}, std::vector<Collider> solids = {})
        : solver(std::move(settings), "lake", gravity, notices), colliders(std::move(solids)) {
        step.gravity = gravity;
        solver.start({colliders}, 0);
    }

    Lake& run(double seconds, int steps = 1) {
        for (int taken = 0; taken < steps; ++taken) {
            step.duration = seconds / steps;
            step = step.next();
            solver.step({colliders}, step);
        }
        return *this;
    }

    /// The integral of `value(center, depth)` over the basin.
    template <class Value>
    double integral(const Value& value) const {
        const Basin& basin = solver.basin();
        double sum = 0;
        for (int row = 0; row < basin.counts[1]; ++row) {
            for (Place place{0, row}; place[0] < basin.counts[0]; ++place[0])
                sum += value(basin.center(place), solver.water().depth[basin.index(place)]);
        }
        return sum * basin.cell_area();
    }
    double volume_beyond(double x) const {
        return integral([&](const Vec2& at, double depth) { return at.x > x ? depth : 0; });
    }
    Totals totals() const { return totals_of(solver); }
    Reading at(double x, double z) const { return read_at(solver, {x, z}).value(); }

    std::vector<std::string> notices;
    Solver solver;
    std::vector<Collider> colliders;
    Step step;
};

Collider standing(const Shape& shape) {
    std::vector<std::string> notices;
    return {.solid = make_solid(shape, notices)};
}

/// Ritter's depth, or Stoker's if `shallow` is above zero, at x / t = `speed` after a dam of 1 m.
double dam_break_depth(double speed, double shallow) {
    const double wave = sqrt(g), fan = square(clamp((2 * wave - speed) / 3, 0.0, wave)) / g;
    if (shallow == 0) return fan;
    double low = shallow, high = 1, flow = 0;
    for (int pass = 0; pass < 50; ++pass) {
        const double middle = (low + high) / 2;
        flow = 2 * (wave - sqrt(g * middle));
        (flow > (middle - shallow) * sqrt(g * (middle + shallow) / (2 * middle * shallow)) ? low : high) =
            middle;
    }
    return speed > low * flow / (low - shallow) ? shallow : max(fan, low);
}

}  // namespace

TEST_CASE("a lake among islands, walls and a bridge stays at rest, also if gravity leans") {
    const double lean = GENERATE(0.0, 0.05);
    Settings settings = basin_of({-2, -2}, {2, 2}, 0.1);
    settings.bed = islands();
    settings.level = sampled(2, [&](double x, double /*z*/) { return 0.13 + lean * x; });
    Lake lake(settings, {lean * g, -g, 0},
              {standing(block({0.01, -1, -1}, {0.02, 1, 1})), standing(block({-1.5, 0, -2}, {-1, 1, 2})),
               standing({Sphere{0.4}, {{1, -0.3, 1}, {}}})});
    CHECK(lake.run(1, 5).totals().max_speed < 1e-9);
}

TEST_CASE("a dam break has Ritter's depths over a dry bed and Stoker's over a wet one, along either axis") {
    const double shallow = GENERATE(0.0, 0.1);
    const int axis = GENERATE(0, 1);
    Settings settings = axis == 0 ? basin_of({-10, 0}, {10, 0.1}, 0.05) : basin_of({0, -10}, {0.1, 10}, 0.05);
    settings.level = shallow;
    settings.fill = {block({-11, -1, -11}, axis == 0 ? Vec3{0, 1, 1} : Vec3{1, 1, 0})};
    const double error = Lake(settings).run(1).integral(
        [&](const Vec2& at, double depth) { return abs(depth - dam_break_depth(at[axis], shallow)); });
    CHECK(error / 2 < 0.0015);
}

TEST_CASE("a tilted lake circles in Thacker's bowl, and keeps its volume to rounding") {
    const double turn_rate = sqrt(2 * g * 0.1);
    Settings settings = basin_of({-2, -2}, {2, 2}, 0.05);
    settings.bed = sampled(161, [](double x, double z) { return 0.1 * (x * x + z * z - 1); });
    settings.level = sampled(2, [](double x, double /*z*/) { return 0.05 * (2 * x - 0.5); });
    settings.velocity = {UniformFlow{Vec3{0, 0, turn_rate / 2}}};
    Lake lake(settings);
    const double volume = lake.totals().volume;
    const double misplaced = lake.run(2.5 * pi / turn_rate).integral([](const Vec2& at, double depth) {
        return abs(depth - max(0.1 * (1 - square(at.x) - square(at.y - 0.5)), 0.0));
    });
    CHECK(misplaced / volume < 0.05);
    CHECK(lake.totals().volume / volume == test::near(1, 1e-13));
}

TEST_CASE("the error of a smooth wave falls with the square of the cell") {
    const auto error_with = [](int cells) {
        const auto wave = [](double x) { return 1 + 1e-6 * math::sin(2 * pi * x); };
        Settings settings = basin_of({0, 0}, {1, 1.0 / cells}, 1.0 / cells);
        settings.domain.sides[0] = settings.domain.sides[1] = PeriodicSide{};
        settings.level = {{2 * cells + 1, 1}, {}};
        for (int node = 0; node <= 2 * cells; ++node)
            settings.level.heights.push_back(wave(0.5 * node / cells));
        return cells * Lake(settings).run(1 / sqrt(g)).integral([&](const Vec2& at, double depth) {
            return abs(depth - wave(at.x));
        });
    };
    CHECK(error_with(40) / error_with(80) > 3.4);
}

TEST_CASE("a stream settles at Manning's speed") {
    const double depth = GENERATE(0.002, 0.5), slope = 0.01,
                 speed = math::pow(depth, 2.0 / 3) * sqrt(slope) / 0.03;
    Settings settings = basin_of({0, 0}, {60, 1}, 1);
    settings.manning = 0.03;
    SECTION("between periodic sides, under a gravity that leans") {
        settings.domain.sides[0] = settings.domain.sides[1] = PeriodicSide{};
        settings.level = depth;
        CHECK(Lake(settings, {slope * g, -g, 0}).run(200, 200).at(30, 0.5).velocity.x ==
              Approx(speed).epsilon(1e-5));
    }
    SECTION("on a bed that falls from an inflow to an open side") {
        settings.domain.sides[0] = InflowSide{{UniformFlow{Vec3{speed, 0, 0}}}};
        settings.domain.sides[1] = OpenSide{};
        settings.bed = {{2, 1}, {0, -60 * slope}};
        settings.level = {{2, 1}, {depth, depth - 60 * slope}};
        const Reading middle = Lake(settings).run(200, 20).at(30, 0.5);
        CHECK(middle.velocity.x == Approx(speed).epsilon(0.005));
        CHECK(middle.level - middle.ground == Approx(depth).epsilon(0.005));
    }
}

TEST_CASE("an inflow and a tap give their volumes exactly") {
    Settings settings = basin_of({0, 0}, {4, 2}, 0.1);
    settings.fill = {block({0, 0, 1.5}, {4, 0.2, 2})};
    settings.domain.sides[5] = InflowSide{{UniformFlow{Vec3{0, 0, -0.5}}}};
    Track<double> rate;
    rate.keys = {{0, 0}, {0.77, 0.3}, {1.3, 0}};
    rate.interpolation = Interpolation::step;
    settings.sources = {{{Sphere{GENERATE(0.01, 0.5)}, {{1, 3, 0.5}, {}}}, rate, {1, 0, 0}}};
    CHECK(Lake(settings).run(2, 3).totals().volume == Approx(0.4 + 2 * 0.4 + 0.3 * 0.53).epsilon(1e-7));
}

TEST_CASE("water falls off an open side at Ritter's rate, and waves leave into water outside") {
    Settings settings = basin_of({0, 0}, {10, 0.05}, 0.05);
    settings.domain.sides[1] = OpenSide{};
    settings.level = 1;
    CHECK(10 - Lake(settings).run(2).totals().volume / 0.05 == Approx(2 * 8.0 / 27 * sqrt(g)).epsilon(0.01));

    settings.outside_level = 1.0;
    settings.fill = {block({4, 0, -1}, {6, 1.05, 1})};
    Lake lake(settings);
    const double energy = lake.run(1).totals().kinetic_energy;
    CHECK(lake.run(6).totals().kinetic_energy < 1e-4 * energy);
}

TEST_CASE("a wall stops a flood however thin it is, and a floor under the water changes nothing") {
    Settings settings = basin_of({-2, -1}, {2, 1}, 0.1);
    settings.fill = {block({-2, 0, -1}, {-1, 0.5, 1})};
    const Quat askew = from_rotation_vector({0, 0.3, 0}), upright = from_rotation_vector({0, 0, pi / 2});
    for (const Shape& wall : {Shape{Box{{0.001, 4, 4}}, {{}, askew}}, Shape{Box{{0.6, 4, 4}}},
                              Shape{Grid{{4, 4}, {2, 2}}, {{}, askew * upright}}, Shape{Plane{{-1, 0, 0}}}})
        CHECK(Lake(settings, {0, -g, 0}, {standing(wall)}).run(2).volume_beyond(0.4) == 0);

    const double alone = Lake(settings).run(1).volume_beyond(0);
    CHECK(Lake(settings, {0, -g, 0}, {standing({Plane{}})}).run(1).volume_beyond(0) ==
          Approx(alone).epsilon(1e-6));
}

TEST_CASE("water comes over a thin weir at the critical depth, and is not dammed by a broad one") {
    Settings settings = basin_of({-10, 0}, {2, 0.1}, 0.1);
    settings.domain.sides[1] = OpenSide{};
    settings.domain.sides[0] = InflowSide{{UniformFlow{Vec3{0.1, 0, 0}}}};
    settings.fill = {block({-10, 0, -1}, {0, 1.1, 1})};
    const double thickness = GENERATE(0.01, 1.0), head = 1.5 * math::cbrt(square(0.11) / g);
    Lake lake(settings, {0, -g, 0}, {standing(block({0, 0, -1}, {thickness, 1, 1}))});
    // Water that comes onto a broad crest from rest needs at most the head of a dam break, 1.5 times as much.
    const double ratio = (lake.run(100).at(-3, 0.05).level - 1) / head;
    CHECK(ratio > 0.95);
    CHECK(ratio < (thickness < 0.1 ? 1.05 : 1.5));
}

TEST_CASE("a flood over many tiles has one result, and is the same wherever periodic sides cut it") {
    const auto flood_at = [](double x) {
        Settings settings = basin_of({0, 0}, {26.3, 10.1}, 0.1);
        for (const int side : {0, 1, 4, 5}) settings.domain.sides[side] = PeriodicSide{};
        settings.fill = {block({x, 0, x / 2}, {x + 1, 1, x / 2 + 1})};
        settings.manning = 0.02;
        return settings;
    };
    const double at_seam = Lake(flood_at(0)).run(0.4).totals().kinetic_energy;
    CHECK(Lake(flood_at(12)).run(0.4).totals().kinetic_energy == Approx(at_seam).epsilon(1e-12));
    test::check_one_result([&] { return test::bytes_of(Lake(flood_at(0)).run(0.3).solver); });
}

}  // namespace sim::waves
