// Warping by a control grid, after Wolberg 1990, "Digital Image Warping". A smooth surface goes through the
// points of each picture's grid, and the frame's surface is a blend of the two. It is cut into small
// triangles, which are drawn with the offsets as their colours; that inverts it in one pass, however it is
// turned.
#pragma once

#include "kernels/morph/image/warp.hpp"

namespace sim::morph {

/// Rows of points; pixels.
using ControlGrid = std::vector<std::vector<Vec2>>;

enum class GridInterpolation { spline, linear };

struct GridSettings {
    ControlGrid from, to;
    GridInterpolation interpolation = GridInterpolation::spline;
};

/// Throws InvalidSetting.
void check(const GridSettings& settings);

/// Beyond the grid, the offsets of its border are held along the rays from its middle.
class GridWarp final : public Warp {
public:
    GridWarp(const GridSettings& settings, double blend);
    void fill(WarpBand& band) const override;

    struct Vertex {
        Vec2 place;
        Offsets<double> offsets;
    };

private:
    struct Cell {
        std::array<std::uint32_t, 4> corners;
        float top, bottom;
    };

    void add_cell(const std::array<std::uint32_t, 4>& corners);
    void trace_border(std::uint32_t rows, std::uint32_t columns);

    std::vector<Vertex> vertices_;
    std::vector<Cell> cells_;            ///< where two overlap, the later is seen
    std::vector<std::uint32_t> border_;  ///< vertices, in order around the grid
    Vec2 middle_;
};

}  // namespace sim::morph
