#include "kernels/crowd/route_fields.hpp"

#include <map>

#include "kernels/core/errors.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

/// Groups whose widest members are within this share of each other's radius have one network. A gap that is a
/// tenth of a radius wider than a body then stays open.
constexpr double like_radius = 0.96;
/// Fields times cells, where no other method can serve: about a gigabyte.
constexpr double most_field_cells = 5e7;
/// Beyond both of these, marching every field anew would take many times as long as the walking.
constexpr double many_field_cells = 1e6;
constexpr std::size_t many_fields = 32;
/// A node looks for links as far as a radius, so the work for each grows with the square of this.
constexpr double most_cells_in_radius = 4;

std::vector<Bounds> boxes_of(const Building& building, std::span<const Group> groups) {
    std::vector<Bounds> boxes;
    for (const Surface& surface : building.surfaces()) boxes.push_back(surface.bounds);
    if (building.surface(0).floor.is_enclosed()) return boxes;

    // On the open plane, the box holds all that is on it, with room to walk round that.
    constexpr double room_around = 3;  // m
    Bounds& box = boxes.front();
    double radius = 0;
    for (const Door& door : building.doors()) box.add(door.line.segment.bounds());
    for (const Group& group : groups) {
        radius = max(radius, group.largest_radius());
        for (const Person& person : group.settings().people) box.add(on_floor(person.position));
        for (std::size_t destination = 0; destination < group.destination_count(); ++destination) {
            for (const Segment& gate : group.routes_to(destination).gates) box.add(gate.bounds());
        }
    }
    box = box.grown(room_around + 2 * radius);
    return boxes;
}

/// The widest radius of each class, falling.
std::vector<double> classes_of_radii(std::span<const Group> groups, std::span<const std::uint32_t> served) {
    std::vector<double> radii, classes;
    for (const std::uint32_t group : served) radii.push_back(groups[group].largest_radius());
    std::ranges::sort(radii, std::greater());
    for (const double radius : radii) {
        if (classes.empty() || radius < like_radius * classes.back()) classes.push_back(radius);
    }
    return classes;
}

std::size_t class_of(std::span<const double> classes, const Group& group) {
    return std::ranges::count_if(classes, [&](double radius) { return radius >= group.largest_radius(); }) -
           1;
}

/// All that makes two destinations share a field. An exit counts by its corners, since its gates vary a
/// little with the radius.
std::vector<double> signature_of(const Group& group, std::size_t destination,
                                 std::span<const double> classes) {
    std::vector<double> numbers{static_cast<double>(class_of(classes, group)),
                                group.settings().route_choice == RouteChoice::quickest ? 1.0 : 0.0};
    const auto add = [&](std::span<const Vec2> places, std::uint32_t level) {
        numbers.insert(numbers.end(), {static_cast<double>(places.size()), static_cast<double>(level)});
        for (const Vec2& place : places) numbers.insert(numbers.end(), {place.x, place.y});
    };
    bool has_exits = false;
    for (const auto& [gate, level] : group.gates_of(destination)) {
        if (is_point(gate)) add({&gate.from, 1}, level);
        has_exits = has_exits || !is_point(gate);
    }
    if (!has_exits) return numbers;
    for (const Exit& exit : group.settings().goals.exits) add(exit.area, exit.level);
    return numbers;
}

/// How many fields the groups need, or one more than `most`.
std::size_t count_fields(std::span<const Group> groups, std::span<const std::uint32_t> served,
                         std::size_t most) {
    const std::vector<double> classes = classes_of_radii(groups, served);
    std::map<std::vector<double>, bool> signatures;
    for (const std::uint32_t group : served) {
        for (std::size_t destination = 0;
             destination < groups[group].destination_count() && signatures.size() <= most; ++destination)
            signatures.try_emplace(signature_of(groups[group], destination, classes));
    }
    return signatures.size();
}

}  // namespace

