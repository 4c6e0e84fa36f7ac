// The objects and frames of a run that the flags select.
#pragma once

#include <span>
#include <vector>

#include "render/stage/options.hpp"

namespace sim::render {

/// The objects of a run that are shown, and the frames at which they are.
struct FrameSelection {
    /// Throws InputError if a hidden object is unknown, or nothing is left to show.
    FrameSelection(const Recording& run, const RenderOptions& options);

    /// The frame that --at names. Throws InputError if it is not among `frames`.
    int frame_at(int wanted) const;

    const Recording* recording;
    ObjectList objects;
    std::vector<int> frames;  ///< rising, from options.from to options.to
};

/// A selection has either meshes or, if it has none, images.
inline bool shows_images(const FrameSelection& selection) { return !selection.objects.front()->has_mesh(); }

/// Picks at most `count` of the items, evenly spaced, with the last and, if there is room, the first.
std::vector<int> spread(std::span<const int> items, std::size_t count);
/// Picks likewise among the numbers below `size`.
std::vector<int> spread(std::size_t size, std::size_t count);

}  // namespace sim::render
