// The program beside a copy of the folders that sim 0.1.0 wrote; see tests/stored/README.md.
#pragma once

#include "program.hpp"

namespace sim::test {

struct Stored : Program {
    Stored() { copy(original, at(""), std::filesystem::copy_options::recursive); }

    const std::filesystem::path original = std::filesystem::path(SIM_SOURCE_DIR) / "tests/stored/version-1";
};

}  // namespace sim::test
