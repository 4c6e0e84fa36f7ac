// The object type `particles`.
#include "sim/particles.hpp"

#include <algorithm>

#include "kernels/particles/system.hpp"
#include "scene/keys/common.hpp"
#include "scene/keys/flows.hpp"
#include "scene/keys/spelling.hpp"
#include "scene/objects/motion_statistics.hpp"
#include "scene/objects/particles/point_obstacles.hpp"
#include "scene/objects/point_motions.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

/// A shape, or "point" for none.
struct EmitterShape {
    static void read(const Node& node, particles::EmitterForm& emitter) {
        const std::optional<Node> type = node.is_object() ? node.find("type") : node;
        if (!type) node.fail(R"(needs a "type": point, or that of a shape)");
        if (!type->is_string() || !is_slip_for(type->text(), "point"))
            return AnyShape::read(node, emitter.shape.emplace());
        if (type->text() != "point") node.fail_expecting("\"point\" or a shape");
        if (node.is_object()) Keys::read(node, declare_point);
    }
    static void write(Slot slot, const particles::EmitterForm& emitter) {
        emitter.shape ? AnyShape::write(slot, *emitter.shape) : slot.set("point");
    }
    static void schema(Schema schema) {
        const Record<int> point([](Keys& keys, int& /*nothing*/) { declare_point(keys); });
        schema.any_of("\"point\" or a shape", Words{"point"}, point, AnyShape());
    }

    static constexpr auto declare_point = [](Keys& keys) {
        int only = 0;
        keys.required("type", only, Words{"point"}, "A point emitter, which has no other keys.");
    };
};

void declare_emitter(Keys& keys, particles::Settings& settings) {
    keys.optional("emitter", settings.emitter, EmitterShape(),
                  "The point or shape over which particles are born, evenly.");
    keys.optional("emit_from", settings.emitter.from, Words{"volume", "surface"},
                  "The part of the emitter's shape that emits; null for its volume if it has one.");
    keys.optional("position", settings.position, Animated(Vector("m")),
                  "The position of the emitter's origin.");
    keys.optional("rotation", settings.rotation, Animated(Rotation()),
                  "The rotation of the emitter and of `velocity`.");
    keys.optional("rate", settings.rate, Animated(Number("1/s").at_least(0)).set_at_once(),
                  "The number of births each second.");
    keys.optional("emission", settings.emission, Words{"steady", "random"},
                  "Whether births are evenly spaced in time, or a Poisson process.");
}

void declare_newborn(Keys& keys, particles::Settings& settings) {
    keys.optional("lifetime", settings.lifetime.mean, Number("s").above(0),
                  "The age at which a particle is removed.");
    keys.optional("lifetime_spread", settings.lifetime.spread, Number("s").at_least(0),
                  "The most by which a particle's lifetime differs from `lifetime`, evenly and either way.");
    keys.optional("size", settings.size.mean, Number("m").at_least(0),
                  "The diameter with which a particle collides.");
    keys.optional("size_spread", settings.size.spread, Number("m").at_least(0),
                  "The most by which a particle's size differs from `size`, evenly and either way.");
    keys.optional("mass", settings.mass.mean, Number("kg").above(0),
                  "A particle's mass. Drag slows a heavier particle less.");
    keys.optional("mass_spread", settings.mass.spread, Number("kg").at_least(0),
                  "The most by which a particle's mass differs from `mass`, evenly and either way.");
    keys.optional("velocity", settings.velocity, Vector("m/s"),
                  "A particle's velocity at birth, in the emitter's axes.");
    keys.optional("velocity_spread", settings.velocity_spread, Number("m/s").at_least(0),
                  "The radius of a ball from which a velocity is drawn evenly and added.");
    keys.optional(
        "normal_speed", settings.normal_speed, Number("m/s"),
        "The speed that is added along the emitter's outward normal; from a point, in any direction.");
}

void declare_attractor(Keys& keys, particles::Attractor& attractor) {
    keys.required("position", attractor.position, Animated(Vector("m")),
                  "The point toward which particles are pulled.");
    keys.optional("strength", attractor.strength, Number("m³/s²"),
                  "The attractor's strength: from afar, the acceleration is this over the squared distance. "
                  "A negative one repels.");
    keys.optional("radius", attractor.radius, Number("m").at_least(1e-9),
                  "The distance within which the pull fades to zero.");
}

void declare_particle_forces(Keys& keys, particles::Settings& settings) {
    keys.optional("drag", settings.drag, Number("kg/s").at_least(0),
                  "The coefficient of linear drag. The force is drag × (wind − velocity), so a velocity "
                  "decays by e^(−t drag / mass).");
    keys.optional("wind", settings.wind, Flows(),
                  "The velocity of the air, vortices included; it acts through drag.");
    keys.optional("attractors", settings.attractors, List(Record<particles::Attractor>(declare_attractor)),
                  "Points that pull or push the particles.");
    declare_surface(keys, settings.surface);
    keys.optional("solver", settings.solver, Words{"verlet", "semi_implicit"},
                  "The integrator. Velocity Verlet is of second order, and semi-implicit Euler of first.");
}

class ParticleSystem final : public System {
public:
    ParticleSystem(particles::Model particles, PointObstacles::Kinds meets)
        : model(std::move(particles)), meets_(std::move(meets)) {}

