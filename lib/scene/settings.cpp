#include "scene/settings.hpp"

#include <algorithm>

#include "kernels/core/limits.hpp"
#include "scene/keys/types.hpp"

namespace sim::scene {
namespace {

/// A whole number, or "last".
struct FrameInterval {
    static Integer number() { return {1, limits::most_frames}; }

    static void read(const Node& node, OutputSettings& output) {
        if (node.is_string() && node.text() == "last") return output.every.reset();
        if (!node.is_number()) node.fail_expecting("a whole number or \"last\"");
        number().read(node, output.every.emplace());
    }
    static void write(Slot slot, const OutputSettings& output) {
        output.every ? Integer::write(slot, *output.every) : slot.set("last");
    }
    static void schema(Schema schema) { schema.any_of("whole number, or last", number(), Words{"last"}); }
};

void declare_time(Keys& keys, TimeSettings& time) {
    keys.exclusive("fps", "frame_time");
    keys.optional("fps", time.fps, Number("1/s").between(1e-6, 1e9), "The number of frames each second.");
    keys.optional("frame_time", time.frame_time, Number("s").between(1e-9, 1e6),
                  "The time between frames, in place of `fps`.");
    if (time.frame_time) time.fps.reset();
    keys.check(time.fps || time.frame_time, "fps", "give fps or frame_time");
    keys.optional("steps_per_frame", time.steps_per_frame, Integer(1, limits::most_steps_per_frame),
                  "The number of fixed steps in each frame.");
    keys.optional("frames", time.frames, Integer(0, limits::most_frames),
                  "The last frame; frame 0 is the initial state.");
    keys.optional(
        "preroll_frames", time.preroll_frames, Integer(0, limits::most_frames),
        "The number of frames that are stepped before frame 0, with animation held and nothing written.");
    keys.optional(
        "stop_at_rest", time.stop_at_rest, Boolean(),
        "Whether the run ends, complete, once everything has come to rest and nothing is yet to happen.");
}

void declare_output(Keys& keys, OutputSettings& output) {
    keys.optional(
        "formats", output.formats, List(Words{"obj", "csv", "npy", "png", "vtu", "vti"}),
        "The files written for each frame. Images are written as PNG unless the list is empty. "
        "Only objects with tetrahedra get a vtu file, and only those with fields on a grid a vti file.");
    std::ranges::sort(output.formats);
    output.formats.erase(std::unique(output.formats.begin(), output.formats.end()), output.formats.end());
    keys.optional("every", output, FrameInterval(),
                  "The interval between frames that are written. Frame 0 and the last frame always are.");
}

}  // namespace

void declare(Keys& keys, SceneSettings& scene) {
    constexpr std::int64_t largest_exact_integer = (std::int64_t{1} << 53) - 1;
    const int newest = SceneSettings().version;
    keys.optional("version", scene.version, Integer(1, newest), "The version of the scene format.");
    keys.optional("time", scene.time, Record<TimeSettings>(declare_time),
                  "The frame rate, the step and the length of the run.");
    keys.optional("gravity", scene.gravity, Vector("m/s²"), "The acceleration of free fall.");
    keys.optional("seed", scene.seed, Integer(0, largest_exact_integer),
                  "The seed of all random numbers, together with each object's name.");
    keys.optional("output", scene.output, Record<OutputSettings>(declare_output),
                  "The frame files that are written.");
}

}  // namespace sim::scene
