#include "kernels/crowd/population.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

void append(const Model& model, State& state, std::uint32_t id, double time) {
    const Person& person = model.person(id);
    state.id.push_back(id);
    state.position.push_back(person.position);
    state.velocity.push_back(person.velocity);
    state.course.emplace_back();
    if (model.anticipates()) {
        state.gait.push_back({normalized(person.velocity).as<float>(),
                              static_cast<float>(min(length(person.velocity), person.speed))});
        state.stride_start.push_back(person.position);
    } else {
        state.patience.emplace_back();
    }
    if (model.building.surfaces().size() > 1) state.surface.push_back(model.group_of(id).settings().level);
    if (model.fields.weighs_queues()) state.pace.push_back(1);
    if (model.fields.count() > 0) state.bearing.emplace_back();
    if (model.has_halts) state.halt.emplace_back();
    state.status[id] = Status::walking;
    state.record[id].entry_time = time;
}

/// Keeps the people at these indices, in this order.
void rearrange(State& state, std::span<const std::uint32_t> indices) {
    state.list_fields_by_index([&](std::string_view, auto& field) {
        if (field.empty()) return;
        const auto old = field;
        field.resize(indices.size());
        for (std::size_t i = 0; i < indices.size(); ++i) field[i] = old[indices[i]];
    });
}

/// Closes the gaps that the people at these indices leave. The indices rise.
void remove_people(State& state, std::span<const std::uint32_t> indices) {
    state.list_fields_by_index([&](std::string_view, auto& field) {
        if (field.empty()) return;
        auto end = field.begin() + indices.front();
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const auto next_gap = i + 1 < indices.size() ? field.begin() + indices[i + 1] : field.end();
            end = std::copy(field.begin() + indices[i] + 1, next_gap, end);
        }
        field.erase(end, field.end());
    });
}

void sort_by_id(State& state) {
    std::vector<std::uint32_t> indices(state.size());
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::stable_sort(indices, {}, [&](std::uint32_t index) { return state.id[index]; });
    rearrange(state, indices);
}

std::vector<std::uint32_t> ids_due(const Model& model, const State& state, double time) {
    constexpr double rounding = 1e-9;  // s; a time that falls on the end of a step belongs to that step
    std::vector<std::uint32_t> due;
    for (const Group& group : model.groups) {
        if (!group.settings().source) continue;
        const std::size_t end = group.first_id() + group.settings().people.size();
        const auto first_due = static_cast<std::uint32_t>(
            std::find(state.status.data() + group.first_id(), state.status.data() + end, Status::due) -
            state.status.data());
        for (std::uint32_t id = first_due; id < end && group.due_time(id) <= time + rounding; ++id) {
            if (state.status[id] == Status::due) due.push_back(id);
        }
    }
    return due;
}

/// One person's move through a stride.
struct Move {
    std::uint32_t id;
    Segment path;
    std::uint32_t first_surface, last_surface;
};

/// A thin exit may be stepped over in one move.
bool enters(const Move& move, const Exit& exit, const Bounds& exit_bounds) {
    if ((move.first_surface != exit.level && move.last_surface != exit.level) ||
        !exit_bounds.overlaps(move.path.bounds()))
        return false;
    for (std::size_t i = 0; i < exit.area.size(); ++i) {
        if (passes(move.path, edge_of(exit.area, i))) return true;
    }
    return move.last_surface == exit.level && contains(exit.area, move.path.to);
}

/// The first of the group's exits that a move enters.
std::optional<std::uint32_t> exit_entered(const Group& group, const Move& move) {
    std::optional<std::uint32_t> first;
    group.nearby_exits().for_each_near(move.path.bounds(), [&](std::uint32_t exit) {
        if ((!first || exit < *first) &&
            enters(move, group.settings().goals.exits[exit], group.bounds_of_exit(exit)))
            first = exit;
    });
    return first;
}

/// Notes an exit or an arrival of somebody who has passed the waypoints.
void note_goal(const Group& group, const Move& move, State& state, double time) {
    const Person& person = group.person(move.id);
    if (const std::optional<std::uint32_t> exit = person.goal ? std::nullopt : exit_entered(group, move)) {
        state.status[move.id] = Status::exited;
        state.exit[move.id] = *exit;
        state.record[move.id].exit_time = time;
        return;
    }
    const std::size_t destination =
        group.destination_of(move.id, static_cast<std::uint32_t>(group.settings().waypoints.size()));
    const std::span<const Segment> gates = group.routes_to(destination).gates;
    for (std::size_t gate = 0; gate < gates.size() && is_point(gates[gate]); ++gate) {  // points come first
        if (squared_length(gates[gate].from - move.path.to) <= square(person.radius) &&
            group.level_of_gate(group.first_gate(destination) + gate) == move.last_surface) {
            state.status[move.id] = Status::arrived;
        }
    }
}

