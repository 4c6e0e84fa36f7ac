#include "render/raster/liquid.hpp"

#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"
#include "recording/liquid_surface.hpp"
#include "render/raster/blending.hpp"
#include "render/raster/thickness.hpp"

namespace sim::render {
namespace {

/// In stage units. A surface that lies on a solid fades, which softens a shore and hides which of the two
/// rounding has put in front.
constexpr float fading_gap = 0.002F;
/// How far a slope shifts what is behind it, as a share of the thickness. Water's is about a quarter.
constexpr float refraction = 0.25F;
/// The share of a liquid's own colour in what is seen through its tint length. It keeps the deep from black.
constexpr float turbidity = 0.3F;
/// Water's is 0.02, which would not show against a pale backdrop.
constexpr float least_reflectance = 0.04F;

/// What a liquid of this tint mirrors. The dome is brightest low down and under a cloud, so that ripples show
/// as bands. Below the horizon it meets more of itself, which outlines drops.
Color sky_color(const Vec3f& way, const Vec3f& cloud, const Color& tint) {
    constexpr Color horizon{1.1F, 1.35F, 1.5F}, zenith{0.3F, 0.5F, 0.7F}, cloud_light{6, 6.5F, 6.5F};
    const Color dome = mix(horizon, zenith, smooth_step(0.1F, 0.7F, way.y));
    return mix(tint * 0.55F, dome, smooth_step(-0.1F, 0.15F, way.y)) +
           cloud_light * square(square(smooth_step(0.75F, 1, dot(way, cloud))));
}

class LiquidShader {
public:
    LiquidShader(std::vector<Color> behind, const Part& liquid, const DepthBuffer& solid, int across,
                 const Lighting& lighting)
        : behind_(std::move(behind)),
          liquid_(liquid),
          solid_(solid),
          across_(across),
          lighting_(lighting),
          normals_(liquid.vertices, liquid.faces->triangles),
          thickness_(thickness_before(solid, liquid)),
          front_(solid.camera(), DepthBuffer::Keep::primitives) {
        front_.draw(liquid);
        for (int channel = 0; channel < 3; ++channel)
            absorption_[channel] = float(-math::log(max(liquid.colors.front()[channel], 0.002F)));
        // Opposite the sun, where slopes that face away from the eye mirror it.
        const Vec3f& sun = lighting.sun_direction();
        cloud_ = normalized(Vec3f{-sun.x, 0.8F * sun.y, -sun.z});
    }

    /// Neighbouring samples that look alike are shaded once.
    Color pixel_color(int x, int y) const {
        Color sum, last;
        std::optional<Surface> shaded;
        for (int row = y * across_; row < (y + 1) * across_; ++row) {
            for (int column = x * across_; column < (x + 1) * across_; ++column) {
                const std::optional<Surface> surface = surface_at(column, row);
                if (surface && !(shaded && is_alike(*shaded, *surface))) {
                    shaded = surface;
                    last = color_of(*surface);
                }
                const Color& dry = behind(column, row);
                sum += surface ? mix(dry, last, min(surface->gap / fading_gap, 1.F)) : dry;
            }
        }
        return sum * (1 / float(across_ * across_));
    }

private:
    struct Surface {
        int column, row;
        Vec3f point, normal;
        float gap;  ///< to the solid behind it
        float thickness;
    };

    static bool is_alike(const Surface& a, const Surface& b) {
        return dot(a.normal, b.normal) > 0.9995F && abs(a.thickness - b.thickness) < 0.1F * a.thickness;
    }

    const Color& behind(int column, int row) const {
        return behind_[std::size_t(row / across_) * (solid_.camera().size.width / across_) +
                       column / across_];
    }
    float thickness_at(int column, int row) const {
        return max(thickness_[std::size_t(row) * solid_.camera().size.width + column], 0.F);
    }

