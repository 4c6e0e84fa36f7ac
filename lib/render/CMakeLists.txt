pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
find_file(SIM_TYPEFACE OpenSans-Regular.ttf REQUIRED
          PATHS /usr/share/fonts /usr/local/share/fonts PATH_SUFFIXES truetype/open-sans open-sans TTF
          DOC "The TrueType font that is built in for the lettering of pictures")

file(GLOB page_assets CONFIGURE_DEPENDS page/assets/*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -DTYPEFACE=${SIM_TYPEFACE}
            -DASSETS=${CMAKE_CURRENT_SOURCE_DIR}/page/assets -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${SIM_TYPEFACE} ${page_assets}
    VERBATIM)
set_source_files_properties(${embedded} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

sim_add_library(render)
target_sources(sim_render PRIVATE ${embedded})
target_link_libraries(sim_render PUBLIC sim::formats PRIVATE PkgConfig::STB)
# Nothing here traps on a floating-point exception; knowing so lets the compiler vectorise comparisons.
target_compile_options(sim_render PRIVATE -fno-trapping-math)
