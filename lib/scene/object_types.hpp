// The table of object types and of the systems that they share.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "scene/object.hpp"
#include "scene/system.hpp"

namespace sim::scene {

struct ObjectType {
    std::string_view name;
    std::string_view help;
    std::unique_ptr<Object> (*make)();
};

std::span<const ObjectType> object_types();

/// One of each system that holds the elements of several objects. Every world has them all.
std::vector<std::unique_ptr<System>> make_shared_systems();

}  // namespace sim::scene
