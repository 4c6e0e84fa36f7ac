#include "kernels/core/state.hpp"

#include <limits>

#include "support/catch.hpp"

namespace sim {

TEMPLATE_TEST_CASE("a NaN or an infinity is found wherever it is in a field", "", float, double) {
    using Limits = std::numeric_limits<TestType>;
    const auto is_finite = [](std::vector<TestType> values) {
        bool finite = false;
        StateVisitor([&](const StateField& field) { finite = field.is_finite(); })("values", values);
        return finite;
    };
    const std::vector<TestType> extremes(37, Limits::lowest());
    CHECK(is_finite(extremes));
    for (std::size_t at = 0; at < extremes.size(); ++at) {
        std::vector<TestType> values = extremes;
        values[at] = at % 2 == 0 ? Limits::quiet_NaN() : -Limits::infinity();
        REQUIRE(!is_finite(values));
    }
}

}  // namespace sim
