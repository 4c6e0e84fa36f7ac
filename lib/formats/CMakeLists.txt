find_package(nlohmann_json REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(TINYOBJ REQUIRED IMPORTED_TARGET tinyobjloader_double)

sim_add_library(formats)
target_link_libraries(sim_formats PUBLIC sim::kernels)
target_link_libraries(sim_formats PRIVATE nlohmann_json::nlohmann_json PkgConfig::XXHASH)
target_link_libraries(sim_formats PRIVATE PkgConfig::TINYOBJ)
target_compile_definitions(sim_formats PRIVATE TINYOBJLOADER_USE_DOUBLE)

# Pictures and exports. An archive is linked where there is one: every shared library delays the start of a run.
pkg_check_modules(PICTURE_LIBRARIES REQUIRED libpng minizip zlib)
find_package(TinyGLTF REQUIRED)
target_include_directories(sim_formats SYSTEM PRIVATE ${PICTURE_LIBRARIES_INCLUDE_DIRS})
target_link_libraries(sim_formats PRIVATE TinyGLTF::TinyGLTF)
foreach(name png gif minizip z)
    find_library(SIM_LIBRARY_${name} NAMES lib${name}.a ${name} REQUIRED)
    target_link_libraries(sim_formats PRIVATE ${SIM_LIBRARY_${name}})
endforeach()
