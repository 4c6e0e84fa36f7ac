#include "kernels/crowd/social_force.hpp"

#include "kernels/crowd/stride.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

/// Two rings of the densest packing, which screen anybody further away.
constexpr int pushing_neighbors = 18;

class Substeps {
public:
    Substeps(const SocialForce& forces, const Stride& stride, double duration)
        : forces_(forces),
          stride_(stride),
          duration_(duration),
          urges_(stride.state.size()),
          pushes_(stride.state.size()),
          walkers_(stride.state.size()) {
        parallel_for(walkers_.size(), slot_grain, [&](std::size_t slot) {
            const std::uint32_t index = stride.neighbors.index_in(slot);
            const Person& person = stride.person_at(index);
            // Squared, so that near a goal the repulsion fades before the drive does.
            const Vec2 urge = person.speed > 0 ? stride.wishes[index] / person.speed : Vec2{};
            urges_[slot] = urge * (length(urge) * (1 - stride.state.patience[index].insistence));
            const double top_speed = forces.speed_limit * person.speed;
            const double range = wall_reach(person.radius) + top_speed * stride.duration;
            walkers_[slot] = {top_speed,
                              stride.model.plan().clearance(stride.state.position[index], range) < range};
        });
    }

    void take() {
        push_by_people(law(forces_.strength, forces_.range), forces_.rear_weight, stride_.neighbors, urges_,
                       pushes_);
        parallel_for(walkers_.size(), slot_grain, [&](std::size_t slot) { move(slot); });
    }

private:
    struct Walker {
        double top_speed;
        bool may_meet_wall;  ///< within the stride
    };

    ForceLaw law(double strength, double range) const {
        return {strength, 1 / range, forces_.body_stiffness, forces_.friction,
                forces_.mass / (4 * duration_)};
    }
    double wall_reach(double radius) const { return radius + faded_exponent * forces_.wall_range; }

    Vec2 push_by_walls(std::size_t index, double weight) const {
        const FloorPlan& plan = stride_.model.plan();
        const Vec2& position = stride_.state.position[index];
        const double radius = stride_.person_at(index).radius;
        const ForceLaw wall_law = law(forces_.wall_strength, forces_.wall_range);
        Vec2 total;
        plan.for_each_wall_near(position, wall_reach(radius), [&](const Wall& wall, const Vec2& nearest) {
            // A corner pushes once, and only where neither of its walls has a nearer point.
            const bool pushes =
                nearest == wall.from
                    ? wall.starts_convex && plan.walls()[wall.previous].nearest_to(position) == nearest
                    : nearest != wall.to && side_of(wall, position) < 0;
            if (!pushes) return;
            const double gap = distance(position, nearest);
            total += wall_law.force((position - nearest) / gap, radius - gap, -stride_.state.velocity[index],
                                    weight);
        });
        return total;
    }

    void move(std::size_t slot) {
        const std::uint32_t index = stride_.neighbors.index_in(slot);
        const Walker& walker = walkers_[slot];
        Vec2 &position = stride_.state.position[index], &velocity = stride_.state.velocity[index];
        const Vec2 push =
            walker.may_meet_wall ? pushes_[slot] + push_by_walls(index, length(urges_[slot])) : pushes_[slot];
        velocity += (stride_.wishes[index] - velocity) * (duration_ / forces_.relaxation_time) +
                    push * (duration_ / forces_.mass);
        if (squared_length(velocity) > square(walker.top_speed))
            velocity *= walker.top_speed / length(velocity);
        if (walker.may_meet_wall) {
            stride_.walk(index, velocity, duration_, deepest_press);
        } else {
            position += velocity * duration_;
        }
        stride_.neighbors.bodies[slot].set_motion(position, velocity);
    }

    const SocialForce& forces_;
    const Stride& stride_;
    double duration_;
    std::vector<Vec2> urges_, pushes_;  ///< by slot, as are the walkers
    std::vector<Walker> walkers_;
};

}  // namespace

double longest_substep(const SocialForce& forces) {
    constexpr double longest = 0.01, share_of_contact_time = 0.5;
    const double stiffness =
        forces.body_stiffness + max(forces.strength / forces.range, forces.wall_strength / forces.wall_range);
    return min(min(longest, forces.relaxation_time / 2),
               share_of_contact_time * sqrt(forces.mass / stiffness));
}

void take_stride(const SocialForce& forces, const Stride& stride) {
    // Somebody who takes time to change speed has to brake early, or would swing about the goal.
    const bool is_direct = stride.model.navigation == Navigation::direct;
    const double braking_time =
        is_direct ? stride.duration : max(stride.duration, 2 * forces.relaxation_time);
    const double closing = 2 * forces.speed_limit * stride.model.largest_speed * stride.duration;
    const double range = 2 * stride.model.largest_radius + faded_exponent * forces.range + closing;
    form_wishes(stride, braking_time, range, pushing_neighbors);

    const int count = parts_within(stride.duration, longest_substep(forces));
    Substeps substeps(forces, stride, stride.duration / count);
    for (int substep = 0; substep < count; ++substep) substeps.take();
}

}  // namespace sim::crowd
