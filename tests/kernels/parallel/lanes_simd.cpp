// Lanes give the bits of scalar arithmetic, on every vector path.
#include <algorithm>
#include <cstring>
#include <span>

#include "kernels/math/random.hpp"
#include "kernels/math/rotation.hpp"
#include "support/catch.hpp"

#ifndef HWY_TARGET_INCLUDE
namespace sim::lanes_test {

/// Uses every operation that the two kinds of number share.
template <class T>
SIM_INLINE T formula(const T& a, const T& b, const T& c, const T& d) {
    const Vector3<T> point =
        rotate(normalized(Quaternion<T>{a, {b, c, d}}), any_perpendicular(Vector3<T>{c, a, b}));
    const T mixed = select((a < b && !(c >= d)) || a == d, floor(-a) / b, min(c, d) * max(a, b));
    return mixed + clamp(point.x, -abs(c), abs(d)) + length(point);
}

using Rows = std::array<std::array<float, 4>, 8>;

}  // namespace sim::lanes_test
#endif

#define HWY_TARGET_INCLUDE "kernels/parallel/lanes_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lane_sets.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::lanes_test::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Replaces the first number of each row by the formula, and returns the lanes in which it is positive.
SIM_VECTOR_ENTRY unsigned apply(Rows& rows) {
    const auto row = [&](std::size_t lane) { return rows[lane].data(); };
    auto columns = load_rows(row);
    columns[0] = formula(columns[0], columns[1], columns[2], columns[3]);
    store_rows(columns, row);
    return bits_of(columns[0] > Floats(0));
}

SIM_VECTOR_ENTRY double sum_of_squares() { return sum(square(Doubles::indices())); }

/// The least, the greatest, and the sum in double precision.
SIM_VECTOR_ENTRY std::array<double, 3> summary(const float* eight) {
    const Floats lanes = Floats::load(eight);
    return {least(lanes), greatest(lanes), sum(to_doubles(lanes) * Doubles::indices())};
}

/// Returns how many numbers and how many lanes it stored.
SIM_VECTOR_ENTRY std::array<std::ptrdiff_t, 2> keep(unsigned set, std::uint16_t* numbers, float* lanes) {
    return {store_numbers(set, 300, numbers) - numbers,
            store_lanes(set, Floats::indices() + Floats(300), lanes) - lanes};
}

}  // namespace sim::lanes_test::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::lanes_test {

TEST_CASE("lanes compute what scalars do, on every vector path") {
    use_vector_path(GENERATE(VectorPath::baseline, widest_vector_path()));
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        Rows rows;
        for (auto& row : rows) {
            for (float& number : row) number = static_cast<float>(random.uniform(-3, 3));
        }
        Rows expected = rows;
        unsigned positive = 0;
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            auto& row = expected[lane];
            row[0] = formula(row[0], row[1], row[2], row[3]);
            positive |= unsigned{row[0] > 0} << lane;
        }
        REQUIRE(SIM_ON_VECTOR_PATH(apply)(rows) == positive);
        REQUIRE(rows == expected);
    }
    CHECK(SIM_ON_VECTOR_PATH(sum_of_squares)() == 140);
}

TEST_CASE("the extremes of the lanes are found in any lane") {
    use_vector_path(GENERATE(VectorPath::baseline, widest_vector_path()));
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        float eight[lane_count] = {};
        eight[lane] = -1;
        eight[7 - lane] = 2;
        const std::array<double, 3> expected{-1, 2, 14 - 3 * static_cast<double>(lane)};
        CHECK(SIM_ON_VECTOR_PATH(summary)(eight) == expected);
    }
}

TEST_CASE("any set of lanes is stored side by side") {
    use_vector_path(GENERATE(VectorPath::baseline, widest_vector_path()));
    for (unsigned set = 0; set < 256; ++set) {
        std::vector<float> expected;
        for (int lane = 0; lane < 8; ++lane) {
            if ((set >> lane & 1) != 0) expected.push_back(static_cast<float>(300 + lane));
        }
        std::uint16_t numbers[lane_count];
        float lanes[lane_count];
        const auto [number_count, lanes_count] = SIM_ON_VECTOR_PATH(keep)(set, numbers, lanes);
        REQUIRE(std::ranges::equal(std::span(numbers, number_count), expected));
        REQUIRE(std::ranges::equal(std::span(lanes, lanes_count), expected));
    }
}

}  // namespace sim::lanes_test
#endif
