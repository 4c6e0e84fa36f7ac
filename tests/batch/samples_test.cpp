#include <cmath>
#include <map>

#include "batch/sweep/plan.hpp"
#include "support/catch.hpp"

namespace sim::test {
namespace {

batch::SweepPlan sampled(const std::vector<std::string>& assignments, std::optional<int> samples) {
    std::vector<batch::AxisFlag> flags;
    flags.reserve(assignments.size());
    for (const std::string& text : assignments) flags.push_back({batch::AxisFlag::Kind::vary, text});
    return batch::SweepPlan(flags, samples);
}

std::vector<double> drawn(const batch::SweepPlan& plan, std::size_t column) {
    std::vector<double> values(plan.run_count());
    for (int run = 0; run < plan.run_count(); ++run) values[run] = std::stod(plan.cells(run).at(column));
    return values;
}

}  // namespace

TEST_CASE("a Latin hypercube has one point in each part of each distribution, and they are unrelated") {
    const int count = GENERATE(1, 2, 7, 5000);
    const batch::SweepPlan plan =
        sampled({"a=uniform:-2:6", "b=loguniform:1e-3:10", "c=normal:5:2", "d=loguniform:-100:-1"}, count);
    const std::array<double (*)(double), 4> share_below{
        [](double x) { return (x + 2) / 8; }, [](double x) { return (std::log10(x) + 3) / 4; },
        [](double x) { return std::erfc((5 - x) / std::sqrt(8)) / 2; },
        [](double x) { return 1 - std::log10(-x) / 2; }};
    std::vector<double> previous(count, 0.5);
    for (std::size_t column = 0; column < share_below.size(); ++column) {
        std::vector<double> shares = drawn(plan, column);
        std::vector<int> parts(count);
        double correlation = 0;
        for (int run = 0; run < count; ++run) {
            shares[run] = share_below[column](shares[run]);
            ++parts.at(static_cast<std::size_t>(shares[run] * count));
            correlation += 12 * (shares[run] - 0.5) * (previous[run] - 0.5) / count;
        }
        CHECK(std::ranges::count(parts, 1) == count);
        CHECK(std::abs(correlation) < 4 / std::sqrt(count));
        previous = shares;
    }
}

TEST_CASE("the normal quantile holds far into the tails") {
    const batch::SampledRange normal = batch::SampledRange::parse("normal:0:1", "").value();
    for (const double share : {1e-9, 1e-4, 0.3, 0.5, 0.975, 1 - 1e-9})
        CHECK(std::erfc(-normal.quantile(share) / std::sqrt(2)) / 2 == near(share, 1e-14));
}

TEST_CASE("samples cross with lists, and a path keeps its values whatever else is varied") {
    const batch::SweepPlan plan = sampled({"x=1,2", "a=uniform:0:1", "y=3,4", "b=uniform:0:1"}, 3);
    const std::vector<double> b = drawn(sampled({"b=uniform:0:1"}, 3), 0);
    REQUIRE(plan.run_count() == 12);
    CHECK(drawn(plan, 3) ==
          std::vector{b[0], b[0], b[1], b[1], b[2], b[2], b[0], b[0], b[1], b[1], b[2], b[2]});
    CHECK(plan.cells(7).at(0) + plan.cells(7).at(2) == "24");
}

TEST_CASE("whole numbers get equal shares, the ends too") {
    batch::SweepPlan plan = sampled({"a=uniform:0.5:4", "b=uniform:0.2:0.8"}, 400);
    CHECK((plan.make_whole("a") && !plan.make_whole("a") && !plan.make_whole("other")));
    std::map<double, int> counts;
    for (const double value : drawn(plan, 0)) ++counts[value];
    CHECK(counts == std::map<double, int>{{1, 100}, {2, 100}, {3, 100}, {4, 100}});
    CHECK_THROWS_WITH(plan.make_whole("b"),
                      mentions("--vary b=uniform:0.2:0.8: this key takes whole numbers"));
}

TEST_CASE("a mistake in a sample is named") {
    const auto [text, cause] = GENERATE(table<std::string, std::string>({
        {"a=uniform:0", "expected uniform:A:B"},
        {"a=uniform:0:1:20", "expected uniform:A:B"},
        {"a=normal:0:1,5", "expected normal:MEAN:DEVIATION"},
        {"a=5,uniform:0:1", "among others"},
        {"a=uniform:1:0", "the lower end comes first"},
        {"a=loguniform:0:1", "neither is 0"},
        {"a=normal:0:-1", "the deviation must be above 0"},
        {"a=uniform:-1e308:1e308", "too large"},
        {"a=1,2", "--samples: needs a --vary with"},
    }));
    CHECK_THROWS_WITH(sampled({text}, 5), mentions(cause));
    CHECK_THROWS_WITH(sampled({"a=uniform:0:1"}, {}), mentions("needs --samples"));
    CHECK_THROWS_WITH(sampled({"seed=1..2000", "a=uniform:0:1"}, 2000),
                      mentions("--samples 2000: a sweep has at most"));
}

}  // namespace sim::test
