// What changes while a crowd walks.
#pragma once

#include "kernels/core/state.hpp"
#include "kernels/crowd/route_map.hpp"

namespace sim::crowd {

enum class Status : std::uint8_t { due, walking, arrived, exited };

struct Course {
    std::uint32_t stage = 0;  ///< waypoints passed
    Aim aim = no_aim;
};

struct Patience {
    using Scalar = double;
    double pace = 1;        ///< recent progress, as a share of that wished for
    double stuck_time = 0;  ///< s for which there has been next to none
    double way_out = 0;     ///< the angle to the wish at which to give way
    double insistence = 0;  ///< from 0 to 1: how ready to squeeze by whatever is in the way
};

struct State {
    // These describe those who are on the floor, in the order of their ids. A place in these is called an
    // index.
    std::vector<std::uint32_t> id;
    std::vector<Vec2> position;  ///< m
    std::vector<Vec2> velocity;  ///< m/s
    std::vector<Course> course;
    std::vector<Patience> patience;

    // These describe everybody, by id.
    std::vector<Status> status;
    std::vector<std::uint8_t> has_crossed;  ///< for each counting line

    std::uint64_t strides = 0;   ///< taken so far; a step is one stride or a few
    double last_exit_time = 0;   ///< s
    double neighbor_spread = 0;  ///< m to the farthest neighbour, on average; sizes the next search's cells
    std::vector<float> potentials;  ///< the continuum's, by destination and cell

    std::size_t size() const { return id.size(); }

    void list_fields(const StateVisitor& visit) {
        visit("id", id);
        visit("position", position);
        visit("velocity", velocity);
        visit("course", course);
        visit("patience", patience);
        visit("status", status);
        visit("has_crossed", has_crossed);
        visit("strides", strides);
        visit("last_exit_time", last_exit_time);
        visit("neighbor_spread", neighbor_spread);
        visit("potentials", potentials);
    }
};

}  // namespace sim::crowd
