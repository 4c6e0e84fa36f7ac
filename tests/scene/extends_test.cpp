#include "formats/output_file.hpp"
#include "sim/world.hpp"
#include "support/scene.hpp"

namespace sim::test {
namespace {

/// Scenes in a folder. A child is held to a plain scene that says the same.
struct Family {
    void write(const std::string& name, const std::string& text) const {
        formats::make_folder((folder.path() / name).parent_path());
        formats::write_file(folder.path() / name, text);
    }

    std::string resolved(const std::string& text, const std::vector<std::string>& overrides = {}) const {
        write("scene.json", text);
        return World(folder.path() / "scene.json", {.overrides = overrides}).resolved();
    }

    TemporaryFolder folder;
};

const std::string tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

}  // namespace

TEST_CASE_METHOD(Family, "a child changes an object as its plain twin spells it") {
    const std::string ball = "type: rigid, shape: {type: sphere, radius: 1}",
                      wall = "type: collider, shape: plane";
    const std::string turning =
        ", rotation: {keys: [{time: 1, value: {euler_deg: [0, 9, 0]}}, {time: 2, value: {}}]}";
    const std::string sheet = "type: cloth, shape: {type: grid, size: [1, 1], resolution: [3, 3]}";
    const auto [base, child, whole] = GENERATE_COPY(table<std::string, std::string, std::string>({
        {ball + ", friction: 1", "shape: {radius: 2}",
         "type: rigid, shape: {type: sphere, radius: 2}, friction: 1"},
        {ball + ", friction: 1", "friction: null, restitution: null, mass: null", ball},
        {ball + ", density: 5", "mass: 2", ball + ", mass: 2"},
        {ball + ", ignore: [other, other]", "ignore: [other]", ball + ", ignore: [other]"},
        {ball + ", mass: 2, friction: 1", "type: collider",
         "type: collider, shape: {type: sphere, radius: 1}, friction: 1"},
        {"type: rigid, shape: {type: sphere, radius: 1, position: [0, 1, 0]}",
         "shape: {type: box, size: [1, 2, 3]}",
         "type: rigid, shape: {type: box, size: [1, 2, 3], position: [0, 1, 0]}"},
        {wall, "shape: {offset: 2}", "type: collider, shape: {type: plane, offset: 2}"},
        {sheet + ", material: {type: wool, bend: 1}", "material: denim", sheet + ", material: denim"},
        {wall + ", rotation: {axis: [1, 0, 0], angle_deg: 5}", "rotation: {euler_deg: [0, 9, 0]}",
         wall + ", rotation: {euler_deg: [0, 9, 0]}"},
        {wall + turning, "rotation: {euler_deg: [5, 0, 0]}", wall + ", rotation: {euler_deg: [5, 0, 0]}"},
        {wall + ", rotation: {euler_deg: [5, 0, 0]}", turning.substr(1), wall + turning},
    }));
    INFO(child);
    const std::string other = "}, other: {" + wall + "}}}";
    write("base.json", "{objects: {a: {" + base + other);
    CHECK(resolved("{extends: 'base.json', objects: {a: {" + child + "}}}") ==
          resolved("{objects: {a: {" + whole + other));
}

TEST_CASE_METHOD(Family, "each path starts at the file that names it, and the resolved scene needs no base") {
    write("lib/deep/a.obj", tetrahedron);
    write("lib/places.csv", "x,y,z\n0,5,0\n0,9,0\n");
    write("a.obj", "# another\n" + tetrahedron);
    write("lib/deep/root.json", R"({time: {frame_time: 0.5}, objects: {gone: {type: collider, shape: plane},
        a: {type: rigid, shape: {type: mesh, file: 'a.obj'}}, b: {type: collider, shape: {type: mesh, file: x}}}})");
    write("lib/middle.json", R"({extends: 'deep/root.json', seed: 4,
        objects: {gone: null, a: {spawn: {type: csv, file: '../lib/places.csv'}, shape: {scale: 2}}}})");
    const std::string child =
        "{extends: 'lib/middle.json', time: {fps: 30}, objects: {b: {shape: {file: 'a.obj'}}}}";
    const std::string whole = resolved(child, {"objects.a.mass=3"});
    CHECK(whole ==
          resolved(
              R"({time: {fps: 30}, seed: 4, objects: {b: {type: collider, shape: {type: mesh, file: 'a.obj'}},
        a: {type: rigid, mass: 3, shape: {type: mesh, file: 'lib/deep/a.obj', scale: 2},
            spawn: {type: csv, file: 'lib/places.csv'}}}})"));
    CHECK(resolved(whole) == whole);
    CHECK_THAT(resolved(child, {"objects.a.shape.file=a.obj"}), !mentions("deep"));
}

