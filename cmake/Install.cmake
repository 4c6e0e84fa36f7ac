# What `cmake --install` and CPack lay out. Nothing installed holds the prefix, so it may be moved.
include(CMakePackageConfigHelpers)

# Installs a header of lib/ or include/, and those that it includes. Only what is in include/sim is public.
function(sim_install_header header)
    get_property(installed GLOBAL PROPERTY SIM_INSTALLED_HEADERS)
    if(header IN_LIST installed)
        return()
    endif()
    set_property(GLOBAL APPEND PROPERTY SIM_INSTALLED_HEADERS ${header})
    if(header MATCHES "^sim/")
        set(path ${PROJECT_SOURCE_DIR}/include/${header})
        install(FILES ${path} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sim)
    else()
        set(path ${PROJECT_SOURCE_DIR}/lib/${header})
        cmake_path(GET header PARENT_PATH folder)
        install(FILES ${path} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sim/${folder})
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(STRINGS ${path} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]*)\".*" "\\1")
    foreach(included IN LISTS includes)
        sim_install_header(${included})
    endforeach()
endfunction()

file(GLOB public_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/sim/*.hpp)
set(libraries sim_kernels sim_formats_core sim_scene)
set_target_properties(sim_kernels PROPERTIES EXPORT_NAME private_solvers)
set_target_properties(sim_formats_core PROPERTIES EXPORT_NAME private_formats_core)
set_target_properties(sim_scene PROPERTIES EXPORT_NAME kernels)
if(SIM_BUILD_PROGRAM)
    list(APPEND libraries sim_formats sim_scene_files)
    set_target_properties(sim_formats PROPERTIES EXPORT_NAME private_formats)
    set_target_properties(sim_scene_files PROPERTIES EXPORT_NAME world)
else()
    list(REMOVE_ITEM public_headers sim/world.hpp)
endif()
foreach(header IN LISTS public_headers)
    sim_install_header(${header})
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sim)
install(TARGETS ${libraries} EXPORT simTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_INCLUDEDIR}/sim)
install(EXPORT simTargets NAMESPACE sim:: DESTINATION ${package_folder})
configure_package_config_file(cmake/simConfig.cmake.in simConfig.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(simConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/simConfig.cmake ${PROJECT_BINARY_DIR}/simConfigVersion.cmake
        DESTINATION ${package_folder})

if(NOT SIM_BUILD_PROGRAM)
    return()
endif()

# Libraries outside the system's folders, such as conda's, are found where they were at the build.
set_target_properties(sim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS sim)

# Installs what `sim COMMAND` prints.
function(sim_install_output command name destination)
    set(file ${PROJECT_BINARY_DIR}/${name})
    install(CODE "execute_process(COMMAND [[$<TARGET_FILE:sim>]] ${command} OUTPUT_FILE [[${file}]]
                                  COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES ${file} DESTINATION ${destination})
endfunction()

sim_install_output(manual sim.1 ${CMAKE_INSTALL_MANDIR}/man1)
sim_install_output(schema scene.schema.json ${CMAKE_INSTALL_DATADIR}/sim)
install(FILES packaging/completion.bash RENAME sim DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY scenes examples/library examples/python DESTINATION ${CMAKE_INSTALL_DATADIR}/sim
        PATTERN baselines EXCLUDE PATTERN suite.flags EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE packaging/copyright TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sim authors")
set(CPACK_PACKAGE_DESCRIPTION "Reads a JSON scene of rigid bodies, cloth, agents, characters and morphs,
steps it at a fixed rate, and writes OBJ and CSV files for each frame.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libgeos-c1v5) # loaded by name, so the search for shared libraries misses it
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libtbb-dev, libsleef-dev, pkg-config")
include(CPack)
