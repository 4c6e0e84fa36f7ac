// Local avoidance alone leaves people who meet head on, or wedge each other in a door, standing for ever.
#include <tuple>

#include "kernels/crowd/stride.hpp"
#include "kernels/math/angles.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

constexpr double pace_memory = 1;                  ///< s over which progress is averaged
constexpr double hindered_pace = 0.6;              ///< below this the wish starts to turn,
constexpr double largest_turn = radians(75);       ///< and it has turned this far at a standstill
constexpr double turn_at_bystander = radians(15);  ///< little enough to press on between two of them
constexpr double stuck_pace = 0.03;                ///< slower than the back of a long queue
constexpr double stuck_patience = 3;               ///< s of being stuck before giving way
constexpr double giving_way_time = 1.5;            ///< s
constexpr double insisting_pace = 0.3;             ///< below this somebody starts to squeeze by
constexpr double room_made = 0.3;                  ///< m within which one makes room for another
constexpr double queueing_gap = 1;                 ///< m
constexpr double queueing_cosine = 0.6;  ///< of the angle within which another is ahead, or goes the same way

enum class Hindrance {
    queue,  ///< somebody close ahead wants to go the same way, and it is for that person to find a way out
    bystander,  ///< somebody close ahead waits or has arrived, and makes room if pressed
    standoff,
    nobody,  ///< a wall at most; turning could lead into it, and the rebound would hinder again, for ever
};

Hindrance hindrance_of(const Stride& stride, std::size_t slot) {
    const Neighbors& neighbors = stride.neighbors;
    const Body& own = neighbors.bodies[slot];
    const Vec2 heading = normalized(stride.wishes[neighbors.index_in(slot)]);
    const auto is_along = [&](const Vec2& way) { return dot(way, heading) > queueing_cosine * length(way); };
    Hindrance otherwise = Hindrance::nobody;
    for (const std::uint32_t other : neighbors.of(slot)) {
        const Vec2 offset = own.offset_to(neighbors.bodies[other]).as<double>();
        if (length(offset) > own.radius + neighbors.bodies[other].radius + queueing_gap) continue;
        if (dot(offset, heading) >= 0) otherwise = Hindrance::standoff;
        if (!is_along(offset)) continue;
        const std::uint32_t index = neighbors.index_in(other);
        if (!stride.scratch.precedences[index].is_under_way()) {
            if (stride.person_at(index).speed > 0) return Hindrance::bystander;
            continue;
        }
        if (is_along(stride.wishes[index])) return Hindrance::queue;
    }
    return otherwise;
}

/// The wish bent, up to `speed`, so as to keep a gap to the neighbours whose index `goes_first`. None if none
/// of them is near.
template <class GoesFirst>
std::optional<Vec2> making_room(const Neighbors& neighbors, std::size_t slot, const Vec2& wish, double speed,
                                const GoesFirst& goes_first) {
    const Body& own = neighbors.bodies[slot];
    Vec2 away;
    double closest = 0;  // 1 for a touch
    for (const std::uint32_t neighbor : neighbors.of(slot)) {
        if (!goes_first(neighbors.index_in(neighbor))) continue;
        const Body& other = neighbors.bodies[neighbor];
        const Vec2 offset = own.offset_to(other).as<double>();
        const double closeness =
            clamp(1 - (length(offset) - own.radius - other.radius) / room_made, 0.0, 1.0);
        away -= normalized(offset) * closeness;
        closest = max(closest, closeness);
    }
    if (closest == 0) return std::nullopt;
    return mix(wish, normalized(away) * speed, closest);
}

/// This loosens an arch at a door from behind, since those in the arch have no room to back into.
std::optional<Vec2> yielding_to_precedence(const Stride& stride, std::size_t slot) {
    const std::uint32_t index = stride.neighbors.index_in(slot);
    const auto rank_of = [&](std::uint32_t who) {
        const Precedence& precedence = stride.scratch.precedences[who];
        return std::tuple(precedence.waypoints_left, precedence.way_left, who);
    };
    const Vec2& wish = stride.wishes[index];
    return making_room(stride.neighbors, slot, wish, length(wish),
                       [&](std::uint32_t other) { return rank_of(other) < rank_of(index); });
}

/// Somebody who waits, or has arrived, steps aside for those who insist.
Vec2 wish_of_bystander(const Stride& stride, std::size_t slot, const Vec2& wish) {
    const auto insists = [&](std::uint32_t other) {
        return stride.scratch.precedences[other].is_under_way() &&
               stride.state.patience[other].insistence > 0;
    };
    const double speed = stride.person_at(stride.neighbors.index_in(slot)).speed;
    return making_room(stride.neighbors, slot, wish, speed, insists).value_or(wish);
}

/// Brings one's patience up to date.
Vec2 changed_wish(const Stride& stride, std::size_t slot) {
    const std::uint32_t index = stride.neighbors.index_in(slot);
    const Vec2& wish = stride.wishes[index];
    Patience& patience = stride.state.patience[index];
    if (squared_length(wish) <= square(hindered_pace * stride.person_at(index).speed)) {
        patience = {};  // in place, or as good as there
        return wish;
    }
    const double progress = dot(stride.state.velocity[index], wish) / squared_length(wish);
    patience.pace = mix(patience.pace, progress, min(stride.duration / pace_memory, 1.0));
    patience.insistence = 0;
    if (patience.pace >= stuck_pace) patience.stuck_time = 0;
    if (patience.pace >= hindered_pace) return wish;

    const Hindrance hindrance = hindrance_of(stride, slot);
    const bool queues = hindrance == Hindrance::queue;
    if (!queues) patience.insistence = clamp(1 - patience.pace / insisting_pace, 0.0, 1.0);
    patience.stuck_time += stride.duration;
    if (patience.stuck_time > stuck_patience) {
        if (const auto yielding = yielding_to_precedence(stride, slot)) return *yielding;
        if (queues) return wish;
        if (patience.stuck_time > stuck_patience + giving_way_time) patience.stuck_time = 0;
        return turned_left(wish, patience.way_out);
    }
    if (queues) return wish;

    // Half press on and half back off, so that two who block each other soon choose differently.
    Random random =
        stride.model.random.branch("give way").branch(stride.state.id[index]).branch(stride.state.strides);
    patience.way_out = random.uniform() < 0.5 ? 0 : random.uniform(pi / 2, 3 * pi / 2);
    if (hindrance == Hindrance::nobody) return wish;
    const double largest = hindrance == Hindrance::bystander ? turn_at_bystander : largest_turn;
    return turned_left(wish, -largest * min(1 - patience.pace / hindered_pace, 1.0));
}

}  // namespace

void break_deadlocks(const Stride& stride) {
    if (stride.model.navigation == Navigation::direct) return;
    std::vector<Vec2>& changed = stride.scratch.changed_wishes;
    changed.resize(stride.state.size());
    parallel_for(changed.size(), slot_grain,
                 [&](std::size_t slot) { changed[slot] = changed_wish(stride, slot); });
    parallel_for(changed.size(), 2 * slot_grain, [&](std::size_t slot) {
        const std::uint32_t index = stride.neighbors.index_in(slot);
        const bool is_under_way = stride.scratch.precedences[index].is_under_way();
        stride.wishes[index] = is_under_way ? changed[slot] : wish_of_bystander(stride, slot, changed[slot]);
    });
}

}  // namespace sim::crowd
