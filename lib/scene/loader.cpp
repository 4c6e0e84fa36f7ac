#include "scene/loader.hpp"

#include <algorithm>
#include <set>

#include "formats/core/text.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "scene/blame.hpp"
#include "scene/keys/choice.hpp"
#include "scene/keys/types.hpp"
#include "scene/object_types.hpp"
#include "scene/setup.hpp"

namespace sim::scene {
namespace {

/// The type of the key `objects`.
struct SceneObjects {
    static Choice<NamedObject> choice() {
        Choice<NamedObject> types;
        for (const ObjectType& type : object_types()) {
            types.add(type.name, type.help,
                      {[&type](NamedObject& entry) {
                           entry = {entry.name, std::string(type.name), type.make()};
                       },
                       [&type](const NamedObject& entry) { return entry.type == type.name; },
                       [](Keys& keys, NamedObject& entry) { entry.object->declare(keys); }});
        }
        return types;
    }

    static void read(const Node& node, std::vector<NamedObject>& objects) {
        if (node.members().size() > limits::most_objects) {
            node.fail("a scene has at most " + std::to_string(limits::most_objects) +
                      " objects; a spawn places many bodies as one");
        }
        const Choice<NamedObject> types = choice();
        std::map<std::string, std::string> by_lower_case;
        for (const auto& [name, member] : named_members(node, 1)) {
            types.read(member, objects.emplace_back(NamedObject{name}));
            if (const auto [other, is_new] = by_lower_case.emplace(formats::in_lower_case(name), name);
                !is_new) {
                node.document().notice(
                    "the names \"" + other->second + "\" and \"" + name +
                    "\" differ only by case, so their files clash on a disk that ignores it");
            }
        }
    }

    static void write(Slot slot, const std::vector<NamedObject>& objects) {
        for (const NamedObject& entry : objects) {
            const Slot written = slot.add(entry.name);
            written.add("type").set(entry.type);
            Keys::write(written, [&](Keys& keys) { entry.object->declare(keys); });
        }
    }

    static void list_tracks(const TrackPath& at, std::vector<NamedObject>& objects) {
        for (NamedObject& entry : objects)
            Keys::list_tracks(at / entry.name, [&](Keys& keys) { entry.object->declare(keys); });
    }

