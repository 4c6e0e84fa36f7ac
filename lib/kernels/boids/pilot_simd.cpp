// Eight boids fly at a time. Behaviours are asked boid by boid, and the rest is done in lanes.
#include <algorithm>
#include <cassert>

#include "kernels/boids/pilot.hpp"

#define HWY_TARGET_INCLUDE "kernels/boids/pilot_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
#include "kernels/parallel/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::boids::HWY_NAMESPACE {
using namespace sim::HWY_NAMESPACE;

using Triples = Vector3<Doubles>;

/// Shares a boid's acceleration among the requests for it, which come in their order of priority.
class Budget {
public:
    Budget(double acceleration, Combine combine) : left_(acceleration), combine_(combine) {}

    /// Serves a request before all that follow, however the others are combined.
    void grant(const Triples& request) {
        const Doubles size = length(request), share = min(size, left_);
        granted_ += request * select(size > share, share / size, Doubles(1));
        left_ -= share;
    }

    void add(const Triples& request) {
        if (combine_ == Combine::priority) return grant(request);
        pooled_ += request;
    }

    Triples total() {
        if (combine_ == Combine::weighted) grant(pooled_);
        return granted_;
    }

private:
    Triples granted_, pooled_;
    Doubles left_;
    Combine combine_;
};

inline Doubles load(std::span<const float> column, std::size_t first) {
    return to_doubles(Floats::load(&column[first]));
}
inline Doubles load(std::span<const double> column, std::size_t first) {
    return Doubles::load(&column[first]);
}

template <class Column>
inline Triples load(const Vector3<Column>& columns, std::size_t first) {
    return {load(columns.x, first), load(columns.y, first), load(columns.z, first)};
}

inline bool any_outside(const Triples& position, const Wrap& wrap) {
    const Triples low = wrap.low.as<Doubles>(), high = (wrap.low + wrap.period).as<Doubles>();
    return any(position.x < low.x || position.y < low.y || position.z < low.z || position.x >= high.x ||
               position.y >= high.y || position.z >= high.z);
}

/// Up to eight boids in consecutive slots.
class Squad {
public:
    Squad(const Pilot& pilot, const SortedFlock& flock, std::size_t first_slot, std::size_t end)
        : pilot_(pilot),
          settings_(pilot.model.settings),
          flock_(flock),
          first_(first_slot),
          size_(min(lane_count, end - first_slot)) {}

    /// `index` is their place in `seen`. Moves their progress along paths on.
    Triples steer(const Neighborhoods& seen, std::size_t index, State& state) const {
        const auto request_of = [&](std::size_t behavior) {
            return one_by_one([&](std::size_t slot) {
                return pilot_.behaviors.request(behavior, flock_.id[slot], boid_in(slot), state);
            });
        };
        const auto comes_first = [&](std::size_t behavior) {
            return std::holds_alternative<AvoidObstacles>(settings_.behaviors[behavior].kind);
        };

        Budget budget(settings_.max_acceleration, settings_.combine);
        for (std::size_t behavior = 0; behavior < settings_.behaviors.size(); ++behavior) {
            if (comes_first(behavior)) budget.grant(request_of(behavior));
        }
        if (settings_.bounds && settings_.bounds->mode == BoundsMode::steer) {
            const Bounds& box = settings_.bounds->box;
            budget.grant(one_by_one([&](std::size_t slot) {
                return stay_inside(pilot_.agility, boid_in(slot), box, settings_.perception_radius);
            }));
        }
        budget.add(crowding(seen, index) * Doubles(-pilot_.gains.separation));
        for (std::size_t behavior = 0; behavior < settings_.behaviors.size(); ++behavior) {
            if (!comes_first(behavior)) budget.add(request_of(behavior));
        }
        const Doubles count = load(seen.count, index);
        const LaneMask<double> has_company = count > Doubles(0);
        const Doubles share = only_where(has_company, Doubles(1) / count);
        budget.add((load(seen.velocity, index) * share - load(flock_.velocity, first_)) *
                   only_where(has_company, Doubles(pilot_.gains.alignment)));
        budget.add(load(seen.offset, index) * (share * Doubles(pilot_.gains.cohesion)));
        return budget.total();
    }

    /// Takes a step of semi-implicit Euler, so that the limits on the speed also hold for the way that is
    /// flown.
    void move(const Triples& acceleration, State& state) const {
        const Doubles seconds(pilot_.agility.step);
        const Triples velocity = within_speeds(load(flock_.velocity, first_) + acceleration * seconds);
        const Triples position = load(flock_.position, first_) + velocity * seconds;
        std::copy_n(&flock_.id[first_], size_, &state.id[first_]);
        store(velocity, state.velocity);
        store(position, state.position);
        const bool may_hit = !pilot_.obstacles.empty() &&
                             any(pilot_.obstacles.may_stop(load(flock_.position, first_), position,
                                                           Doubles(collision::ball::skin)));
        for (std::size_t slot = first_; may_hit && slot < first_ + size_; ++slot) {
            keep_from_crossing(pilot_.agility, flock_.position_at(slot), pilot_.obstacles,
                               state.position[slot], state.velocity[slot]);
        }
        const Wrap& wrap = pilot_.model.senses.wrap;
        if (wrap.period == Vec3{} || !(may_hit || any_outside(position, wrap))) return;
        for (Vec3& place : std::span(state.position).subspan(first_, size_)) place = wrapped(place, wrap);
    }

private:
    Boid boid_in(std::size_t slot) const { return {flock_.position_at(slot), flock_.velocity_at(slot)}; }

