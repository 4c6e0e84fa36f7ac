#include "kernels/morph/image/image_morph.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/morph/image/resample.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::morph {
namespace {

std::string size_of(const Bitmap& picture) {
    return std::to_string(picture.width) + "x" + std::to_string(picture.height);
}

}  // namespace

ImageMorph::ImageMorph(std::shared_ptr<const Bitmap> from, std::shared_ptr<const Bitmap> to,
                       ImageMethod method)
    : from_(std::move(from)), to_(std::move(to)), method_(std::move(method)) {
    if (from_->width != to_->width || from_->height != to_->height) {
        throw InvalidSetting("to", "the two images must have one size, but `from` is " + size_of(*from_) +
                                       " pixels and `to` is " + size_of(*to_) +
                                       "; scale or crop one of them");
    }
    std::visit([](const auto& settings) { check(settings); }, method_);
}

Bitmap ImageMorph::at(double blend, double dissolve) const {
    if (blend == dissolve && (blend == 0 || blend == 1)) return blend == 0 ? *from_ : *to_;
    constexpr std::size_t band_rows = 24;
    const std::unique_ptr<Warp> warp = warp_at(blend);
    Bitmap frame(from_->width, from_->height);
    parallel_blocks(frame.height, band_rows, [&](std::size_t begin, std::size_t end) {
        WarpBand band(frame.width, int(begin), int(end - begin));
        warp->fill(band);
        resample(*from_, *to_, dissolve, band, frame);
    });
    return frame;
}

std::unique_ptr<Warp> ImageMorph::warp_at(double blend) const {
    if (const auto* lines = std::get_if<LineSettings>(&method_))
        return std::make_unique<LineWarp>(*lines, blend);
    return std::make_unique<GridWarp>(std::get<GridSettings>(method_), blend);
}

}  // namespace sim::morph
