// The object types `polygon_morph`, `image_morph` and `mesh_morph`.
#include "formats/images/png.hpp"
#include "support/scene.hpp"

namespace sim::scene {
namespace {

const std::string polygon_scene = R"({"objects": {"m": {"type": "polygon_morph",
    "from": [[0, 0], [0, 1], [1, 1], [1, 0]],
    "to": [[0, 0], [0, 3], [3, 3], [3, 0]]}}})";

const std::string image_scene = R"({"objects": {"m": {"type": "image_morph", "from": "a.png",
    "to": "b.png"}}})";

const std::string solid_scene = R"({"objects": {"m": {"type": "mesh_morph",
    "from": {"type": "box", "size": [1, 1, 1]}, "to": {"type": "box", "size": [3, 3, 3], "position": [5, 0, 0]}}}})";

std::map<std::string, std::string> with_second_image(const std::string& bytes) {
    return {{"a.png", formats::format_png(Bitmap(2, 2, {0, 0, 0, 255}))}, {"b.png", bytes}};
}

}  // namespace

TEST_CASE(
    "a morph takes the first second unless told otherwise, and a spline does not carry it past its ends") {
    test::Scene scene(polygon_scene);
    CHECK(scene.statistic("m", "area") == 1);
    CHECK(scene.run_to(30).statistic("m", "area") == test::near(4, 1e-12));
    CHECK(scene.run_to(70).column("m", "x") == std::vector<double>{0, 0, 3, 3});
    test::Scene swinging(polygon_scene, {R"(objects.m.blend={"interpolation": "spline", "keys": [
        {"time": 0, "value": 0}, {"time": 0.1, "value": 1}, {"time": 1, "value": 1}]})"});
    CHECK(swinging.run_to(20).statistic("m", "blend") == 1);
}

TEST_CASE("a clockwise polygon's triangles face the viewer too") {
    const formats::FrameMesh mesh = test::Scene(polygon_scene).object("m").mesh();
    double area = 0;
    for (const auto& [a, b, c] : mesh.faces->triangles)
        area += cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]).z / 2;
    CHECK(area == 1);
}

TEST_CASE("the dissolve follows the blend, or its own track") {
    const auto files = with_second_image(formats::format_png(Bitmap(2, 2, {200, 0, 0, 255})));
    CHECK(test::Scene(image_scene, {}, files).run_to(15).statistic("m", "mean_red") == 50);
    CHECK(test::Scene(image_scene, {"objects.m.dissolve=0.5"}, files).object("m").image().at(1, 1)[0] == 100);
}

TEST_CASE("a line that is drawn backwards, or beside the images, is told of") {
    const auto notices_with = [](const std::string& keys) {
        test::Scene scene(image_scene, {"objects.m.method={type: lines, " + keys + "}"},
                          with_second_image(formats::format_png(Bitmap(2, 2))));
        std::string all;
        for (const std::string& notice : scene.world().take_notices()) all += notice;
        return all;
    };
    const std::string backwards = "pairs: [{from: [[0, 0], [2, 0]], to: [[2, 1], [0, 1]]}]";
    CHECK_THAT(notices_with(backwards), test::mentions("method.pairs.0 turns round"));
    CHECK(notices_with(backwards + ", motion: turning").empty());
    CHECK_THAT(notices_with("pairs: [{from: [[5, 0], [9, 0]], to: [[5, 1], [9, 1]]}]"),
               test::mentions("outside both images, which are 2x2"));
    CHECK(notices_with("pairs: [{from: [[0, 2], [2, 2]], to: [[5, 1], [9, 1]]}]").empty());
}

TEST_CASE("a star morph keeps its faces, and its centres go into the resolved scene") {
    test::Scene scene(solid_scene);
    const auto faces = scene.object("m").mesh().faces;
    CHECK(scene.run_to(30).statistic("m", "volume") == test::near(8, 1e-9));
    CHECK(scene.object("m").mesh().faces == faces);
    CHECK_THAT(scene.world().resolved(), test::mentions(R"("to_center": [5, 0, 0])"));
}

TEST_CASE("a solid that vanishes on the way is told of") {
    test::Scene scene(solid_scene,
                      {R"(objects.m.method={"type": "volume", "resolution": 16, "align": false})"});
    CHECK(scene.run_to(30).statistic("m", "volume") == 0);
    CHECK(scene.world().take_notices().size() == 1);
}

TEST_CASE("a morph's mistakes are named with their line and key") {
    using test::mentions;
    CHECK_THROWS_WITH(test::Scene(polygon_scene, {"objects.m.to.2=[-3, 1]"}),
                      mentions("scene.json:3: objects.m.to.0: the polygon crosses itself"));
    CHECK_THROWS_WITH(test::Scene(polygon_scene, {"objects.m.blend=1.5"}), mentions("objects.m.blend"));
    CHECK_THROWS_WITH(test::Scene(image_scene, {}, with_second_image(formats::format_png(Bitmap(3, 2)))),
                      mentions("scene.json:2: objects.m.to") && mentions("2x2") && mentions("3x2"));
    CHECK_THROWS_WITH(test::Scene(image_scene, {}, with_second_image("text")),
                      mentions("scene.json:2: objects.m.to") && mentions("b.png"));
}

TEST_CASE("a handle cannot follow an image") {
    const std::string mesh = R"(objects.box={type: animated_mesh, shape: {type: box, size: [1, 1, 1]},
        deformers: [{type: laplacian, handles: [{vertices: [0], follow: {object: m}}]}]})";
    CHECK_THROWS_WITH(test::Scene(image_scene, {mesh}, with_second_image(formats::format_png(Bitmap(2, 2)))),
                      test::mentions("handles.0.follow.object: a handle can follow"));
}

}  // namespace sim::scene
