// Which of some items, such as colliders, may be near a place. Usually they are few, and some have no end.
#pragma once

#include "kernels/geometry/search/bvh.hpp"

namespace sim {

class NearbyItems {
public:
    NearbyItems() = default;
    explicit NearbyItems(std::span<const Bounds> item_bounds);

    /// The items that every search visits: those without end, or all of them if they are few.
    std::span<const std::uint32_t> listed() const { return listed_; }
    /// The bounds of the other items, which are empty if there are none.
    Bounds unlisted_bounds() const { return unlisted_.empty() ? Bounds() : tree_.nodes().front().bounds; }

    /// Calls `visit(item)` for each item whose bounds overlap `region`, and for some others, in an order that
    /// depends on the bounds alone.
    template <class Visit>
    void for_each_near(const Bounds& region, const Visit& visit) const {
        for (const std::uint32_t item : listed_) visit(item);
        tree_.for_each_near(region, [&](std::uint32_t leaf) { visit(unlisted_[leaf]); });
    }

    /// The same items in rising order.
    std::vector<std::uint32_t> in_order_near(const Bounds& region) const;

    /// Visits the listed items in rising order, and then those within the root of `squared_reach` from
    /// `point`, nearer ones first. `visit(item)` may lower `squared_reach` as it finds things.
    template <class Visit>
    void for_each_within(const Vec3& point, const double& squared_reach, const Visit& visit) const {
        for (const std::uint32_t item : listed_) visit(item);
        if (unlisted_.empty()) return;
        tree_.for_each_within(point, squared_reach, [&](std::uint32_t leaf) { visit(unlisted_[leaf]); });
    }

private:
    std::vector<std::uint32_t> listed_, unlisted_;
    Bvh tree_;  ///< of the unlisted
};

}  // namespace sim