RouteFields::RouteFields(const Building& building, std::span<const Group> groups,
                         FunctionRef<bool(const Group&)> wants_fields)
    : fields_of_groups_(groups.size()) {
    std::vector<std::uint32_t> served;
    for (std::uint32_t group = 0; group < groups.size(); ++group) {
        if (!groups[group].settings().people.empty() && wants_fields(groups[group])) served.push_back(group);
    }
    if (served.empty()) return;
    const double widest = classes_of_radii(groups, served).front();
    raster_ = Raster(boxes_of(building, groups), max(route_cell_size, widest / most_cells_in_radius));

    const double budget = building.is_plain() ? many_field_cells : most_field_cells;
    const std::size_t most = max(many_fields, static_cast<std::size_t>(budget / raster_.cell_count()));
    if (count_fields(groups, served, most) > most) {
        if (!building.is_plain()) {
            throw InvalidSetting("groups", "routes to more than " + std::to_string(most) +
                                               " different goals and waypoints in this building take too "
                                               "much memory; let people share them");
        }
        std::erase_if(served,
                      [&](std::uint32_t group) { return groups[group].destination_count() > many_fields; });
        if (count_fields(groups, served, most) > most) return;
    }

    const std::vector<double> classes = classes_of_radii(groups, served);
    for (const double radius : classes) networks_.emplace_back(building, raster_, radius);
    std::map<std::vector<double>, std::uint32_t> numbers;
    for (const std::uint32_t number : served) {
        const Group& group = groups[number];
        for (std::size_t destination = 0; destination < group.destination_count(); ++destination) {
            const auto [entry, is_new] =
                numbers.try_emplace(signature_of(group, destination, classes), fields_.size());
            if (is_new)
                add_field(building, class_of(classes, group), group.gates_of(destination),
                          group.settings().route_choice);
            fields_of_groups_[number].push_back(entry->second);
        }
    }
    if (weighs_queues_) bottlenecks_ = Bottlenecks(building, raster_, networks_.front().range());
}

void RouteFields::add_field(const Building& building, std::size_t network, std::vector<Line> gates,
                            RouteChoice choice) {
    Field& field = fields_.emplace_back(
        Field{network, Target(building, raster_, networks_[network], std::move(gates), choice)});
    std::vector<std::uint32_t>& components = field.components;
    for (const Target::Seed& seed : field.target.seeds)
        components.push_back(networks_[network].component_of(seed.node));
    std::ranges::sort(components);
    components.erase(std::unique(components.begin(), components.end()), components.end());
    weighs_queues_ = weighs_queues_ || choice == RouteChoice::quickest;
}

bool RouteFields::can_reach(const Building& building, std::uint32_t field, const Spot& start) const {
    const Network& network = network_of(field);
    const std::uint32_t node = network.locate(building, raster_, start.level, start.position);
    return node != no_node &&
           std::ranges::binary_search(fields_[field].components, network.component_of(node));
}

void RouteFields::update(const Building& building, const Congestion& congestion, double time,
                         std::span<const std::uint8_t> is_needed, RouteScratch& scratch) const {
    scratch.times.resize(count());
    scratch.is_current.resize(count());
    Conditions& conditions = scratch.conditions;
    std::vector<Door::Access> doors;
    for (const Door& door : building.doors()) doors.push_back(door.access_at(time));
    if (doors != conditions.doors) std::ranges::fill(scratch.is_current, 0);
    conditions.doors = std::move(doors);

    if (!std::exchange(scratch.has_delays, true)) {
        conditions.delays = congestion.measured.by_place(raster_.cell_count());
        for (std::size_t field = 0; field < count(); ++field) {
            if (fields_[field].target.choice == RouteChoice::quickest) scratch.is_current[field] = 0;
        }
    }
    std::vector<std::uint32_t> stale;
    for (std::uint32_t field = 0; field < count(); ++field) {
        if (is_needed[field] && !std::exchange(scratch.is_current[field], 1)) stale.push_back(field);
    }
    parallel_for(stale.size(), 1, [&](std::size_t i) {
        scratch.times[stale[i]].find(building, network_of(stale[i]), target_of(stale[i]), conditions,
                                     congestion.forecasts[stale[i]]);
    });
}

}  // namespace sim::crowd
