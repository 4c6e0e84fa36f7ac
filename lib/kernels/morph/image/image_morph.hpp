// One picture into another: both are warped toward each other, and dissolved.
#pragma once

#include <variant>

#include "kernels/core/bitmap.hpp"
#include "kernels/morph/image/grid_warp.hpp"
#include "kernels/morph/image/line_warp.hpp"

namespace sim::morph {

using ImageMethod = std::variant<LineSettings, GridSettings>;

class ImageMorph {
public:
    /// Throws InvalidSetting.
    ImageMorph(std::shared_ptr<const Bitmap> from, std::shared_ptr<const Bitmap> to, ImageMethod method);

    /// `blend` moves the features and `dissolve` fades the colours, each from 0 to 1.
    Bitmap at(double blend, double dissolve) const;

private:
    std::unique_ptr<Warp> warp_at(double blend) const;

    std::shared_ptr<const Bitmap> from_, to_;
    ImageMethod method_;
};

}  // namespace sim::morph
