#include "kernels/parallel/coloring.hpp"

#include <array>
#include <bit>
#include <cassert>
#include <numeric>

namespace sim {

Coloring color_constraints(std::span<const std::uint32_t> nodes, std::size_t arity, std::size_t node_count) {
    assert(arity > 0 && nodes.size() % arity == 0);
    Coloring coloring{.starts = {0}};
    std::vector<std::uint32_t> waiting(nodes.size() / arity);
    std::iota(waiting.begin(), waiting.end(), 0);
    coloring.order.reserve(waiting.size());

    // Each round hands out 64 colours, a bit each; what finds none free waits for the next round.
    std::vector<std::uint64_t> taken_at;
    while (!waiting.empty()) {
        taken_at.assign(node_count, 0);
        std::array<std::vector<std::uint32_t>, 65> by_color;
        for (const std::uint32_t constraint : waiting) {
            const auto touched = nodes.subspan(constraint * arity, arity);
            std::uint64_t taken = 0;
            for (const std::uint32_t node : touched) taken |= node == no_node ? 0 : taken_at[node];
            by_color[std::countr_one(taken)].push_back(constraint);
            for (const std::uint32_t node : touched) {
                if (node != no_node) taken_at[node] |= ~taken & (taken + 1);
            }
        }
        for (std::size_t color = 0; color < 64 && !by_color[color].empty(); ++color) {
            coloring.order.insert(coloring.order.end(), by_color[color].begin(), by_color[color].end());
            coloring.starts.push_back(static_cast<std::uint32_t>(coloring.order.size()));
        }
        waiting = std::move(by_color.back());
    }
    return coloring;
}

}  // namespace sim
