// A simulation from a scene file or from JSON, for programs that link sim::world.
#pragma once

#include <filesystem>

#include "sim/simulation.hpp"

namespace sim {

struct WorldOptions {
    std::vector<std::string> overrides;  ///< each "PATH=VALUE", as for `--set`
    std::map<std::string, Mesh> meshes;  ///< each name stands where a mesh file's would
    Execution execution;
};

class World : public Simulation {
public:
    /// Each takes the pre-roll, and arrives at frame 0. Throws InputError, with the command's message.
    explicit World(const std::filesystem::path& file, WorldOptions options = {});
    /// `file` is not read. Messages name it and a line, unless it is empty, and assets and a base are found
    /// from its folder.
    static World from_json(std::string_view text, const std::filesystem::path& file = "scene.json",
                           WorldOptions options = {});

private:
    World(const scene::Source& source, WorldOptions options);
};

}  // namespace sim
