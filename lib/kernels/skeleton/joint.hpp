// One joint of a skeleton at rest, where every rotation is zero.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kernels/math/vector.hpp"

namespace sim::skeleton {

struct Joint {
    std::string name;
    std::optional<std::uint32_t> parent;  ///< none for a root
    Vec3 offset;                          ///< m from the parent, in its axes
    std::optional<Vec3> tip;              ///< m to the end of a last bone, in the joint's own axes
};

}  // namespace sim::skeleton
