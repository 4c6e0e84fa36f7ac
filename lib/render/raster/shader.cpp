#include "render/raster/shader.hpp"

#include <algorithm>

namespace sim::render {
namespace {

constexpr Vec3f upward{0, 1, 0};
constexpr Color white{1, 1, 1};

// Cosines of the sharpest bend that is still drawn round. Cloth folds tightly, and a box must keep its edges.
constexpr float solid_crease = 0.7F;
constexpr float sheet_crease = 0.1F;

constexpr float back_paleness = 0.30F;
constexpr float highlight_strength = 0.13F;
constexpr float sheen_strength = 0.10F;

constexpr float line_darkness = 0.13F;
constexpr int lines_per_strong_line = 5;
// The ground's lines fade between these distances from the middle of the stage.
constexpr float fade_start = 0.9F;
constexpr float fade_end = 2.6F;

float smooth_step(float from, float to, float value) {
    const float t = clamp((value - from) / (to - from), 0.F, 1.F);
    return t * t * (3 - 2 * t);
}

/// Lines a pixel wide at every whole `place`, where a pixel spans `footprint`. They vanish before they alias.
float line_cover(float place, float footprint) {
    const float away = abs(place - floor(place + 0.5F));
    return away >= footprint ? 0 : (1 - away / footprint) * (1 - smooth_step(0.1F, 0.3F, footprint));
}

/// Of the point in the triangle that is about nearest to `point`.
Vec3f barycentric(const Vec3f& point, const Vec3f& a, const Vec3f& b, const Vec3f& c, const Vec3f& normal) {
    const auto weight = [&](const Vec3f& from, const Vec3f& to) {
        return max(dot(cross(to - from, point - from), normal), 1e-20F);
    };
    const Vec3f weights{weight(b, c), weight(c, a), weight(a, b)};
    return weights / (weights.x + weights.y + weights.z);
}

}  // namespace

Shader::Shader(std::span<const Part> parts, const Shot& shot)
    : parts_(parts), shot_(shot), lighting_(parts, shot.lights), normals_(parts.size()) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Part& part = parts[i];
        first_primitives_.push_back(std::uint32_t(count));
        count += part.primitive_count();
        const bool sheet = part.finish == Finish::sheet;
        if (part.faces && (sheet || part.finish == Finish::smooth || part.finish == Finish::glass))
            normals_[i] =
                corner_normals(part.vertices, part.faces->triangles, sheet ? sheet_crease : solid_crease);
    }
}

Color Shader::color(std::uint32_t primitive, const Vec3f& screen) const {
    if (primitive == DepthBuffer::nothing) return ground_color(screen);
    const std::size_t part =
        std::ranges::upper_bound(first_primitives_, primitive) - first_primitives_.begin() - 1;
    const std::size_t index = primitive - first_primitives_[part];
    return parts_[part].faces ? triangle_color(part, index, shot_.camera.from_screen(screen))
                              : ball_color(parts_[part], index, screen);
}

Color Shader::ground_color(const Vec3f& screen) const {
    const Color& paint = shot_.ground.color;
    if (screen.z < DepthBuffer::farthest / 1024) return paint;  // a sample of this pixel is above the horizon
    const Vec3f point = shot_.camera.from_screen(screen);
    const float presence = 1 - smooth_step(fade_start, fade_end, length(Vec2f{point.x, point.z}));
    const float ink = presence > 0 ? presence * ruling(point, upward) : 0;
    return scaled(paint, lighting_.at(point, upward).light) * (1 - ink);
}

Color Shader::ball_color(const Part& part, std::size_t index, const Vec3f& screen) const {
    const Camera& camera = shot_.camera;
    const Vec3f& center = part.vertices[index];
    const Vec3f view = camera.to_view(center), middle = camera.view_to_screen(view);
    const float reach = part.ball_radius * camera.scale / camera.remoteness(view);
    const Vec2f offset = Vec2f{screen.x - middle.x, middle.y - screen.y} / reach;
    const Vec3f normal = Vec3f{offset.x, offset.y, sqrt(max(1 - squared_length(offset), 0.F))} * camera.axes;
    // Light is taken on the sunny side, where the ball's own disc does not shade it.
    return lit(part.color(0, index), center + lighting_.sun_direction() * (2 * part.ball_radius), normal);
}

Color Shader::triangle_color(std::size_t part_index, std::size_t index, const Vec3f& point) const {
    const Part& part = parts_[part_index];
    const std::size_t copy = index / part.primitives_per_copy(), face = index % part.primitives_per_copy();
    const auto& [a, b, c] = part.faces->triangles[face];
    if (part.finish == Finish::paint) return scaled(part.color(copy, a), lighting_.at(point, upward).light);

    const Placement& placement = part.placements[copy];
    const std::vector<Vec3f>& at = part.vertices;
    const Vec3f facet = normalized(cross(at[b] - at[a], at[c] - at[a]));
    const Vec3f local = rotate(inverse(placement.rotation), point - placement.position);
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
        return scaled(paint, light) * (1 - ruling(point, normal));
    }
    if (dot(rotate(placement.rotation, facet), shot_.camera.toward_eye(point)) < 0) {
        normal = -normal;
        if (part.finish == Finish::sheet && part.colors.size() == 1) paint = mix(paint, white, back_paleness);
    }
    return lit(paint, point, normal);
}

Color Shader::lit(const Color& paint, const Vec3f& point, const Vec3f& normal) const {
    const Lighting::Received received = lighting_.at(point, normal);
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
           white * (highlight_strength * highlight * received.sun + sheen_strength * sheen);
}

float Shader::ruling(const Vec3f& point, const Vec3f& normal) const {
    const Camera& camera = shot_.camera;
    const Vec3f eye = camera.toward_eye(point);
    const float pixel = camera.remoteness(camera.to_view(point)) / camera.scale / shot_.ground.spacing;
    // What a step of one pixel to the right, or up, is on the plane.
    const auto on_plane = [&](const Vec3f& step) {
        return step - eye * (dot(step, normal) / dot(eye, normal));
    };
    const Vec3f right = on_plane(camera.axes.x), up = on_plane(camera.axes.y);
    const Vec3f level = abs(normal.y) > 0.999F ? Vec3f{1, 0, 0} : normalized(cross(upward, normal));
    float cover = 0;
    for (const Vec3f& axis : {level, cross(normal, level)}) {
        const float place = dot(point - shot_.ground.origin, axis) / shot_.ground.spacing;
        const float footprint = pixel * length(Vec2f{dot(right, axis), dot(up, axis)});
        cover = max(cover,
                    max(0.55F * line_cover(place, footprint),
                        1.3F * line_cover(place / lines_per_strong_line, footprint / lines_per_strong_line)));
    }
    return line_darkness * cover;
}

}  // namespace sim::render
