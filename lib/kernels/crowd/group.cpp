#include "kernels/crowd/group.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "kernels/core/errors.hpp"
#include "kernels/core/text.hpp"
#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

/// Two gigabytes.
constexpr double most_hops = 2.5e8;

/// Somebody who aims at the very end of a gate may only graze the exit.
Segment without_ends(const Segment& gate, double radius) {
    const Vec2 along = gate.to - gate.from;
    const Vec2 cut = along * min(0.25, radius / 2 / length(along));
    return {gate.from + cut, gate.to - cut};
}

/// The parts of an exit's border that can be walked over, and the ends of stairs that lead straight into it.
std::vector<Segment> gates_into(const Polygon& exit, const FloorPlan& floor, std::span<const Joint> joints,
                                double radius) {
    std::vector<Segment> gates;
    const auto add_free_parts = [&](const Segment& line) {
        for (const Segment& part : floor.free_parts(line, radius))
            gates.push_back(without_ends(part, radius));
    };
    for (std::size_t i = 0; i < exit.size(); ++i) add_free_parts(edge_of(exit, i));
    for (const Joint& joint : joints) {
        const Vec2 inward = normalized(perpendicular(joint.line.to - joint.line.from)) * radius;
        const Segment line = without_ends({joint.line.from + inward, joint.line.to + inward}, 2 * radius);
        if (contains(exit, line.from) && contains(exit, line.to)) add_free_parts(line);
    }
    return gates;
}

}  // namespace

Group::Group(GroupSettings settings, std::uint32_t first_id, const Building& building, Navigation navigation)
    : settings_(std::move(settings)), first_id_(first_id) {
    check_people(building.surface(settings_.level).floor);
    check_waits();
    for (const Person& person : settings_.people) {
        largest_radius_ = max(largest_radius_, person.radius);
        mean_speed_ += person.speed / static_cast<double>(settings_.people.size());
    }
    add_destinations(shared_gates(building, navigation == Navigation::shortest && !settings_.people.empty()));
    nearby_exits_ = NearbyItems(exit_bounds_);
}

void Group::check_people(const FloorPlan& plan) const {
    const Goals& goals = settings_.goals;
    std::uint32_t id = first_id_;
    for (const Person& person : settings_.people) {
        const auto refuse = [&](const char* below, const std::string& cause) {
            throw InvalidSetting(
                key(below), "person " + std::to_string(id) + " at " + text_of(person.position) + " " + cause);
        };
        if (!(person.radius > 0)) refuse("radius", "has no positive radius; give the distribution a min");
        if (!(person.speed >= 0)) refuse("speed", "has a negative speed; give the distribution a min");
        if (!(person.delay >= 0)) refuse("delay", "has a negative delay; give the distribution a min");
        if (!has_own_goal(person) && goals.points.empty() && goals.exits.empty())
            refuse("goal", "has no goal");
        if (!plan.is_walkable(person.position))
            refuse("spawn", "is in an obstacle or outside the walkable area");
        const double on_wall = 1e-6 * person.radius;
        if (plan.clearance(person.position, on_wall) < on_wall) refuse("spawn", "is on a wall");
        ++id;
    }
}

void Group::check_waits() const {
    for (std::size_t stage = 0; stage < settings_.waypoints.size(); ++stage) {
        if (std::ranges::all_of(settings_.waypoints[stage].waits, [](double wait) { return wait >= 0; }))
            continue;
        throw InvalidSetting(key("waypoints." + std::to_string(stage) + ".wait"),
                             "somebody has a negative wait; give the distribution a min");
    }
}

std::vector<Line> Group::shared_gates(const Building& building, bool is_routed) {
    const FloorPlan open_plane;
    std::vector<Line> gates;
    for (const auto& [point, level] : settings_.goals.points) gates.push_back({{point, point}, level});
    for (auto& [exit, level, name] : settings_.goals.exits) {
        exit = checked_polygon(std::move(exit), key("goal"));
        Bounds& bounds = exit_bounds_.emplace_back();
        for (const Vec2& corner : exit) bounds.add(on_floor(corner));
        const Surface& surface = building.surface(level);
        const std::size_t before = gates.size();
        for (const Segment& gate :
             gates_into(exit, is_routed ? surface.floor : open_plane, surface.joints, largest_radius_))
            gates.push_back({gate, level});
        if (gates.size() > before) continue;
        throw InvalidSetting(key("goal"),
                             "the exit at " + text_of(exit[0]) +
                                 " is unreachable: nowhere on its border is there room to stand. "
                                 "An exit must reach more than a radius into the walkable area");
    }
    return gates;
}

