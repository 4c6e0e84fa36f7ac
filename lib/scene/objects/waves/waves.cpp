// The object type `waves`.
#include "sim/waves.hpp"

#include <algorithm>

#include "kernels/waves/measures.hpp"
#include "scene/keys/flows.hpp"
#include "scene/objects/collider/collider_system.hpp"
#include "scene/objects/fluid/fluid_keys.hpp"
#include "scene/objects/fluid/fluid_system.hpp"
#include "scene/objects/waves/waves_keys.hpp"
#include "scene/objects/write_object.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

class WavesSystem final : public FluidSystem {
public:
    WavesSystem(const waves::Settings& settings, const Setup& setup, std::vector<std::string>& notices)
        : solver(settings, setup.name(), setup.settings().gravity, notices), name_(setup.name()) {}

    void list_fields(const StateVisitor& visit) override { solver.list_fields(visit); }
    void state_was_replaced() override { solver.state_was_replaced(); }
    void release_scratch() override { solver.release_scratch(); }

    waves::Solver solver;

private:
    void begin(Setup& /*setup*/) override {
        under_key("objects." + name_, [&] { solver.start(surroundings_now(), 0); });
    }
    void step_among(const coupling::Surroundings& surroundings, const Step& step) override {
        solver.step(surroundings, step);
    }

    std::string name_;
};

void add_bed_collider(waves::Solver& solver, const Setup& setup) {
    Mesh bed = waves::mesh_of_bed(solver.basin(), solver.settings().bed);
    const Collider collider{.solid = make_shell(bed.vertices, std::move(bed.triangles))};
    solver.set_bed_collider(setup.shared<ColliderSystem>().add(setup.name(), collider, {}, {}));
}

/// Two triangles, facing up, between each four centres.
std::shared_ptr<const Faces> faces_between_centers(const waves::Place& counts) {
    auto faces = std::make_shared<Faces>();
    const auto columns = static_cast<std::uint32_t>(counts[0]), rows = static_cast<std::uint32_t>(counts[1]);
    for (std::uint32_t row = 1; row < rows; ++row) {
        for (std::uint32_t here = row * columns + 1; here < (row + 1) * columns; ++here) {
            faces->triangles.push_back({here - columns - 1, here - 1, here});
            faces->triangles.push_back({here - columns - 1, here, here - columns});
        }
    }
    return faces;
}

class WavesObject final : public Object {
public:
    explicit WavesObject(waves::Settings settings = {}) : settings_(std::move(settings)) {}

    void declare(Keys& keys) override { declare_waves(keys, settings_); }

    System& build(Setup& setup) override {
        seed_gusts(settings_.velocity, setup.gust_seed());
        seed_gusts(settings_.domain, setup.gust_seed());
        std::vector<std::string> notices;
        WavesSystem& system = setup.add_system<WavesSystem>(settings_, setup, notices);
        setup.notice(notices);
        if (settings_.solid_bed) add_bed_collider(system.solver, setup);
        solver_ = &system.solver;
        name_ = setup.name();
        return system;
    }

    formats::Presentation presentation() const override {
        return {.form = formats::Presentation::Form::shallows,
                .has_fields = true,
                .basin = counts(),
                .color = settings_.color};
    }
    void describe(Slot facts) const override {
        facts.add(
            {{"cells", static_cast<double>(row_count())}, {"volume", waves::totals_of(*solver_).volume}});
    }

    Refinement refinement() const override {
        const int taken = solver_->substeps_taken();
        return {
            .substeps = {"objects." + name_ + ".substeps", taken},
            .caveat = "shorter steps leave the error of the cells as it is; halve `cell_size` to see that",
            .epsilon = std::numeric_limits<float>::epsilon()};
    }

    formats::Table table() const override {
        formats::Table table;
        table.add_vectors("", row_count(), [&](std::size_t row) { return surface_at(row); });
        add_water(table);
        table.add("bed", row_count(), [&](std::size_t row) {
            return basin().sample(solver_->settings().bed, basin().center(place_of(row)));
        });
        return table;
    }

    formats::FrameMesh mesh() const override {
        if (!faces_) faces_ = faces_between_centers(basin().counts);
        std::vector<Vec3> vertices(row_count());
        parallel_for(row_count(), statistics_grain,
                     [&](std::size_t row) { vertices[row] = surface_at(row); });
        return {std::move(vertices), faces_};
    }

