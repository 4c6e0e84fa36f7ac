find_package(Eigen3 REQUIRED NO_MODULE)
find_package(TBB REQUIRED)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(HIGHWAY REQUIRED libhwy)

sim_add_library(kernels math/rotation.hpp geometry/shapes/shape.hpp parallel/parallel.hpp)
target_link_libraries(sim_kernels PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> TBB::tbb PkgConfig::SLEEF)
# Eigen's own vector code and cache-size probing would make its sums depend on the processor.
target_compile_definitions(sim_kernels PRIVATE EIGEN_DONT_VECTORIZE EIGEN_NO_CPUID)

if(SIM_SANITIZE_THREADS)
    # ForkJoin, in that file, says why.
    set_property(SOURCE parallel/parallel.cpp PROPERTY COMPILE_OPTIONS -fno-sanitize=thread -DSIM_SANITIZE_THREADS)
    set_property(SOURCE parallel/parallel.cpp PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endif()

# Highway's headers alone: loading its shared library calibrates a timer for 6 ms, more than a small run takes.
add_library(sim_highway INTERFACE)
target_include_directories(sim_highway SYSTEM INTERFACE ${HIGHWAY_INCLUDE_DIRS})
target_compile_definitions(sim_highway INTERFACE HWY_IS_DEBUG_BUILD=0)  # its assertions call that library
target_link_libraries(sim_kernels PRIVATE $<BUILD_INTERFACE:sim_highway>)
