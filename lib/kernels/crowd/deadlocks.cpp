// Local avoidance alone leaves people who meet head on, or wedge each other in a door, standing for ever.
#include "kernels/crowd/navigation.hpp"
#include "kernels/math/functions.hpp"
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
constexpr double queueing_patience = 10;           ///< times as much for somebody in a queue
constexpr double queueing_gap = 1;                 ///< m
constexpr double queueing_cosine = 0.6;  ///< of the angle within which another is ahead, or goes the same way

Vec2 turned_left(const Vec2& vector, double angle) {
    return vector * math::cos(angle) + perpendicular(vector) * math::sin(angle);
}

enum class Hindrance {
    queue,  ///< somebody close ahead wants to go the same way, and it is for that person to find a way out
    bystander,  ///< somebody close ahead has arrived, and makes room if pressed
    standoff,
};

Hindrance hindrance_of(const Stride& stride, std::size_t slot) {
    const Neighbors& neighbors = stride.neighbors;
    const Body& own = neighbors.bodies[slot];
    const Vec2 heading = normalized(stride.wishes[neighbors.index_in(slot)]);
    const auto is_along = [&](const Vec2& way) { return dot(way, heading) > queueing_cosine * length(way); };
    for (const std::uint32_t other : neighbors.of(slot)) {
        const Vec2 offset = own.offset_to(neighbors.bodies[other]).as<double>();
        if (length(offset) > own.radius + neighbors.bodies[other].radius + queueing_gap || !is_along(offset))
            continue;
        const std::uint32_t index = neighbors.index_in(other);
        if (stride.state.status[stride.state.id[index]] == Status::arrived) return Hindrance::bystander;
        if (is_along(stride.wishes[index])) return Hindrance::queue;
    }
    return Hindrance::standoff;
}

/// The angle by which to turn a wish to the left.
double turn_of(const Stride& stride, std::size_t slot) {
    const std::uint32_t index = stride.neighbors.index_in(slot);
    const Vec2& wish = stride.wishes[index];
    Patience& patience = stride.state.patience[index];
    if (squared_length(wish) <= square(hindered_pace * stride.person_at(index).speed)) {
        patience = {};  // waiting, or as good as there
        return 0;
    }
    const double progress = dot(stride.state.velocity[index], wish) / squared_length(wish);
    patience.pace = mix(patience.pace, progress, min(stride.duration / pace_memory, 1.0));
    if (patience.pace >= stuck_pace) patience.stuck_time = 0;
    if (patience.pace >= hindered_pace) return 0;

    const Hindrance hindrance = hindrance_of(stride, slot);
    const bool queues = hindrance == Hindrance::queue, gives_way = patience.stuck_time > stuck_patience;
    patience.stuck_time += queues && !gives_way ? stride.duration / queueing_patience : stride.duration;
    if (patience.stuck_time > stuck_patience + giving_way_time) patience.stuck_time = 0;
    if (gives_way) return patience.way_out;

    // Half insist and half back off, so that two who block each other soon choose differently.
    Random random =
        stride.model.random.branch("give way").branch(stride.state.id[index]).branch(stride.state.strides);
    patience.way_out = random.uniform() < 0.5 ? 0 : random.uniform(pi / 2, 3 * pi / 2);
    if (queues) return 0;
    return -(hindrance == Hindrance::bystander ? turn_at_bystander : largest_turn) *
           min(1 - patience.pace / hindered_pace, 1.0);
}

}  // namespace

void break_deadlocks(const Stride& stride) {
    if (stride.model.navigation == Navigation::direct) return;
    std::vector<double> turns(stride.state.size());
    parallel_for(turns.size(), 2 * slot_grain,
                 [&](std::size_t slot) { turns[stride.neighbors.index_in(slot)] = turn_of(stride, slot); });
    parallel_for(turns.size(), 8 * slot_grain, [&](std::size_t index) {
        if (turns[index] != 0) stride.wishes[index] = turned_left(stride.wishes[index], turns[index]);
    });
}

}  // namespace sim::crowd
