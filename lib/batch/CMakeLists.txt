find_package(Threads REQUIRED)

sim_add_library(batch)
target_link_libraries(sim_batch PUBLIC sim::scene PRIVATE Threads::Threads)
target_compile_definitions(sim_batch PRIVATE SIM_VERSION="${PROJECT_VERSION}")

# `sim init` works without the checkout, so scenes/ is compiled in.
set(scenes ${PROJECT_SOURCE_DIR}/scenes)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedExamples.cmake)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/example_files.cpp)
file(GLOB_RECURSE example_files CONFIGURE_DEPENDS ${scenes}/*)
file(CONFIGURE OUTPUT example_files.txt CONTENT "${example_files}")
add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${scenes} -DOUTPUT=${embedded} -P ${embed}
    DEPENDS ${embed} ${example_files} ${CMAKE_CURRENT_BINARY_DIR}/example_files.txt
    VERBATIM)
target_sources(sim_batch PRIVATE ${embedded})
set_source_files_properties(${embedded} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
