// Looping GIF films, through giflib. All frames share one palette, and each holds only the pixels that
// changed.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/images/image.hpp"

struct GifFileType;

namespace sim::formats {

/// The few colours that stand best for the many of some pictures: median cut (Heckbert 1982), splitting by
/// variance. giflib's own quantiser keeps five bits of each channel, which turns a soft grey shadow into pink
/// and green bands.
class Palette {
public:
    /// Chooses at most `size` colours, and `size` is at most 255.
    Palette(std::span<const Image> samples, std::size_t size);

    const std::vector<Pixel>& colors() const { return colors_; }

    /// Finds the nearest colour. It is not const, as the answers are remembered.
    std::uint8_t index_of(const Pixel& pixel);

private:
    std::vector<Pixel> colors_;
    std::vector<std::uint8_t>
        nearest_;  ///< for every possible pixel, 1 + its answer, or 0 until it is asked for
};

/// Its functions throw OutputError.
class GifEncoder {
public:
    /// The palette is chosen for `samples`, which have the size of the frames.
    explicit GifEncoder(std::span<const Image> samples);
    GifEncoder(const GifEncoder&) = delete;
    GifEncoder& operator=(const GifEncoder&) = delete;

    /// The frame is shown for `hundredths` of a second.
    void add(const Image& frame, int hundredths);

    /// Returns the whole file. Nothing may be added afterwards.
    std::string finish();

private:
    struct Close {
        void operator()(GifFileType* file) const;
    };

    Palette palette_;
    std::vector<std::uint8_t> shown_;  ///< each pixel's index in the palette so far
    std::string bytes_;
    std::unique_ptr<GifFileType, Close> file_;
};

}  // namespace sim::formats
