#pragma once

#include "kernels/rods/rod.hpp"

namespace sim::rods {

struct HairMemory {
    std::vector<Vec3> pushes;
    void list_fields(const StateVisitor& /*visit*/) {}
    bool is_possible() const { return true; }
};

class HairContacts {
public:
    static double longest_interval(std::span<Rod* const>) { return infinity; }
    void find(std::span<Rod* const>, double) {}
    void keep(std::span<Rod* const>) {}
};

}  // namespace sim::rods
