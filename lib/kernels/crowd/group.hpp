// People who share their goals, with their routes to them.
#pragma once

#include <map>
#include <memory>

#include "kernels/core/function_ref.hpp"
#include "kernels/crowd/plan/route_map.hpp"
#include "kernels/crowd/settings.hpp"
#include "kernels/geometry/search/nearby_items.hpp"

namespace sim::crowd {

/// The graphs of one floor plan's corners by the radius that they are for, so that like groups share one.
using RouteMaps = std::map<double, std::shared_ptr<const RouteMap>>;

/// Its destinations are numbered: the waypoints, the shared goals, and then each different goal that members
/// have of their own. A member's stage counts the waypoints that it has passed.
class Group {
public:
    /// Throws InvalidSetting, with a key under the crowd.
    Group(GroupSettings settings, std::uint32_t first_id, const Building& building, Navigation navigation);

    /// Plans the shortest routes for the widest member, over a graph of corners. Without this, the map has
    /// none. Throws InvalidSetting.
    void find_routes(const FloorPlan& plan, RouteMaps& maps);

    /// Throws InvalidSetting unless `can_reach(id, destination)` holds for every member and every stage, and
    /// a body fits near every point.
    void refuse_unreachable(const Building& building,
                            FunctionRef<bool(std::uint32_t, std::size_t)> can_reach) const;

    const GroupSettings& settings() const { return settings_; }
    std::uint32_t first_id() const { return first_id_; }
    const Person& person(std::uint32_t id) const { return settings_.people[id - first_id_]; }
    double largest_radius() const { return largest_radius_; }
    double mean_speed() const { return mean_speed_; }

    /// When the person is to appear, in seconds.
    double due_time(std::uint32_t id) const {
        return settings_.source ? settings_.source->start + (id - first_id_) / settings_.source->rate : 0;
    }

    bool is_last(std::uint32_t stage) const { return stage == settings_.waypoints.size(); }
    std::size_t destination_count() const { return gate_starts_.size() - 1; }
    std::size_t destination_of(std::uint32_t id, std::uint32_t stage) const {
        return is_last(stage) && !last_destinations_.empty() ? last_destinations_[id - first_id_] : stage;
    }

    /// The gates of a destination, with their levels.
    std::vector<Line> gates_of(std::size_t destination) const;
    /// Where the gates of a destination start among all of the group's.
    std::size_t first_gate(std::size_t destination) const { return gate_starts_[destination]; }
    std::uint32_t level_of_gate(std::size_t gate) const { return gate_levels_[gate]; }
    const Bounds& bounds_of_exit(std::size_t exit) const { return exit_bounds_[exit]; }
    /// Its items are the exits, by their bounds.
    const NearbyItems& nearby_exits() const { return nearby_exits_; }

    const RouteMap& map() const { return *map_; }
    Routes routes_to(std::size_t destination) const {
        const std::size_t first = gate_starts_[destination], corners = map_->corner_count();
        return {std::span(gates_).subspan(first, gate_starts_[destination + 1] - first),
                std::span(hops_).subspan(destination * corners, corners)};
    }

private:
    bool has_own_goal(const Person& person) const { return person.goal || settings_.goals.antipode; }
    std::string key(const std::string& below) const { return "groups." + settings_.name + "." + below; }

    void check_people(const FloorPlan& plan) const;
    void check_waits() const;
    std::vector<Line> shared_gates(const Building& building, bool is_routed);
    void add_destinations(std::span<const Line> shared);
    void refuse_cramped_points(const Building& building) const;

    GroupSettings settings_;
    std::uint32_t first_id_;
    double largest_radius_ = 0, mean_speed_ = 0;

    std::shared_ptr<const RouteMap> map_ = std::make_shared<const RouteMap>();
    std::vector<Segment> gates_;  ///< a point to reach, or a part of an exit's border that can be walked over
    std::vector<std::uint32_t> gate_levels_;
    std::vector<std::size_t> gate_starts_{0};
    std::vector<std::uint32_t> last_destinations_;  ///< of each member; empty if all take the shared goals
    std::vector<Hop> hops_;
    std::vector<Bounds> exit_bounds_;
    NearbyItems nearby_exits_;
};

inline bool is_point(const Segment& gate) { return gate.from == gate.to; }

}  // namespace sim::crowd
