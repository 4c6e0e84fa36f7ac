#include "render/raster/shader.hpp"

#include <algorithm>

#include "kernels/parallel/parallel.hpp"
#include "render/raster/blending.hpp"
#include "render/raster/ruling.hpp"

namespace sim::render {
namespace {

constexpr Color white{1, 1, 1};

constexpr float back_paleness = 0.35F;
constexpr float back_brightness = 1.3F;  ///< a back is mostly seen in shade
constexpr float sheet_gloss = 0.35F;
constexpr float highlight_strength = 0.13F;
constexpr float sheen_strength = 0.10F;

constexpr int sky_lattice_step = 4;  ///< pixels

/// The cosine of the sharpest bend of a strand that is shaded as a curve, and not as a corner.
constexpr float strand_crease = 0.7F;

/// The direction of the curve at a vertex. None at a corner or a strand's end.
std::optional<Vec3f> curve_tangent(const Part& part, std::size_t vertex) {
    const std::size_t place = vertex % part.vertices_in_strand;
    if (place == 0 || place + 1 == part.vertices_in_strand) return std::nullopt;
    const std::vector<Vec3f>& at = part.vertices;
    const Vec3f before = normalized(at[vertex] - at[vertex - 1]),
                after = normalized(at[vertex + 1] - at[vertex]);
    if (dot(before, after) < strand_crease) return std::nullopt;
    return normalized(before + after);
}

/// The normal of the smooth tube that a chain of capsules stands for. `outward` is that of the capsule.
Vec3f tube_normal(const Part& part, std::size_t start, float along, const Vec3f& outward) {
    const Vec3f own = normalized(part.vertices[start + 1] - part.vertices[start]);
    const std::optional<Vec3f> first = curve_tangent(part, start), second = curve_tangent(part, start + 1);
    if ((along == 0 && !first) || (along == 1 && !second)) return outward;
    const Vec3f tangent = normalized(mix(first.value_or(own), second.value_or(own), along));
    return normalized(outward - tangent * dot(outward, tangent));
}

}  // namespace

Shader::Shader(std::span<const Part> parts, const Shot& shot, std::span<const float> ground_ink)
    : parts_(parts),
      shot_(shot),
      ground_ink_(ground_ink),
      lighting_(parts, shot.lights),
      sky_columns_(shot.camera.size.width / sky_lattice_step + 2),
      normals_(parts.size()) {
    sample_sky_on_ground();
    std::size_t count = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Part& part = parts[i];
        first_primitives_.push_back(std::uint32_t(count));
        count += part.primitive_count();
        if (const std::optional<float> crease = crease_of(part.finish); crease && part.faces)
            normals_[i] = corner_normals(part.vertices, part.faces->triangles, *crease);
        vertex_skies_.emplace_back(part, normals_[i], lighting_);
    }
}

void Shader::sample_sky_on_ground() {
    const std::size_t rows = shot_.camera.size.height / sky_lattice_step + 2;
    sky_on_ground_.assign(rows * sky_columns_, 1);
    parallel_for(rows, 8, [&](std::size_t row) {
        const auto y = float(row * sky_lattice_step);
        const std::optional<float> nearness = shot_.camera.ground_nearness(y, shot_.ground.height);
        if (!nearness) return;
        for (int column = 0; column < sky_columns_; ++column) {
            const Vec3f point = shot_.camera.from_screen({float(column * sky_lattice_step), y, *nearness});
            sky_on_ground_[row * sky_columns_ + column] = lighting_.sky_at(point, upward);
        }
    });
}

Color Shader::floor_light(const Vec3f& screen, const Vec3f& point) const {
    const float x = screen.x / sky_lattice_step, y = screen.y / sky_lattice_step;
    const int left = int(x), top = int(y);
    const float *upper = &sky_on_ground_[std::size_t(top) * sky_columns_ + left],
                *lower = upper + sky_columns_;
    const float sky = mix(mix(upper[0], upper[1], x - left), mix(lower[0], lower[1], x - left), y - top);
    return lighting_.at(point, upward, sky).light;
}

float Shader::between_lines(const Vec3f& screen) const {
    return 1 - ground_ink_[std::size_t(int(screen.y)) * shot_.camera.size.width + int(screen.x)];
}

Color Shader::color(std::uint32_t primitive, const Vec3f& screen) const {
    if (primitive == DepthBuffer::nothing) return ground_color(screen);
    const std::size_t part =
        std::ranges::upper_bound(first_primitives_, primitive) - first_primitives_.begin() - 1;
    const std::uint32_t index = primitive - first_primitives_[part];
    if (parts_[part].is_strands()) return strand_color(parts_[part], index, screen);
    return parts_[part].faces ? triangle_color(part, index, screen) : ball_color(parts_[part], index, screen);
}

Color Shader::ground_color(const Vec3f& screen) const {
    const Color& paint = shot_.ground.color;
    if (screen.z < DepthBuffer::farthest / 1024) return paint;  // a sample of this pixel is above the horizon
    const Vec3f point = shot_.camera.from_screen(screen);
    return scaled(paint, floor_light(screen, point)) * between_lines(screen);
}

