// Filtered sampling of warped pictures, and their cross-dissolve.
#pragma once

#include "kernels/core/bitmap.hpp"
#include "kernels/morph/image/warp.hpp"

namespace sim::morph {

/// Draws the band's rows of `frame`, with the share `dissolve` of `to`. A pixel is the mean of bilinear
/// samples over the part of each picture that it covers, with colours weighted by their alpha. Beyond a
/// picture its border goes on.
void resample(const Bitmap& from, const Bitmap& to, double dissolve, const WarpBand& band, Bitmap& frame);

}  // namespace sim::morph
