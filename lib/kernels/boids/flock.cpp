#include "kernels/boids/flock.hpp"

#include <algorithm>
#include <cassert>
#include <functional>
#include <numeric>
#include <string>

#include "kernels/boids/pilot.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::boids {
namespace {

/// Boids for one task of a loop that does little for each.
constexpr std::size_t flock_grain = 2048;

}  // namespace

Model::Model(Settings flock_settings, const Random& flock_random)
    : settings(std::move(flock_settings)), random(flock_random) {
    const double usual_separation = 0.4 * settings.perception_radius;
    const double separation = settings.separation_radius.value_or(usual_separation);
    settings.separation_radius = separation;
    // The push of a neighbour at a hundred-thousandth of this has to fit single precision.
    if (separation > 0 && separation < 1e-12)
        throw InvalidSetting("separation_radius", "must be 0, or at least 1e-12");
    if (settings.min_speed > settings.max_speed)
        throw InvalidSetting("min_speed", "must not exceed max_speed");
    senses = {settings.perception_radius, min(separation, settings.perception_radius),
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
            how->clearance = how->clearance.value_or(separation > 0 ? separation : usual_separation);
        }
        if (const auto* how = std::get_if<FollowPath>(&settings.behaviors[index].kind)) {
            if (paths.emplace_back(how->points, how->closed).length() == 0) {
                throw InvalidSetting(key + ".points", "needs at least two different points");
            }
        }
    }
}

const AvoidObstacles* Model::avoidance() const {
    const AvoidObstacles* last = nullptr;
    for (const Behavior& behavior : settings.behaviors) {
        if (const auto* how = std::get_if<AvoidObstacles>(&behavior.kind);
            how != nullptr && behavior.weight > 0)
            last = how;
    }
    return last;
}

State initial_state(const Model& model, std::vector<Vec3> positions, std::vector<Vec3> velocities) {
    State state{std::vector<std::uint32_t>(positions.size()), std::move(positions), std::move(velocities)};
    std::iota(state.id.begin(), state.id.end(), 0);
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

void check_state(const Model& model, const State& state, std::size_t count) {
    std::vector<bool> is_present(count);
    for (const std::uint32_t id : state.id) {
        if (id < count) is_present[id] = true;
    }
    if (state.size() != count || state.position.size() != count || state.velocity.size() != count ||
        state.path_progress.size() != count * model.paths.size() ||
        std::find(is_present.begin(), is_present.end(), false) != is_present.end()) {
        throw InvalidSetting("", "the state is not one of this flock");
    }
}

std::vector<Vec3> State::by_id(const std::vector<Vec3>& field) const {
    std::vector<Vec3> ordered(size());
    parallel_for(size(), flock_grain, [&](std::size_t index) { ordered[id[index]] = field[index]; });
    return ordered;
}

void step(const Model& model, State& state, Scratch& scratch, const Surroundings& surroundings,
          const Step& step) {
    assert(state.position.size() == state.size() && state.velocity.size() == state.size());
    // Every boid reads the sorted copy and writes the state, so all see the start of the step, on any thread.
    scratch.sorted.sort(model.senses, state);
    const Obstacles obstacles(
        model.avoidance() != nullptr ? surroundings.colliders : std::span<const Collider>(), {},
        step.duration, scratch.parts);
    const Pilot pilot(model, surroundings.targets, obstacles, step);
    const auto fly = [&](std::size_t begin, std::size_t end) {
        return pilot.fly(scratch.sorted, begin, end, state);
    };
    state.neighbors_seen =
        parallel_reduce(state.size(), Neighborhoods::capacity, std::uint64_t{0}, fly, std::plus());
}

Statistics statistics(const State& state) {
    struct Sums {
        Vec3 heading;
        double speed = 0;
    };
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Sums sums;
        for (std::size_t index = begin; index < end; ++index) {
            sums.heading += normalized(state.velocity[index]);
            sums.speed += length(state.velocity[index]);
        }
        return sums;
    };

    const Sums total = parallel_reduce(state.velocity.size(), flock_grain, Sums{}, of_block,
                                       [](const Sums& a, const Sums& b) {
                                           return Sums{a.heading + b.heading, a.speed + b.speed};
                                       });
    const double count = max(static_cast<double>(state.velocity.size()), 1.0);
    return {length(total.heading) / count, total.speed / count,
            static_cast<double>(state.neighbors_seen) / count};
}

}  // namespace sim::boids
