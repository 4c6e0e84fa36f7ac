# Compiles files into a target, so that the program needs none of them at run time:
#
#     sim_embed_files(TARGET FUNCTION name HEADER file FOLDER folder [EXCEPT regex] [ALSO name path ...])
#
# defines the function, which the header declares, as in lib/formats/embedded.hpp. It gives each file under the folder
# by its path there, unless that matches the regex, and then the others by the names given.
function(sim_embed_files target)
    cmake_parse_arguments(PARSE_ARGV 1 embed "" "FUNCTION;HEADER;FOLDER;EXCEPT" ALSO)
    file(GLOB_RECURSE paths CONFIGURE_DEPENDS ${embed_FOLDER}/*)
    string(REPLACE "${embed_FOLDER}/" "" names "${paths}")
    if(embed_EXCEPT)
        list(FILTER names EXCLUDE REGEX "${embed_EXCEPT}")
        list(TRANSFORM names PREPEND "${embed_FOLDER}/" OUTPUT_VARIABLE paths)
    endif()
    while(embed_ALSO)
        list(POP_FRONT embed_ALSO name path)
        list(APPEND names ${name})
        list(APPEND paths ${path})
    endwhile()
    set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
    # A changed list changes the command, which then runs again.
    add_custom_command(
        OUTPUT ${source}
        COMMAND ${CMAKE_COMMAND} -DOUTPUT=${source} -DFUNCTION=${embed_FUNCTION} -DHEADER=${embed_HEADER}
                "-DNAMES=${names}" "-DPATHS=${paths}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_FILE} ${paths}
        VERBATIM)
    target_sources(${target} PRIVATE ${source})
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
    return()
endif()

# The command above runs the rest.
foreach(name path IN ZIP_LISTS NAMES PATHS)
    file(READ ${path} digits HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
    string(APPEND entries "        {R\"(${name})\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

sim::formats::EmbeddedFiles ${FUNCTION}() {
    using namespace std::string_view_literals;
    static constexpr formats::EmbeddedFile files[] = {
${entries}    };
    return files;
}
")
