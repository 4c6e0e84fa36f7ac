// The three rules, and how they share a boid's acceleration with its behaviours and its bounds.
#pragma once

#include "kernels/boids/avoidance.hpp"
#include "kernels/boids/behaviors.hpp"

namespace sim::boids {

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

/// Decides how each boid steers in one step.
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

    SIM_INLINE Vec3 acceleration(std::size_t id, const Boid& boid, const Neighborhood& seen,
                                 State& state) const {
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

private:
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

}  // namespace sim::boids
