#include "kernels/boids/flock.hpp"

#include <functional>
#include <string>

#include "kernels/boids/avoidance.hpp"
#include "kernels/boids/behaviors.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::boids {
namespace {

SIM_INLINE Vec3 wrapped(Vec3 position, const Wrap& wrap) {
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
        const double low = wrap.low[axis], period = wrap.period[axis], high = low + period;
        double& along = position[axis];
        if (period == 0 || (along >= low && along < high)) continue;
        along -= period * floor((along - low) / period);
        if (along < low || along >= high) along = low;  // by rounding alone
    }
    return position;
}

/// Shares a boid's acceleration among the requests for it, which come in their order of priority.
class Budget {
public:
    Budget(double acceleration, Combine combine) : left_(acceleration), combine_(combine) {}

    /// Serves a request before all that follow, however the others are combined.
    void grant(const Vec3& request) {
        const double size = length(request), share = min(size, left_);
        granted_ += size > share ? request * (share / size) : request;
        left_ -= share;
    }

    void add(const Vec3& request) {
        if (combine_ == Combine::priority) return grant(request);
        pooled_ += request;
    }

    Vec3 total() const { return granted_ + truncated(pooled_, left_); }

private:
    Vec3 granted_, pooled_;
    double left_;
    Combine combine_;
};

/// Moves one boid at a time through a step.
class Pilot {
public:
    Pilot(const Model& model, const Surroundings& surroundings, const Step& step)
        : model_(model),
          settings_(model.settings),
          // A boid uses all of its acceleration once its velocity is off by half of its top speed.
          agility_{settings_.max_speed, settings_.max_acceleration,
                   max(settings_.max_speed / (2 * settings_.max_acceleration), step.duration), step.duration},
          behaviors_(model, agility_, surroundings, step),
          random_(model.random.branch("ties").branch(step.index)) {
        // The rules take their scale from the flock, so that the same weights suit gnats and geese. With
        // equal weights, alignment damps the swing that cohesion starts just critically.
        const double rate = min(settings_.max_speed / settings_.perception_radius, 1 / step.duration);
        gains_ = {.separation = settings_.weights.separation * square(settings_.max_speed),
                  .alignment = settings_.weights.alignment * rate,
                  .cohesion = settings_.weights.cohesion * square(rate / 2)};
    }

    void fly(std::size_t id, const Neighborhood& seen, State& state) const {
        const Boid boid{state.position[id], state.velocity[id]};
        Vec3 velocity = boid.velocity + acceleration(id, boid, seen, state) * agility_.step;
        const double speed = length(velocity);
        if (speed > 0) {
            velocity *= clamp(speed, settings_.min_speed, settings_.max_speed) / speed;
        } else if (settings_.min_speed > 0) {
            velocity = random_.branch(id).direction() * settings_.min_speed;
        }
        state.velocity[id] = velocity;
        state.position[id] = wrapped(boid.position + velocity * agility_.step, model_.senses.wrap);
    }

private:
    Vec3 acceleration(std::size_t id, const Boid& boid, const Neighborhood& seen, State& state) const {
        Budget budget(settings_.max_acceleration, settings_.combine);
        const std::size_t behaviors = settings_.behaviors.size();
        for (std::size_t index = 0; index < behaviors; ++index) {
            if (comes_first(index)) budget.grant(behaviors_.request(index, id, boid, state));
        }
        if (settings_.bounds && settings_.bounds->mode == BoundsMode::steer) {
            budget.grant(stay_inside(agility_, boid, settings_.bounds->box, settings_.perception_radius));
        }
        budget.add(separation(id, seen));
        for (std::size_t index = 0; index < behaviors; ++index) {
            if (!comes_first(index)) budget.add(behaviors_.request(index, id, boid, state));
        }
        if (seen.count > 0) {
            const double share = 1 / seen.count;
            budget.add((seen.velocity * share - boid.velocity) * gains_.alignment);
            budget.add(seen.offset * (share * gains_.cohesion));
        }
        return budget.total();
    }

    bool comes_first(std::size_t behavior) const {
        return std::holds_alternative<AvoidObstacles>(settings_.behaviors[behavior].kind);
    }

    Vec3 separation(std::size_t id, const Neighborhood& seen) const {
        Vec3 crowding = seen.crowding;
        if (seen.shares_spot) crowding += random_.branch(id).direction() / model_.senses.separation_radius;
        return crowding * -gains_.separation;
    }

