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

/// Tells whether a behaviour always asks for a speed, be it none, and not only when something is near.
bool sets_the_speed(const Behavior& behavior) {
    const auto is_always_on = []<class Kind>(const Kind& how) {
        if constexpr (requires { how.radius.has_value(); }) return !how.radius.has_value();
        return !std::is_same_v<Kind, AvoidObstacles>;
    };
    return behavior.weight > 0 && std::visit(is_always_on, behavior.kind);
}

void check_bounds(const Bounds& box, std::optional<double> plane_y) {
    const Vec3 size = box.size();
    if (min(size.x, size.z) <= 0 || size.y < 0 || (size.y == 0 && !plane_y))
        throw InvalidSetting("bounds.max",
                             "must be above min along every axis; along y it may equal it, with plane_y");
    if (plane_y && (*plane_y < box.low.y || *plane_y > box.high.y))
        throw InvalidSetting("plane_y", "must lie within the bounds");
}

/// At top speed a boid needs 2 v² / a to turn (avoidance.cpp), and this acceleration makes that a quarter of
/// the narrowest side. With the margin in which it begins gently, the middle of the box is then free.
double usual_acceleration(const Settings& settings) {
    constexpr double least = 10;  // m/s²
    if (!settings.bounds || settings.bounds->mode != BoundsMode::steer) return least;
    const Vec3 size = settings.bounds->box.size();
    return max(least, 8 * square(settings.max_speed) /
                          min(min(size.x, size.z), settings.plane_y ? infinity : size.y));
}

/// The three rules alone bring a flock to rest, since alignment averages velocities, and let it fall apart,
/// since they reach no farther than the neighbours. So a flock that is left to itself cruises, and gathers.
void choose_drive(Settings& settings) {
    const bool is_driven = settings.min_speed > 0 || std::ranges::any_of(settings.behaviors, sets_the_speed);
    const bool wraps = settings.bounds && settings.bounds->mode == BoundsMode::wrap;
    const double cruise_speed = settings.cruise_speed.value_or(is_driven ? 0 : settings.max_speed / 2);
    const double gathering =
        settings.weights.gathering.value_or(cruise_speed > 0 && !wraps ? settings.weights.cohesion : 0);
    if (settings.min_speed > settings.max_speed)
        throw InvalidSetting("min_speed", "must not exceed max_speed");
    if (cruise_speed > settings.max_speed) throw InvalidSetting("cruise_speed", "must not exceed max_speed");
    if (gathering > 0 && wraps)
        throw InvalidSetting("weights.gathering",
                             "must be 0 in bounds that wrap, where a flock has no centre");
    settings.cruise_speed = cruise_speed;
    settings.weights.gathering = gathering;
    settings.max_acceleration = settings.max_acceleration.value_or(usual_acceleration(settings));
    settings.noise_interval =
        settings.noise_interval.value_or(settings.perception_radius / settings.max_speed);
}

Vec3 centre_of(const State& state) {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        return std::accumulate(state.position.data() + begin, state.position.data() + end, Vec3{});
    };
    return parallel_reduce(state.size(), flock_grain, Vec3{}, of_block, std::plus()) /
           max(static_cast<double>(state.size()), 1.0);
}

}  // namespace

Model::Model(Settings flock_settings, const Random& flock_random)
    : settings(std::move(flock_settings)), random(flock_random) {
    const double usual_separation = usual_separation_share * settings.perception_radius;
    const double separation = settings.separation_radius.value_or(usual_separation);
    settings.separation_radius = separation;
    // The push of a neighbour at a hundred-thousandth of this has to fit single precision.
    if (separation > 0 && separation < 1e-12)
        throw InvalidSetting("separation_radius", "must be 0, or at least 1e-12");
    senses = {settings.perception_radius,
              settings.nearest_neighbors ? separation : min(separation, settings.perception_radius),
              settings.field_of_view_deg < 360 ? math::cos(radians(settings.field_of_view_deg / 2)) : -1};
    senses.nearest = settings.nearest_neighbors.value_or(0);
    if (settings.bounds) {
        check_bounds(settings.bounds->box, settings.plane_y);
        if (settings.bounds->mode == BoundsMode::wrap)
            senses.wrap = {settings.bounds->box.low, settings.bounds->box.size()};
        if (settings.plane_y) senses.wrap.period.y = 0;
    }
    choose_drive(settings);
    for (std::size_t index = 0; index < settings.behaviors.size(); ++index) {
        const std::string key = "behaviors." + std::to_string(index);
        if (auto* how = std::get_if<AvoidObstacles>(&settings.behaviors[index].kind)) {
            how->clearance = how->clearance.value_or(separation > 0 ? separation : usual_separation);
        }
        if (const auto* how = std::get_if<FollowPath>(&settings.behaviors[index].kind)) {
            std::vector<Vec3> points = how->points;
            for (Vec3& point : points) point.y = settings.plane_y.value_or(point.y);
            if (paths.emplace_back(points, how->closed).length() == 0) {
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
    const std::optional<double> plane_y = model.settings.plane_y;
    for (std::size_t id = 0; id < state.position.size(); ++id) {
        state.position[id] = wrapped(state.position[id], model.senses.wrap);
        if (plane_y) {
            state.position[id].y = *plane_y;
            state.velocity[id].y = 0;
        }
        if (model.starting_speed() > 0 && state.velocity[id] == Vec3{})
            state.velocity[id] =
                any_heading(headings.branch(id), plane_y.has_value()) * model.starting_speed();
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
    const Obstacles none;
    Pilot pilot(model, surroundings.targets, model.avoidance() != nullptr ? surroundings.obstacles : none,
                step);
    if (model.settings.weights.gathering > 0) pilot.gather(centre_of(state), state.size());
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
