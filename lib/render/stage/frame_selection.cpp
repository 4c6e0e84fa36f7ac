#include "render/stage/frame_selection.hpp"

#include <algorithm>
#include <cassert>
#include <numeric>

#include "formats/core/errors.hpp"

namespace sim::render {
namespace {

void require_particles(const Recording& run, ObjectList objects) {
    std::erase_if(objects,
                  [](const RecordedObject* object) { return object->presentation.form != Form::liquid; });
    if (objects.empty()) throw InputError("--particles is for a liquid, and the run shows none");
    run.frames(objects, Files::tables);
}

}  // namespace

FrameSelection::FrameSelection(const Recording& run, const RenderOptions& options) : recording(&run) {
    for (const std::string& name : options.hidden) run.object(name, "--hide");
    ObjectList images;
    for (const RecordedObject& object : run.objects()) {
        if (std::ranges::count(options.hidden, object.name) > 0) continue;
        if (object.has_mesh()) objects.push_back(&object);
        if (object.presentation.has_image) images.push_back(&object);
    }
    if (objects.empty()) objects = images;
    if (objects.empty()) throw InputError(run.folder().root().string() + ": has no object to show");
    frames = run.frames(objects, shows_images(*this) ? Files::images : Files::meshes);
    if (options.particles) require_particles(run, objects);
    const int last = frames.back();
    std::erase_if(frames,
                  [&](int frame) { return frame < options.from || frame > options.to.value_or(last); });
    if (frames.empty())
        throw InputError("--from and --to leave no frame; the last is " + std::to_string(last));
}

int FrameSelection::frame_at(int wanted) const {
    if (wanted == RenderOptions::last_frame) return frames.back();
    if (std::ranges::binary_search(frames, wanted)) return wanted;
    const bool skipped = wanted > frames.front() && wanted < frames.back();
    throw InputError("--at: there is no frame " + std::to_string(wanted) +
                     (skipped ? "; run the scene with --every 1"
                              : "; the frames go from " + std::to_string(frames.front()) + " to " +
                                    std::to_string(frames.back())));
}

std::vector<int> spread(std::span<const int> items, std::size_t count) {
    if (items.size() <= count) return {items.begin(), items.end()};
    assert(count > 0);
    if (count == 1) return {items.back()};
    std::vector<int> chosen(count);
    for (std::size_t i = 0; i < count; ++i)
        chosen[i] = items[(i * (items.size() - 1) + (count - 1) / 2) / (count - 1)];
    return chosen;
}

std::vector<int> spread(std::size_t size, std::size_t count) {
    std::vector<int> numbers(size);
    std::iota(numbers.begin(), numbers.end(), 0);
    return spread(numbers, count);
}

}  // namespace sim::render
