#include "render/raster/depth_buffer.hpp"

#include <algorithm>
#include <utility>

#include "render/raster/scan.hpp"

namespace sim::render {
namespace {

/// A disc on the screen that holds the picture of a ball. Its centre has the nearness of the ball's front.
struct ScreenDisc {
    ScreenDisc(const Camera& camera, const Vec3f& view, float radius) : center(camera.view_to_screen(view)) {
        // Away from the middle of the picture, perspective draws a ball out.
        const Vec2f off_axis = Vec2f{view.x, view.y} * (camera.convergence / camera.remoteness(view));
        const float front = max(camera.remoteness(view) - radius * camera.convergence, least_remoteness / 2);
        reach = radius * sqrt(1 + squared_length(off_axis)) * camera.scale / front;
        center.z = (view.z + radius) / front;
    }

    Vec3f center;
    float reach;
};

}  // namespace

DepthBuffer::DepthBuffer(const Camera& camera, Keep keep, float least_strand_width)
    : camera_(camera),
      least_strand_width_(least_strand_width),
      nearness_(std::size_t(camera.size.width) * camera.size.height, farthest),
      primitives_(keep == Keep::primitives ? nearness_.size() : 0, nothing) {}

void DepthBuffer::lay_ground(float height) {
    for (int row = 0; row < camera_.size.height; ++row) {
        std::fill_n(&nearness_[std::size_t(row) * camera_.size.width], camera_.size.width,
                    camera_.ground_nearness(row + 0.5F, height).value_or(farthest));
    }
}

void DepthBuffer::draw(const Part& part, std::uint32_t first_primitive) {
    if (part.is_strands()) return draw_strands(part, first_primitive);
    front_only_ = part.finish == Finish::panel || part.finish == Finish::liquid;
    std::uint32_t primitive = first_primitive;
    std::vector<Vec3f> view(part.vertices.size()), screen(view.size());
    for (const Placement& placement : part.placements) {
        const Matrix3<float> turn = camera_.axes * to_matrix(placement.rotation) * placement.scale;
        const Vec3f shift = camera_.to_view(placement.position);
        bool all_ahead = true;
        for (std::size_t i = 0; i < view.size(); ++i) {
            view[i] = turn * part.vertices[i] + shift;
            screen[i] = camera_.view_to_screen(view[i]);
            all_ahead = all_ahead && camera_.remoteness(view[i]) >= least_remoteness;
        }
        if (!part.faces) {
            for (const Vec3f& center : view) fill_ball(center, part.ball_radius, primitive++);
            continue;
        }
        for (const auto& [a, b, c] : part.faces->triangles) {
            if (all_ahead) {
                fill_triangle(screen[a], screen[b], screen[c], primitive++);
            } else {
                draw_clipped({view[a], view[b], view[c]}, primitive++);
            }
        }
    }
}

void DepthBuffer::draw_strands(const Part& part, std::uint32_t first_primitive) {
    const auto lead = [&](const Vec3f& point) { return camera_.remoteness(point) - least_remoteness; };
    std::uint32_t primitive = first_primitive;
    for (std::size_t first = 0; first < part.vertices.size(); first += part.vertices_in_strand) {
        Vec3f next = camera_.to_view(part.vertices[first]);
        for (std::size_t vertex = first + 1; vertex < first + part.vertices_in_strand;
             ++vertex, ++primitive) {
            Vec3f from = std::exchange(next, camera_.to_view(part.vertices[vertex])), to = next;
            if (lead(from) < 0) std::swap(from, to);
            if (lead(from) < 0) continue;
            if (lead(to) < 0) to = mix(from, to, lead(from) / (lead(from) - lead(to)));
            fill_capsule({camera_, from, to, part.strand_radius, least_strand_width_}, primitive);
        }
    }
}

void DepthBuffer::draw_clipped(const std::array<Vec3f, 3>& view, std::uint32_t primitive) {
    std::array<Vec3f, 4> kept;
    int count = 0;
    const auto lead = [&](const Vec3f& point) { return camera_.remoteness(point) - least_remoteness; };
    for (int i = 0; i < 3; ++i) {
        Vec3f from = view[i], to = view[(i + 1) % 3];
        if (lead(from) >= 0) kept[count++] = camera_.view_to_screen(from);
        if ((lead(from) >= 0) == (lead(to) >= 0)) continue;
        if (lead(from) < 0) std::swap(from, to);  // the neighbour across this edge must find the same cut
        kept[count++] = camera_.view_to_screen(mix(from, to, lead(from) / (lead(from) - lead(to))));
    }
    for (int i = 2; i < count; ++i) fill_triangle(kept[0], kept[i - 1], kept[i], primitive);
}

void DepthBuffer::fill_triangle(Vec3f a, Vec3f b, Vec3f c, std::uint32_t primitive) {
    const int first = first_sample(min(a.y, min(b.y, c.y)), camera_.size.height);
    const int end = first_sample(max(a.y, max(b.y, c.y)), camera_.size.height);
    if (first == end) return;
    const Vec3f normal = cross(b - a, c - a);
    if (normal.z == 0 || (front_only_ && normal.z > 0)) return;
    const Vec2f slope{-normal.x / normal.z, -normal.y / normal.z};

    if (b.y < a.y) std::swap(a, b);
    if (c.y < b.y) std::swap(b, c);
    if (b.y < a.y) std::swap(a, b);
    const ScanEdge whole(a, c), upper(a, b), lower(b, c);
    for (int row = first; row < end; ++row) {
        const float y = row + 0.5F;
        const float one = whole.at(y), other = y < b.y ? upper.at(y) : lower.at(y);
        fill_span(row, min(one, other), max(one, other), {a.x, y, a.z + (y - a.y) * slope.y}, slope.x,
                  primitive);
    }
}

void DepthBuffer::fill_ball(const Vec3f& view, float radius, std::uint32_t primitive) {
    if (camera_.remoteness(view) < least_remoteness) return;
    // A ball is a few pixels wide, so a disc at its front will do; that also shows a ball sunk into a
    // surface.
    Vec3f center = camera_.view_to_screen(view);
    const float shrunk = radius / camera_.remoteness(view), reach = shrunk * camera_.scale;
    center.z += shrunk / camera_.remoteness(view);
    const int end = first_sample(center.y + reach, camera_.size.height);
    for (int row = first_sample(center.y - reach, camera_.size.height); row < end; ++row) {
        const float half = sqrt(max(square(reach) - square(row + 0.5F - center.y), 0.F));
        fill_span(row, center.x - half, center.x + half, center, 0, primitive);
    }
}

void DepthBuffer::fill_capsule(const ViewCapsule& capsule, std::uint32_t primitive) {
    const ScreenDisc a(camera_, capsule.start, capsule.radius),
        b(camera_, capsule.start + capsule.way, capsule.radius);
    const float reach = max(a.reach, b.reach);
    const Vec3f low = min(a.center, b.center), high = max(a.center, b.center), way = b.center - a.center;
    // The samples to try are in the box round the discs, and in the band between their common tangents.
    const bool is_level = abs(way.y) < 1e-3F;
    const float slope = is_level ? 0 : way.x / way.y,
                band = is_level ? float(infinity) : reach * sqrt(1 + square(slope));
    const int end_row = first_sample(high.y + reach, camera_.size.height);
    for (int row = first_sample(low.y - reach, camera_.size.height); row < end_row; ++row) {
        const float y = row + 0.5F, middle = a.center.x + (y - a.center.y) * slope;
        const std::size_t start = std::size_t(row) * camera_.size.width;
        const int end = first_sample(min(middle + band, high.x + reach), camera_.size.width);
        for (int column = first_sample(max(middle - band, low.x - reach), camera_.size.width); column < end;
             ++column) {
            if (high.z <= nearness_[start + column]) continue;
            const ViewCapsule::Hit hit = capsule.hit(camera_, column + 0.5F, y);
            const float nearness = hit.point.z / camera_.remoteness(hit.point);
            if (!hit.is_inside || !(nearness > nearness_[start + column])) continue;
            nearness_[start + column] = nearness;
            if (!primitives_.empty()) primitives_[start + column] = primitive;
        }
    }
}

void DepthBuffer::fill_span(int row, float left, float right, const Vec3f& known, float slope,
                            std::uint32_t primitive) {
    const std::size_t start = std::size_t(row) * camera_.size.width;
    const int end = first_sample(right, camera_.size.width);
    for (int column = first_sample(left, camera_.size.width); column < end; ++column) {
        const float nearness = known.z + (column + 0.5F - known.x) * slope;
        if (!(nearness > nearness_[start + column])) continue;
        nearness_[start + column] = nearness;
        if (!primitives_.empty()) primitives_[start + column] = primitive;
    }
}

}  // namespace sim::render
