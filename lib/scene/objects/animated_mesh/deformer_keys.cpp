#include "scene/objects/animated_mesh/deformer_keys.hpp"

#include <filesystem>

#include "kernels/core/limits.hpp"
#include "scene/keys/choice.hpp"

namespace sim::scene {
namespace {

void declare_deformer_axes(Keys& keys, Pose& axes) {
    keys.optional("position", axes.position, Vector("m"), "The origin of the deformer, in the shape's axes.");
    keys.optional("rotation", axes.rotation, Rotation(), "The rotation of the deformer's axes.");
}

Choice<DeformerSettings>::Option barr_option(deform::Barr::Kind kind, std::string_view rate_help) {
    const auto declare = [kind, rate_help](Keys& keys, DeformerSettings& value) {
        auto& barr = std::get<deform::Barr>(value);
        const bool is_taper = kind == deform::Barr::Kind::taper;
        keys.required(is_taper ? "rate" : "rate_deg", barr.rate, Animated(Number(is_taper ? "1/m" : "°/m")),
                      rate_help);
        keys.optional("from", barr.from, Number("m"),
                      "The y at which the deformation starts; by default it has no start.");
        keys.optional("to", barr.to, Number("m"),
                      "The y at which the deformation ends. What is beyond moves with that section.");
        keys.optional("form", barr.form, Words{"global", "local"},
                      "The form of Barr's deformation. `global` moves the points; `local` turns and scales "
                      "the edges, and fits the points to them.");
        declare_deformer_axes(keys, barr.axes);
    };
    return {[kind](DeformerSettings& value) { value = deform::Barr{kind}; },
            [kind](const DeformerSettings& value) {
                const auto* barr = std::get_if<deform::Barr>(&value);
                return barr != nullptr && barr->kind == kind;
            },
            declare};
}

void declare_squash(Keys& keys, deform::Squash& squash) {
    keys.required("factor", squash.factor, Animated(Number().above(0)),
                  "The factor by which lengths along y are scaled.");
    declare_deformer_axes(keys, squash.axes);
}

/// A whole number, or "all".
struct IndexOrAll {
    static Integer number() { return {0, limits::most_lattice_points}; }

    static void read(const Node& node, std::optional<std::uint32_t>& index) {
        if (!node.is_string()) return number().read(node, index.emplace());
        if (node.text() != "all") node.fail_expecting("a whole number or \"all\"");
        index.reset();
    }
    static void write(Slot slot, const std::optional<std::uint32_t>& index) {
        index ? Integer::write(slot, *index) : slot.set("all");
    }
    static void schema(Schema schema) { schema.any_of("whole number or \"all\"", number(), Words{"all"}); }
};

void declare_lattice_moves(Keys& keys, std::vector<deform::LatticeMove>& moves) {
    const Record<deform::LatticeMove> type([](Keys& own, deform::LatticeMove& move) {
        own.required("index", move.index, list_of(3, IndexOrAll()),
                     "The control point's [i, j, k]; \"all\" takes a whole row.");
        own.required("offset", move.offset, Animated(Vector("m")),
                     "The control point's displacement from its place at rest.");
    });
    keys.optional("moves", moves, List(type), "The control points that move. Moves of one point add up.");
}

void declare_ffd(Keys& keys, deform::Ffd& ffd) {
    keys.optional("min", ffd.min, Vector("m"), "The lattice's lowest corner; by default that of the mesh.");
    keys.optional("max", ffd.max, Vector("m"), "The lattice's highest corner; by default that of the mesh.");
    keys.optional("resolution", ffd.resolution, list_of(3, Integer(2, deform::most_bezier_points)),
                  "The number of control points along x, y and z.");
    declare_lattice_moves(keys, ffd.moves);
}

void declare_cells(Keys& keys, deform::LatticeSize& cells, std::string_view help) {
    keys.optional("cells", cells, list_of(3, Integer(1, 1000)), help);
}

void declare_box_lattice(Keys& keys, deform::BoxLattice& box) {
    keys.required("min", box.min, Vector("m"), "The lowest corner of the box lattice.");
    keys.required("max", box.max, Vector("m"), "The highest corner of the box lattice.");
    declare_cells(keys, box.cells,
                  "The number of cells along x, y and z. There are 3 × cells + 1 control points along each.");
}

void declare_cylinder_lattice(Keys& keys, deform::CylinderLattice& cylinder) {
    keys.required("radius", cylinder.radius, Number("m").above(0), "The lattice's outer radius.");
    keys.optional("inner_radius", cylinder.inner_radius, Number("m").at_least(0),
                  "The radius of the lattice's hole.");
    keys.required("height", cylinder.height, Number("m").above(0), "The lattice's full height.");
    declare_cells(keys, cylinder.cells,
                  "The number of cells outward (i), upward (j), and round from +x toward +z (k).");
}

void declare_point_lattice(Keys& keys, deform::PointLattice& listed) {
    keys.required("points", listed.points, List(Vector("m")),
                  "The control points: 3 × cells + 1 along each axis, with i changing fastest.");
    declare_cells(keys, listed.cells, "The number of cells along i, j and k.");
}

struct LatticeType {
    static Choice<decltype(deform::Lattice::form)> choice(deform::Lattice& lattice) {
        return Choice<decltype(deform::Lattice::form)>()
            .option<deform::BoxLattice>("box", "A box of evenly spaced control points.", declare_box_lattice)
            .option<deform::CylinderLattice>(
                "cylinder", "A cylindrical lattice about y, centred on the origin.", declare_cylinder_lattice)
            .option<deform::PointLattice>("points", "A lattice of any shape, given by its control points.",
                                          declare_point_lattice)
            .with_common_keys([&lattice](Keys& keys) {
                declare_pose(keys, lattice.pose);
                declare_lattice_moves(keys, lattice.moves);
            });
    }

