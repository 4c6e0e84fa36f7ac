// Built from the top down by the binned surface area heuristic (Wald 2007).
#include "kernels/geometry/search/bvh.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <utility>

#include "kernels/parallel/parallel.hpp"

namespace sim {
namespace {

constexpr int bin_count = 16;

struct BvhEntry {
    Bounds bounds;
    std::uint32_t item;

    /// Twice the centre, and 0 for bounds that have none.
    double place(int axis) const {
        const double sum = bounds.low[axis] + bounds.high[axis];
        return std::isfinite(sum) ? sum : 0;
    }
};

struct BvhBin {
    Bounds bounds;
    std::size_t count = 0;

    void add(const BvhBin& other) {
        bounds.add(other.bounds);
        count += other.count;
    }
    double cost() const {
        const Vec3 size = bounds.size();
        return static_cast<double>(count) * (size.x * size.y + size.y * size.z + size.z * size.x);
    }
};

/// The last bin on the left of the cheapest cut. The first and the last bin are not empty.
int cheapest_cut(const std::array<BvhBin, bin_count>& bins) {
    std::array<double, bin_count> right_costs{};
    BvhBin left, right;
    for (int bin = bin_count - 1; bin > 0; --bin) {
        right.add(bins[bin]);
        right_costs[bin - 1] = right.cost();
    }
    int best = bin_count / 2 - 1;
    double least = infinity;
    for (int bin = 0; bin + 1 < bin_count; ++bin) {
        left.add(bins[bin]);
        const double cost = left.cost() + right_costs[bin];
        if (cost >= least || std::isnan(cost)) continue;
        least = cost;
        best = bin;
    }
    return best;
}

Bounds places_of(std::span<const BvhEntry> entries) {
    Bounds places;
    for (const BvhEntry& entry : entries) places.add(Vec3{entry.place(0), entry.place(1), entry.place(2)});
    return places;
}

/// Orders entries along the axis on which they spread most, and those at one place by their items.
auto order_along_spread(std::span<const BvhEntry> entries) {
    return [axis = largest_axis(places_of(entries).size())](const BvhEntry& a, const BvhEntry& b) {
        return std::pair(a.place(axis), a.item) < std::pair(b.place(axis), b.item);
    };
}

/// Puts the entries in the order of a tree whose nodes are split after a power of two, level by level.
void order_for_full_leaves(std::span<BvhEntry> entries, std::size_t leaf_size) {
    constexpr std::size_t entries_in_a_task = 4096;
    for (std::size_t size = max(std::bit_ceil(entries.size()), leaf_size); size >= leaf_size; size /= 2) {
        parallel_for((entries.size() + size - 1) / size, max<std::size_t>(1, entries_in_a_task / size),
                     [&](std::size_t index) {
                         const std::span<BvhEntry> own =
                             entries.subspan(index * size, min(size, entries.size() - index * size));
                         // The order that nth_element leaves is the standard library's choice.
                         if (size == leaf_size) {
                             std::ranges::sort(own, order_along_spread(own));
                         } else if (own.size() > size / 2) {
                             std::ranges::nth_element(own,
                                                      own.begin() + static_cast<std::ptrdiff_t>(size / 2),
                                                      order_along_spread(own));
                         }
                     });
    }
}

/// Puts the entries of the first child first, and returns how many they are.

std::size_t split_by_surface_area(std::span<BvhEntry> entries) {
    const Bounds places = places_of(entries);
    const int axis = largest_axis(places.size());
    const double low = places.low[axis], per_length = bin_count / places.size()[axis];
    if (!std::isnormal(per_length)) return entries.size() / 2;

    const auto bin_of = [&](const BvhEntry& entry) {
        return min(static_cast<int>((entry.place(axis) - low) * per_length), bin_count - 1);
    };
    std::array<BvhBin, bin_count> bins;
    for (const BvhEntry& entry : entries) bins[bin_of(entry)].add({entry.bounds, 1});
    const int cut = cheapest_cut(bins);
    // By hand, because the order that std::partition leaves is the standard library's choice.
    std::size_t left = 0;
    for (BvhEntry& entry : entries) {
        if (bin_of(entry) <= cut) std::swap(entries[left++], entry);
    }
    return left;
}

}  // namespace

Bvh::Bvh(std::span<const Bounds> item_bounds, std::uint32_t leaf_size, Split split) {
    assert(split != Split::full_leaves || std::has_single_bit(leaf_size));
    if (item_bounds.empty()) return;
    std::vector<BvhEntry> entries;
    entries.reserve(item_bounds.size());
    for (const Bounds& bounds : item_bounds)
        entries.push_back({bounds, static_cast<std::uint32_t>(entries.size())});

    if (split == Split::full_leaves) order_for_full_leaves(entries, leaf_size);

    struct Pending {
        std::uint32_t node;
        int depth;
    };
    std::vector<Pending> pending{{0, 0}};
    nodes_.push_back({{}, 0, static_cast<std::uint32_t>(entries.size())});
    while (!pending.empty()) {
        const auto [index, depth] = pending.back();
        pending.pop_back();
        const std::uint32_t first = nodes_[index].first, count = nodes_[index].count;
        const std::span<BvhEntry> own = std::span(entries).subspan(first, count);
        if (count <= max(leaf_size, 1U)) continue;
        // Halving from here on ends within the depth that a traversal's stack holds.
        const bool too_deep = depth >= max_depth - 32;
        const auto left = static_cast<std::uint32_t>(split == Split::full_leaves ? std::bit_ceil(count) / 2
                                                     : too_deep                  ? count / 2
                                                                : split_by_surface_area(own));
        assert(left > 0 && left < count);
        const auto child = static_cast<std::uint32_t>(nodes_.size());
        nodes_[index] = {{}, child, 0};
        nodes_.push_back({{}, first, left});
        nodes_.push_back({{}, first + left, count - left});
        pending.push_back({child + 1, depth + 1});
        pending.push_back({child, depth + 1});
    }
    items_.reserve(entries.size());
    for (const BvhEntry& entry : entries) items_.push_back(entry.item);
    refit(item_bounds);
}

void Bvh::refit(std::span<const Bounds> item_bounds) {
    assert(item_bounds.size() == items_.size());
    for (std::size_t index = nodes_.size(); index-- > 0;) {
        Node& node = nodes_[index];
        Bounds bounds;
        for (std::uint32_t i = 0; i < node.count; ++i) bounds.add(item_bounds[items_[node.first + i]]);
        if (node.count == 0) {
            bounds = nodes_[node.first].bounds;
            bounds.add(nodes_[node.first + 1].bounds);
        }
        node.bounds = bounds;
    }
}

Bvh tree_of_points(std::span<const Vec3> points, std::uint32_t leaf_size, Bvh::Split split) {
    std::vector<Bounds> bounds;
    bounds.reserve(points.size());
    for (const Vec3& point : points) bounds.push_back({point, point});
    return Bvh(bounds, leaf_size, split);
}

}  // namespace sim
