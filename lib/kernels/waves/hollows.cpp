#include "kernels/waves/hollows.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::waves {
namespace {

/// Of the outline's size: corners of a combined shape's fragments that are nearer than this are one.
constexpr double welded_share = 1e-8;

void weld(Outline& outline) {
    const double step = welded_share * length(bounds_of(outline.vertices).size());
    std::map<std::array<double, 3>, std::uint32_t> known;
    std::vector<Vec3> vertices;
    for (Triangle& triangle : outline.triangles) {
        for (std::uint32_t& corner : triangle) {
            const Vec3 vertex = outline.vertices[corner], steps = vertex / step;
            const auto [entry, is_new] =
                known.emplace(std::array{std::round(steps.x), std::round(steps.y), std::round(steps.z)},
                              static_cast<std::uint32_t>(vertices.size()));
            if (is_new) vertices.push_back(vertex);
            corner = entry->second;
        }
    }
    outline.vertices = std::move(vertices);
}

/// Wets a surface from the bottom up. Each lowest point that faces up starts a pool, which grows until it
/// meets a part that is wet from outside.
struct Pools {
    explicit Pools(std::size_t count) : sets(count), is_closed(count), last(count) {}

    void add(std::uint32_t vertex, std::span<const std::uint32_t> lower, bool faces_up) {
        const auto is_in_closed = [&](std::uint32_t other) { return is_closed[sets.find(other)] != 0; };
        const bool is_pool = lower.empty() ? faces_up : std::ranges::all_of(lower, is_in_closed);
        for (const std::uint32_t other : lower) {
            if (is_pool) {
                sets.join(vertex, other);
            } else if (is_in_closed(other)) {
                is_closed[sets.find(other)] = 0;
                last[sets.find(other)] = vertex;
            }
        }
        is_closed[sets.find(vertex)] = is_pool ? 1 : 0;
        last[sets.find(vertex)] = vertex;
    }

    DisjointSets sets;
    std::vector<std::uint8_t> is_closed;  ///< by set: whether it is a pool that has not spilled
    std::vector<std::uint32_t> last;      ///< by set: its highest vertex, or the one over which it spilled
};

}  // namespace

Hollows::Hollows(Outline& outline) {
    weld(outline);
    neighbors_.resize(outline.vertices.size());
    for (const Triangle& triangle : outline.triangles) {
        for (int corner = 0; corner < 3; ++corner) {
            neighbors_[triangle[corner]].push_back(triangle[(corner + 1) % 3]);
            neighbors_[triangle[corner]].push_back(triangle[(corner + 2) % 3]);
        }
    }
}

std::optional<Rim> Hollows::deck_over(Outline& placed, const Basin& basin, double flooded) const {
    const std::size_t count = placed.vertices.size();
    std::vector<double> heights(count), facing(count);
    for (std::size_t vertex = 0; vertex < count; ++vertex)
        heights[vertex] = basin.height(placed.vertices[vertex]);
    for (std::size_t triangle = 0; triangle < placed.triangles.size(); ++triangle) {
        const double upward = dot(area_vector(placed.corners(triangle)), basin.up());
        for (const std::uint32_t corner : placed.triangles[triangle]) facing[corner] += upward;
    }
    const auto rank = [&](std::uint32_t vertex) { return std::pair(heights[vertex], vertex); };
    std::vector<std::uint32_t> order(count), lower;
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::sort(order, {}, rank);

    Pools pools(count);
    for (const std::uint32_t vertex : order) {
        lower.clear();
        for (const std::uint32_t other : neighbors_[vertex]) {
            if (rank(other) < rank(vertex)) lower.push_back(other);
        }
        pools.add(vertex, lower, facing[vertex] > 0);
    }
    std::optional<Rim> deepest;
    for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
        const std::uint32_t pool = pools.sets.find(vertex), rim = pools.last[pool];
        const double depth = heights[rim] - heights[vertex];
        const bool is_sealed = pools.is_closed[pool] != 0;
        placed.vertices[vertex].y += is_sealed ? depth : depth * (1 - flooded);
        if (!is_sealed && depth > (deepest ? deepest->depth : 0)) deepest = {placed.vertices[rim], depth};
    }
    return deepest;
}

}  // namespace sim::waves
