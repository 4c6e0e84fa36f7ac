// Passes that spread a field's values to their neighbours.
#pragma once

#include "kernels/fields/tile_set.hpp"

namespace sim {

/// A field on the faces across an axis, and 1 on those whose values are known, or else 0.
struct PartField {
    Field& values;
    Field& is_known;
};

/// Copies `from` to `to`, in which each unknown face that has known neighbours takes their mean and is known.
/// So is any other whose `mass` is over `least_mass`, with the value that it has.
void extrapolate_layer(const TileSet& region, int across, PartField from, PartField to, const Field& mass,
                       float least_mass);

/// Filters a field on the cells by ¼, ½, ¼ along one axis.
void blur(const TileSet& region, int axis, Field& from, Field& to);

}  // namespace sim
