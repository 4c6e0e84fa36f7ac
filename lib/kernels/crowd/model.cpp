#include "kernels/crowd/model.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/crowd/walking.hpp"

namespace sim::crowd {
namespace {

Building building_of(Settings& settings) {
    const char* used = !settings.doors.empty() ? "doors" : !settings.levels.empty() ? "levels" : nullptr;
    if (used != nullptr && !std::holds_alternative<Anticipation>(settings.solver))
        throw InvalidSetting(
            used, "only the solver anticipation knows " + std::string(used) + "; leave out the key solver");
    if (used != nullptr && settings.navigation == Navigation::direct)
        throw InvalidSetting("navigation",
                             "a building with " + std::string(used) + " needs routes; leave out this key");
    if (settings.levels.empty()) settings.levels.push_back({.plan = std::move(settings.plan)});
    return {std::move(settings.levels), settings.stairs, std::move(settings.doors), sight};
}

}  // namespace

CountingLines::CountingLines(std::span<const Line> given, const Building& building)
    : numbers_(building.surfaces().size()) {
    std::vector<std::vector<Segment>> segments(numbers_.size());
    const auto add = [&](std::uint32_t surface, const Segment& segment) {
        segments[surface].push_back(segment);
        numbers_[surface].push_back(count_++);
    };
    for (const Line& line : given) add(line.level, line.segment);
    for (const Door& door : building.doors()) add(door.line.level, door.line.segment);
    for (auto stair = static_cast<std::uint32_t>(building.level_count()); stair < numbers_.size(); ++stair) {
        const Flight& flight = *building.surface(stair).flight;
        add(stair, {mix(flight.from.from, flight.to.to, 0.5), mix(flight.from.to, flight.to.from, 0.5)});
    }
    for (const std::vector<Segment>& of_surface : segments) lines_.emplace_back(of_surface);
}

Model::Model(Settings settings)
    : building(building_of(settings)),
      navigation(settings.navigation),
      solver(std::move(settings.solver)),
      counting_lines(settings.counting_lines, building),
      random(settings.random) {
    for (GroupSettings& group : settings.groups) add_group(std::move(group));
    if (navigation == Navigation::shortest) plan_routes();
    if (anticipates()) nearby_walls = NearbyWalls(building, largest_radius + wall_sight);
    if (const auto* continuum = std::get_if<Continuum>(&solver)) grid = FloorGrid(*continuum, plan(), groups);
}

void Model::add_group(GroupSettings group) {
    const std::size_t first_id = person_count(), count = group.people.size();
    if (first_id + count > limits::most_people)
        throw InvalidSetting("groups",
                             "a crowd holds at most " + std::to_string(limits::most_people) + " people");
    bool has_points = !group.goals.points.empty() || group.goals.antipode;
    for (const Person& person : group.people) {
        largest_radius = max(largest_radius, person.radius);
        largest_speed = max(largest_speed, person.speed);
        has_points = has_points || person.goal;
    }
    has_halts = has_halts || (has_points && anticipates() && navigation == Navigation::shortest) ||
                std::ranges::any_of(group.waypoints,
                                    [](const Waypoint& waypoint) { return !waypoint.waits.empty(); });
    group_indices.resize(first_id + count, static_cast<std::uint32_t>(groups.size()));
    groups.emplace_back(std::move(group), static_cast<std::uint32_t>(first_id), building, navigation);
    for (auto id = static_cast<std::uint32_t>(first_id); id < person_count(); ++id) {
        const Person& member = person(id);
        traits.push_back({static_cast<float>(member.radius), static_cast<float>(member.speed),
                          member.delay > 0 ? groups.back().due_time(id) + member.delay : -infinity});
    }
}

/// Groups follow fields of travel times, but for those that take the shortest routes over a graph of corners:
/// under the continuum, whose own potentials weigh the queues; with `nearest` under the other published
/// solvers, whose references follow such routes; and where there are too many different goals for a field
/// each.
void Model::plan_routes() {
    if (building.is_plain() && plan().walls().empty()) return;
    const auto wants_fields = [&](const Group& group) {
        return anticipates() || (!std::holds_alternative<Continuum>(solver) &&
                                 group.settings().route_choice == RouteChoice::quickest);
    };
    fields = RouteFields(building, groups, wants_fields);
    RouteMaps maps;
    for (std::uint32_t number = 0; number < groups.size(); ++number) {
        Group& group = groups[number];
        if (group.settings().people.empty()) continue;
        if (!fields.serves(number)) group.find_routes(plan(), maps);
        group.refuse_unreachable(building, [&](std::uint32_t id, std::size_t destination) {
            const Vec2& start = group.person(id).position;
            if (fields.serves(number))
                return fields.can_reach(building, fields.field_of(number, destination),
                                        {start, group.settings().level});
            return group.map().first_hop(plan(), group.routes_to(destination), start).aim != no_aim;
        });
    }
}

}  // namespace sim::crowd
