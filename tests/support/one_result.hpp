// The check behind "one scene, one result".
#pragma once

#include "kernels/core/state.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/parallel/vector_path.hpp"
#include "support/catch.hpp"

namespace sim::test {

/// Every byte of a state's fields.
template <class State>
std::vector<std::byte> bytes_of(State& state) {
    std::vector<std::byte> bytes;
    state.list_fields(StateVisitor([&](const StateField& field) {
        bytes.insert(bytes.end(), field.bytes().begin(), field.bytes().end());
    }));
    return bytes;
}

/// Checks that `compute()` returns the same on one, two and five threads, and on the baseline vector path.
template <class Compute>
void check_one_result(Compute compute) {
    const auto on = [&](int threads, VectorPath path) {
        decltype(compute()) result;
        use_vector_path(path);
        with_threads(threads, [&] { result = compute(); });
        use_vector_path(widest_vector_path());
        return result;
    };
    const auto first = on(1, widest_vector_path());
    CHECK((on(2, widest_vector_path()) == first));
    CHECK((on(5, VectorPath::baseline) == first));
}

}  // namespace sim::test
