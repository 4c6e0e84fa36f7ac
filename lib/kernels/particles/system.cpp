#include "kernels/particles/system.hpp"

#include <algorithm>
#include <cassert>
#include <functional>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/particles/integrator.hpp"

namespace sim::particles {
namespace {

constexpr std::size_t particle_grain = 4096;

template <class Visit>
void for_each_array(Population& particles, const Visit& visit) {
    visit(particles.id);
    visit(particles.position);
    visit(particles.velocity);
    visit(particles.age);
    visit(particles.lifetime);
}

std::string too_many_particles() {
    return "more than " + std::to_string(limits::most_particles) + " particles would be alive at once";
}

double births_between(const Track<double>& rate, double start, double end) {
    return expected_births(
        stretches_of(rate, {.duration = end - start, .start_time = start, .end_time = end}));
}

/// The integral of a rate from time 0, kept at its keys so that it takes a search and no sum.
class BirthsSoFar {
public:
    explicit BirthsSoFar(const Track<double>& rate) : rate_(rate) {
        for (const auto& key : rate.current().keys) {
            if (key.time <= 0) continue;
            births_.push_back(births_.back() + births_between(rate, times_.back(), key.time));
            times_.push_back(key.time);
        }
    }

    double at(double time) const {
        assert(time >= 0);
        const auto last =
            static_cast<std::size_t>(std::ranges::upper_bound(times_, time) - times_.begin() - 1);
        return births_[last] + births_between(rate_, times_[last], time);
    }

private:
    const Track<double>& rate_;
    std::vector<double> times_{0}, births_{0};
};

/// Refuses a rate that would soon fill the memory.
void check_population(const Settings& settings) {
    constexpr double foresight = 10;  // s; a lifetime far beyond the run is a way to say "for ever"
    const double span = min(settings.lifetime.mean, foresight);
    const BirthsSoFar births(settings.rate);
    for (const auto& key : settings.rate.keys) {
        for (const double start : {max(key.time - span, 0.0), max(key.time, 0.0)}) {
            if (births.at(start + span) - births.at(start) <= limits::most_particles) continue;
            // That difference may be all rounding, after ages of births.
            const Step window{.duration = span, .start_time = start, .end_time = start + span};
            if (expected_births(stretches_of(settings.rate, window)) <= limits::most_particles) continue;
            throw InvalidSetting("rate", too_many_particles());
        }
    }
}

/// The integral of the rate that has to pass before a particle is born.
double wait_for(const Model& model, std::uint64_t id) {
    // Half a wait for the first makes the number born the nearest whole number to the integral.
    if (model.settings.emission == Emission::steady) return id == 0 ? 0.5 : 1;
    return -math::log(1 - model.stream_of(Trait::wait, id).uniform());
}

/// Births are evenly spaced, or Poisson, in the integral of the rate. So each is found by paying its wait out
/// of that integral, and what is left over dates it within the step.
void schedule_births(const Model& model, State& state, const Step& step, std::vector<double>& fractions) {
    const std::vector<Stretch> stretches = stretches_of(model.settings.rate, step);
    if (!(static_cast<double>(state.alive) + expected_births(stretches) <= limits::most_particles)) {
        throw Divergence(too_many_particles());
    }
    fractions.clear();
    for (const Stretch& stretch : stretches) {
        state.births_owed += stretch.births;
        while (stretch.births > 0) {
            const double wait = wait_for(model, state.born + fractions.size());
            if (state.births_owed < wait) break;
            state.births_owed -= wait;
            fractions.push_back(mix(stretch.to, stretch.from, min(state.births_owed / stretch.births, 1.0)));
        }
    }
}

/// Appends the particles of this step, each with the negative age that it has at the start of the step.
void give_birth(const Model& model, State& state, const Step& step, std::span<const double> fractions) {
    const Settings& settings = model.settings;
    Population& particles = state.particles;
    const std::size_t first = particles.size();
    particles.add(fractions.size());
    parallel_for(fractions.size(), particle_grain / 4, [&](std::size_t birth) {
        const std::uint64_t id = state.born + birth;
        const double time = step.time_at(fractions[birth]);
        const Pose pose{settings.position.at(time), settings.rotation.at(time)};
        Random for_place = model.stream_of(Trait::place, id);
        const Emitter::Place place = model.emitter.draw(for_place);
        Vec3 velocity = settings.velocity + place.normal * settings.normal_speed;
        if (settings.velocity_spread > 0) {
            velocity += model.stream_of(Trait::velocity, id).in_unit_ball() * settings.velocity_spread;
        }
        const std::size_t index = first + birth;
        particles.id[index] = id;
        particles.position[index] = pose.to_world(place.position);
        particles.velocity[index] = rotate(pose.rotation, velocity);
        particles.age[index] = -fractions[birth] * step.duration;
        particles.lifetime[index] = model.draw(settings.lifetime, Trait::lifetime, id);
    });
    state.born += fractions.size();
}

}  // namespace

Model::Model(Settings system_settings, const Random& system_random, std::vector<std::string>& notices)
    : settings(std::move(system_settings)), random(system_random), shear(settings.wind) {
    if (settings.lifetime.spread > settings.lifetime.mean) {
        throw InvalidSetting("lifetime_spread", "must not exceed the lifetime");
    }
    if (settings.size.spread > settings.size.mean)
        throw InvalidSetting("size_spread", "must not exceed the size");
    if (settings.mass.spread >= settings.mass.mean)
        throw InvalidSetting("mass_spread", "must be below the mass");
    if (!settings.wind.empty() && settings.drag == 0) {
        notices.emplace_back("the wind moves nothing, because it acts through drag, which is 0");
    }
    check_population(settings);
    if (!settings.emitter.shape) return;
    try {
        emitter = Emitter(*settings.emitter.shape, settings.emitter.from, notices);
    } catch (const InvalidSetting& error) {
        throw InvalidSetting(error.key().empty() ? "emitter" : "emitter." + error.key(), error.what());
    }
    settings.emitter.from = emitter.emits_from();
}

void Population::add(std::size_t count) {
    for_each_array(*this, [total = size() + count](auto& array) { grow(array, total); });
}

LargeArray<std::uint32_t> Population::living_indices() const {
    return indices_where(size(), [&](std::size_t index) { return is_alive(index); });
}

void Population::remove_dead() {
    const auto living = living_indices();
    for_each_array(*this, [&](auto& array) { keep_only(living, array); });
}

void step(const Model& model, State& state, Scratch& scratch, const Obstacles& obstacles, const Step& step) {
    schedule_births(model, state, step, scratch.birth_fractions);
    give_birth(model, state, step, scratch.birth_fractions);

    const auto was_set = [](const Flow& flow) {
        const auto* uniform = std::get_if<UniformFlow>(&flow);
        return uniform != nullptr && &uniform->velocity.current() != &uniform->velocity;
    };
    const FlowShear shear =
        std::ranges::any_of(model.settings.wind, was_set) ? FlowShear(model.settings.wind) : model.shear;
    const Integrator integrator{model, Flight(model.settings, shear, step), obstacles, step.duration,
                                state.particles};
    const auto move_block = [&](std::size_t begin, std::size_t end) { return integrator.move(begin, end); };
    state.alive =
        parallel_reduce(state.particles.size(), particle_grain, std::size_t{0}, move_block, std::plus());

    // Closing the gaps costs more than a step, so it waits until the dead take a good share of the lanes.
    constexpr std::size_t living_per_dead = 6;
    if ((state.particles.size() - state.alive) * living_per_dead > state.alive) state.particles.remove_dead();
}

}  // namespace sim::particles
