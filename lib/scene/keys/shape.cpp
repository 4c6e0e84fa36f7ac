// The keys of shapes.
#include "kernels/core/limits.hpp"
#include "scene/keys/choice.hpp"
#include "scene/keys/common.hpp"

namespace sim::scene {
namespace {

using ShapeForm = decltype(Shape::form);

Number positive_length() { return Number("m").above(0); }

void declare_plane(Keys& keys, Plane& plane) {
    keys.optional("normal", plane.normal, Direction(), "The plane's normal, which points out of the solid.");
    keys.optional("offset", plane.offset, Number("m"),
                  "The distance from the origin to the plane, along its normal.");
}

void declare_sphere(Keys& keys, Sphere& sphere) {
    keys.required("radius", sphere.radius, positive_length(), "The sphere's radius.");
}

void declare_box(Keys& keys, Box& box) {
    keys.required("size", box.size, Vector(positive_length()), "The full lengths of the box's edges.");
}

void declare_capsule(Keys& keys, Capsule& capsule) {
    keys.required("radius", capsule.radius, positive_length(), "The capsule's radius.");
    keys.required("length", capsule.length, Number("m").at_least(0),
                  "The distance between the centres of the capsule's caps.");
}

void declare_cylinder(Keys& keys, Cylinder& cylinder) {
    keys.required("radius", cylinder.radius, positive_length(), "The cylinder's radius.");
    keys.required("height", cylinder.height, positive_length(), "The cylinder's full height.");
}

void declare_mesh(Keys& keys, MeshShape& mesh) {
    keys.required("file", mesh, MeshFile(), "The OBJ, STL, PLY, glTF or GLB file that holds the mesh.");
    keys.optional("scale", mesh.scale, Number().above(0),
                  "The length of one unit of the mesh's file, in metres.");
}

void declare_grid(Keys& keys, Grid& grid) {
    keys.required("size", grid.size, FlatVector(positive_length()), "The sheet's lengths along x and z.");
    keys.required("resolution", grid.resolution, list_of(2, Integer(2, limits::most_grid_vertices / 2)),
                  "The number of vertices along x and z. Vertex j·nx + i is the ith along x in the jth row.");
    keys.check(std::int64_t{grid.resolution[0]} * grid.resolution[1] <= limits::most_grid_vertices,
               "resolution",
               "a grid has at most " + std::to_string(limits::most_grid_vertices) + " vertices");
}

template <class Combination>
void declare_parts(Keys& keys, Combination& combination) {
    keys.required("shapes", combination.shapes, List(AnyShape(), 1), "The shapes that are combined.");
}

Choice<ShapeForm> shape_choice(Pose& pose) {
    return Choice<ShapeForm>()
        .option<Plane>("plane", "A half-space, solid where normal·x < offset.", declare_plane)
        .option<Sphere>("sphere", "A ball about the origin.", declare_sphere)
        .option<Box>("box", "A box centred on the origin.", declare_box)
        .option<Capsule>("capsule", "A capsule along y.", declare_capsule)
        .option<Cylinder>("cylinder", "A cylinder along y.", declare_cylinder)
        .option<MeshShape>(
            "mesh",
            "A triangle mesh. As a solid it has its winding repaired and its holes capped, with a notice.",
            declare_mesh)
        .option<Grid>("grid", "A flat sheet in y = 0.", declare_grid)
        .option<Union>("union", "The space that is in any of the shapes.", declare_parts<Union>)
        .option<Intersection>("intersection", "The space that is in all of the shapes.",
                              declare_parts<Intersection>)
        .option<Difference>("difference", "The first shape minus the rest.", declare_parts<Difference>)
        .with_common_keys([&pose](Keys& keys) { declare_pose(keys, pose); });
}

}  // namespace

void MeshFile::read(const Node& node, MeshShape& shape) {
    Document& document = node.document();
    const ModelAsset<Mesh>& asset = document.assets().mesh(document.locate(node));
    shape.file = document.note_model(node, asset.hashes);
    shape.mesh = asset.content;
}

void AnyShape::read(const Node& node, Shape& shape) {
    shape_choice(shape.pose).read(node, shape.form);
    if (const auto* grid = std::get_if<Grid>(&shape.form))
        node.document().count_elements(node, std::int64_t{grid->resolution[0]} * grid->resolution[1]);
}

void AnyShape::write(Slot slot, const Shape& shape) {
    Pose pose = shape.pose;
    shape_choice(pose).write(slot, shape.form);
}

void AnyShape::schema(Schema schema) {
    Pose pose;
    Defined{"shape", shape_choice(pose)}.schema(schema);
}

}  // namespace sim::scene