TEST_CASE_METHOD(Family, "a text may extend the file whose name it bears, and a base may name a given mesh") {
    write("lib/base.json", "{objects: {a: {type: rigid, shape: {type: mesh, file: given}}}}");
    write("scene.json", "{extends: 'lib/base.json'}");
    Mesh mesh;
    mesh.vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    mesh.triangles = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};
    const World world = World::from_json("{extends: 'scene.json'}", folder.path() / "scene.json",
                                         {.meshes = {{"given", mesh}}});
    CHECK(world.mesh("a").vertices.size() == 4);
}

TEST_CASE_METHOD(Family, "a mistake names the file and the line that hold it") {
    const auto [base, child, message] = GENERATE(table<std::string, std::string, std::string>({
        {"frictoin: 1", "type: rigid", "base.json:3: objects.a.frictoin: unknown key"},
        {"friction: -1", "mass: 1", "base.json:3: objects.a.friction: expected"},
        {"friction: 1", "friction: -1", "scene.json:2: objects.a.friction: expected"},
        {"friction: 1", "frictoin: null", "scene.json:2: objects.a.frictoin: unknown key"},
        {"friction: 1", "type: collider, mass: 1", "scene.json:2: objects.a.mass: unknown key"},
        {"friction: 1", "type: rigit", "scene.json:2: objects.a.type: "},
        {"spawn: {fiel: 1}", "spawn: {type: list}", "base.json:3: objects.a.spawn.fiel: unknown key"},
        {"spawn: {type: csv, file: none}", "", "base.json:3: objects.a.spawn.file: there is no file"},
        {"friction: 1", "}, b: null, c: {", "scene.json:2: objects.b: the base has nothing of this name"},
        {"friction 1", "", "base.json:3: "},
    }));
    write("root.json", "\n\n\n\n{seed: 1}");
    write("base.json",
          "{extends: 'root.json', objects: {a: {\ntype: rigid, shape: {type: sphere, radius: 1},\n" + base +
              "}}}");
    CHECK_THROWS_WITH(resolved("{extends: 'base.json',\nobjects: {a: {" + child + "}}}"), mentions(message));
}

TEST_CASE_METHOD(Family, "a base that cannot be one is refused") {
    const auto [base, message] = GENERATE(table<std::string, std::string>({
        {"\n{extends: 'none.json'}", "base.json:2: extends: there is no file"},
        {"{extends: ['a.json']}", "base.json:1: extends: expected a string"},
        {"{extends: '.'}", "is not a regular file"},
        {"[]", "base.json:1: expected a scene"},
        {"{version: 2}", "base.json:1: version: expected version 1, not 2"},
        {"{extends: 'scene.json'}", "extends: the scenes form a circle: "},
        {"{extends: 'scene.json'}", "base.json extends "},
    }));
    write("base.json", base);
    CHECK_THROWS_WITH(resolved("{extends: 'base.json', version: 1}"), mentions(message));
    for (const char* assignment : {"extends=base.json", "extends=null"}) {
        CHECK_THROWS_WITH(resolved("{objects: {a: {type: collider, shape: plane}}}", {assignment}),
                          mentions("only a scene's file can name its base"));
    }
}

}  // namespace sim::test
