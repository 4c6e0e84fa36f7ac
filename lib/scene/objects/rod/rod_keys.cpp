#include "scene/objects/rod/rod_keys.hpp"

#include "kernels/core/limits.hpp"
#include "scene/keys/common.hpp"
#include "scene/keys/wind.hpp"
#include "scene/objects/follow.hpp"

namespace sim::scene {
namespace {

Words supports() { return {"free", "pinned", "clamped"}; }

void declare_rod_material(Keys& keys, rods::Material& material) {
    keys.optional("density", material.density, Number("kg/m³").between(1e-6, 1e9),
                  "The density of the rod's material.");
    keys.optional("youngs_modulus", material.youngs_modulus, Number("Pa").between(1e-3, 1e13),
                  "The modulus E by which the rod stretches and bends.");
    keys.optional("poisson_ratio", material.poisson_ratio, Number().between(0, 0.499),
                  "The ratio ν that gives the modulus by which the rod twists: E / (2 + 2ν).");
}

void declare_end(Keys& keys, rods::End& end) {
    keys.required(
        "type", end.type, supports(),
        "The kind of support. A pin holds the end's place, and a clamp also its tangent and its twist.");
    keys.optional("offset", end.offset, Animated(Vector("m")),
                  "The end's displacement from its place, in world axes.");
    keys.optional(
        "twist_deg", end.twist_deg, Animated(Number("°").between(-1e6, 1e6)),
        "The clamp's turn, right-handed about the way from the rod's start to its end. It may pass 360.");
    keys.optional("follow", end.follow, Record<Follow>(declare_follow),
                  "An object on which the end keeps its initial place. A rigid body, a cloth or a soft body "
                  "feels the pull.");
    const bool is_free = end.type == rods::Support::free;
    keys.check(!is_free || (end.offset.is_constant() && end.offset.at(0) == Vec3{}), "offset",
               "a free end cannot be moved; make it `pinned` or `clamped`");
    keys.check(!is_free || !end.follow, "follow",
               "a free end follows nothing; make it `pinned` or `clamped`");
    keys.check(
        end.type == rods::Support::clamped || (end.twist_deg.is_constant() && end.twist_deg.at(0) == 0),
        "twist_deg", "only a `clamped` end can be twisted");
}

/// The keys of an end, or its type alone.
struct EndOrType {
    static Record<rods::End> record() { return Record<rods::End>(declare_end); }

    static void read(const Node& node, rods::End& end) {
        node.is_object() ? record().read(node, end) : supports().read(node, end.type);
    }
    static void write(Slot slot, const rods::End& end) { record().write(slot, end); }
    static void list_tracks(const TrackPath& at, rods::End& end) {
        if (end.type != rods::Support::free) record().list_tracks(at, end);
    }
    static void schema(Schema schema) { schema.any_of("end, or its type", record(), supports()); }
};

void declare_curl(Keys& keys, rods::Curl& curl) {
    keys.optional("radius", curl.radius, Number("m").above(0),
                  "The radius of the helix that a strand is at rest.");
    keys.optional("pitch", curl.pitch, Number("m").above(0),
                  "The distance that the helix advances in one turn.");
}

void declare_growth(Keys& keys, rods::Growth& growth) {
    keys.required("object", growth.object, Text(),
                  "The name of the object on whose surface the strands stand.");
    keys.optional("id", growth.id, Integer(0, UINT32_MAX),
                  "The id of the body that they stand on, if the object has many.");
    keys.required("count", growth.count, Integer(1, limits::most_strands), "The number of strands.");
    keys.required("length", growth.length, Number("m").between(1e-6, 1e6),
                  "The length of a strand, along its curls.");
    keys.optional("inside", growth.inside, AnyShape(),
                  "A shape in world space that holds the roots. Left out, they are all over the surface.");
    keys.optional("curl", growth.curl, Record<rods::Curl>(declare_curl),
                  "The helix of a strand at rest. Left out, strands are straight.");
    keys.optional("variation", growth.variation, Number().between(0, 0.9),
                  "The share by which the seed varies each strand's length and curl, and the tangent by "
                  "which it leans.");
}

void declare_rod_wind(Keys& keys, rods::Wind& wind) {
    declare_air(keys, wind);
    keys.optional("drag", wind.drag, Number().at_least(0),
                  "The drag coefficient of a cylinder across a fast flow. In a slow one it is greater.");
    declare_gusts(keys, wind);
}

}  // namespace

void declare_rod(Keys& keys, rods::Settings& settings) {
    keys.exclusive("points", "grow");
    std::optional<std::vector<Vec3>> points;
    if (!settings.points.empty()) points = std::move(settings.points);
    keys.optional("points", points, List(Vector("m"), 2),
                  "The centre line at rest, in world space. A rod has this or `grow`.");
    settings.points = std::move(points).value_or(std::vector<Vec3>());
    keys.optional("grow", settings.grow, Record<rods::Growth>(declare_growth),
                  "Strands that stand on another object and are clamped to it, in place of `points`.");
    keys.check(settings.grow || !settings.points.empty(), "points", "a rod needs `points` or `grow`");
    keys.optional("segments", settings.segments, Integer(1, limits::most_segments_in_strand),
                  "The number of equal segments in a strand. Left out, it is 20, or as many as its points or "
                  "curls need.");
    keys.optional("radius", settings.radius, Number("m").between(1e-9, 1e6),
                  "The radius of the rod's solid round section.");
    keys.optional("material", settings.material, Record<rods::Material>(declare_rod_material),
                  "The rod's material; a soft plastic by default.");
    keys.optional("start", settings.start, EndOrType(), "The support of the rod's first point.");
    keys.optional("end", settings.end, EndOrType(), "The support of the rod's last point.");
    for (const auto& [key, end] : {std::pair("start", &settings.start), std::pair("end", &settings.end)})
        keys.check(!settings.grow || end->type == rods::Support::free, key,
                   "grown strands are clamped to their object and free at their tips; leave this out");
    keys.optional("velocity", settings.velocity, Vector("m/s"),
                  "The rod's initial velocity. Grown strands also have that of a body that they stand on.");
    keys.optional("friction", settings.friction, Number().at_least(0),
                  "The rod's coefficient of Coulomb friction.");
    keys.optional("damping", settings.damping, Number("1/s").at_least(0),
                  "The rate of damping: every velocity decays by e^(−damping·t).");
    keys.optional("wind", settings.wind, WindOrVelocity<rods::Wind, declare_rod_wind>(),
                  "The wind on the rod. Without it there is no air.");
    keys.optional(
        "self_collision", settings.self_collision, Boolean(),
        "Whether its strands are kept from passing through themselves, each other and those of other rods.");
    keys.optional("substeps", settings.substeps, Integer(1, 1'000'000),
                  "The fewest substeps in a step. More are taken where stability or accuracy needs them.");
}

}  // namespace sim::scene
