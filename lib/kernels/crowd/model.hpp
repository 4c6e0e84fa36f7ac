// What stays constant while a crowd walks.
#pragma once

#include "kernels/crowd/floor_grid.hpp"
#include "kernels/crowd/group.hpp"

namespace sim::crowd {

struct Model {
    /// Throws InvalidSetting.
    explicit Model(Settings settings);

    std::size_t person_count() const { return group_indices.size(); }
    const Group& group_of(std::uint32_t id) const { return groups[group_indices[id]]; }
    const Person& person(std::uint32_t id) const { return group_of(id).person(id); }

    FloorPlan plan;
    Navigation navigation;
    Solver solver;
    std::vector<Segment> counting_lines;
    Random random;

    std::vector<Group> groups;
    std::vector<std::uint32_t> group_indices;  ///< by id
    double largest_radius = 0;                 ///< m
    double largest_speed = 0;                  ///< m/s
    FloorGrid grid;                            ///< empty unless the solver is the continuum
};

}  // namespace sim::crowd
