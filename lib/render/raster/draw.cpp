#include "render/raster/draw.hpp"

#include <optional>

#include "kernels/parallel/parallel.hpp"
#include "render/raster/shader.hpp"

namespace sim::render {
namespace {

constexpr int most_samples = 16;
constexpr std::size_t rows_per_task = 8;
constexpr float glass_opacity = 0.22F;

/// The samples of one pixel that one primitive covers.
struct Fragment {
    std::uint32_t primitive;
    int samples;
    Vec3f sum;  ///< of their places on the screen
};

/// Calls `visit(primitive, share of the pixel, point on the screen)` for each primitive seen in a pixel.
template <class Visit>
void for_each_fragment(const DepthBuffer& buffer, int across, int x, int y, const Visit& visit) {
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
            fragments[found].sum += Vec3f{column + 0.5F, row + 0.5F, nearness[column]};
        }
    }
    for (const Fragment& fragment : std::span(fragments).first(count)) {
        visit(fragment.primitive, float(fragment.samples) / float(across * across),
              fragment.sum * (1 / float(fragment.samples)));
    }
}

}  // namespace

formats::Image draw(std::span<const Part> parts, const Shot& shot) {
    const Shader shader(parts, shot);
    const int across = shot.samples_across;
    DepthBuffer solid(shot.camera.magnified(across), DepthBuffer::Keep::primitives);
    solid.lay_ground(shot.ground.height);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].finish != Finish::glass) solid.draw(parts[i], shader.first_primitive(i));
    }
    // The picture with the glass drawn solid is blended over the picture without it.
    std::optional<DepthBuffer> glazed;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].finish != Finish::glass) continue;
        if (!glazed) glazed = solid;
        glazed->draw(parts[i], shader.first_primitive(i));
    }

    formats::Image image(shot.camera.size.width, shot.camera.size.height);
    const auto resolve = [&](const DepthBuffer& buffer, int x, int y) {
        Color sum;
        for_each_fragment(
            buffer, across, x, y, [&](std::uint32_t primitive, float share, const Vec3f& screen) {
                sum += shader.color(primitive, {screen.x / across, screen.y / across, screen.z}) * share;
            });
        return sum;
    };
    parallel_for(image.height, rows_per_task, [&](std::size_t row) {
        const int y = int(row);
        for (int x = 0; x < image.width; ++x) {
            const Color color = resolve(solid, x, y);
            image.at(x, y) = pixel_of(glazed ? mix(color, resolve(*glazed, x, y), glass_opacity) : color);
        }
    });
    return image;
}

}  // namespace sim::render
