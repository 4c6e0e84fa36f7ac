// The object type `liquid`.
#include "sim/liquid.hpp"

#include <algorithm>

#include "kernels/liquid/liquid.hpp"
#include "kernels/liquid/measures.hpp"
#include "scene/keys/common.hpp"
#include "scene/keys/flows.hpp"
#include "scene/objects/fluid/fluid_keys.hpp"
#include "scene/objects/fluid/fluid_system.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

class LiquidSystem final : public FluidSystem {
public:
    LiquidSystem(const liquid::Settings& settings, const Vec3& gravity, std::vector<std::string>& notices)
        : liquid_(settings, notices), gravity_(gravity) {}

    const liquid::Liquid& liquid() const { return liquid_; }
    const Vec3& gravity() const { return gravity_; }
    const liquid::LevelSet& level_set() { return liquid_.level_set(surroundings_now(), gravity_); }

    void list_fields(const StateVisitor& visit) override { liquid_.list_fields(visit); }
    void state_was_replaced() override { liquid_.state_was_replaced(); }
    void release_scratch() override { liquid_.release_scratch(); }

private:
    void begin(Setup& setup) override {
        const std::string& name = liquid_.settings().name;
        std::vector<std::string> notices;
        under_key("objects." + name, [&] {
            liquid_.start(surroundings_now(), {setup.settings().time.step_duration(), gravity_}, notices);
        });
        const std::string prefix = name + ": ";
        for (const std::string& text : notices) setup.notice(prefix + text);
    }
    void step_among(const coupling::Surroundings& surroundings, const Step& step) override {
        liquid_.step(surroundings, step);
    }

    liquid::Liquid liquid_;
    Vec3 gravity_;
};

/// Sums over the particles.
struct ParticleSums {
    Vec3 position, velocity;
    double squared_speed = 0, top_squared_speed = 0;
    PlaceSums places;

    static ParticleSums joined(const ParticleSums& one, const ParticleSums& other) {
        return {one.position + other.position, one.velocity + other.velocity,
                one.squared_speed + other.squared_speed, max(one.top_squared_speed, other.top_squared_speed),
                PlaceSums::joined(one.places, other.places)};
    }
};

class LiquidObject final : public Object {
public:
    explicit LiquidObject(liquid::Settings settings = {}) : settings_{std::move(settings)} {}

    void declare(Keys& keys) override {
        declare_domain(keys, settings_.domain, settings_.cell_size);
        keys.optional(
            "fill", settings_.fill, List(AnyShape()),
            "Shapes in world space. What of them is in the domain and in no solid starts as liquid.");
        keys.optional("velocity", settings_.velocity, Flows(), "The velocity of the fill at the start.");
        declare_sources(keys, settings_.sources);
        keys.optional("density", settings_.density, Number("kg/m³").between(1e-6, 1e9),
                      "The liquid's density.");
        keys.optional("viscosity", settings_.viscosity, Number("Pa·s").between(0, 1e9),
                      "The liquid's dynamic viscosity: 0.001 for water, and about 10 for honey.");
        keys.optional("surface_tension", settings_.surface_tension, Number("N/m").between(0, 1e9),
                      "The tension of the liquid's surface: 0.072 for water, in which it matters below a "
                      "centimetre or so.");
        keys.optional(
            "solver", settings_.solver, Words{"flip", "sph"},
            "The method that moves the particles: on a grid, or by smoothed particle hydrodynamics.");
        declare_fluid_substeps(keys, settings_.substeps);
        declare_gauges(keys, settings_.measure);
        keys.optional("color", settings_.color, Vector(Number().between(0, 1)),
                      "The liquid's tint in pictures and exports, as red, green and blue. Left out, it looks "
                      "like water.");
    }