    std::optional<Surface> surface_at(int column, int row) const {
        const std::uint32_t face = front_.primitives(row)[column];
        const float nearness = front_.nearness(row)[column], of_solid = solid_.nearness(row)[column];
        if (face == DepthBuffer::nothing || nearness <= of_solid) return std::nullopt;
        const Camera& camera = solid_.camera();
        const Vec3f point = camera.from_screen({column + 0.5F, row + 0.5F, nearness});
        const std::vector<Vec3f>&at = liquid_.vertices, &normals = normals_.normals;
        const auto& [a, b, c] = liquid_.faces->triangles[face];
        const auto& [i, j, k] = normals_.triangles[face];
        const Vec3f weights =
            barycentric(point, at[a], at[b], at[c], normalized(cross(at[b] - at[a], at[c] - at[a])));
        return Surface{column,
                       row,
                       point,
                       normalized(weights * Matrix3<float>{normals[i], normals[j], normals[k]}),
                       depth_of(camera, of_solid) - depth_of(camera, nearness),
                       thickness_at(column, row)};
    }

    /// The sample that is seen through the surface. Only slopes shift it: a level top or a wall would else
    /// show each body twice, and nowhere where it is.
    std::pair<int, int> refracted(const Surface& surface) const {
        const Camera& camera = solid_.camera();
        const Vec3f& normal = surface.normal;
        const float shift = refraction * normal.y * min(surface.thickness, liquid_.tint_length);
        const Vec3f spot = camera.to_screen(surface.point - Vec3f{normal.x, 0, normal.z} * shift);
        const auto column = int(clamp(spot.x, 0.F, camera.size.width - 1.F)),
                   row = int(clamp(spot.y, 0.F, camera.size.height - 1.F));
        const bool is_wet = thickness_at(column, row) > fading_gap;
        return is_wet ? std::pair(column, row) : std::pair(surface.column, surface.row);
    }

    /// Beer and Lambert's law, but by the root of the thickness, so that spray is seen and the deep is seen
    /// into.
    Color body_color(const Surface& surface, const Color& light) const {
        const auto [column, row] = refracted(surface);
        const float depth = sqrt(thickness_at(column, row) / liquid_.tint_length);
        Color through = behind(column, row);
        for (int channel = 0; channel < 3; ++channel)
            through[channel] *= float(math::exp(-absorption_[channel] * depth));
        const float haze = turbidity * depth / (turbidity * depth + 1 - turbidity);
        return mix(through, scaled(liquid_.colors.front(), light) * 0.8F, haze);
    }

    Color color_of(const Surface& surface) const {
        const Vec3f& normal = surface.normal;
        const Lighting::Received received = lighting_.at(surface.point, normal, 0.5F + 0.5F * normal.y);
        const Vec3f eye = normalized(solid_.camera().toward_eye(surface.point));
        const float facing = clamp(dot(eye, normal), 0.F, 1.F);
        // Fresnel's share, as Schlick 1994 has it.
        const float reflectance = mix(least_reflectance, 1.F, square(square(1 - facing)) * (1 - facing));
        const Vec3f mirrored = normal * (2 * facing) - eye;
        const float glint = square(smooth_step(0.96F, 1, dot(mirrored, lighting_.sun_direction())));
        return mix(body_color(surface, received.light), sky_color(mirrored, cloud_, liquid_.colors.front()),
                   reflectance) +
               Color{1, 1, 1} * (glint * received.sun);
    }

    std::vector<Color> behind_;
    const Part& liquid_;
    const DepthBuffer& solid_;
    int across_;
    const Lighting& lighting_;
    LiquidNormals normals_;
    std::vector<float> thickness_;
    DepthBuffer front_;
    Color absorption_;  ///< over the tint length
    Vec3f cloud_;       ///< the way to a bright one
};

}  // namespace

void pour_over(std::vector<Color>& picture, const Part& liquid, const DepthBuffer& solid, int across,
               const Lighting& lighting) {
    const LiquidShader shader(picture, liquid, solid, across, lighting);
    const int width = solid.camera().size.width / across;
    parallel_for(picture.size() / width, 8, [&](std::size_t y) {
        for (int x = 0; x < width; ++x) picture[y * width + x] = shader.pixel_color(x, int(y));
    });
}

}  // namespace sim::render
