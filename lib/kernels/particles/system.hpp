// A particle system, after Reeves 1983, "Particle Systems: A Technique for Modeling a Class of Fuzzy
// Objects". Particles do not act on each other.
#pragma once

#include "kernels/collision/ball/obstacles.hpp"
#include "kernels/core/state.hpp"
#include "kernels/parallel/large_array.hpp"
#include "kernels/particles/emitter.hpp"
#include "kernels/particles/flight.hpp"

namespace sim::particles {

/// A particle has a stream of random numbers for each of these, so that no spread changes another.
enum class Trait : std::uint64_t { wait, place, velocity, lifetime, size, mass };

struct Model {
    /// Throws InvalidSetting. `notices` gets a sentence for each repair of the emitter.
    Model(Settings system_settings, const Random& system_random, std::vector<std::string>& notices);

    Random stream_of(Trait trait, std::uint64_t id) const {
        return random.branch(static_cast<std::uint64_t>(trait)).branch(id);
    }
    double draw(const Spread& value, Trait trait, std::uint64_t id) const {
        return value.spread == 0 ? value.mean
                                 : value.mean + value.spread * stream_of(trait, id).uniform(-1, 1);
    }
    double size_of(std::uint64_t id) const { return draw(settings.size, Trait::size, id); }
    double mass_of(std::uint64_t id) const { return draw(settings.mass, Trait::mass, id); }

    Settings settings;  ///< with the automatic choices filled in
    Random random;
    Emitter emitter;
    FlowShear shear;  ///< of the wind
};

/// Particles in the order of their ids.
struct Population {
    LargeArray<std::uint64_t> id;
    LargeArray<Vec3> position;
    LargeArray<Vec3> velocity;
    LargeArray<double> age;       ///< s
    LargeArray<double> lifetime;  ///< s

    std::size_t size() const { return id.size(); }
    bool is_alive(std::size_t index) const { return age[index] < lifetime[index]; }
    /// The new particles are still to be written.
    void add(std::size_t count);
    LargeArray<std::uint32_t> living_indices() const;
    void remove_dead();
};

struct State {
    /// The dead are removed only once they are many: closing the gaps costs more than the step itself.
    Population particles;
    std::uint64_t alive = 0;
    std::uint64_t born = 0;
    double births_owed = 0;  ///< the integral of the rate since the last birth

    void list_fields(const StateVisitor& visit) {
        visit("id", particles.id);
        visit("position", particles.position);
        visit("velocity", particles.velocity);
        visit("age", particles.age);
        visit("lifetime", particles.lifetime);
        visit("alive", alive);
        visit("born", born);
        visit("births_owed", births_owed);
    }
};

struct Scratch {
    std::vector<double> birth_fractions;  ///< of the step
};

/// Throws Divergence if there would be more than limits::most_particles, or if one of them cannot be followed
/// through the step.
void step(const Model& model, State& state, Scratch& scratch, const collision::ball::Obstacles& obstacles,
          const Step& step);

}  // namespace sim::particles