    formats::FrameFields fields() const override {
        const double size = basin().cell_size;
        formats::FrameFields fields{
            {basin().origin.x, -size / 2, basin().origin.y}, size, {counts()[0], 1, counts()[1]}};
        fields.of_cells.add("y", row_count(), [&](std::size_t row) { return surface_at(row).y; });
        add_water(fields.of_cells);
        return fields;
    }

    std::any view() const override {
        const waves::Water& water = solver_->water();
        return WavesState{
            water.depth, {water.discharge[0], water.discharge[1]}, counts()[0], counts()[1], basin().stride};
    }

    std::vector<formats::Statistic> statistics() const override {
        const waves::Totals totals = waves::totals_of(*solver_);
        StatisticsRow row{{"mass", totals.volume * settings_.density},
                          {"volume", totals.volume},
                          {"kinetic_energy", totals.kinetic_energy},
                          {"potential_energy", totals.potential_energy},
                          {"momentum_x", totals.momentum.x},
                          {"momentum_z", totals.momentum.y},
                          {"max_speed", totals.max_speed}};
        append_gauges(
            row, settings_.measure, [&](const Vec3& point) { return read_point(point); },
            [&](const Vec2& place) {
                const std::optional<waves::Reading> reading = waves::read_at(*solver_, place);
                return reading ? std::optional(reading->level) : std::nullopt;
            });
        sum_wet_places().append_to(row);
        return row;
    }

    /// A tap that drips raises the surface too slowly for that to show.
    bool acts_after(double time) const override {
        const auto pours = [&](const LiquidSource& source) { return source.rate.at(time) > 0; };
        return std::ranges::any_of(settings_.sources, pours);
    }

private:
    const waves::Basin& basin() const { return solver_->basin(); }
    std::array<std::uint32_t, 2> counts() const {
        return {static_cast<std::uint32_t>(basin().counts[0]), static_cast<std::uint32_t>(basin().counts[1])};
    }
    std::size_t row_count() const { return std::size_t{counts()[0]} * counts()[1]; }
    waves::Place place_of(std::size_t row) const {
        const auto number = static_cast<int>(row);
        return {number % basin().counts[0], number / basin().counts[0]};
    }
    std::size_t cell_of(std::size_t row) const { return basin().index(place_of(row)); }
    Vec3 surface_at(std::size_t row) const { return waves::surface_point(*solver_, place_of(row)); }

    PlaceSums sum_wet_places() const {
        const auto of_rows = [&](std::size_t begin, std::size_t end) {
            PlaceSums sums;
            for (std::size_t row = begin; row < end; ++row) {
                for (waves::Place place{0, static_cast<int>(row)}; place[0] < basin().counts[0]; ++place[0]) {
                    if (solver_->is_wet(basin().index(place)))
                        sums.add(row * counts()[0] + place[0], waves::surface_point(*solver_, place));
                }
            }
            return sums;
        };
        return parallel_reduce(counts()[1], statistics_grain / counts()[0] + 1, PlaceSums(), of_rows,
                               PlaceSums::joined);
    }

    void add_water(formats::Table& table) const {
        const waves::Water& water = solver_->water();
        table.add("depth", row_count(), [&](std::size_t row) { return water.depth[cell_of(row)]; });
        table.add("vx", row_count(), [&](std::size_t row) { return water.velocity(cell_of(row)).x; });
        table.add("vz", row_count(), [&](std::size_t row) { return water.velocity(cell_of(row)).y; });
    }

    std::optional<PointReading> read_point(const Vec3& point) const {
        const std::optional<waves::Reading> reading = waves::read_at(*solver_, waves::on_ground(point));
        if (!reading || point.y > reading->level || point.y < reading->ground - basin().dry_depth)
            return std::nullopt;
        return PointReading{settings_.density * basin().gravity * (reading->level - point.y),
                            {reading->velocity.x, 0, reading->velocity.y}};
    }

    waves::Settings settings_;
    std::string name_;
    const waves::Solver* solver_ = nullptr;
    mutable std::shared_ptr<const Faces> faces_;
};

}  // namespace

std::unique_ptr<Object> make_waves() { return std::make_unique<WavesObject>(); }

void write_keys(const Slot& slot, const waves::Settings& settings) {
    write_object<WavesObject>(slot, "waves", settings);
}

}  // namespace sim::scene
