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
target_link_libraries(sim_render PUBLIC sim::formats)

# FreeType's archive is linked where there is one, with those that it needs: shared libraries delay every run.
pkg_check_modules(FREETYPE REQUIRED freetype2)
find_library(SIM_LIBRARY_freetype NAMES libfreetype.a freetype NAMES_PER_DIR HINTS ${FREETYPE_LIBDIR} REQUIRED)
target_include_directories(sim_render SYSTEM PRIVATE ${FREETYPE_INCLUDE_DIRS})
target_link_libraries(sim_render PRIVATE ${SIM_LIBRARY_freetype})
if(SIM_LIBRARY_freetype MATCHES "\\.a$")
    list(REMOVE_ITEM FREETYPE_STATIC_LIBRARIES freetype m)
    foreach(name IN LISTS FREETYPE_STATIC_LIBRARIES)
        find_library(SIM_LIBRARY_${name} NAMES lib${name}.a ${name} REQUIRED)
        target_link_libraries(sim_render PRIVATE ${SIM_LIBRARY_${name}})
    endforeach()
endif()

# Nothing here traps on a floating-point exception; knowing so lets the compiler vectorise comparisons.
target_compile_options(sim_render PRIVATE -fno-trapping-math)
