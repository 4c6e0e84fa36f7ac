// Whether a scene has come to rest, for `time.stop_at_rest`.
//
// Speeds cannot tell: a ball at the top of its flight has none, and a cloth that lies still on a table keeps
// some. So rest is that no element leaves a small neighbourhood for a while, during which nothing is yet to
// come.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/core/state.hpp"
#include "kernels/core/step.hpp"
#include "scene/keys/live_tracks.hpp"

namespace sim::scene {

struct NamedObject;

class RestWatch {
public:
    /// Comes after each step. `tracks` are all those of the scene.
    void observe(std::span<const NamedObject> objects, const LiveTracks& tracks, const Step& step);
    /// Forgets what it has seen.
    void restart() { stays_ = {}; }

    bool is_at_rest() const;
    void list_fields(const StateVisitor& visit);

private:
    /// For how long all coordinates have been near where they were.
    struct Stay {
        std::vector<double> start;
        double seconds = 0;
        std::uint64_t steps = 0;
    };

    std::array<Stay, 2> stays_;  ///< one for each way to be at rest
};

}  // namespace sim::scene