    System& build(Setup& setup) override {
        settings_.name = setup.name();
        seed_gusts(settings_.velocity, setup.gust_seed());
        seed_gusts(settings_.domain, setup.gust_seed());
        std::vector<std::string> notices;
        system_ = &setup.add_system<LiquidSystem>(settings_, setup.settings().gravity, notices);
        setup.notice(notices);
        return *system_;
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::liquid, .has_fields = true, .color = settings_.color};
    }

    void describe(Slot facts) const override {
        const Vec3 cells = liquid().grid().counts().as<double>();
        facts.add({{"cells", static_cast<std::size_t>(cells.x * cells.y * cells.z)},
                   {"particles", count()},
                   {"mass", particle_mass() * static_cast<double>(count())}});
    }

    std::optional<double> expected_rows(double start, double time) const override {
        const Vec3 cells = liquid().grid().counts().as<double>();
        const double poured =
            max(0.0, liquid().net_inflow(time / 2)) * (time - start) / liquid().particle_volume();
        return min(static_cast<double>(count()) + poured,
                   cells.x * cells.y * cells.z * liquid::particles_in_cell);
    }

    Refinement refinement() const override {
        return {
            .substeps = {"objects." + settings_.name + ".substeps", liquid().substeps_taken()},
            .caveat = "a liquid's cells stay as they are, and its particles mix, so compare its statistics",
            .has_lasting_rows = false,
            .epsilon = std::numeric_limits<float>::epsilon()};
    }

    bool acts_after(double time) const override { return liquid().net_inflow(time) != 0; }

    formats::Table table() const override {
        const std::vector<std::uint32_t> order = by_id();
        formats::Table table;
        table.ids.reserve(count());
        for (const std::uint32_t index : order) table.ids.push_back(particles().ids[index]);
        table.add_vectors("", count(), [&](std::size_t row) { return position(order[row]); });
        table.add_vectors("v", count(), [&](std::size_t row) {
            return particles().all[order[row]].velocity().as<double>();
        });
        table.add("pressure", count(), [&](std::size_t row) { return particles().all[order[row]].pressure; });
        return table;
    }

    formats::FrameMesh mesh() const override {
        Mesh surface = liquid::surface_of(system_->level_set(), particles());
        return {std::move(surface.vertices),
                std::make_shared<const Faces>(Faces{std::move(surface.triangles)})};
    }

    formats::FrameFields fields() const override {
        const DenseGrid<liquid::CellReading> cells = liquid::resampled(system_->level_set(), particles());
        const auto counts = cells.counts.as<std::uint32_t>();
        formats::FrameFields fields{cells.place({}) - Vec3{1, 1, 1} * (cells.spacing / 2),
                                    cells.spacing,
                                    {counts.x, counts.y, counts.z}};
        fields.of_cells.add("fraction", cells.size(),
                            [&](std::size_t cell) { return cells.values[cell].fraction; });
        fields.of_cells.add_vectors("v", cells.size(),
                                    [&](std::size_t cell) { return cells.values[cell].velocity; });
        fields.of_cells.add("pressure", cells.size(),
                            [&](std::size_t cell) { return cells.values[cell].pressure; });
        return fields;
    }

    std::any view() const override {
        viewed_ = {};
        for (const std::uint32_t index : by_id()) {
            viewed_.ids.push_back(particles().ids[index]);
            viewed_.positions.push_back(position(index));
            viewed_.velocities.push_back(particles().all[index].velocity().as<double>());
            viewed_.pressures.push_back(particles().all[index].pressure);
        }
        return LiquidState{viewed_.ids, viewed_.positions, viewed_.velocities, viewed_.pressures,
                           particle_mass()};
    }

    std::vector<formats::Statistic> statistics() const override {
        const ParticleSums sums = sum_particles();
        const liquid::LevelSet& level_set = system_->level_set();
        const double mass = particle_mass();
        StatisticsRow row{{"mass", mass * static_cast<double>(count())},
                          {"volume", liquid::volume_of(level_set)},
                          {"kinetic_energy", mass * sums.squared_speed / 2},
                          {"potential_energy", -mass * dot(system_->gravity(), sums.position)},
                          {"momentum_x", mass * sums.velocity.x},
                          {"momentum_y", mass * sums.velocity.y},
                          {"momentum_z", mass * sums.velocity.z},
                          {"max_speed", sqrt(sums.top_squared_speed)}};
        const auto read_point = [&](const Vec3& point) -> std::optional<PointReading> {
            const std::optional<liquid::Reading> reading = liquid::reading_at(level_set, particles(), point);
            return reading ? std::optional(PointReading{reading->pressure, reading->velocity}) : std::nullopt;
        };
        append_gauges(row, settings_.measure, read_point,
                      [&](const Vec2& place) { return liquid::height_at(level_set, place); });
        sums.places.append_to(row);
        return row;
    }

private:
    const liquid::Liquid& liquid() const { return system_->liquid(); }
    const liquid::Particles& particles() const { return liquid().particles(); }
    std::size_t count() const { return particles().size(); }
    double particle_mass() const { return settings_.density * liquid().particle_volume(); }
    Vec3 position(std::size_t index) const {
        return liquid().grid().to_world(particles().all[index].place.as<double>());
    }

    std::vector<std::uint32_t> by_id() const {
        std::vector<std::pair<std::uint64_t, std::uint32_t>> pairs(count());
        for (std::uint32_t index = 0; index < pairs.size(); ++index)
            pairs[index] = {particles().ids[index], index};
        std::ranges::sort(pairs);
        std::vector<std::uint32_t> order(count());
        for (std::size_t row = 0; row < order.size(); ++row) order[row] = pairs[row].second;
        return order;
    }

    ParticleSums sum_particles() const {
        const auto of_block = [&](std::size_t begin, std::size_t end) {
            ParticleSums sums;
            for (std::size_t index = begin; index < end; ++index) {
                const Vec3 velocity = particles().all[index].velocity().as<double>(), place = position(index);
                sums.position += place;
                sums.velocity += velocity;
                sums.squared_speed += squared_length(velocity);
                sums.top_squared_speed = max(sums.top_squared_speed, squared_length(velocity));
                sums.places.add(particles().ids[index], place);
            }
            return sums;
        };
        return parallel_reduce(count(), statistics_grain, ParticleSums(), of_block, ParticleSums::joined);
    }

    liquid::Settings settings_;
    LiquidSystem* system_ = nullptr;
    mutable struct {
        std::vector<std::uint64_t> ids;
        std::vector<Vec3> positions, velocities;
        std::vector<double> pressures;
    } viewed_;
};

}  // namespace

std::unique_ptr<Object> make_liquid() { return std::make_unique<LiquidObject>(); }

void write_keys(const Slot& slot, const liquid::Settings& settings) {
    write_object<LiquidObject>(slot, "liquid", settings);
}

}  // namespace sim::scene
