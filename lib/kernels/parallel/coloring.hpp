// Greedy graph colouring: constraints of one colour share no node, so they can be solved at once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace sim {

/// Stands for a node that no constraint writes to, such as a fixed body; any number may share it.
inline constexpr std::uint32_t no_node = UINT32_MAX;

struct Coloring {
    std::vector<std::uint32_t> order;   ///< constraints by colour, and by index within a colour
    std::vector<std::uint32_t> starts;  ///< colour c is order[starts[c]] up to order[starts[c + 1]]

    std::size_t color_count() const { return starts.size() - 1; }
    std::span<const std::uint32_t> color(std::size_t index) const {
        return std::span(order).subspan(starts[index], starts[index + 1] - starts[index]);
    }
};

/// Constraint i touches nodes[i * arity] up to nodes[(i + 1) * arity]. Each takes the lowest colour that the
/// constraints before it leave free.
Coloring color_constraints(std::span<const std::uint32_t> nodes, std::size_t arity, std::size_t node_count);

}  // namespace sim
