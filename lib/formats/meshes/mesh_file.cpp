#include "formats/meshes/mesh_file.hpp"

#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "formats/meshes/obj_reader.hpp"
#include "formats/meshes/ply_reader.hpp"
#include "formats/meshes/stl_reader.hpp"

namespace sim::formats {

Mesh parse_mesh(std::string_view bytes, const std::filesystem::path& file, ReadBuffer read_buffer) {
    const std::string name = file.string(), extension = in_lower_case(file.extension().string());
    if (extension == ".stl") return parse_stl(bytes, name);
    if (extension == ".ply") return parse_ply(bytes, name);
    if (is_gltf_name(name)) return parse_gltf_mesh(bytes, name, read_buffer);
    if (extension != ".obj" && bytes.find('\0') != bytes.npos)
        throw InputError(name +
                         ": is in no format that is read; export it as .obj, .stl, .ply, .gltf or .glb");
    return parse_obj(normalize_text(bytes, name), name);
}

}  // namespace sim::formats
