// Prints the limits of one core: operations a second without fused multiply-adds, and bytes read a second
// from the last cache and from memory.
#include "benchmarks/machine.hpp"

#include <algorithm>
#include <cstdio>
#include <vector>

#include "batch/stopwatch.hpp"

namespace {

using namespace sim;

volatile float opaque = 1;  // keeps the compiler from doing the work itself, or dropping it

template <class Work>
double best_rate(double amount, const Work& work) {
    double best = 0;
    for (int turn = 0; turn < 10; ++turn) {
        const batch::Stopwatch watch;
        [[maybe_unused]] const volatile float result = work();
        best = std::max(best, amount / watch.seconds());
    }
    return best;
}

double reading_rate(std::size_t bytes) {
    const std::vector<float> numbers(bytes / sizeof(float), static_cast<float>(opaque));
    return best_rate(bytes, [&] { return machine::read(numbers); });
}

}  // namespace

int main() {
    constexpr long rounds = 20'000'000;
    const double arithmetic =
        best_rate(rounds * machine::operations_per_round, [] { return machine::calculate(rounds, opaque); });
    std::printf("%.4g %.4g %.4g\n", arithmetic, reading_rate(4 << 20), reading_rate(512 << 20));
}
