// Compiles the including file once for each vector path, with Highway. The file is named *_simd.cpp:
//
//     #include "kernels/thing/arithmetic.hpp"        // all ordinary headers first
//
//     #define HWY_TARGET_INCLUDE "kernels/thing/thing_simd.cpp"
//     //     #include "kernels/parallel/lanes.hpp"
//
//     HWY_BEFORE_NAMESPACE();
//     namespace sim::thing::HWY_NAMESPACE {
//     using namespace sim::HWY_NAMESPACE;
//     SIM_VECTOR_ENTRY void solve(Data& data) { ... Floats ... }
//     }
//     HWY_AFTER_NAMESPACE();
//
//     #if HWY_ONCE
//     namespace sim::thing {
//     void solve(Data& data) { SIM_ON_VECTOR_PATH(solve)(data); }
//     }
//     #endif
#ifndef SIM_ON_VECTOR_PATH

#include "kernels/parallel/vector_path.hpp"

/// Marks a function that ordinary code calls: all that it calls is compiled into it, for its path.
#define SIM_VECTOR_ENTRY [[gnu::flatten]]

#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (~(HWY_AVX2 | HWY_SSSE3 | HWY_EMU128 | HWY_SCALAR))
#define SIM_ON_VECTOR_PATH(function) \
    (::sim::vector_path() == ::sim::VectorPath::avx2 ? N_AVX2::function : HWY_STATIC_DISPATCH(function))
#else
#define HWY_COMPILE_ONLY_STATIC
#define SIM_ON_VECTOR_PATH(function) HWY_STATIC_DISPATCH(function)
#endif

#include <hwy/foreach_target.h>

#endif