    const Model& model_;
    const Settings& settings_;
    Agility agility_;
    Behaviors behaviors_;
    Random random_;
    RuleWeights gains_;
};

}  // namespace

Model::Model(Settings flock_settings, const Random& flock_random)
    : settings(std::move(flock_settings)), random(flock_random) {
    const double separation = settings.separation_radius.value_or(0.4 * settings.perception_radius);
    settings.separation_radius = separation;
    if (separation > settings.perception_radius) {
        throw InvalidSetting("separation_radius", "must not exceed perception_radius");
    }
    if (settings.min_speed > settings.max_speed)
        throw InvalidSetting("min_speed", "must not exceed max_speed");
    senses = {settings.perception_radius, separation,
              settings.field_of_view_deg < 360 ? math::cos(radians(settings.field_of_view_deg / 2)) : -1};
    if (settings.bounds) {
        const Vec3 size = settings.bounds->box.size();
        if (min(size.x, min(size.y, size.z)) <= 0) {
            throw InvalidSetting("bounds.max", "must be above min along every axis");
        }
        if (settings.bounds->mode == BoundsMode::wrap) senses.wrap = {settings.bounds->box.low, size};
    }
    for (std::size_t index = 0; index < settings.behaviors.size(); ++index) {
        const std::string key = "behaviors." + std::to_string(index);
        if (auto* how = std::get_if<AvoidObstacles>(&settings.behaviors[index].kind)) {
            how->clearance = how->clearance.value_or(separation);
        }
        if (const auto* how = std::get_if<FollowPath>(&settings.behaviors[index].kind)) {
            if (paths.emplace_back(how->points, how->closed).length() == 0) {
                throw InvalidSetting(key + ".points", "needs at least two different points");
            }
        }
    }
}

State initial_state(const Model& model, std::vector<Vec3> positions, std::vector<Vec3> velocities) {
    State state{std::move(positions), std::move(velocities)};
    state.path_progress.assign(state.position.size() * model.paths.size(), -1);
    const Random headings = model.random.branch("heading");
    for (std::size_t id = 0; id < state.position.size(); ++id) {
        state.position[id] = wrapped(state.position[id], model.senses.wrap);
        if (model.settings.min_speed > 0 && state.velocity[id] == Vec3{}) {
            state.velocity[id] = headings.branch(id).direction() * model.settings.min_speed;
        }
    }
    return state;
}

void step(const Model& model, State& state, Scratch& scratch, const Surroundings& surroundings,
          const Step& step) {
    // Boids see each other in the sorted copy, so each can be moved in place.
    scratch.sort(model.senses, state.position, state.velocity);
    const std::span<const std::uint32_t> ids = scratch.grid.ids();
    const Pilot pilot(model, surroundings, step);
    const auto fly_block = [&](std::size_t begin, std::size_t end) {
        Neighborhoods seen;
        perceive(scratch, begin, end, seen);
        std::uint64_t neighbors = 0;
        for (std::size_t slot = begin; slot < end; ++slot) {
            constexpr std::size_t prefetch_distance = 16;
            const std::uint32_t later = ids[min(slot + prefetch_distance, ids.size() - 1)];
            prefetch(state.position[later]);
            prefetch(state.velocity[later]);
            pilot.fly(ids[slot], seen[slot - begin], state);
            neighbors += static_cast<std::uint32_t>(seen.count[slot - begin]);
        }
        return neighbors;
    };
    state.neighbors_seen =
        parallel_reduce(ids.size(), Neighborhoods::capacity, std::uint64_t{0}, fly_block, std::plus());
}

Statistics measure(const State& state) {
    struct Sums {
        Vec3 heading;
        double speed = 0;
    };
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Sums sums;
        for (std::size_t id = begin; id < end; ++id) {
            sums.heading += normalized(state.velocity[id]);
            sums.speed += length(state.velocity[id]);
        }
        return sums;
    };
    constexpr std::size_t grain = 8192;
    const Sums total =
        parallel_reduce(state.velocity.size(), grain, Sums{}, of_block, [](const Sums& a, const Sums& b) {
            return Sums{a.heading + b.heading, a.speed + b.speed};
        });
    const double count = max(static_cast<double>(state.velocity.size()), 1.0);
    return {length(total.heading) / count, total.speed / count,
            static_cast<double>(state.neighbors_seen) / count};
}

}  // namespace sim::boids
