// What libFuzzer is pointed at. Any bytes must give a result or an InputError.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/core/json.hpp"

namespace sim::test {

struct Reader {
    std::function<void(std::string_view)> read;
    std::vector<std::string> seeds;
    std::size_t header_size = 0;  ///< bytes at the start of an input that choose what is done with the rest
};

/// Small files of each kind, and small scenes that use them all.
inline const std::filesystem::path seed_folder = SIM_SOURCE_DIR "/tests/fuzz/seeds";

/// The files there with this extension, in the order of their names.
std::vector<std::filesystem::path> seed_files(std::string_view extension);

/// Every scene there, with its defaults filled in.
std::vector<formats::Json> resolved_seed_scenes();

// file_readers.cpp: one parser each.
Reader json_reader();
Reader obj_reader();
Reader stl_reader();
Reader ply_reader();
Reader gltf_reader();
Reader csv_reader();
Reader wkt_reader();
Reader geojson_reader();
Reader dxf_reader();
Reader bvh_reader();
Reader image_reader();

// scene_readers.cpp: all that is built from an input, as far as frame 0.
Reader scene_reader();
Reader asset_reader();
Reader flags_reader();

// output_readers.cpp: what a run wrote, damaged.
Reader checkpoint_reader();
Reader run_folder_reader();

}  // namespace sim::test
