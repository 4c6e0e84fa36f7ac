find_package(nlohmann_json REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

sim_add_library(formats)
target_link_libraries(sim_formats PUBLIC sim::kernels)
target_link_libraries(sim_formats PRIVATE nlohmann_json::nlohmann_json PkgConfig::XXHASH)
