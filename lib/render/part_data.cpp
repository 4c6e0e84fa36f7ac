#include "render/part_data.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>

#include "recording/liquid_surface.hpp"
#include "recording/normals.hpp"

namespace sim::render {
namespace {

using formats::Json;
using Four = std::array<float, 4>;
using Steps = std::array<std::uint16_t, 4>;

/// Numbers in 16 bits each, between the least and the greatest of their kind.
struct Quantized {
    explicit Quantized(std::span<const Four> values) : steps(values.size()) {
        for (std::size_t lane = 0; lane < 4; ++lane) {
            const auto [least, most] =
                std::ranges::minmax(values, {}, [&](const Four& v) { return v[lane]; });
            low[lane] = least[lane];
            size[lane] = most[lane] - least[lane];
            const double scale = size[lane] > 0 ? UINT16_MAX / double(size[lane]) : 0;
            for (std::size_t i = 0; i < values.size(); ++i)
                steps[i][lane] = std::uint16_t(std::lround((values[i][lane] - low[lane]) * scale));
        }
    }

    /// Each goes with a blob of `items`, which hold the steps.
    template <class Items>
    Json data(Blobs& blobs, const Items& items) const {
        return Json::object({{"steps", blobs.add(items)}, {"box", blobs.add(std::array{low, size})}});
    }

    Four low{}, size{};
    std::vector<Steps> steps;
};

Quantized quantized_points(std::span<const Vec3f> points) {
    std::vector<Four> values(points.size());
    std::ranges::transform(points, values.begin(), [](const Vec3f& p) { return Four{p.x, p.y, p.z, 0}; });
    return Quantized(values);
}

/// A direction in two bytes: its place on an octahedron that is unfolded into a square.
std::uint16_t octahedral(const Vec3f& normal) {
    const Vec3f on = normal / max(abs(normal.x) + abs(normal.y) + abs(normal.z), 1e-20F);
    const Vec2f place = on.y >= 0
                            ? Vec2f{on.x, on.z}
                            : Vec2f{std::copysign(1 - abs(on.z), on.x), std::copysign(1 - abs(on.x), on.z)};
    return std::uint16_t(std::lround(127 * (place.x + 1)) + 256 * std::lround(127 * (place.y + 1)));
}

/// Puts the normals of the corners into the vertices' fourth numbers. A vertex on a sharp edge is repeated
/// for each further normal, and `sources` grows with the vertices.
std::vector<Triangle> with_normals(const Part& part, float crease, std::vector<Steps>& vertices,
                                   std::vector<std::uint32_t>& sources) {
    std::vector<Triangle> triangles = part.faces->triangles;
    const std::vector<CornerNormals> normals = corner_normals(part.vertices, triangles, crease);
    std::vector<bool> has_normal(vertices.size());
    std::map<std::pair<std::uint32_t, std::uint16_t>, std::uint32_t> repeats;
    for (std::size_t corner = 0; corner < 3 * triangles.size(); ++corner) {
        std::uint32_t& vertex = triangles[corner / 3][corner % 3];
        const std::uint16_t normal = octahedral(normals[corner / 3][corner % 3]);
        if (!has_normal[vertex]) vertices[vertex][3] = normal;
        has_normal[vertex] = true;
        if (vertices[vertex][3] == normal) continue;
        const auto [repeat, is_new] = repeats.try_emplace({vertex, normal}, std::uint32_t(vertices.size()));
        if (is_new) {
            vertices.push_back({vertices[vertex][0], vertices[vertex][1], vertices[vertex][2], normal});
            sources.push_back(vertex);
        }
        vertex = repeat->second;
    }
    return triangles;
}

/// The same for a liquid.
std::vector<Triangle> with_liquid_normals(const Part& part, std::vector<Steps>& vertices,
                                          std::vector<std::uint32_t>& sources) {
    LiquidNormals shading(part.vertices, part.faces->triangles);
    sources = std::move(shading.sources);
    vertices.resize(sources.size());
    for (std::size_t i = 0; i < vertices.size(); ++i) {
        vertices[i] = vertices[sources[i]];
        vertices[i][3] = octahedral(shading.normals[i]);
    }
    return std::move(shading.triangles);
}

/// The order of points does not show, and sorted they deflate to two thirds.
void sort_points(std::vector<Steps>& points, std::vector<std::uint32_t>& sources) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed(points.size());
    for (std::uint32_t i = 0; i < keyed.size(); ++i) keyed[i] = {std::bit_cast<std::uint64_t>(points[i]), i};
    std::ranges::sort(keyed);
    for (std::size_t i = 0; i < keyed.size(); ++i) {
        points[i] = std::bit_cast<Steps>(keyed[i].first);
        sources[i] = keyed[i].second;
    }
}

/// Each copy is a place and a scale, and then a quaternion from −1 to 1.
Json copies_data(std::span<const Placement> placements, Blobs& blobs) {
    std::vector<Four> values;
    for (const auto& [place, turn, scale] : placements) values.push_back({place.x, place.y, place.z, scale});
    const Quantized places(values);
    const auto step = [](float part) {
        return std::uint16_t(std::lround(clamp(part, -1.F, 1.F) * INT16_MAX));
    };
    std::vector<std::array<Steps, 2>> copies;
    for (const auto& [place, turn, scale] : placements)
        copies.push_back(
            {places.steps[copies.size()], {step(turn.v.x), step(turn.v.y), step(turn.v.z), step(turn.w)}});
    return places.data(blobs, copies);
}

/// Four bytes each, since graphics cards want their attributes aligned.
std::size_t add_colors(std::size_t count, FunctionRef<Color(std::size_t)> color, Blobs& blobs) {
    std::vector<std::array<std::uint8_t, 4>> bytes(count);
    for (std::size_t i = 0; i < count; ++i) std::ranges::copy(pixel_of(color(i)), bytes[i].begin());
    return blobs.add(bytes);
}

const char* name_of(Finish finish) {
    switch (finish) {
        case Finish::smooth: return "smooth";
        case Finish::sheet: return "sheet";
        case Finish::faceted: return "faceted";
        case Finish::panel: return "panel";
        case Finish::paint: return "paint";
        case Finish::floor: return "floor";
        case Finish::glass: return "glass";
        case Finish::liquid: return "liquid";
    }
    return "";
}

}  // namespace

