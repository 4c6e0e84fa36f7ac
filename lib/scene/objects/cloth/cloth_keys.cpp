#include "scene/objects/cloth/cloth_keys.hpp"

#include "scene/keys/choice.hpp"
#include "scene/keys/common.hpp"
#include "scene/keys/wind.hpp"
#include "scene/objects/cloth/cloth_solver_keys.hpp"
#include "scene/objects/coupling/following_pins.hpp"

namespace sim::scene {
namespace {

Number cloth_density() { return Number("kg/m²").between(1e-6, 1e6); }

/// Only a preset has values to fall back on.
template <bool IsPreset>
void declare_fabric(Keys& keys, cloth::Fabric& fabric) {
    const auto key = [&](std::string_view name, double& value, const Number& number, std::string_view help) {
        IsPreset ? keys.optional(name, value, number, help) : keys.required(name, value, number, help);
    };
    const Number stiffness = Number("N/m").between(1e-6, 1e15);
    key("area_density", fabric.area_density, cloth_density(),
        "The fabric's mass for each square metre at rest.");
    const cloth::Fabric preset = fabric;
    key("stretch", fabric.stretch, stiffness,
        "The stretching stiffness along the warp. A strip pulled that way strains by force / (width × "
        "stretch). Given for a preset, it holds along the weft too, and scales the shear and the "
        "compression.");
    // Only a preset, named or the default, has a compression before it is read.
    if (keys.given("stretch") && preset.compression) {
        const double scale = fabric.stretch / preset.stretch;
        fabric.weft_stretch.reset();
        fabric.shear = preset.shear * scale;
        fabric.compression = *preset.compression * scale;
    }
    keys.optional("weft_stretch", fabric.weft_stretch, stiffness,
                  "The stretching stiffness along the weft. null is the same as `stretch`.");
    keys.optional("compression", fabric.compression, stiffness,
                  "The most stiffness with which the warp and the weft resist being shortened. null is as "
                  "much as they resist being stretched.");
    key("shear", fabric.shear, stiffness,
        "The shear stiffness, against the warp and the weft skewing. Half of `stretch` is isotropic.");
    key("bend", fabric.bend, Number("N·m").between(0, 1e9),
        "The bending stiffness. A strip bends like a beam of rigidity width × bend.");
}

void declare_springs(Keys& keys, cloth::Springs& springs) {
    const Number stiffness = Number("N/m").between(0, 1e15);
    keys.required("area_density", springs.area_density, cloth_density(),
                  "The cloth's mass for each square metre at rest.");
    keys.required("structural_stiffness", springs.structural_stiffness, stiffness.at_least(1e-6),
                  "The stiffness of each spring along an edge, other than the diagonal of a quad.");
    keys.optional("shear_stiffness", springs.shear_stiffness, stiffness,
                  "The stiffness of the spring along each diagonal of a quad.");
    keys.optional("bend_stiffness", springs.bend_stiffness, stiffness,
                  "The stiffness of each spring that skips a vertex along a row of quads, or joins the tips "
                  "of two triangles.");
}

Choice<cloth::Material> cloth_materials() {
    return Choice<cloth::Material>()
        .option<cloth::Fabric>("fabric", "A fabric of measured constants, which hold at any resolution.",
                               declare_fabric<false>)
        .option<cloth::Fabric>("cotton", "Woven cotton of 150 g/m², as measured.", declare_fabric<true>,
                               cloth::cotton)
        .option<cloth::Fabric>("wool", "Woven wool of 235 g/m², as measured.", declare_fabric<true>,
                               cloth::wool)
        .option<cloth::Fabric>("silk", "Woven silk of 83 g/m², as measured.", declare_fabric<true>,
                               cloth::silk)
        .option<cloth::Fabric>("denim", "Stretch denim of 324 g/m², as measured.", declare_fabric<true>,
                               cloth::denim)
        .option<cloth::Springs>(
            "springs",
            "Provot's springs. Their stiffness is each one's own, so the cloth changes with its mesh.",
            declare_springs);
}

void declare_wind(Keys& keys, cloth::Wind& wind) {
    declare_air(keys, wind);
    keys.optional("drag", wind.drag, Number().at_least(0),
                  "The drag coefficient of a sheet that faces the flow.");
    keys.optional(
        "lift", wind.lift, Number().at_least(0),
        "The factor that gives the lift coefficient, times the sine and the cosine of the angle of attack.");
    declare_gusts(keys, wind);
}

}  // namespace

void declare_cloth(Keys& keys, cloth::Settings& settings) {
    keys.required("shape", settings.shape, AnyShape(), "A grid, a mesh or a sphere: the cloth at rest.");
    declare_pose(keys, settings.pose);
    keys.optional("velocity", settings.velocity, Vector("m/s"), "The cloth's initial velocity.");
    keys.optional("material", settings.material, cloth_materials(),
                  "The cloth's material; cotton by default.");
    keys.optional("friction", settings.friction, Number().at_least(0),
                  "The cloth's coefficient of Coulomb friction.");
    keys.optional("thickness", settings.thickness, Number("m").above(0),
                  "The separation that the cloth keeps from what it touches.");
    keys.optional("damping", settings.damping, Number("1/s").at_least(0),
                  "The rate of damping: every velocity decays by e^(−damping·t).");
    keys.optional("weld", settings.weld, Boolean(), "Whether vertices at one position act as one.");
    keys.optional("pins", settings.pins, List(Record<cloth::Pin>(declare_pin)),
                  "The pins that hold the cloth. Where two overlap, the later one holds.");
    keys.optional("wind", settings.wind, WindOrVelocity<cloth::Wind, declare_wind>(),
                  "The wind on the cloth. Without it there is no air.");
    keys.optional("self_collision", settings.self_collision, Boolean(),
                  "Whether the cloth is kept from passing through itself.");
    keys.optional("cloth_collision", settings.cloth_collision, Boolean(),
                  "Whether the cloth is kept from passing through the other cloths that have this too.");
    keys.optional("tear_strain", settings.tear_strain, Number().above(0),
                  "The strain of an edge, or of a fabric's yarns, at which the cloth tears; by default it "
                  "never tears.");
    keys.optional("volume_ratio", settings.volume_ratio, Number().between(1e-3, 1e3),
                  "The multiple of its volume at rest that a closed mesh holds, until it tears.");
    declare_cloth_solver(keys, settings);
}

}  // namespace sim::scene
