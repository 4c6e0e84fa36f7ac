#include "batch/folder/examples.hpp"

#include <nlohmann/json.hpp>

#include <set>

#include "runs.hpp"
#include "scene/object_types.hpp"

namespace sim::test {

TEST_CASE("each object type is in an example, and each example says what it shows") {
    const TemporaryFolder folder;
    std::set<std::string> used_types;
    for (const batch::Example& example : batch::examples()) {
        INFO(example.name);
        CHECK_FALSE(example.description.empty());
        const formats::Json json =
            *scene::read_source(batch::write_example(example.name, folder.path()).front()).json;
        for (const formats::Json& object : json["objects"]) {
            used_types.insert(object["type"].get<std::string>());
        }
    }
    for (const scene::ObjectType& type : scene::object_types()) {
        INFO(type.name);
        CHECK(used_types.contains(std::string(type.name)));
    }
}

TEST_CASE("an example never replaces a user's file") {
    const TemporaryFolder folder;
    const std::filesystem::path scene = batch::write_example("cloth", folder.path()).front();
    CHECK_NOTHROW(batch::write_example("cloth", folder.path()));
    formats::write_file(scene, "edited");
    CHECK_THROWS_WITH(batch::write_example("cloth", folder.path()), mentions("cloth.json"));
    CHECK(formats::read_file(scene) == "edited");
    remove(scene);
    create_symlink("not yet mounted", scene);
    CHECK_THROWS_WITH(batch::write_example("cloth", folder.path()), mentions("cloth.json"));
    CHECK_THROWS_WITH(batch::write_example("clot", folder.path()), mentions("cloth"));
}

}  // namespace sim::test
