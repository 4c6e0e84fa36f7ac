find_package(nlohmann_json REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(TINYOBJ REQUIRED IMPORTED_TARGET tinyobjloader_double)

sim_add_library(formats)
target_link_libraries(sim_formats PUBLIC sim::kernels)
target_link_libraries(sim_formats PRIVATE nlohmann_json::nlohmann_json PkgConfig::XXHASH)
target_link_libraries(sim_formats PRIVATE PkgConfig::TINYOBJ)
target_compile_definitions(sim_formats PRIVATE TINYOBJLOADER_USE_DOUBLE)
