// The man page, made from the same declarations as `--help`.
#pragma once

#include <string>
#include <vector>

namespace sim::app {

struct CommandHelp {
    struct Flag {
        std::string names, value, help;
    };

    std::string name, description;
    std::vector<std::string> positionals;
    std::vector<Flag> flags;
    std::string footer;  ///< set as it is, line by line
};

/// In roff.
std::string man_page(const CommandHelp& program, const std::vector<CommandHelp>& commands);

}  // namespace sim::app
