#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/morph/image/resample.hpp"

#define HWY_TARGET_INCLUDE "kernels/morph/image/resample_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"
// Only then:
#include "kernels/morph/gather_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::morph::HWY_NAMESPACE {

static_assert(std::endian::native == std::endian::little, "a pixel is read as one word, with red lowest");

/// Along each side of a pixel. A picture that shrinks further than this begins to sparkle.
constexpr float most_samples = 16;
/// One sample will do for a pixel that covers up to this much more than one pixel of the picture.
constexpr float tolerated_excess = 0.25F;

/// Red, green and blue, each times alpha, and alpha; all from 0 to 255.
using Colors = std::array<Floats, 4>;

template <int Channel>
inline Floats channel_of(const Ints& pixels) {
    return as_floats(shifted_right<8 * Channel>(pixels) & Ints(255));
}

inline void add_pixels(const Bitmap& picture, const Ints& indices, const Floats& weight, Colors& sum) {
    const Ints pixels = gathered(reinterpret_cast<const std::int32_t*>(picture.pixels.data()), indices);
    const Floats cover = channel_of<3>(pixels) * weight;
    sum[0] += channel_of<0>(pixels) * cover;
    sum[1] += channel_of<1>(pixels) * cover;
    sum[2] += channel_of<2>(pixels) * cover;
    sum[3] += cover;
}

/// `place` is a whole number at the middle of a pixel.
inline void add_bilinear(const Bitmap& picture, const Vector2<Floats>& place, const Floats& weight,
                         Colors& sum) {
    const Floats x = clamp(place.x, Floats(0), Floats(picture.width - 1));
    const Floats y = clamp(place.y, Floats(0), Floats(picture.height - 1));
    const Ints left = truncated(x), top = truncated(y), right = min(left + Ints(1), Ints(picture.width - 1));
    const Ints upper = top * Ints(picture.width);
    const Ints lower = min(top + Ints(1), Ints(picture.height - 1)) * Ints(picture.width);
    const Floats across = x - as_floats(left), below = (y - as_floats(top)) * weight, above = weight - below;
    add_pixels(picture, upper + left, above - above * across, sum);
    add_pixels(picture, upper + right, above * across, sum);
    add_pixels(picture, lower + left, below - below * across, sum);
    add_pixels(picture, lower + right, below * across, sum);
}

/// Samples along one side of eight pixels. Each sample covers a pixel of the picture by itself, so together
/// they span one pixel less than the side.
struct SampleRow {
    explicit SampleRow(const Vector2<Floats>& side) {
        const Floats size = sqrt(max(squared_length(side), Floats(1)));
        float sizes[lane_count];
        size.store(sizes);
        count = int(sim::min(*std::ranges::max_element(sizes) + (1 - tolerated_excess), most_samples));
        if (count == 1) return;
        const Vector2<Floats> span = side * (Floats(1) - Floats(1) / size);
        first = span * Floats(-0.5F);
        step = span / Floats(count - 1);
    }

    int count;
    Vector2<Floats> first{Floats(0), Floats(0)}, step{Floats(0), Floats(0)};
};

inline void add_picture(const Bitmap& picture, int which, float share, const WarpBand& band, int row,
                        int column, Colors& sum) {
    const auto offsets_at = [&](int down, int right) HWY_ATTR {
        return Vector2<Floats>{Floats::load(band.line(row + down, 2 * which) + column + right),
                               Floats::load(band.line(row + down, 2 * which + 1) + column + right)};
    };
    const Vector2<Floats> offsets = offsets_at(0, 0);
    const SampleRow across(offsets_at(0, 1) - offsets + Vector2<Floats>{Floats(1), Floats(0)});
    const SampleRow down(offsets_at(1, 0) - offsets + Vector2<Floats>{Floats(0), Floats(1)});
    const Vector2<Floats> middle{Floats::indices() + Floats(column), Floats(band.first_row + row)};
    const Vector2<Floats> corner = middle + offsets + across.first + down.first;
    const Floats weight(share / float(across.count * down.count));
    for (int j = 0; j < down.count; ++j) {
        for (int i = 0; i < across.count; ++i)
            add_bilinear(picture, corner + across.step * Floats(i) + down.step * Floats(j), weight, sum);
    }
}

inline Ints packed(const Colors& sum) {
    const Floats half(0.5F);
    const Floats per_alpha = only_where(sum[3] >= half, Floats(1) / sum[3]);
    Ints pixels = truncated(min(sum[3] + half, Floats(255)));
    for (int channel = 2; channel >= 0; --channel) {
        const Ints byte = truncated(min(sum[channel] * per_alpha + half, Floats(255)));
        for (std::size_t i = 0; i < Registers<std::int32_t>::count; ++i)
            pixels.part[i] = hn::Or(hn::ShiftLeft<8>(pixels.part[i]), byte.part[i]);
    }
    return pixels;
}

SIM_VECTOR_ENTRY void resample_band(const Bitmap& from, const Bitmap& to, float dissolve,
                                    const WarpBand& band, Bitmap& frame) {
    for (int row = 0; row + 1 < band.rows; ++row) {
        for (int column = 0; column < frame.width; column += lane_count) {
            Colors sum{Floats(0), Floats(0), Floats(0), Floats(0)};
            for (int which = 0; which < 2; ++which) {
                const float share = which == 0 ? 1 - dissolve : dissolve;
                if (share > 0) add_picture(which == 0 ? from : to, which, share, band, row, column, sum);
            }
            std::int32_t pixels[lane_count];
            packed(sum).store(pixels);
            std::memcpy(&frame.at(column, band.first_row + row), pixels,
                        sizeof(Rgba) * sim::min<std::size_t>(lane_count, frame.width - column));
        }
    }
}

}  // namespace sim::morph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::morph {

void resample(const Bitmap& from, const Bitmap& to, double dissolve, const WarpBand& band, Bitmap& frame) {
    SIM_ON_VECTOR_PATH(resample_band)(from, to, float(dissolve), band, frame);
}

}  // namespace sim::morph
#endif
