cmake_minimum_required(VERSION 3.22)
project(sim VERSION 0.1.0 DESCRIPTION "A headless batch simulator" LANGUAGES CXX)

option(SIM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SIM_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
option(SIM_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/Targets.cmake)
find_package(PkgConfig REQUIRED)

add_subdirectory(lib/kernels)
add_subdirectory(lib/formats)
add_subdirectory(lib/scene)
add_subdirectory(lib/batch)
add_subdirectory(lib/render)
add_subdirectory(apps/sim)
add_subdirectory(benchmarks EXCLUDE_FROM_ALL)

if(SIM_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