    static void schema(Schema schema) { Named(choice(), 1).schema(schema); }
};

void declare_contents(Keys& keys, Contents& contents) {
    declare(keys, contents.settings);
    for (const auto& system : contents.systems) system->declare(keys);
    keys.required("objects", contents.objects, SceneObjects(), "The objects that are simulated, by name.");
}

/// Adds the keys of a file that a run neither uses nor keeps.
void declare_file(Keys& keys, Contents& contents) {
    std::optional<std::string> schema, base;
    keys.optional("$schema", schema, Text(), "A file that holds the output of `sim schema`, for editors.");
    keys.optional(
        "extends", base, Text(),
        "Another scene file, which this one changes: objects merge key by key, and null removes one.");
    // A file's own has been followed and removed by now.
    keys.check(!base, "extends", "only a scene's file can name its base");
    declare_contents(keys, contents);
}

void note_unused_formats(Contents& contents) {
    const auto is_unused = [&](FrameFormat format, bool formats::Presentation::*has_content) {
        return std::ranges::count(contents.settings.output.formats, format) > 0 &&
               std::ranges::none_of(contents.objects, [&](const NamedObject& entry) {
                   return entry.object->presentation().*has_content;
               });
    };
    if (is_unused(FrameFormat::png, &formats::Presentation::has_image)) {
        contents.notices.emplace_back(
            "the format png is for objects that are images, and this scene has none; `sim render` draws OBJ "
            "frames");
    }
    if (is_unused(FrameFormat::vtu, &formats::Presentation::has_cells)) {
        contents.notices.emplace_back(
            "the format vtu is for objects with tetrahedra, and this scene has none; `sim export` turns OBJ "
            "frames into a .pvd for ParaView");
    }
    if (is_unused(FrameFormat::vti, &formats::Presentation::has_fields))
        contents.notices.emplace_back(
            "the format vti is for objects with fields on a grid, and this scene has none");
}

/// What is out of range before any step is a mistake in the scene.
InvalidSetting cannot_start(const NamedObject& entry, const Divergence& divergence) {
    return {"objects." + entry.name, std::string("cannot start: ") + divergence.what()};
}

void build_objects(Contents& contents) {
    const auto for_each_object = [&](FunctionRef<void(NamedObject&, Setup&)> work) {
        for (NamedObject& entry : contents.objects) {
            Setup setup(contents, entry.name);
            try {
                under_key("objects." + entry.name, [&] { work(entry, setup); });
            } catch (const Divergence& divergence) {
                throw cannot_start(entry, divergence);
            }
        }
    };
    for_each_object([](NamedObject& entry, Setup& setup) { entry.system = &entry.object->build(setup); });
    for_each_object([](NamedObject& entry, Setup& setup) { entry.object->connect(setup); });
}

std::vector<System*> start_systems(Contents& contents) {
    std::set<const System*> used;
    for (const NamedObject& entry : contents.objects) used.insert(entry.system);
    std::vector<System*> stepped;
    for (const auto& system : contents.systems) {
        if (used.contains(system.get())) stepped.push_back(system.get());
    }
    std::ranges::stable_sort(stepped, {}, &System::phase);
    Setup setup(contents, "");
    for (const auto stage : {&System::start, &System::after_start}) {
        for (System* system : stepped) {
            try {
                (system->*stage)(setup);
            } catch (const Divergence& divergence) {
                throw cannot_start(object_to_blame(contents, *system, divergence), divergence);
            }
        }
    }
    return stepped;
}

/// `then` comes once the keys are read, and may throw InvalidSetting.
void read_scene(Source source, AssetStore& assets, Contents& contents, FunctionRef<void()> then) {
    assets.take_used();  // by a scene that failed to load
    for (const std::filesystem::path& file : source.files()) contents.inputs.insert(file);
    Document document(std::move(source), assets, contents.assets, contents.notices);
    contents.systems = make_shared_systems();
    try {
        Keys::read(document.root(), [&](Keys& keys) { declare_file(keys, contents); });
        then();
    } catch (const InvalidSetting& error) {
        document.root().fail_at(error.key(), error.what());
    }
    contents.inputs.merge(assets.take_used());
}

}  // namespace

std::vector<System*> load(Source source, AssetStore& assets, Contents& contents, bool is_steered) {
    std::vector<System*> stepped;
    read_scene(std::move(source), assets, contents, [&] {
        if (is_steered || contents.settings.time.stop_at_rest)
            Keys::list_tracks({contents.tracks}, [&](Keys& keys) { declare_contents(keys, contents); });
        build_objects(contents);
        stepped = start_systems(contents);
        note_unused_formats(contents);
    });
    return stepped;
}

Contents read_unbuilt(Source source, AssetStore& assets) {
    Contents contents;
    read_scene(std::move(source), assets, contents, [] {});
    return contents;
}

std::optional<std::string> key_refusing_a_fraction(Source source, AssetStore& assets) {
    try {
        read_unbuilt(std::move(source), assets);
    } catch (const WrongKey& error) {
        if (error.cause.starts_with("expected a whole number")) return error.key;
    }
    return std::nullopt;
}

void load_empty(Source source, Contents& contents) {
    AssetStore assets;
    Document document(std::move(source), assets, contents.assets, contents.notices);
    contents.systems = make_shared_systems();
    Keys::read(document.root(), [&](Keys& keys) { declare(keys, contents.settings); });
}

std::vector<System*> load_object(const std::string& name, Source source, AssetStore& assets,
                                 Contents& contents) {
    Document document(std::move(source), assets, contents.assets, contents.notices);
    NamedObject entry{name};
    SceneObjects::choice().read(document.root(), entry);
    try {
        Setup setup(contents, name);
        entry.system = &entry.object->build(setup);
    } catch (const InvalidSetting& error) {
        document.root().fail_at(error.key(), error.what());
    }
    contents.objects.push_back(std::move(entry));
    return start_systems(contents);
}

std::string write_resolved(Contents& contents) {
    return Keys::as_json([&](Keys& keys) { declare_contents(keys, contents); });
}

void describe_scene(Schema schema) {
    Contents defaults{.systems = make_shared_systems()};
    Keys::schema(schema, [&](Keys& keys) { declare_file(keys, defaults); });
}

}  // namespace sim::scene
