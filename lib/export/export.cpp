#include "export/export.hpp"

#include <algorithm>

#include "export/exporters.hpp"
#include "formats/core/errors.hpp"
#include "formats/core/text.hpp"
#include "recording/output.hpp"

namespace sim::exports {
namespace {

struct ExportKind {
    std::string_view extension;
    void (*write)(const ExportJob&);
    bool (*suits)(const RecordedObject&);
    std::string_view need;  ///< what `suits` asks for, in words
    bool holds_one_object = false;
    bool prefers_actors = false;  ///< scenery is left out unless it is named or alone
};

bool is_anything(const RecordedObject& /*object*/) { return true; }
bool is_tabular(const RecordedObject& object) { return !object.presentation.has_image; }
bool is_meshed(const RecordedObject& object) { return object.has_mesh(); }
bool is_walking(const RecordedObject& object) { return object.presentation.on_floor; }
bool is_jointed(const RecordedObject& object) { return object.presentation.form == Form::jointed; }

constexpr ExportKind export_kinds[] = {
    {".glb", export_gltf, is_meshed, "a mesh"},
    {".usda", export_usd, is_meshed, "a mesh"},
    {".pvd", export_series, is_meshed, "a mesh"},
    {".pc2", export_point_cache, is_meshed, "a mesh", true, true},
    {".bvh", export_motion_capture, is_jointed, "joints", true},
    {".txt", export_trajectories, is_walking, "a floor plan", true},
    {".csv", export_long_table, is_tabular, "a table", false, true},
    {".npz", export_arrays, is_anything, "frames"},
};

ObjectList objects_for(const ExportKind& kind, const Recording& recording,
                       const std::vector<std::string>& names) {
    ObjectList objects = named_objects(recording, names);
    const std::string needs = std::string(kind.extension) + " needs an object with " + std::string(kind.need);
    const auto unsuited = [&](const RecordedObject* object) { return !kind.suits(*object); };
    if (const auto found = std::ranges::find_if(objects, unsuited); found != objects.end() && !names.empty())
        throw InputError("--object: " + needs + ", and \"" + (*found)->name + "\" has none");
    std::erase_if(objects, unsuited);
    if (objects.empty()) throw InputError(needs + ", and the run has none");

    const auto is_scenery = [](const RecordedObject* object) { return object->presentation.scenery; };
    if (names.empty() && kind.prefers_actors && !std::ranges::all_of(objects, is_scenery))
        std::erase_if(objects, is_scenery);
    if (kind.holds_one_object && objects.size() > 1) {
        std::vector<std::string> choices;
        for (const RecordedObject* object : objects) choices.push_back(object->name);
        throw InputError(std::string(kind.extension) +
                         " holds one object; choose it with --object: " + formats::listed(choices));
    }
    return objects;
}

}  // namespace

ObjectList named_objects(const Recording& recording, const std::vector<std::string>& names) {
    for (const std::string& name : names) recording.object(name, "--object");
    ObjectList objects;
    for (const RecordedObject& object : recording.objects()) {
        if (names.empty() || std::ranges::count(names, object.name) > 0) objects.push_back(&object);
    }
    return objects;
}

EvenFrames::EvenFrames(const ExportJob& job, Files files) : frames(job.recording.frames(job.objects, files)) {
    if (frames.size() < 2) return;
    interval = frames[1] - frames[0];
    if (frames.back() - frames[frames.size() - 2] < interval) {
        job.notify("frame " + std::to_string(frames.back()) +
                   " is left out: this format needs evenly spaced frames");
        frames.pop_back();
    }
    const auto gap = std::ranges::adjacent_find(frames, [&](int a, int b) { return b - a != interval; });
    if (gap != frames.end())
        throw InputError(job.recording.folder().root().string() + ": frames are missing after " +
                         std::to_string(*gap));
}

void export_folder(const std::filesystem::path& folder, const std::filesystem::path& out,
                   const std::vector<std::string>& object_names, Notify notify,
                   const std::optional<std::string>& level) {
    std::vector<std::string> extensions;
    for (const ExportKind& kind : export_kinds) extensions.emplace_back(kind.extension);
    const ExportKind& kind =
        *std::ranges::find(export_kinds, kind_of_output(out, extensions), &ExportKind::extension);
    if (level && kind.write != export_trajectories)
        throw InputError("--level is for a .txt; the other formats hold every level");
    require_outside_runs(out);
    require_no_sources(folder, {&out, 1});

    if (const formats::SweepFolder sweep(folder); sweep.exists()) {
        if (kind.write == export_arrays) return export_sweep_arrays(sweep, out, object_names, notify);
        throw InputError("a sweep is exported as .npz; for other formats name one run, such as " +
                         sweep.run(0).root().string());
    }
    const Recording recording(folder);
    recording.notify_unless_complete(notify);
    kind.write({recording, objects_for(kind, recording, object_names), out, notify, level});
}

}  // namespace sim::exports
