// Parts and trails as the vertex buffers that a page hands to WebGL. assets/layers.js reads them.
#pragma once

#include <nlohmann/json.hpp>

#include "render/blobs.hpp"
#include "render/stage/trails.hpp"

namespace sim::render {

/// Packs the parts of one object. A mesh that is the one of the frame before is not packed again.
class PartPacker {
public:
    explicit PartPacker(Blobs& blobs) : blobs_(blobs) {}

    /// Null for a part with nothing to draw.
    formats::Json pack(const Part& part);

private:
    void pack_mesh(const Part& part);

    Blobs& blobs_;
    std::vector<Vec3f> vertices_;  ///< with `faces_`, what `mesh_` was made from
    std::shared_ptr<const Faces> faces_;
    formats::Json mesh_;
    std::vector<std::uint32_t> sources_;  ///< for each vertex of `mesh_`, that of the part
};

/// Gathers the steps that walkers take from one frame of a page to the next.
class TrailPacker {
public:
    /// Frames come in order. `colors` has one for each walker, or one for all.
    void add_frame(int frame, Footprints now, std::span<const Color> colors,
                   FunctionRef<bool(std::uint64_t id)> is_shown);
    /// Null if nobody took a step.
    formats::Json pack(Blobs& blobs) const;

private:
    std::optional<Footprints> before_;
    int frame_before_ = 0;
    std::vector<std::array<float, 4>> ends_;  ///< two for each step: a place and a frame
    std::vector<Color> colors_;
    std::vector<std::size_t> steps_until_;  ///< the number of steps up to each frame
};

}  // namespace sim::render
