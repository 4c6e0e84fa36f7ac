#include "kernels/crowd/stride.hpp"

#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

constexpr std::size_t navigation_grain = 512;

/// Seconds after which a route is chosen afresh, since the crowd may have carried somebody nearer to another.
constexpr double rethinking_time = 2;

/// Seconds in which somebody who waits, or has arrived, returns to that place: unhurried, so that others can
/// get by.
constexpr double returning_time = 1;

Aim nearest_gate(const Group& group, std::span<const Segment> gates, const Vec2& from) {
    std::size_t nearest = 0;
    for (std::size_t gate = 1; gate < gates.size(); ++gate) {
        if (gates[gate].squared_distance_to(from) < gates[nearest].squared_distance_to(from)) nearest = gate;
    }
    return static_cast<Aim>(group.map().corner_count() + nearest);
}

Aim next_aim(const Stride& stride, std::size_t index, const Group& group, const Routes& routes) {
    const FloorPlan& plan = stride.model.plan;
    const Vec2& position = stride.state.position[index];
    if (stride.model.navigation == Navigation::direct || plan.walls().empty()) {
        return nearest_gate(group, routes.gates, position);
    }
    const Aim old = stride.state.course[index].aim;
    const auto period = static_cast<std::uint64_t>(clamp(rethinking_time / stride.duration, 1.0, 1e9));
    if (old != no_aim && (stride.state.strides + stride.state.id[index]) % period != 0) {
        const Aim followed = group.map().follow(plan, routes, position, old);
        if (followed != no_aim) return followed;
    }
    const Aim fresh = group.map().first_hop(plan, routes, position).aim;
    if (fresh != no_aim) return group.map().follow(plan, routes, position, fresh);
    // Pressed into a nook from which nothing is in view: keep pushing the old way.
    return old != no_aim ? old : nearest_gate(group, routes.gates, position);
}

/// Without this, those who pass would sweep somebody who waits along to the exit.
Vec2 wish_while_waiting(const Stride& stride, std::size_t index) {
    if (stride.model.navigation == Navigation::direct) return {};
    const Person& person = stride.person_at(index);
    const Vec2 way = person.position - stride.state.position[index];
    return normalized(way) * min(length(way) / max(returning_time, stride.duration), person.speed);
}

Vec2 wish_along_route(const Stride& stride, std::size_t index, double braking_time) {
    const std::uint32_t id = stride.state.id[index];
    const Group& group = stride.model.group_of(id);
    const Person& person = group.person(id);
    const Vec2& position = stride.state.position[index];
    if (stride.model.navigation == Navigation::shortest && stride.state.status[id] == Status::arrived) {
        braking_time = max(braking_time, returning_time);
    }
    Course& course = stride.state.course[index];
    for (;; course = {course.stage + 1, no_aim}) {
        const Routes routes = group.routes_to(group.destination_of(id, course.stage));
        course.aim = next_aim(stride, index, group, routes);
        const Vec2 way = group.map().place_of(course.aim, routes.gates, position) - position;
        const double remaining = length(way);
        if (group.map().is_gate(course.aim)) {
            if (!group.is_last(course.stage)) {
                const double reach = group.settings().waypoints[course.stage].radius;
                if (remaining <= max(reach, person.speed * stride.duration)) continue;
            } else if (remaining < person.speed * braking_time &&
                       is_point(routes.gates[course.aim - group.map().corner_count()])) {
                return way / braking_time;
            }
        }
        // Somebody who stands exactly on an exit's border has only to carry on.
        return remaining > 0 ? way * (person.speed / remaining) : stride.state.velocity[index];
    }
}

Precedence precedence_of(const Stride& stride, std::size_t index) {
    const std::uint32_t id = stride.state.id[index];
    const Group& group = stride.model.group_of(id);
    if (stride.state.status[id] == Status::arrived || stride.wishes[index] == Vec2{}) return {};
    const auto [stage, aim] = stride.state.course[index];
    const Routes routes = group.routes_to(group.destination_of(id, stage));
    const Vec2& position = stride.state.position[index];
    const auto to_aim =
        static_cast<float>(distance(position, group.map().place_of(aim, routes.gates, position)));
    return {static_cast<std::uint32_t>(group.settings().waypoints.size()) - stage,
            group.map().is_gate(aim) ? to_aim : to_aim + routes.hops[aim].distance};
}

}  // namespace

void form_wishes(const Stride& stride, double braking_time, double range, int count) {
    follow_routes(stride, braking_time);
    stride.neighbors.find(stride.model, stride.state, range, count);
    break_deadlocks(stride);
}

void follow_routes(const Stride& stride, double braking_time) {
    const bool has_precedence = stride.model.navigation == Navigation::shortest;
    std::vector<Precedence>& precedences = stride.scratch.precedences;
    precedences.resize(has_precedence ? stride.state.size() : 0);
    parallel_for(stride.state.size(), navigation_grain, [&](std::size_t index) {
        const bool waits = stride.is_waiting(index);
        stride.wishes[index] =
            waits ? wish_while_waiting(stride, index) : wish_along_route(stride, index, braking_time);
        if (has_precedence) precedences[index] = waits ? Precedence() : precedence_of(stride, index);
    });
}

}  // namespace sim::crowd
