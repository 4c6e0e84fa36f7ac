// Which points of a meshed solid its pins hold.
#pragma once

#include "kernels/soft/mesher.hpp"
#include "kernels/soft/settings.hpp"

namespace sim::soft {

struct PinnedPoints {
    struct Point {
        Site site;
        std::uint32_t pin = 0;
        bool is_listed = false;  ///< among the pin's `vertices`
    };

    std::vector<std::uint32_t> pin_of_node;  ///< or no_index
    /// Points between the nodes, each of which holds what the nodes and the others do not.
    std::vector<Point> between;
    std::vector<std::uint8_t> holds_vertex;  ///< by vertex of the skin
};

/// `shown` are the sites of the vertices that a pin's `vertices` count. Where pins overlap, the later one
/// holds. Throws InvalidSetting for a pin that holds nothing.
PinnedPoints find_pinned_points(const Settings& settings, const Mesher& mesher, const Mesh& skin,
                                std::span<const Site> shown);

}  // namespace sim::soft
