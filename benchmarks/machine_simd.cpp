#include "benchmarks/machine.hpp"

#define HWY_TARGET_INCLUDE "benchmarks/machine_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::machine::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

/// Enough to hide the latency of an operation, and few enough to stay in registers.
constexpr std::size_t chains = operations_per_round / 2 / lane_count;

SIM_VECTOR_ENTRY float calculate(long rounds, float factor) {
    const Floats operand(factor);
    Floats products[chains], sums[chains], total(0);
#pragma GCC unroll 8
    for (std::size_t chain = 0; chain < chains; ++chain) products[chain] = sums[chain] = Floats(chain + 2);
    for (long round = 0; round < rounds; ++round) {
#pragma GCC unroll 8
        for (std::size_t chain = 0; chain < chains; ++chain) {
            products[chain] *= operand;
            sums[chain] += operand;
        }
    }
#pragma GCC unroll 8
    for (std::size_t chain = 0; chain < chains; ++chain) total += products[chain] + sums[chain];
    return sum(total);
}

SIM_VECTOR_ENTRY float read(std::span<const float> numbers) {
    Floats total(0);
    for (std::size_t first = 0; first + 4 * lane_count <= numbers.size(); first += 4 * lane_count) {
        const auto part = [&](std::size_t index) {
            return Floats::load(&numbers[first + index * lane_count]);
        };
        total += (part(0) + part(1)) + (part(2) + part(3));
    }
    return sum(total);
}

}  // namespace sim::machine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::machine {

float calculate(long rounds, float factor) { return SIM_ON_VECTOR_PATH(calculate)(rounds, factor); }
float read(std::span<const float> numbers) { return SIM_ON_VECTOR_PATH(read)(numbers); }

}  // namespace sim::machine
#endif
