# Run as a script: writes OUTPUT, a C++ file that holds every file under FOLDER (see lib/batch/examples.hpp).

file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
set(entries "")
foreach(name IN LISTS names)
    file(READ ${FOLDER}/${name} digits HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
    string(APPEND entries "        {R\"(${name})\", \"${escaped}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"batch/examples.hpp\"

std::vector<sim::batch::ExampleFile> sim::batch::example_files() {
    using namespace std::string_view_literals;
    return {
${entries}    };
}
")
