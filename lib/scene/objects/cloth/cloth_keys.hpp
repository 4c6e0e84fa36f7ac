// The keys of the object type `cloth`.
#pragma once

#include "kernels/cloth/settings.hpp"
#include "scene/objects/follow.hpp"

namespace sim::scene {

struct FollowingPin : cloth::Pin {
    std::optional<Follow> follow;
};

/// The pins are kept beside the settings, because the kernel knows nothing of other objects.
void declare_cloth(Keys& keys, cloth::Settings& settings, std::vector<FollowingPin>& pins);

}  // namespace sim::scene
