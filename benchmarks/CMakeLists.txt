# Built on demand, by the scripts that run them.
add_executable(benchmark_writing writing.cpp)
sim_configure_target(benchmark_writing)
target_link_libraries(benchmark_writing PRIVATE sim::batch)