double length_walked(const Building& building, const Move& move) {
    const double squared = squared_length(move.path.to - move.path.from);
    if (building.surfaces().size() == 1) return sqrt(squared);
    return sqrt(squared + square(building.surface(move.last_surface).height_at(move.path.to) -
                                 building.surface(move.first_surface).height_at(move.path.from)));
}

std::size_t crossing_bytes(const Model& model) { return (model.counting_lines.count() + 7) / 8; }

/// What a block of moves leaves to be done in order.
struct Events {
    std::vector<std::uint32_t> first_crossings;  ///< the lines
    std::vector<std::uint32_t> exits;            ///< the indices

    static Events joined(Events all, const Events& more) {
        all.first_crossings.insert(all.first_crossings.end(), more.first_crossings.begin(),
                                   more.first_crossings.end());
        all.exits.insert(all.exits.end(), more.exits.begin(), more.exits.end());
        return all;
    }
};

void note_crossings(const Model& model, const Move& move, State& state, Events& events) {
    const auto note = [&](std::uint32_t line) {
        std::uint8_t& bits = state.has_crossed[move.id * crossing_bytes(model) + line / 8];
        if ((bits >> line % 8 & 1) == 0) events.first_crossings.push_back(line);
        bits |= 1 << line % 8;
    };
    model.counting_lines.for_each_passed(move.first_surface, move.path, note);
    if (move.last_surface != move.first_surface)
        model.counting_lines.for_each_passed(move.last_surface, move.path, note);
}

}  // namespace

State initial_state(const Model& model) {
    State state;
    state.status.assign(model.person_count(), Status::due);
    state.record.resize(model.person_count());
    state.exit.resize(model.person_count());
    state.has_crossed.resize(model.person_count() * crossing_bytes(model));
    state.crossings.resize(model.counting_lines.count());
    state.congestion.forecasts.resize(model.fields.count());
    state.door_credits.assign(model.building.doors().size(), 1);
    for (std::uint32_t id = 0; id < model.person_count(); ++id) {
        if (!model.group_of(id).settings().source) append(model, state, id, 0);
    }
    admit_due(model, state, 0);
    return state;
}

void admit_due(const Model& model, State& state, double time) {
    const std::vector<std::uint32_t> due = ids_due(model, state, time);
    if (due.empty()) return;

    const auto shelved_start = [&](std::uint32_t id) {
        return model.person(id).position + model.building.surface(model.group_of(id).settings().level).shelf;
    };
    Bounds entrance;
    for (const std::uint32_t id : due) entrance.add(on_floor(shelved_start(id)));
    entrance = entrance.grown(2 * model.largest_radius);
    Occupancy taken(model.largest_radius);
    for (std::size_t index = 0; index < state.size(); ++index) {
        const Vec2 place = state.position[index] + model.building.surface(state.surface_at(index)).shelf;
        if (entrance.contains(on_floor(place))) taken.add(place, model.person(state.id[index]).radius);
    }
    for (const std::uint32_t id : due) {
        if (!taken.is_free(shelved_start(id), model.person(id).radius)) continue;
        taken.add(shelved_start(id), model.person(id).radius);
        append(model, state, id, time);
    }
    if (!std::ranges::is_sorted(state.id)) sort_by_id(state);
}

void record_moves(const Model& model, State& state, std::span<const Vec2> before, double time) {
    const auto record_block = [&](std::size_t begin, std::size_t end) {
        Events events;
        for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
            Move move{state.id[index], {before[index], state.position[index]}, state.surface_at(index), 0};
            if (!state.surface.empty())
                state.surface[index] = move.last_surface =
                    model.building.surface_after(move.first_surface, move.path);
            state.record[move.id].distance += length_walked(model.building, move);
            if (model.counting_lines.count() > 0) note_crossings(model, move, state, events);
            const Group& group = model.group_of(move.id);
            const bool has_halted = !state.halt.empty() && time < state.halt[index].until;
            if (!group.is_last(state.course[index].stage) || has_halted) continue;
            note_goal(group, move, state, time);
            if (state.status[move.id] == Status::exited) events.exits.push_back(index);
        }
        return events;
    };
    const Events events = parallel_reduce(state.size(), 1024, Events(), record_block, Events::joined);
    for (const std::uint32_t line : events.first_crossings) ++state.crossings[line];
    if (events.exits.empty()) return;
    remove_people(state, events.exits);
    state.last_exit_time = time;
}

}  // namespace sim::crowd
