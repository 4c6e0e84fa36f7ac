find_file(SIM_TYPEFACE OpenSans-Regular.ttf REQUIRED
          PATHS /usr/share/fonts /usr/local/share/fonts PATH_SUFFIXES truetype/open-sans open-sans TTF fonts
          DOC "The TrueType font that is built in for the lettering of pictures")

sim_add_library(render <filesystem>)
sim_embed_files(sim_render FUNCTION sim::render::embedded_files HEADER render/embedded.hpp
    FOLDER ${CMAKE_CURRENT_SOURCE_DIR}/assets ALSO typeface ${SIM_TYPEFACE})
target_link_libraries(sim_render PUBLIC sim_recording PRIVATE sim_scene)

pkg_check_modules(FREETYPE REQUIRED freetype2)
target_include_directories(sim_render SYSTEM PRIVATE ${FREETYPE_INCLUDE_DIRS})
sim_link_archives(sim_render freetype)
if(SIM_LIBRARY_freetype MATCHES "\\.a$")
    list(REMOVE_ITEM FREETYPE_STATIC_LIBRARIES freetype m)
    sim_link_archives(sim_render ${FREETYPE_STATIC_LIBRARIES})
endif()

# Nothing here traps on a floating-point exception; knowing so lets the compiler vectorise comparisons.
target_compile_options(sim_render PRIVATE -fno-trapping-math)
