#include "scene/objects/fluid/fluid_keys.hpp"

#include "scene/keys/choice.hpp"
#include "scene/keys/common.hpp"
#include "scene/keys/flows.hpp"

namespace sim::scene {
namespace {

Choice<Side> kinds_of_side() {
    return Choice<Side>()
        .option<SlipSide>("slip", "A wall along which the fluid slides freely.")
        .option<NoSlipSide>("no_slip", "A wall that holds the fluid back through its viscosity.",
                            [](Keys& keys, NoSlipSide& wall) {
                                keys.optional("velocity", wall.velocity,
                                              Animated(Vector("m/s")).set_at_once(),
                                              "The velocity at which the wall slides along itself.");
                            })
        .option<InflowSide>("inflow", "A side through which fluid comes in.",
                            [](Keys& keys, InflowSide& inflow) {
                                keys.required("velocity", inflow.velocity, Flows(),
                                              "The velocity of the fluid that comes in.");
                            })
        .option<OpenSide>("open", "A side that is open to the still air. Fluid that leaves is gone.")
        .option<PeriodicSide>("periodic",
                              "A side that is joined to its opposite, which must be periodic too.");
}

void declare_sides(Keys& keys, std::array<Side, 6>& sides, bool is_flat) {
    static constexpr std::array<const char*, 6> help{
        "The side at the least x.",    "The side at the greatest x.", "The side at the least y.",
        "The side at the greatest y.", "The side at the least z.",    "The side at the greatest z."};
    for (int side = 0; side < 6; ++side) {
        if (!is_flat || side / 2 != 1)
            keys.optional(side_names[side], sides[side], kinds_of_side(), help[side]);
    }
}

/// Reads [x, z] into a Vec3, whose y stays.
struct GroundCorner : FlatVector {
    GroundCorner() : FlatVector("m") {}

    void read(const Node& node, Vec3& corner) const {
        Vec2 flat;
        FlatVector::read(node, flat);
        corner = {flat.x, corner.y, flat.y};
    }
    static void write(Slot slot, const Vec3& corner) { FlatVector::write(slot, {corner.x, corner.z}); }
};

void declare_box(Keys& keys, Domain& domain, bool is_flat) {
    if (is_flat) {
        keys.required("min", domain.min, GroundCorner(),
                      "The domain's corner [x, z] with the least of both.");
        keys.required("max", domain.max, GroundCorner(),
                      "The domain's corner [x, z] with the greatest of both.");
    } else {
        keys.required("min", domain.min, Vector("m"), "The domain's low corner.");
        keys.required("max", domain.max, Vector("m"), "The domain's high corner.");
    }
    keys.optional("sides", domain.sides,
                  Record<std::array<Side, 6>>(
                      [=](Keys& inner, std::array<Side, 6>& sides) { declare_sides(inner, sides, is_flat); }),
                  "The kind of each side of the domain. The sides hold the fluid alone.");
}

void declare_source(Keys& keys, LiquidSource& source) {
    keys.required("shape", source.shape, AnyShape(),
                  "A shape in world space, inside which the liquid appears.");
    keys.required("rate", source.rate, Animated(Number("m³/s").at_least(0)).set_at_once(),
                  "The volume that the source pours in a second.");
    keys.optional("velocity", source.velocity, Vector("m/s"), "The velocity with which the liquid appears.");
}

}  // namespace

void declare_domain(Keys& keys, Domain& domain, double& cell_size, bool is_flat) {
    keys.required("domain", domain,
                  Record<Domain>([=](Keys& inner, Domain& box) { declare_box(inner, box, is_flat); }),
                  "The box that the fluid is in.");
    keys.required("cell_size", cell_size, Number("m").between(1e-9, 1e9),
                  "The side of a cell. The domain is cut into the nearest whole number of them.");
}

void declare_sources(Keys& keys, std::vector<LiquidSource>& sources) {
    keys.optional("sources", sources, List(Record<LiquidSource>(declare_source)),
                  "The taps that pour liquid in.");
}

void declare_gauges(Keys& keys, Gauges& gauges) {
    const auto kinds =
        Choice<Gauges::mapped_type>()
            .option<PointGauge>("point", "Adds the statistics NAME_pressure, NAME_vx, NAME_vy and NAME_vz.",
                                [](Keys& inner, PointGauge& gauge) {
                                    inner.required("position", gauge.position, Vector("m"),
                                                   "The place at which the fluid is measured.");
                                })
            .option<HeightGauge>("height", "Adds the statistic NAME_height, the y of the highest surface.",
                                 [](Keys& inner, HeightGauge& gauge) {
                                     inner.required("position", gauge.position, FlatVector("m"),
                                                    "The place [x, z] over which the surface is measured.");
                                 });
    keys.optional("measure", gauges, Named(kinds),
                  "Gauges by name. Their cells are empty where there is no fluid.");
}

void declare_fluid_substeps(Keys& keys, std::optional<int>& substeps) {
    keys.optional("substeps", substeps, Integer(1, 1'000'000),
                  "The fewest substeps in a step. More are taken where the fluid's speed needs them.");
}

void seed_gusts(Domain& domain, std::uint64_t seed) {
    for (Side& side : domain.sides) {
        if (auto* inflow = std::get_if<InflowSide>(&side)) seed_gusts(inflow->velocity, seed);
    }
}

void append_gauges(StatisticsRow& row, const Gauges& gauges,
                   FunctionRef<std::optional<PointReading>(const Vec3&)> read_point,
                   FunctionRef<std::optional<double>(const Vec2&)> read_height) {
    for (const auto& [name, gauge] : gauges) {
        if (const auto* height = std::get_if<HeightGauge>(&gauge)) {
            row.push_back({name + "_height", read_height(height->position)});
            continue;
        }
        const std::optional<PointReading> reading = read_point(std::get<PointGauge>(gauge).position);
        row.push_back({name + "_pressure", reading ? std::optional(reading->pressure) : std::nullopt});
        for (int axis = 0; axis < 3; ++axis)
            row.push_back(
                {name + "_v" + "xyz"[axis], reading ? std::optional(reading->velocity[axis]) : std::nullopt});
    }
}

}  // namespace sim::scene
