# Other engines at the work of our benchmarks. A project of its own, which scripts/benchmark --peers builds.
cmake_minimum_required(VERSION 3.22)
project(sim_peers LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
add_compile_options(-O2 -DNDEBUG -Wall -Wextra)

find_package(PkgConfig REQUIRED)
pkg_check_modules(BULLET QUIET IMPORTED_TARGET bullet)
if(BULLET_FOUND)
    add_executable(bullet bullet.cpp)
    target_link_libraries(bullet PRIVATE PkgConfig::BULLET)
endif()

# Jolt's headers must see the configuration that its library was built in, and conda-forge's is this one.
set(CMAKE_BUILD_TYPE Distribution)
find_package(Jolt QUIET)
if(Jolt_FOUND)
    add_executable(jolt jolt.cpp)
    target_compile_options(jolt PRIVATE -ffp-contract=off)
    target_link_libraries(jolt PRIVATE Jolt::Jolt)
endif()
