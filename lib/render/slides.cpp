#include "render/slides.hpp"

#include <algorithm>
#include <cmath>

#include "formats/core/errors.hpp"
#include "formats/file.hpp"
#include "formats/images/bitmap_file.hpp"
#include "recording/theme.hpp"
#include "render/captions.hpp"

namespace sim::render {
namespace {

constexpr int narrowest_slide = 640, tallest_slide = 8192;

/// The pixels along one axis of an image that make one pixel of its scaled copy.
struct Taps {
    int first;
    std::vector<float> weights;
};

/// A tent that is as wide as the larger of the two pixels, so that it both smooths and interpolates.
std::vector<Taps> scaling_taps(int from, int to) {
    const double ratio = double(from) / to, reach = max(ratio, 1.0);
    std::vector<Taps> all(to);
    for (int i = 0; i < to; ++i) {
        const double middle = (i + 0.5) * ratio - 0.5;
        all[i].first = max(int(floor(middle - reach)) + 1, 0);
        float total = 0;
        for (int k = all[i].first; k < from && k < middle + reach; ++k)
            total += all[i].weights.emplace_back(float(1 - abs(k - middle) / reach));
        for (float& weight : all[i].weights) weight /= total;
    }
    return all;
}

/// Scales the bitmap to `size`, and lays it over the image with its top left corner at (left, top).
void lay_over(formats::Image& image, const Bitmap& bitmap, int left, int top, PictureSize size) {
    const std::vector<Taps> across = scaling_taps(bitmap.width, size.width),
                            down = scaling_taps(bitmap.height, size.height);
    const Vec3f backdrop =
        Vector3<int>{image.at(left, top)[0], image.at(left, top)[1], image.at(left, top)[2]}.as<float>();
    std::vector<Vec3f> row(bitmap.width);
    for (int y = 0; y < size.height; ++y) {
        std::ranges::fill(row, Vec3f{});
        for (int k = 0; k < std::ssize(down[y].weights); ++k) {
            for (int x = 0; x < bitmap.width; ++x) {
                const auto [red, green, blue, alpha] = bitmap.at(x, down[y].first + k);
                row[x] += mix(backdrop, Vector3<int>{red, green, blue}.as<float>(), alpha / 255.F) *
                          down[y].weights[k];
            }
        }
        for (int x = 0; x < size.width; ++x) {
            Vec3f color{0.5F, 0.5F, 0.5F};
            for (int k = 0; k < std::ssize(across[x].weights); ++k)
                color += row[across[x].first + k] * across[x].weights[k];
            image.at(left + x, top + y) = {std::uint8_t(color.x), std::uint8_t(color.y),
                                           std::uint8_t(color.z)};
        }
    }
}

std::vector<Bitmap> images_at(const FrameSelection& selection, int frame) {
    std::vector<Bitmap> images;
    for (const RecordedObject* object : selection.objects) {
        const std::filesystem::path path =
            selection.recording->folder().frame_file(object->name, frame, "png");
        images.push_back(formats::parse_bitmap(formats::read_file(path), path.string()));
    }
    return images;
}

PictureSize side_by_side(std::span<const Bitmap> images) {
    PictureSize size{0, 0};
    for (const Bitmap& image : images) size = {size.width + image.width, max(size.height, image.height)};
    return size;
}

}  // namespace

Slides::Slides(const FrameSelection& selection, const RenderOptions& options)
    : options_(options), own_size_(side_by_side(images_at(selection, selection.frames.front()))) {
    if (options.azimuth || options.elevation || options.field_of_view || options.look_at ||
        options.zoom != 1 || options.color || options.overlay || options.storeys || options.level) {
        throw InputError(selection.recording->folder().root().string() +
                         ": its frames are images, which take no flag for the camera, --color or --overlay");
    }
}

PictureSize Slides::full_size() const {
    return size_for(own_size_.width * ((narrowest_slide + own_size_.width - 1) / own_size_.width));
}

PictureSize Slides::size_for(int width) const {
    const double height = std::round(double(own_size_.height) * width / own_size_.width);
    return options_.size.value_or(
        PictureSize{width, int(clamp<double>(height, 1, max(tallest_slide, own_size_.height)))});
}

formats::Image Slides::draw(const Panel& panel, PictureSize size) const {
    const std::vector<Bitmap> images = images_at(*panel.selection, panel.frame);
    const PictureSize whole = side_by_side(images);
    // Half a pixel is allowed for, since the height was rounded.
    const double scale = min(double(size.width) / whole.width, (size.height + 0.5) / whole.height);
    const auto scaled = [&](int pixels) { return int(std::round(pixels * scale)); };
    formats::Image slide(size.width, size.height, pixel_of(color_of(theme::backdrop)));
    int passed = 0;
    for (const Bitmap& image : images) {
        const PictureSize own{scaled(passed + image.width) - scaled(passed),
                              clamp(scaled(image.height), 1, size.height)};
        if (own.width > 0)
            lay_over(slide, image, (size.width - scaled(whole.width)) / 2 + scaled(passed),
                     (size.height - own.height) / 2, own);
        passed += image.width;
    }
    if (options_.labels) draw_caption(slide, panel.caption);
    return slide;
}

formats::Image Slides::draw_sheet(std::span<const Panel> panels, std::optional<int> row_length) const {
    const SheetPlan plan(panels.size(), row_length);
    const PictureSize size = panels.size() == 1 ? full_size() : size_for(plan.panel_width);
    return plan.draw(size, [&](std::size_t i) { return draw(panels[i], size); });
}

}  // namespace sim::render
