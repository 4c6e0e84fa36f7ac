#include "kernels/crowd/population.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

void append(const Model& model, State& state, std::uint32_t id) {
    state.id.push_back(id);
    state.position.push_back(model.person(id).position);
    state.velocity.push_back(model.person(id).velocity);
    state.course.emplace_back();
    state.patience.emplace_back();
    state.status[id] = Status::walking;
}

/// Keeps the people at these indices, in this order.
void rearrange(State& state, std::span<const std::uint32_t> indices) {
    const auto pick = [&](auto& field) {
        const auto old = field;
        field.resize(indices.size());
        for (std::size_t i = 0; i < indices.size(); ++i) field[i] = old[indices[i]];
    };
    pick(state.id);
    pick(state.position);
    pick(state.velocity);
    pick(state.course);
    pick(state.patience);
}

std::vector<std::uint32_t> all_indices(const State& state) {
    std::vector<std::uint32_t> indices(state.size());
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

void sort_by_id(State& state) {
    std::vector<std::uint32_t> indices = all_indices(state);
    std::ranges::stable_sort(indices, {}, [&](std::uint32_t index) { return state.id[index]; });
    rearrange(state, indices);
}

std::vector<std::uint32_t> ids_due(const Model& model, const State& state, double time) {
    constexpr double rounding = 1e-9;  // s; a time that falls on the end of a step belongs to that step
    std::vector<std::uint32_t> due;
    for (const Group& group : model.groups) {
        if (!group.settings().source) continue;
        const std::size_t end = group.first_id() + group.settings().people.size();
        for (std::uint32_t id = group.first_id(); id < end && group.due_time(id) <= time + rounding; ++id) {
            if (state.status[id] == Status::due) due.push_back(id);
        }
    }
    return due;
}

/// A thin exit may be stepped over in one move.
bool enters(const Segment& move, const Polygon& exit) {
    for (std::size_t i = 0; i < exit.size(); ++i) {
        if (passes(move, edge_of(exit, i))) return true;
    }
    return contains(exit, move.to);
}

Status status_after(const Group& group, std::uint32_t id, const Segment& move, Status before) {
    const Person& person = group.person(id);
    const auto is_entered = [&](const Polygon& exit) { return enters(move, exit); };
    if (!person.goal && std::ranges::any_of(group.settings().goals.exits, is_entered)) return Status::exited;

    const auto last_stage = static_cast<std::uint32_t>(group.settings().waypoints.size());
    for (const Segment& gate : group.routes_to(group.destination_of(id, last_stage)).gates) {
        if (is_point(gate) && squared_length(gate.from - move.to) <= square(person.radius))
            return Status::arrived;
    }
    return before;
}

}  // namespace

State initial_state(const Model& model) {
    State state;
    state.status.assign(model.person_count(), Status::due);
    state.has_crossed.assign(model.person_count() * model.counting_lines.size(), 0);
    for (std::uint32_t id = 0; id < model.person_count(); ++id) {
        if (!model.group_of(id).settings().source) append(model, state, id);
    }
    admit_due(model, state, 0);
    return state;
}

void admit_due(const Model& model, State& state, double time) {
    const std::vector<std::uint32_t> due = ids_due(model, state, time);
    if (due.empty()) return;

    Bounds entrance;
    for (const std::uint32_t id : due) entrance.add(on_floor(model.person(id).position));
    entrance = entrance.grown(2 * model.largest_radius);
    Occupancy taken(model.largest_radius);
    for (std::size_t index = 0; index < state.size(); ++index) {
        const Vec2& place = state.position[index];
        if (entrance.contains(on_floor(place))) taken.add(place, model.person(state.id[index]).radius);
    }
    for (const std::uint32_t id : due) {
        const Person& person = model.person(id);
        if (!taken.is_free(person.position, person.radius)) continue;
        taken.add(person.position, person.radius);
        append(model, state, id);
    }
    if (!std::ranges::is_sorted(state.id)) sort_by_id(state);
}

void record_moves(const Model& model, State& state, std::span<const Vec2> before, double time) {
    const std::size_t lines = model.counting_lines.size();
    const auto record_block = [&](std::size_t begin, std::size_t end) {
        bool has_exit = false;
        for (std::size_t index = begin; index < end; ++index) {
            const std::uint32_t id = state.id[index];
            const Segment move{before[index], state.position[index]};
            for (std::size_t line = 0; line < lines; ++line) {
                if (passes(move, model.counting_lines[line])) state.has_crossed[id * lines + line] = 1;
            }
            const Group& group = model.group_of(id);
            if (!group.is_last(state.course[index].stage)) continue;
            state.status[id] = status_after(group, id, move, state.status[id]);
            has_exit = has_exit || state.status[id] == Status::exited;
        }
        return has_exit;
    };
    if (!parallel_reduce(state.size(), 1024, false, record_block, std::logical_or())) return;

    std::vector<std::uint32_t> staying = all_indices(state);
    std::erase_if(staying,
                  [&](std::uint32_t index) { return state.status[state.id[index]] == Status::exited; });
    rearrange(state, staying);
    state.last_exit_time = time;
}

}  // namespace sim::crowd