void PartPacker::pack_mesh(const Part& part) {
    vertices_ = part.vertices;
    faces_ = part.faces;
    Quantized vertices = quantized_points(part.vertices);
    sources_.resize(part.vertices.size());
    std::iota(sources_.begin(), sources_.end(), 0);
    mesh_ = Json::object({{"finish", name_of(part.finish)}});
    if (part.is_strands()) {
        // A segment reads the vertices before and after its own, so the first and the last are repeated.
        vertices.steps.insert(vertices.steps.begin(), Steps(vertices.steps.front()));
        vertices.steps.push_back(Steps(vertices.steps.back()));
        mesh_["verticesInStrand"] = part.vertices_in_strand;
        mesh_["radius"] = part.strand_radius;
    } else if (!part.faces) {
        sort_points(vertices.steps, sources_);
        mesh_["radius"] = part.ball_radius;
    } else if (part.is_liquid()) {
        mesh_["triangles"] = blobs_.add(with_liquid_normals(part, vertices.steps, sources_));
        mesh_["tintLength"] = part.tint_length;
    } else if (const std::optional<float> crease = crease_of(part.finish)) {
        mesh_["triangles"] = blobs_.add(with_normals(part, *crease, vertices.steps, sources_));
    } else {
        mesh_["triangles"] = blobs_.add(part.faces->triangles);
    }
    mesh_["vertices"] = vertices.data(blobs_, vertices.steps);
}

Json PartPacker::pack(const Part& part) {
    if (part.primitive_count() == 0) return {};
    if (part.faces != faces_ || part.vertices != vertices_) pack_mesh(part);
    Json data = mesh_;
    data["copies"] = copies_data(part.placements, blobs_);
    data["castsShadow"] = part.casts_shadow;
    if (part.is_strands() || part.colors.size() > part.placements.size()) {
        data["vertexColors"] = add_colors(
            sources_.size(), [&](std::size_t vertex) { return part.color(0, sources_[vertex]); }, blobs_);
    } else {
        data["copyColors"] = add_colors(
            part.placements.size(), [&](std::size_t copy) { return part.color(copy, 0); }, blobs_);
    }
    return data;
}

void TrailPacker::add_frame(int frame, Footprints now, std::span<const Color> colors,
                            FunctionRef<bool(std::uint64_t)> is_shown) {
    for (std::size_t row = 0; before_ && row < now.ids.size(); ++row) {
        const std::optional<Vec3f> from = before_->earlier_place(now, row);
        const Vec3f& to = now.places[row];
        if (!from || *from == to || !is_shown(now.ids[row])) continue;
        ends_.push_back({from->x, from->y, from->z, float(frame_before_)});
        ends_.push_back({to.x, to.y, to.z, float(frame)});
        colors_.push_back(trail_color(colors[row % colors.size()]));
    }
    steps_until_.push_back(colors_.size());
    before_ = std::move(now);
    frame_before_ = frame;
}

Json TrailPacker::pack(Blobs& blobs) const {
    if (ends_.empty()) return {};
    const Quantized ends(ends_);
    std::vector<std::array<Steps, 2>> steps(colors_.size());
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = {ends.steps[2 * i], ends.steps[2 * i + 1]};
    const auto color = [&](std::size_t step) { return colors_[step]; };
    return Json::object({{"ends", ends.data(blobs, steps)},
                         {"colors", add_colors(colors_.size(), color, blobs)},
                         {"stepsUntil", steps_until_}});
}

}  // namespace sim::render
