// People who share their goals, with their routes to them.
#pragma once

#include "kernels/crowd/route_map.hpp"
#include "kernels/crowd/settings.hpp"

namespace sim::crowd {

/// Its destinations are numbered: the waypoints, the shared goals, and then each different goal that members
/// have of their own. A member's stage counts the waypoints that it has passed.
class Group {
public:
    /// Routes are planned for the widest member. Throws InvalidSetting, with a key under the crowd.
    Group(GroupSettings settings, std::uint32_t first_id, const FloorPlan& plan, Navigation navigation);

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

    const RouteMap& map() const { return map_; }
    Routes routes_to(std::size_t destination) const {
        const std::size_t first_gate = gate_starts_[destination], corners = map_.corner_count();
        return {std::span(gates_).subspan(first_gate, gate_starts_[destination + 1] - first_gate),
                std::span(hops_).subspan(destination * corners, corners)};
    }

private:
    bool has_own_goal(const Person& person) const { return person.goal || settings_.goals.antipode; }
    std::string key(const std::string& below) const { return "groups." + settings_.name + "." + below; }

    void check_people(const FloorPlan& plan) const;
    std::vector<Segment> shared_gates(const FloorPlan& plan);
    void add_destinations(std::span<const Segment> shared);
    void find_routes(const FloorPlan& plan);
    void refuse_cramped_points(const FloorPlan& plan) const;
    void refuse_unreachable(const FloorPlan& plan) const;

    GroupSettings settings_;
    std::uint32_t first_id_;
    double largest_radius_ = 0, mean_speed_ = 0;

    RouteMap map_;
    std::vector<Segment> gates_;  ///< a point to reach, or a part of an exit's border that can be walked over
    std::vector<std::size_t> gate_starts_{0};
    std::vector<std::uint32_t> last_destinations_;  ///< of each member; empty if all take the shared goals
    std::vector<Hop> hops_;
};

inline bool is_point(const Segment& gate) { return gate.from == gate.to; }

}  // namespace sim::crowd