void Group::add_destinations(std::span<const Line> shared) {
    const auto add_gate = [&](const Line& gate) {
        gates_.push_back(gate.segment);
        gate_levels_.push_back(gate.level);
    };
    const auto add = [&](const std::optional<Vec2>& point, std::span<const Line> others) {
        if (point) add_gate({{*point, *point}, settings_.level});
        std::ranges::for_each(others, add_gate);
        gate_starts_.push_back(gates_.size());
    };
    for (const Waypoint& waypoint : settings_.waypoints)
        add(std::nullopt, std::array{Line{{waypoint.position, waypoint.position}, waypoint.level}});
    add(std::nullopt, shared);
    if (std::ranges::none_of(settings_.people, [&](const Person& person) { return has_own_goal(person); }))
        return;

    const std::vector<Person>& people = settings_.people;
    const auto last_added = [&] { return static_cast<std::uint32_t>(destination_count() - 1); };
    last_destinations_.assign(people.size(), last_added());
    gates_.reserve(gates_.size() + people.size());
    gate_starts_.reserve(gate_starts_.size() + people.size());
    std::vector<std::tuple<double, double, std::size_t>> given;  // a goal, and whose it is
    for (std::size_t member = 0; member < people.size(); ++member) {
        if (const std::optional<Vec2>& goal = people[member].goal) {
            given.emplace_back(goal->x, goal->y, member);
        } else if (settings_.goals.antipode) {
            add(-people[member].position, shared);
            last_destinations_[member] = last_added();
        }
    }
    std::ranges::sort(given);
    std::optional<Vec2> previous;
    for (const auto& [x, y, member] : given) {
        if (std::exchange(previous, Vec2{x, y}) != Vec2{x, y}) add(previous, {});
        last_destinations_[member] = last_added();
    }
}

std::vector<Line> Group::gates_of(std::size_t destination) const {
    std::vector<Line> gates;
    for (std::size_t gate = gate_starts_[destination]; gate < gate_starts_[destination + 1]; ++gate)
        gates.push_back({gates_[gate], gate_levels_[gate]});
    return gates;
}

void Group::find_routes(const FloorPlan& plan, RouteMaps& maps) {
    std::shared_ptr<const RouteMap>& shared = maps[largest_radius_];
    if (!shared) shared = std::make_shared<const RouteMap>(plan, largest_radius_);
    map_ = shared;
    const std::size_t corners = map_->corner_count();
    if (static_cast<double>(corners) * static_cast<double>(destination_count()) > most_hops) {
        throw InvalidSetting(key("goal"),
                             "routes from " + std::to_string(corners) + " corners to " +
                                 std::to_string(destination_count()) +
                                 " different goals take too much memory; let people share goals");
    }
    hops_.resize(destination_count() * corners);
    parallel_for(destination_count(), 16, [&](std::size_t destination) {
        map_->find_hops(plan, routes_to(destination).gates,
                        std::span(hops_).subspan(destination * corners, corners));
    });
}

/// A route may end nearer to a wall than a body can come, so it alone does not show that anybody can arrive.
void Group::refuse_cramped_points(const Building& building) const {
    const std::vector<Waypoint>& waypoints = settings_.waypoints;
    for (std::size_t destination = 0; destination < destination_count(); ++destination) {
        const bool is_waypoint = destination < waypoints.size();
        const double range = is_waypoint ? waypoints[destination].radius : largest_radius_;
        for (const auto& [gate, level] : gates_of(destination)) {
            if (!is_point(gate) ||
                building.surface(level).floor.has_room_near(gate.from, range, largest_radius_))
                continue;
            throw InvalidSetting(key(is_waypoint ? "waypoints." + std::to_string(destination) : "goal"),
                                 text_of(gate.from) + " is unreachable: within " + text_of(range) +
                                     " m of it there is no room for a body " + text_of(2 * largest_radius_) +
                                     " m across");
        }
    }
}

void Group::refuse_unreachable(const Building& building,
                               FunctionRef<bool(std::uint32_t, std::size_t)> can_reach) const {
    const std::string& level = building.level_name(settings_.level);
    for (std::uint32_t stage = 0; stage <= settings_.waypoints.size(); ++stage) {
        const auto first_stranded = [&](std::size_t begin, std::size_t end) {
            for (auto id = static_cast<std::uint32_t>(first_id_ + begin); id < first_id_ + end; ++id) {
                const auto is_around = [&](const Exit& exit) {
                    return exit.level == settings_.level && contains(exit.area, person(id).position);
                };
                if (!can_reach(id, destination_of(id, stage)) &&
                    !(is_last(stage) && std::ranges::any_of(settings_.goals.exits, is_around))) {
                    return id;
                }
            }
            return UINT32_MAX;
        };
        const std::uint32_t id = parallel_reduce(settings_.people.size(), 256, UINT32_MAX, first_stranded,
                                                 [](std::uint32_t a, std::uint32_t b) { return min(a, b); });
        if (id == UINT32_MAX) continue;
        const std::string what = is_last(stage) ? "goal" : "waypoint";
        throw InvalidSetting(
            key(is_last(stage) ? "goal" : "waypoints." + std::to_string(stage)),
            "the " + what + " is unreachable for person " + std::to_string(id) + " at " +
                text_of(person(id).position) + (level.empty() ? "" : " on the level " + level) +
                ": no way there is wide enough for a body " + text_of(2 * largest_radius_) + " m across");
    }
    refuse_cramped_points(building);
}

}  // namespace sim::crowd
