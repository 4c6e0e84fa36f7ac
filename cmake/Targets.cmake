# How every target of the project is compiled.

# GCC copies a struct of lanes 16 bytes at a time even in AVX2 code, and a load of all 32 must then wait.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mmove-max=256 SIM_HAS_WIDE_MOVES)

# GCC spends up to a tenth of its time collecting garbage, unless it may first take this many kilobytes.
check_cxx_compiler_flag("-Werror --param=ggc-min-heapsize=786432" SIM_HAS_LAZY_COLLECTION)

function(sim_configure_target target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    # A fused multiply-add rounds once where the two operations round twice, so results would follow the
    # processor. Inline arithmetic in our headers needs the flag too, hence PUBLIC.
    target_compile_options(${target} PUBLIC -ffp-contract=off)
    target_compile_options(${target} PRIVATE -fno-math-errno -Wall -Wextra -Wpedantic -Wshadow
                           -Wno-missing-field-initializers)
    # Vector code needs these. All files have them, so that all can share a precompiled header.
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        target_compile_options(${target} PRIVATE -mssse3)
    elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # Highway 1.0 asks for the cryptographic extension with NEON, though no code of ours uses it.
        target_compile_options(${target} PRIVATE -march=armv8-a+crypto -Wno-psabi)
    endif()
    if(SIM_HAS_WIDE_MOVES)
        target_compile_options(${target} PRIVATE -mmove-max=256 -mstore-max=256)
    endif()
    if(SIM_HAS_LAZY_COLLECTION)
        target_compile_options(${target} PRIVATE --param=ggc-min-heapsize=786432)
    endif()
    if(SIM_WARNINGS_AS_ERRORS)
        target_compile_options(${target} PRIVATE -Werror)
    endif()
    if(SIM_SANITIZE)
        target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
        target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
        target_link_options(${target} PUBLIC -fsanitize=address,undefined)
    elseif(SIM_SANITIZE_THREADS)
        target_compile_options(${target} PRIVATE -fsanitize=thread)
        target_link_options(${target} PUBLIC -fsanitize=thread)
    endif()
endfunction()

# Adds the files to a target. A unity build joins the files of each folder, and in the layers that seldom change with a
# solver, its subfolders too. Those files of a library that include all of nlohmann/json make one unit, to compile it once.
# A file named *_simd.cpp is compiled once per vector path (see kernels/parallel/lanes.hpp) and stays alone.
function(sim_add_sources target)
    target_sources(${target} PRIVATE ${ARGN})
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS ARGN)
        if(source MATCHES "_simd\\.cpp$")
            # Lanes must be inlined to stay in registers, so these files are optimised in every build.
            set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -O2 -Wno-psabi)
            if(NOT CMAKE_BUILD_TYPE STREQUAL "Release" OR SIM_SANITIZE)
                set_property(SOURCE ${source} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
            endif()
            if(SIM_SANITIZE)
                # These checks put every inlined temporary in memory, and the file takes ten times as long to compile.
                set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize-address-use-after-scope
                             -fno-sanitize=null,alignment,pointer-overflow,object-size,vptr)
            endif()
        else()
            cmake_path(GET source PARENT_PATH folder)
            string(REPLACE "${PROJECT_SOURCE_DIR}/" "" folder "${folder}/")
            string(REGEX REPLACE "^(lib/(batch|formats|render|kernels/(collision|geometry|morph))/).*" "\\1" folder ${folder})
            string(MAKE_C_IDENTIFIER ${folder} group)
            file(STRINGS ${source} json_include REGEX "^#include <nlohmann/json.hpp>")
            if(json_include AND folder MATCHES "^lib/")
                set(group json)
            endif()
            set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
        endif()
    endforeach()
endfunction()

# Makes sim_<name> from every source file under the current folder, but for subfolders that are libraries themselves. Further
# arguments are headers that most of its units include. They are precompiled, with the standard headers that all include.
function(sim_add_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    foreach(source IN LISTS sources)
        cmake_path(REPLACE_FILENAME source CMakeLists.txt OUTPUT_VARIABLE list_beside)
        if(EXISTS ${list_beside} AND NOT list_beside STREQUAL CMAKE_CURRENT_LIST_FILE)
            list(REMOVE_ITEM sources ${source})
        endif()
    endforeach()
    add_library(sim_${name} STATIC)
    sim_add_sources(sim_${name} ${sources})
    sim_configure_target(sim_${name})
    # The libraries also go into the Python module. Nothing is meant to replace their functions, so they may be inlined.
    set_target_properties(sim_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(sim_${name} PRIVATE -fno-semantic-interposition)
    if(ARGN)
        target_precompile_headers(sim_${name} PRIVATE <algorithm> <cmath> <functional> <map> <memory> <numeric> <optional>
                                  <span> <stdexcept> <string> <variant> <vector> ${ARGN})
    endif()
    target_include_directories(sim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
endfunction()

# Links each library's archive into a program where there is one, because every shared library delays the start of a run.
# Such an archive cannot go into a module.
function(sim_link_archives target)
    foreach(name IN LISTS ARGN)
        find_library(SIM_LIBRARY_${name} NAMES lib${name}.a ${name} NAMES_PER_DIR REQUIRED)
        set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
        find_library(SIM_SHARED_LIBRARY_${name} ${name} REQUIRED)
        target_link_libraries(${target} PRIVATE $<IF:${is_program},${SIM_LIBRARY_${name}},${SIM_SHARED_LIBRARY_${name}}>)
    endforeach()
endfunction()
