// Inverse mapping: for each pixel of a frame, where in each of two pictures it is taken from.
//
// Places are in pixels, with x to the right and y down from the top left corner of the picture. The middle of
// its first pixel is (½, ½).
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "kernels/math/vector.hpp"
#include "kernels/parallel/vector_path.hpp"

namespace sim::morph {

/// Offsets lead from a place in the frame to its place in the first picture (x, y) and in the second (x, y).
template <class T>
using Offsets = std::array<T, 4>;

/// The offsets of some rows of pixels. There is one more row and at least one more column than is drawn, from
/// which the size of a pixel in the pictures is found.
struct WarpBand {
    WarpBand(int width, int first, int drawn_rows)
        : first_row(first),
          rows(drawn_rows + 1),
          stride(int((width + 2 * lane_count - 1) / lane_count * lane_count)),
          values_(std::size_t{4} * rows * stride) {}

    /// `row` counts from the top of the band.
    float* line(int row, int offset) { return &values_[(std::size_t{4} * row + offset) * stride]; }
    const float* line(int row, int offset) const {
        return &values_[(std::size_t{4} * row + offset) * stride];
    }

    int first_row, rows, stride;

private:
    std::vector<float> values_;
};

/// The warp of one frame.
class Warp {
public:
    virtual ~Warp() = default;

    /// The band holds zeros. Threads may fill several at once.
    virtual void fill(WarpBand& band) const = 0;
};

}  // namespace sim::morph