    static void read(const Node& node, deform::Lattice& lattice) { choice(lattice).read(node, lattice.form); }
    static void write(Slot slot, deform::Lattice lattice) { choice(lattice).write(slot, lattice.form); }
    static void list_tracks(const TrackPath& at, deform::Lattice& lattice) {
        choice(lattice).list_tracks(at, lattice.form);
    }
    static void schema(Schema schema) {
        deform::Lattice defaults;
        choice(defaults).schema(schema);
    }
};

void declare_effd(Keys& keys, deform::Effd& effd) {
    keys.required("lattices", effd.lattices, List(LatticeType(), 1, limits::most_lattices),
                  "The lattices. Control points that start at one place move as one, which joins lattices.");
}

void declare_cage(Keys& keys, deform::Cage& cage) {
    keys.required("rest", cage.rest, MeshFile(),
                  "The cage at rest: a closed mesh around the shape, in the units of the shape's file.");
    keys.required("posed", cage.posed, MeshFile(), "A mesh file of the cage with its vertices moved.");
    keys.optional("blend", cage.blend, Animated(Number()),
                  "The cage's pose, from 0 for `rest` to 1 for `posed`, or beyond.");
}

void declare_handle(Keys& keys, deform::Handle& handle) {
    keys.optional("vertices", handle.vertices, List(Integer(0, UINT32_MAX)),
                  "The indices of vertices to drag.");
    keys.optional("inside", handle.inside, AnyShape(),
                  "A shape in world space. The vertices that start inside it are dragged.");
    keys.optional("offset", handle.offset, Animated(Vector("m")),
                  "The handle's displacement, in the shape's axes.");
}

void declare_grip(Keys& keys, LaplacianSettings::Grip& grip) {
    declare_handle(keys, grip);
    keys.optional("rotation", grip.rotation, Animated(Rotation()),
                  "The handle's rotation about the middle of its vertices.");
    keys.optional("follow", grip.follow, Record<Follow>(declare_follow),
                  "A collider or a joint on which the handle keeps its initial place.");
}

void declare_laplacian(Keys& keys, LaplacianSettings& edit) {
    keys.required("handles", edit.handles, List(Record<LaplacianSettings::Grip>(declare_grip), 1),
                  "The sets of vertices that are held or dragged. Where two overlap, the later one holds.");
    keys.optional(
        "weights", edit.weights, Words{"cotangent", "uniform"},
        "The Laplacian's weights. `cotangent` gives one result however the surface is cut into triangles.");
}

void declare_skin(Keys& keys, SkinSettings& own) {
    keys.required("skeleton", own.skeleton, Text(),
                  "The name of a skeleton object. The mesh is modelled round its rest pose.");
    keys.optional("method", own.method, Words{"linear", "dual_quaternion"},
                  "The skinning method. `dual_quaternion` keeps the girth of a joint that twists or bends.");
    keys.optional("weights", own.weights, File(),
                  "The skin weights: a table of vertex, joint and weight, or with a column for each joint. "
                  "By default they are those of the skeleton's glTF file, or else computed.");
    keys.optional("max_influences", own.max_influences, Integer(1, 32),
                  "The most joints that move one vertex, where the weights are computed.");
    keys.check(!own.weights || own.max_influences == deform::Skin().max_influences, "max_influences",
               "weights from a file are used as they are");
}

void declare_blend_target(Keys& keys, deform::BlendShapes::Target& target) {
    keys.required("file", target.mesh, MeshFile(), "A mesh file with the shape's vertices, moved.");
    keys.optional("name", target.name, Text(),
                  "The target's name in its statistic, weight_NAME; by default the file's name.");
    if (target.name.empty()) target.name = std::filesystem::path(target.mesh.file).stem().string();
    keys.optional(
        "weight", target.weight, Animated(Number()),
        "The target's weight. With handles, the solved weight stays near this where they leave it free.");
}

void declare_blend_shapes(Keys& keys, deform::BlendShapes& blend) {
    keys.required(
        "targets", blend.targets,
        List(Record<deform::BlendShapes::Target>(declare_blend_target), 1, limits::most_blend_targets),
        "The blend targets. Each adds its difference from the shape, times its weight.");
    keys.optional("handles", blend.handles, List(Record<deform::Handle>(declare_handle)),
                  "Dragged vertices, from which the weights are solved.");
    keys.optional("min_weight", blend.min_weight, Number(),
                  "The least that a solved weight may be; by default any.");
    keys.optional("max_weight", blend.max_weight, Number(),
                  "The most that a solved weight may be; by default any.");
    keys.optional("regularization", blend.regularization, Number().between(1e-12, 1e6),
                  "The pull of solved weights toward `weight`, as a share of the handles' pull.");
}

}  // namespace

void declare_deformers(Keys& keys, std::vector<DeformerSettings>& deformers) {
    using Kind = deform::Barr::Kind;
    const auto types =
        Choice<DeformerSettings>()
            .add("twist", "A twist, which turns each section about y.",
                 barr_option(Kind::twist, "The angle of twist for each metre along y, right-handed."))
            .add("taper", "A taper, which widens or narrows the mesh along y.",
                 barr_option(Kind::taper, "The rate of taper: widths are 1 + rate × y of what they were."))
            .add("bend", "A bend, which curves the y axis toward +x.",
                 barr_option(Kind::bend, "The angle of bend for each metre along y."))
            .option<deform::Squash>("squash", "A squash or a stretch that keeps the volume.", declare_squash)
            .option<deform::Ffd>("ffd", "Free-form deformation of a box by one Bézier lattice.", declare_ffd)
            .option<deform::Effd>("effd",
                                  "Extended free-form deformation, by cylindrical, joined or free lattices.",
                                  declare_effd)
            .option<deform::Cage>("cage", "Deformation by a coarse cage, through mean value coordinates.",
                                  declare_cage)
            .option<LaplacianSettings>(
                "laplacian", "Laplacian editing, which drags some vertices and keeps the surface's detail.",
                declare_laplacian)
            .option<SkinSettings>("skin", "Skinning, by which the mesh follows a skeleton.", declare_skin)
            .option<deform::BlendShapes>(
                "blend_shapes", "Blend shapes, which mix other versions of the mesh.", declare_blend_shapes);
    keys.optional("deformers", deformers, List(types),
                  "The deformers, which are applied in order, in the shape's axes.");
}

}  // namespace sim::scene
