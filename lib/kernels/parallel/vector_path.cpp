#include "kernels/parallel/vector_path.hpp"

#include <atomic>
#include <stdexcept>

namespace sim {
namespace {

std::atomic<VectorPath>& chosen_path() {
    static std::atomic<VectorPath> path = widest_vector_path();
    return path;
}

}  // namespace

VectorPath widest_vector_path() {
#if defined(__x86_64__)
    // Highway lets the compiler use all of these on its AVX2 target.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")) {
        return VectorPath::avx2;
    }
#endif
    return VectorPath::baseline;
}

VectorPath vector_path() { return chosen_path().load(std::memory_order_relaxed); }

void use_vector_path(VectorPath path) {
    if (path > widest_vector_path()) throw std::invalid_argument("this processor lacks that vector path");
    chosen_path().store(path, std::memory_order_relaxed);
}

std::string_view name_of(VectorPath path) { return path == VectorPath::avx2 ? "avx2" : "baseline"; }

}  // namespace sim
