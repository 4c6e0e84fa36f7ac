// A frame of shallow water, taken apart into the land and the water on it.
#pragma once

#include "recording/recording.hpp"

namespace sim::recording {

/// Each array has an item for each cell, x fastest.
struct Shallows {
    /// `table` is the object's at `frame`. Throws InputError if it does not fit the manifest.
    Shallows(const Recording& recording, const RecordedObject& object, int frame,
             const formats::Table& table);

    bool is_wet(std::size_t cell) const { return water[cell].y > bed[cell].y; }
    /// The mean over the wet cells, in metres; 0 if there are none.
    double mean_depth() const;

    formats::Presentation::Basin cells;
    double cell_size = 1;  ///< m
    std::vector<Vec3> bed;
    /// Next to a wet cell the level goes on into the bank or the wall, so that the shore is where the two
    /// surfaces cross, and does not follow the cells. Elsewhere on dry land it lies a little under the bed.
    std::vector<Vec3> water;
    std::vector<std::uint32_t> sources;  ///< the cell whose water that is

private:
    /// Water that stands over a dry neighbour by more than `held_depth` goes on into that too.
    void continue_into_banks(const std::vector<bool>& wet, double held_depth);
};

}  // namespace sim::recording
