# Built on demand, by the scripts that run them.
add_executable(benchmark_writing writing.cpp)
sim_configure_target(benchmark_writing)
target_link_libraries(benchmark_writing PRIVATE sim::batch)

add_executable(benchmark_machine)
sim_add_sources(benchmark_machine machine.cpp machine_simd.cpp)
sim_configure_target(benchmark_machine)
target_include_directories(benchmark_machine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(benchmark_machine PRIVATE sim::kernels sim_highway)