Color Shader::ball_color(const Part& part, std::size_t index, const Vec3f& screen) const {
    const Camera& camera = shot_.camera;
    const Vec3f& center = part.vertices[index];
    const Vec3f view = camera.to_view(center), middle = camera.view_to_screen(view);
    const float reach = part.ball_radius * camera.scale / camera.remoteness(view);
    const Vec2f offset = Vec2f{screen.x - middle.x, middle.y - screen.y} / reach;
    const Vec3f normal = Vec3f{offset.x, offset.y, sqrt(max(1 - squared_length(offset), 0.F))} * camera.axes;
    // Light is taken on the sunny side, where the ball's own disc does not shade it.
    const Vec3f point = center + lighting_.sun_direction() * (2 * part.ball_radius);
    return lit(part.color(0, index), point, normal, lighting_.sky_at(point, normal));
}

Color Shader::strand_color(const Part& part, std::size_t segment, const Vec3f& screen) const {
    const Camera& camera = shot_.camera;
    const std::size_t start = formats::start_of_segment(segment, part.vertices_in_strand);
    const ViewCapsule capsule(camera, camera.to_view(part.vertices[start]),
                              camera.to_view(part.vertices[start + 1]), part.strand_radius,
                              least_strand_pixels);
    const ViewCapsule::Hit hit = capsule.hit(camera, screen.x, screen.y);
    const Vec3f outward = normalized(hit.point - capsule.start - capsule.way * hit.along) * camera.axes;
    const Vec3f normal = tube_normal(part, start, hit.along, outward),
                point = camera.target + hit.point * camera.axes;
    const Color paint = mix(part.color(0, start), part.color(0, start + 1), hit.along);
    return lit(paint, point, normal, lighting_.sky_at(point, normal));
}

Color Shader::triangle_color(std::size_t part_index, std::uint32_t index, const Vec3f& screen) const {
    const Vec3f point = shot_.camera.from_screen(screen);
    const Part& part = parts_[part_index];
    const auto per_copy = std::uint32_t(part.primitives_per_copy());
    const std::uint32_t copy = index / per_copy, face = index % per_copy;
    const auto& [a, b, c] = part.faces->triangles[face];
    if (part.finish == Finish::paint) return scaled(part.color(copy, a), floor_light(screen, point));
    if (part.finish == Finish::floor)
        return scaled(part.color(copy, a), floor_light(screen, point)) * between_lines(screen);

    const Placement& placement = part.placements[copy];
    const std::vector<Vec3f>& at = part.vertices;
    const Vec3f facet = normalized(cross(at[b] - at[a], at[c] - at[a]));
    const Vec3f local = rotate(inverse(placement.rotation), point - placement.position) / placement.scale;
    const Vec3f weights = barycentric(local, at[a], at[b], at[c], facet);
    Color paint = weights * Matrix3<float>{part.color(copy, a), part.color(copy, b), part.color(copy, c)};
    Vec3f normal = facet;
    if (!normals_[part_index].empty()) {
        const CornerNormals& corners = normals_[part_index][face];
        normal = normalized(weights * Matrix3<float>{corners[0], corners[1], corners[2]});
    }
    normal = rotate(placement.rotation, normal);

    if (part.finish == Finish::panel) {
        // A wall is a backdrop like the ground, so it is kept nearly as bright.
        const Color light = mix(lighting_.at(point, normal).light, white, 0.45F * (1 - normal.y));
        return scaled(paint, light) * (1 - ruling(shot_.camera, shot_.ground, point, normal));
    }
    const bool from_behind = dot(rotate(placement.rotation, facet), shot_.camera.toward_eye(point)) < 0;
    if (from_behind) {
        normal = -normal;
        if (part.finish == Finish::sheet && part.colors.size() == 1)
            paint = paler(paint, back_paleness) * back_brightness;
    }
    const std::optional<Vec3f> corner_skies = vertex_skies_[part_index].at_corners(face, from_behind);
    const float sky = corner_skies ? dot(weights, *corner_skies) : lighting_.sky_at(point, normal);
    return lit(paint, point, normal, sky, part.finish == Finish::sheet ? sheet_gloss : 1);
}

Color Shader::lit(const Color& paint, const Vec3f& point, const Vec3f& normal, float sky, float gloss) const {
    const Lighting::Received received = lighting_.at(point, normal, sky);
    const Vec3f eye = normalized(shot_.camera.toward_eye(point));
    const float facing = clamp(dot(eye, normal), 0.F, 1.F);
    // Blinn's highlight, to the power 32, and a sheen at grazing angles that outlines a body against its
    // like.
    float highlight = max(dot(normal, normalized(eye + lighting_.sun_direction())), 0.F);
    for (int doubling = 0; doubling < 5; ++doubling) highlight *= highlight;
    const float sheen = square(square(1 - facing)) * received.light.y;
    // A little light from the eye keeps the form of what lies in full shadow.
    const Color light = received.light + white * (0.14F * facing);
    return scaled(paint, light) +
           white * (gloss * highlight_strength * highlight * received.sun + sheen_strength * sheen);
}

}  // namespace sim::render
