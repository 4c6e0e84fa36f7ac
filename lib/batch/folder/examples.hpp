// The example scenes, which are compiled into the program.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/embedded.hpp"

namespace sim::batch {

/// Every file under scenes/, by its path there. The build generates this function.
formats::EmbeddedFiles example_files();

struct Example {
    std::string name;
    std::string description;  ///< the comment on the scene's first line
};

std::vector<Example> examples();

/// Writes NAME.json with its assets and their credits, and returns their paths, the scene's first. A file
/// that is there with other content is never replaced: that throws InputError before anything is written.
std::vector<std::filesystem::path> write_example(const std::string& name,
                                                 const std::filesystem::path& folder);

}  // namespace sim::batch