    Phase phase() const override { return Phase::particles; }
    void start(Setup& setup) override { obstacles_ = &PointObstacles::of(setup, meets_); }
    void state_was_replaced() override { obstacles_->restart(); }
    void step(const Step& step) override {
        particles::step(model, state, scratch_, obstacles_->during(step), step);
    }
    void list_fields(const StateVisitor& visit) override { state.list_fields(visit); }
    std::string remedy() const override { return "lower the rate, the lifetime or the forces"; }

    const particles::Model model;
    particles::State state;

private:
    PointObstacles::Kinds meets_;
    PointObstacles* obstacles_ = nullptr;
    particles::Scratch scratch_;
};

class ParticlesObject final : public Object {
public:
    explicit ParticlesObject(ParticlesSettings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override {
        declare_emitter(keys, settings_);
        declare_newborn(keys, settings_);
        declare_particle_forces(keys, settings_);
        keys.optional("meets_bodies", settings_.meets_bodies, Boolean(),
                      "Whether particles also bounce off rigid bodies, which do not feel them.");
        keys.optional("meets_cloth", settings_.meets_cloth, Boolean(),
                      "Whether particles also bounce off cloth, which does not feel them.");
    }

    System& build(Setup& setup) override {
        seed_gusts(settings_.wind, setup.gust_seed());
        std::vector<std::string> notices;
        system_ = &setup.add_system<ParticleSystem>(
            particles::Model(settings_, setup.random(), notices),
            PointObstacles::Kinds{settings_.meets_bodies, settings_.meets_cloth, setup.name()});
        setup.notice(notices);
        static_cast<particles::Settings&>(settings_) = system_->model.settings;
        return *system_;
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::points};
    }
    void describe(Slot facts) const override { facts.add({{"particles", system_->state.alive}}); }

    Refinement refinement() const override {
        const auto varies = [](const Flow& flow) { return !std::holds_alternative<UniformFlow>(flow); };
        if (settings_.attractors.empty() && std::ranges::none_of(settings_.wind, varies)) return {};
        return {.caveat =
                    "where its forces are stiff a particle takes substeps of its own, to a fixed tolerance "
                    "whose error these runs may not show"};
    }

    formats::Table table() const override {
        const particles::Population& all = system_->state.particles;
        const auto living = all.living_indices();
        formats::Table table;
        table.ids.reserve(living.size());
        for (const std::uint32_t index : living) table.ids.push_back(all.id[index]);
        table.add_vectors("", living.size(), [&](std::size_t row) { return all.position[living[row]]; });
        table.add_vectors("v", living.size(), [&](std::size_t row) { return all.velocity[living[row]]; });
        table.add("age", living.size(), [&](std::size_t row) { return all.age[living[row]]; });
        table.add("size", living.size(),
                  [&](std::size_t row) { return system_->model.size_of(table.ids[row]); });
        table.add("mass", living.size(),
                  [&](std::size_t row) { return system_->model.mass_of(table.ids[row]); });
        return table;
    }

    formats::FrameMesh mesh() const override {
        const particles::Population& all = system_->state.particles;
        return {picked(all.position, all.living_indices())};
    }

    std::any view() const override {
        const particles::Population& all = system_->state.particles;
        return ParticlesState{all.id, all.position, all.velocity, all.age, all.lifetime};
    }

    std::vector<formats::Statistic> statistics() const override {
        StatisticsRow row{{"alive", static_cast<double>(system_->state.alive)},
                          {"born", static_cast<double>(system_->state.born)}};
        const particles::Population& all = system_->state.particles;
        const auto add = [&](PlaceSums& sums, std::size_t index) {
            if (all.is_alive(index)) sums.add(all.id[index], all.position[index]);
        };
        sum_places(all.size(), add).append_to(row);
        return row;
    }

    std::optional<double> expected_rows(double start, double time) const override {
        const double span = min(time - start, settings_.lifetime.mean);
        const Step lifetime{.duration = span, .start_time = time - span, .end_time = time};
        return particles::expected_births(particles::stretches_of(settings_.rate, lifetime));
    }

    std::optional<std::vector<Motion>> motions() const override {
        const particles::Population& all = system_->state.particles;
        const auto living = all.living_indices();
        return motions_of_points(picked(all.position, living), picked(all.velocity, living));
    }

    bool acts_after(double time) const override {
        const auto is_gusty = [&](const Flow& flow) {
            const auto* uniform = std::get_if<UniformFlow>(&flow);
            return uniform != nullptr && uniform->gusts > 0 && uniform->velocity.at(time) != Vec3{};
        };
        return settings_.rate.at(time) > 0 || (system_->state.alive > 0 && settings_.drag > 0 &&
                                               std::ranges::any_of(settings_.wind, is_gusty));
    }

private:
    static std::vector<Vec3> picked(std::span<const Vec3> field, std::span<const std::uint32_t> indices) {
        std::vector<Vec3> kept;
        kept.reserve(indices.size());
        for (const std::uint32_t index : indices) kept.push_back(field[index]);
        return kept;
    }

    ParticlesSettings settings_;
    ParticleSystem* system_ = nullptr;
};

}  // namespace

std::unique_ptr<Object> make_particles() { return std::make_unique<ParticlesObject>(); }

void write_keys(const Slot& slot, const ParticlesSettings& settings) {
    write_object<ParticlesObject>(slot, "particles", settings);
}

}  // namespace sim::scene
