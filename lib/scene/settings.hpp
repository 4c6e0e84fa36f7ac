// The top-level keys of a scene.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/math/vector.hpp"

namespace sim::scene {

class Keys;

struct TimeSettings {
    std::optional<double> fps = 60;    ///< exactly one of this
    std::optional<double> frame_time;  ///< and this is set; s
    int steps_per_frame = 1;
    int frames = 200;
    int preroll_frames = 0;
    bool stop_at_rest = false;

    /// The time of a frame, in seconds; the frame may be fractional.
    double time_of(double frame) const { return fps ? frame / *fps : frame * *frame_time; }
    double step_duration() const { return time_of(1) / steps_per_frame; }
};

enum class FrameFormat { obj, csv, npy, png, vtu, vti };

struct OutputSettings {
    std::vector<FrameFormat> formats{FrameFormat::obj,
                                     FrameFormat::csv};  ///< in this enum's order, each once
    std::optional<int> every = 1;                        ///< none for "last": frame 0 and the last alone
};

struct SceneSettings {
    int version = 1;
    TimeSettings time;
    Vec3 gravity{0, -9.81, 0};  ///< m/s²
    std::uint64_t seed = 0;
    OutputSettings output;
};

void declare(Keys& keys, SceneSettings& scene);

}  // namespace sim::scene
