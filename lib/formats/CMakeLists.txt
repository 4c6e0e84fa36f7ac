find_package(Boost REQUIRED CONFIG)
pkg_check_modules(TINYOBJ REQUIRED tinyobjloader)

sim_add_library(formats <filesystem>)
target_link_libraries(sim_formats PUBLIC sim_formats_core PRIVATE $<BUILD_INTERFACE:Boost::headers>)
target_include_directories(sim_formats SYSTEM PRIVATE ${TINYOBJ_INCLUDE_DIRS})

pkg_check_modules(PICTURE_LIBRARIES REQUIRED libpng libjpeg libexif minizip zlib)
target_include_directories(sim_formats SYSTEM PRIVATE ${PICTURE_LIBRARIES_INCLUDE_DIRS})
sim_link_archives(sim_formats png jpeg exif gif minizip z)

# GEOS is loaded by name when a plan needs it; plans/geos.hpp says why.
find_package(GEOS 3.10 REQUIRED CONFIG)
find_package(Iconv REQUIRED)
target_include_directories(sim_formats SYSTEM PRIVATE $<TARGET_PROPERTY:GEOS::geos_c,INTERFACE_INCLUDE_DIRECTORIES>)
set_property(SOURCE plans/geos.cpp PROPERTY COMPILE_DEFINITIONS SIM_GEOS_LIBRARY="$<TARGET_SONAME_FILE_NAME:GEOS::geos_c>")
target_link_libraries(sim_formats PRIVATE ${Iconv_LIBRARIES} ${CMAKE_DL_LIBS})

find_package(TinyGLTF QUIET)
if(TinyGLTF_FOUND)
    target_link_libraries(sim_formats PRIVATE $<BUILD_INTERFACE:TinyGLTF::TinyGLTF> $<INSTALL_INTERFACE:tinygltf>)
    set_property(SOURCE exports/gltf_absent.cpp meshes/gltf_absent.cpp PROPERTY HEADER_FILE_ONLY ON)
else()
    message(WARNING "tinygltf was not found, so this build will not read or export glTF")
    set_property(SOURCE exports/gltf.cpp meshes/gltf_file.cpp meshes/gltf_meshes.cpp meshes/gltf_reader.cpp
                 PROPERTY HEADER_FILE_ONLY ON)
endif()
