#include "scene/objects/crowd/crowd_reports.hpp"

#include <algorithm>
#include <set>

namespace sim::scene {
namespace {

constexpr double empty_cell = std::numeric_limits<double>::quiet_NaN();

void add_exit_names(const crowd::Model& model, const crowd::State& state, formats::Table& table) {
    std::vector<std::string> names(1);  // of those who have not left
    std::vector<std::size_t> first_of_group;
    for (const crowd::Group& group : model.groups) {
        first_of_group.push_back(names.size());
        for (const crowd::Exit& exit : group.settings().goals.exits) names.push_back(exit.name);
    }
    table.add("exit", model.person_count(), [&](std::size_t id) {
        return state.status[id] == crowd::Status::exited
                   ? first_of_group[model.group_indices[id]] + state.exit[id]
                   : 0;
    });
    table.columns.back().labels = std::move(names);
}

formats::FloorPlan::Level level_to_show(const std::string& name, double elevation,
                                        const CrowdKeys::Floor& floor) {
    formats::FloorPlan::Level level{name, elevation, {}, floor.obstacles.polygons};
    for (const crowd::Region& region : floor.regions()) {
        level.walkable.push_back(region.outline);
        level.obstacles.insert(level.obstacles.end(), region.holes.begin(), region.holes.end());
    }
    return level;
}

/// "9 on floor2, 3 on stairs". The counts are by level, and the last is that of all stairs.
std::string fullest_places(const crowd::Building& building, std::span<const std::size_t> counts) {
    constexpr std::size_t most_named = 5;
    std::vector<std::uint32_t> places;
    for (std::uint32_t place = 0; place < counts.size(); ++place) {
        if (counts[place] > 0) places.push_back(place);
    }
    std::ranges::stable_sort(places, std::greater(), [&](std::uint32_t place) { return counts[place]; });
    std::string text;
    for (const std::uint32_t place : std::span(places).first(min(places.size(), most_named))) {
        text += (text.empty() ? "" : ", ") + std::to_string(counts[place]) + " on " +
                (place < building.level_count() ? building.level_name(place) : "stairs");
    }
    return places.size() > most_named ? text + ", and fewer on each other level" : text;
}

}  // namespace

formats::FloorPlan plan_to_show(const CrowdKeys& keys, const crowd::Model& model) {
    formats::FloorPlan plan;
    if (keys.levels.empty()) plan.levels.push_back(level_to_show("", 0, keys.floor));
    for (const auto& [name, level] : keys.levels)
        plan.levels.push_back(level_to_show(name, level.elevation, level));
    std::set<std::pair<std::uint32_t, std::vector<double>>> shown;  // an exit's level, and its coordinates
    for (const crowd::Group& group : model.groups) {
        for (const crowd::Exit& exit : group.settings().goals.exits) {
            std::vector<double> coordinates;
            for (const Vec2& corner : exit.area) coordinates.insert(coordinates.end(), {corner.x, corner.y});
            if (shown.emplace(exit.level, std::move(coordinates)).second)
                plan.levels[exit.level].exits.push_back(exit.area);
        }
    }
    for (const auto& [name, stair] : keys.stairs)
        plan.stairs.push_back({name, keys.number_of(stair.from.level), keys.number_of(stair.to.level),
                               stair.from.points, stair.to.points});
    for (const auto& [name, door] : keys.doors)
        plan.doors.push_back({name, keys.number_of(door.level), door.points});
    for (const auto& [name, measure] : keys.measures) {
        if (const auto* map = std::get_if<CrowdKeys::Map>(&measure))
            plan.maps.push_back({name, keys.number_of(map->level), map->cell_size});
    }
    return plan;
}

formats::Table table_of_people(const crowd::Model& model, const crowd::State& state) {
    formats::Table table;
    const auto add = [&](const char* name, const auto& value) {
        table.add(name, model.person_count(),
                  [&](std::size_t id) { return value(static_cast<std::uint32_t>(id)); });
    };
    const auto once_there = [&](std::uint32_t id, double value) {
        return state.status[id] != crowd::Status::due ? value : empty_cell;
    };
    add("id", [](std::uint32_t id) { return id; });
    add("group", [&](std::uint32_t id) { return model.group_indices[id]; });
    for (const crowd::Group& group : model.groups)
        table.columns.back().labels.push_back(group.settings().name);
    add("radius", [&](std::uint32_t id) { return model.person(id).radius; });
    add("speed", [&](std::uint32_t id) { return model.person(id).speed; });
    add("delay", [&](std::uint32_t id) { return model.person(id).delay; });
    add("entry_time", [&](std::uint32_t id) { return once_there(id, state.record[id].entry_time); });
    add("exit_time", [&](std::uint32_t id) {
        return state.status[id] == crowd::Status::exited ? state.record[id].exit_time : empty_cell;
    });
    add_exit_names(model, state, table);
    add("distance", [&](std::uint32_t id) { return once_there(id, state.record[id].distance); });
    return table;
}

formats::Table table_of_map(const crowd::DensityMap& map) {
    const std::span<const crowd::DensityMap::Cell> cells = map.cells();
    formats::Table table;
    table.add("x", cells.size(), [&](std::size_t row) { return map.center(cells[row]).x; });
    table.add("y", cells.size(), [&](std::size_t row) { return map.center(cells[row]).y; });
    table.add("mean_density", cells.size(), [&](std::size_t row) { return map.mean_density(cells[row]); });
    table.add("max_density", cells.size(), [&](std::size_t row) { return map.max_density(cells[row]); });
    return table;
}

std::optional<std::string> who_is_left(const crowd::Model& model, const crowd::State& state) {
    const auto is_to_leave = [&](std::uint32_t id) {
        return !model.group_of(id).settings().goals.exits.empty() && !model.person(id).goal &&
               state.status[id] != crowd::Status::arrived;
    };
    const std::size_t levels = model.building.level_count();
    std::vector<std::size_t> counts(levels + 1);  // the last is for all stairs
    std::size_t inside = 0, to_come = 0;
    for (std::size_t index = 0; index < state.size(); ++index) {
        if (!is_to_leave(state.id[index])) continue;
        ++counts[min<std::size_t>(crowd::surface_of(model, state, index), levels)];
        ++inside;
    }
    for (std::uint32_t id = 0; id < model.person_count(); ++id)
        to_come += state.status[id] == crowd::Status::due && is_to_leave(id) ? 1 : 0;
    if (inside + to_come == 0) return std::nullopt;

    return std::to_string(inside) + " of " + std::to_string(model.person_count()) +
           " people are still inside at the end" +
           (levels > 1 && inside > 0 ? " (" + fullest_places(model.building, counts) + ")" : "") +
           (to_come > 0 ? ", and " + std::to_string(to_come) + " have yet to come in" : "");
}

}  // namespace sim::scene
