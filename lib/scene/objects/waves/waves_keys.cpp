#include "scene/objects/waves/waves_keys.hpp"

#include "kernels/core/limits.hpp"
#include "scene/keys/common.hpp"
#include "scene/keys/flows.hpp"
#include "scene/objects/fluid/fluid_keys.hpp"

namespace sim::scene {
namespace {

/// Reads one y, or a grid of them.
struct AnyHeights {
    static void read(const Node& node, waves::Heights& heights) {
        if (node.is_object()) return grid().read(node, heights);
        if (!node.is_number()) node.fail_expecting("a y, or an object with `resolution` and `heights`");
        heights = {};
        Number("m").read(node, heights.heights.front());
    }
    static void write(Slot slot, const waves::Heights& heights) {
        const bool is_flat = heights.resolution == std::array{1, 1} && heights.heights.size() == 1;
        is_flat ? slot.set(heights.heights.front()) : grid().write(slot, heights);
    }
    static void schema(Schema schema) {
        schema.refer_to("heights", [](Schema heights) { heights.any_of("heights", Number("m"), grid()); });
    }

    static Record<waves::Heights> grid() {
        return Record<waves::Heights>([](Keys& keys, waves::Heights& heights) {
            keys.required(
                "resolution", heights.resolution, list_of(2, Integer(1, limits::most_flow_nodes_per_axis)),
                "The number of nodes along x and z, which run from corner to corner of the domain.");
            keys.required("heights", heights.heights, List(Number("m"), 1),
                          "The y at each node; x changes fastest. It is bilinear between them.");
        });
    }
};

}  // namespace

void declare_waves(Keys& keys, waves::Settings& settings) {
    declare_domain(keys, settings.domain, settings.cell_size, true);
    keys.optional("bed", settings.bed, AnyHeights(), "The y of the ground under the water.");
    keys.optional(
        "solid_bed", settings.solid_bed, Boolean(),
        "Whether the bed is also a collider, on which bodies run aground. If not, it holds the water alone.");
    keys.optional("level", settings.level, AnyHeights(),
                  "The y of the water at the start. A cell is dry where this is not over the bed.");
    keys.optional("fill", settings.fill, List(AnyShape()),
                  "Shapes in world space, each of which raises the level at the start to its top.");
    keys.optional("velocity", settings.velocity, Flows(),
                  "The water's velocity at the start. Its part along y is not used.");
    keys.optional("density", settings.density, Number("kg/m³").between(1e-9, 1e9),
                  "The density of the shallow water.");
    keys.optional("manning", settings.manning, Number("s/m^(1/3)").between(0, 1000),
                  "Manning's roughness of the bed: about 0.013 for concrete, and 0.035 for a river.");
    keys.optional("outside_level", settings.outside_level, Animated(Number("m")),
                  "The y of the water beyond open sides and inflows. If null, water falls freely off an open "
                  "side, and an inflow keeps the level that its side starts with.");
    declare_sources(keys, settings.sources);
    declare_gauges(keys, settings.measure);
    declare_fluid_substeps(keys, settings.substeps);
    keys.optional("color", settings.color, Vector(Number().between(0, 1)),
                  "The tint of the shallow water in pictures and exports, as red, green and blue. Left out, "
                  "it is clear.");
}

}  // namespace sim::scene
