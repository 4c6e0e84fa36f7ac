// Scenes with a liquid called "it", and what their tests measure.
#pragma once

#include <cmath>

#include "support/scene.hpp"
#include "support/scene_text.hpp"

namespace sim::test {

inline std::string box_between(const Vec3& low, const Vec3& high) {
    return filled("{type: box, size: #, position: #}", high - low, (low + high) / 2.0);
}

inline std::string up_to(double level) { return filled("{type: plane, offset: #}", level); }

/// The domain begins at the origin.
struct Tank {
    Vec3 size;
    double cell = 0.02;
    std::string fill;
    std::string keys;  ///< more of the liquid's
    std::string sides;
    std::string others;  ///< objects
    std::string world;   ///< keys at the top, each with its comma

    std::string text() const {
        return filled(
            "{# objects: {it: {type: liquid, domain: {min: [0, 0, 0], max: #, sides: {#}}, cell_size: #, "
            "fill: [#], #}, #}}",
            world, size, sides, cell, fill, keys, others);
    }
};

/// The mean of a statistic over the frames from `first` to `last`.
inline double mean_over(Scene& scene, int first, int last, const std::string& object,
                        const std::string& statistic) {
    double total = 0;
    for (int frame = first; frame <= last; ++frame) total += scene.run_to(frame).statistic(object, statistic);
    return total / (last - first + 1);
}

inline double rms_speed(const Scene& scene) {
    return std::sqrt(2 * scene.statistic("it", "kinetic_energy") / scene.statistic("it", "mass"));
}

inline double mean_velocity_x(const Scene& scene) {
    return scene.statistic("it", "momentum_x") / scene.statistic("it", "mass");
}

}  // namespace sim::test
