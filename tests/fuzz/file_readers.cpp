// Each format's parser by itself, behind the decoding of text.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>

#include "formats/core/bvh_reader.hpp"
#include "formats/core/csv_reader.hpp"
#include "formats/core/marker_reader.hpp"
#include "formats/core/text.hpp"
#include "formats/file.hpp"
#include "formats/images/bitmap_file.hpp"
#include "formats/meshes/mesh_file.hpp"
#include "formats/plans/plan.hpp"
#include "reader.hpp"

namespace sim::test {
namespace {

Reader text_reader(std::string_view extension, void (*parse)(const std::string&),
                   decltype(&formats::decode_text) decode = formats::decode_text) {
    Reader reader{[parse, decode](std::string_view bytes) { parse(decode(bytes, "input")); }};
    for (const auto& file : seed_files(extension)) reader.seeds.push_back(formats::read_file(file));
    return reader;
}

const auto buffer_of_zeros = [](const std::string& /*path*/) { return std::string(1000, '\0'); };

Reader mesh_reader(const std::string& extension) {
    Reader reader{[extension](std::string_view bytes) {
        const Mesh mesh = formats::parse_mesh(bytes, "input" + extension, buffer_of_zeros);
        const auto require_below = [](const std::vector<Triangle>& triangles, std::size_t count) {
            for (const Triangle& triangle : triangles) {
                if (std::ranges::max(triangle) >= count) std::abort();
            }
        };
        require_below(mesh.triangles, mesh.vertices.size());
        require_below(mesh.uv_triangles, mesh.uvs.size());
    }};
    for (const auto& file : seed_files(extension)) reader.seeds.push_back(formats::read_file(file));
    return reader;
}

}  // namespace

std::vector<std::filesystem::path> seed_files(std::string_view extension) {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(seed_folder)) {
        if (entry.path().extension() == extension) files.push_back(entry);
    }
    std::ranges::sort(files);
    return files;
}

Reader json_reader() {
    return text_reader(".json", [](const std::string& text) {
        const formats::Json value = formats::parse_json(text, "input");
        if (formats::parse_json(formats::format_compact_json(value), "copy") != value) std::abort();
    });
}

Reader obj_reader() { return mesh_reader(".obj"); }
Reader stl_reader() { return mesh_reader(".stl"); }
Reader ply_reader() { return mesh_reader(".ply"); }

Reader gltf_reader() {
    Reader reader = mesh_reader(".gltf");
    reader.seeds.push_back(formats::read_file(seed_folder / "limb.glb"));
    reader.read = [read_mesh = reader.read](std::string_view bytes) {
        const formats::Character character = formats::parse_gltf_character(bytes, "input", buffer_of_zeros);
        for (const formats::NodeClip& clip : character.clips)
            character.skeleton.residuals(clip.channels, 0.5);
        read_mesh(bytes);
    };
    return reader;
}

Reader csv_reader() {
    return text_reader(".csv", [](const std::string& text) {
        const formats::TextTable table = formats::parse_csv(text, "input");
        for (const formats::TextTable::Row& row : table.rows) {
            if (row.cells.size() != table.header.size()) std::abort();
        }
        formats::parse_markers(text, "input", 30, 1);
    });
}

Reader wkt_reader() {
    return text_reader(".wkt", [](const std::string& text) { formats::parse_plan(text, {"input"}); });
}

Reader geojson_reader() {
    return text_reader(".geojson",
                       [](const std::string& text) { formats::parse_plan(text, {"input.geojson"}); });
}

Reader dxf_reader() {
    const auto parse = [](const std::string& text) { formats::parse_plan(text, {"input.dxf"}); };
    return text_reader(".dxf", parse, formats::normalize_text);
}

Reader bvh_reader() {
    return text_reader(".bvh", [](const std::string& text) { formats::parse_bvh(text, "input"); });
}

Reader image_reader() {
    return {[](std::string_view bytes) { formats::parse_bitmap(bytes, "input"); },
            {formats::read_file(seed_folder / "small.png"), formats::read_file(seed_folder / "small.jpg"),
             formats::read_file(seed_folder / "turned.png")}};
}

}  // namespace sim::test
