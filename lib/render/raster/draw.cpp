#include "render/raster/draw.hpp"

#include <algorithm>
#include <optional>

#include "kernels/parallel/parallel.hpp"
#include "render/raster/liquid.hpp"
#include "render/raster/ruling.hpp"
#include "render/raster/shader.hpp"

namespace sim::render {
namespace {

constexpr int most_samples = 16;
constexpr std::size_t rows_per_task = 8;
constexpr float glass_opacity = 0.3F;

/// The samples of one pixel that one primitive covers.
struct Fragment {
    std::uint32_t primitive;
    int samples;
    Vec3f sum;  ///< of their places on the screen
};

/// The mean colour of the samples of a pixel that has an edge in it.
Color mixed_color(const DepthBuffer& buffer, const Shader& shader, int across, int x, int y) {
    std::array<Fragment, most_samples> fragments;
    int count = 0;
    for (int row = y * across; row < (y + 1) * across; ++row) {
        const std::uint32_t* primitives = buffer.primitives(row);
        const float* nearness = buffer.nearness(row);
        for (int column = x * across; column < (x + 1) * across; ++column) {
            int found = 0;
            while (found < count && fragments[found].primitive != primitives[column]) ++found;
            if (found == count) fragments[count++] = {primitives[column], 0, {}};
            fragments[found].samples += 1;
            fragments[found].sum += Vec3f{(column + 0.5F) / across, (row + 0.5F) / across, nearness[column]};
        }
    }
    Color sum;
    for (const Fragment& fragment : std::span(fragments).first(count))
        sum += shader.color(fragment.primitive, fragment.sum * (1 / float(fragment.samples))) *
               float(fragment.samples);
    return sum * (1 / float(across * across));
}

Color pixel_color(const DepthBuffer& buffer, const Shader& shader, int across, int x, int y) {
    const int left = x * across, right = left + across - 1, top = y * across, bottom = top + across - 1;
    const std::uint32_t first = buffer.primitives(top)[left];
    for (int row = top; row <= bottom; ++row) {
        for (int column = left; column <= right; ++column) {
            if (buffer.primitives(row)[column] != first) return mixed_color(buffer, shader, across, x, y);
        }
    }
    return shader.color(first, {x + 0.5F, y + 0.5F,
                                0.5F * buffer.nearness(top)[left] + 0.5F * buffer.nearness(bottom)[right]});
}

}  // namespace

Painter::Painter(Shot shot)
    : shot_(std::move(shot)), ground_ink_(ground_ruling(shot_.camera, shot_.ground)) {}

formats::Image Painter::draw(std::span<const Part> parts) const {
    const Shader shader(parts, shot_, ground_ink_);
    const int across = shot_.samples_across;
    DepthBuffer solid(shot_.camera.magnified(across), DepthBuffer::Keep::primitives,
                      least_strand_pixels * float(across));
    solid.lay_ground(shot_.ground.height);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].finish != Finish::glass && parts[i].finish != Finish::liquid)
            solid.draw(parts[i], shader.first_primitive(i));
    }
    // The picture with the glass drawn solid is blended over the picture without it.
    std::optional<DepthBuffer> glazed;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].finish != Finish::glass) continue;
        if (!glazed) glazed = solid;
        glazed->draw(parts[i], shader.first_primitive(i));
    }

    formats::Image image(shot_.camera.size.width, shot_.camera.size.height);
    const auto dry_color = [&](int x, int y) {
        const Color color = pixel_color(solid, shader, across, x, y);
        return glazed ? mix(color, pixel_color(*glazed, shader, across, x, y), glass_opacity) : color;
    };
    const auto for_each_pixel = [&](const auto& visit) {
        parallel_for(image.height, rows_per_task, [&](std::size_t y) {
            for (int x = 0; x < image.width; ++x) visit(x, int(y), y * image.width + x);
        });
    };
    if (std::ranges::none_of(parts, &Part::is_liquid)) {
        for_each_pixel([&](int x, int y, std::size_t at) { image.pixels[at] = pixel_of(dry_color(x, y)); });
        return image;
    }
    std::vector<Color> picture(image.pixels.size());
    for_each_pixel([&](int x, int y, std::size_t at) { picture[at] = dry_color(x, y); });
    for (const Part& part : parts) {
        if (part.is_liquid()) pour_over(picture, part, solid, across, shader.lighting());
    }
    std::ranges::transform(picture, image.pixels.begin(), pixel_of);
    return image;
}

}  // namespace sim::render