    /// A neighbour on a boid's own spot pushes it in a random direction.
    Triples crowding(const Neighborhoods& seen, std::size_t index) const {
        const Triples from_apart = load(seen.crowding, index);
        if (!any(Floats::load(&seen.coincident[index]) > Floats(0))) return from_apart;
        const auto from_spot = [&](std::size_t slot) {
            if (seen.coincident[index + slot - first_] <= 0) return Vec3{};
            return pilot_.ties.branch(flock_.id[slot]).direction() / pilot_.model.senses.separation_radius;
        };
        return from_apart + one_by_one(from_spot);
    }

    /// A boid that has come to a halt, and may not, sets off in a random direction.
    Triples within_speeds(const Triples& velocity) const {
        const Doubles speed = length(velocity);
        const Triples limited =
            velocity * (clamp(speed, Doubles(settings_.min_speed), Doubles(settings_.max_speed)) / speed);
        const LaneMask<double> has_halted = speed == Doubles(0);
        if (!any(has_halted)) return limited;
        const auto restart = [&](std::size_t slot) {
            if (settings_.min_speed == 0) return Vec3{};
            return pilot_.restarts.branch(flock_.id[slot]).direction() * settings_.min_speed;
        };
        return select(has_halted, one_by_one(restart), limited);
    }

    template <class OfSlot>
    Triples one_by_one(const OfSlot& of_slot) const {
        Vector3<std::array<double, lane_count>> columns;
        for (std::size_t lane = 0; lane < size_; ++lane) {
            const Vec3 vector = of_slot(first_ + lane);
            columns.x[lane] = vector.x;
            columns.y[lane] = vector.y;
            columns.z[lane] = vector.z;
        }
        return load(columns, 0);
    }

    void store(const Triples& vectors, std::span<Vec3> field) const {
        double x[lane_count], y[lane_count], z[lane_count];
        vectors.x.store(x);
        vectors.y.store(y);
        vectors.z.store(z);
        for (std::size_t lane = 0; lane < size_; ++lane) field[first_ + lane] = {x[lane], y[lane], z[lane]};
    }

    const Pilot& pilot_;
    const Settings& settings_;
    const SortedFlock& flock_;
    std::size_t first_, size_;
};

SIM_VECTOR_ENTRY std::uint64_t fly(const Pilot& pilot, const SortedFlock& flock, std::size_t begin,
                                   std::size_t end, State& state) {
    assert(end - begin <= Neighborhoods::capacity);
    Neighborhoods seen;
    boids::perceive(flock, begin, end, seen);
    Doubles neighbors(0);
    for (std::size_t first = begin; first < end; first += lane_count) {
        const Squad squad(pilot, flock, first, end);
        squad.move(squad.steer(seen, first - begin, state), state);
        neighbors += only_where(Doubles::indices() < Doubles(end - first), load(seen.count, first - begin));
    }
    return static_cast<std::uint64_t>(sum(neighbors));
}

}  // namespace sim::boids::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::boids {

Pilot::Pilot(const Model& flock_model, std::span<const Target> targets, const Obstacles& in_the_way,
             const Step& step)
    : model(flock_model),
      obstacles(in_the_way),
      // A boid uses all of its acceleration once its velocity is off by half of its top speed.
      agility{model.settings.max_speed, model.settings.max_acceleration,
              max(model.settings.max_speed / (2 * model.settings.max_acceleration), step.duration),
              step.duration},
      behaviors(model, agility, targets, obstacles, step),
      ties(model.random.branch("ties").branch(step.index)),
      restarts(model.random.branch("restart").branch(step.index)) {
    // The rules take their scale from the flock, so that the same weights suit gnats and geese. With
    // equal weights, alignment damps the swing that cohesion starts just critically.
    const Settings& settings = model.settings;
    const double rate = min(settings.max_speed / settings.perception_radius, 1 / step.duration);
    gains = {.separation = settings.weights.separation * square(settings.max_speed),
             .alignment = settings.weights.alignment * rate,
             .cohesion = settings.weights.cohesion * square(rate / 2)};
}

std::uint64_t Pilot::fly(const SortedFlock& flock, std::size_t begin, std::size_t end, State& state) const {
    return SIM_ON_VECTOR_PATH(fly)(*this, flock, begin, end, state);
}

}  // namespace sim::boids
#endif
