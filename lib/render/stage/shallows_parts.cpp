#include "render/stage/shallows_parts.hpp"

#include <algorithm>

#include "recording/theme.hpp"
#include "render/stage/scenery.hpp"

namespace sim::render {
namespace {

/// Nodes at the centres of cells, and a ring of them on the sides of the domain.
class Lattice {
public:
    struct Node {
        std::uint32_t cell;
        Vec3 shift;  ///< from its centre
    };

    Lattice(const Shallows& shallows, std::uint32_t stride) {
        // A little outside, so that the ring covers a solid that ends where the domain does.
        const double reach = 0.52 * shallows.cell_size;
        const auto lines = [&](std::uint32_t cells) {
            std::vector<std::pair<std::uint32_t, double>> all{{0, -reach}};
            for (std::uint32_t cell = 0; cell < cells; cell += stride) all.emplace_back(cell, 0);
            all.emplace_back(cells - 1, reach);
            return all;
        };
        const auto xs = lines(shallows.cells[0]), zs = lines(shallows.cells[1]);
        across_ = std::uint32_t(xs.size());
        along_ = std::uint32_t(zs.size());
        for (const auto& [z, shift_z] : zs) {
            for (const auto& [x, shift_x] : xs)
                nodes.push_back({z * shallows.cells[0] + x, {shift_x, 0, shift_z}});
        }
    }

    /// They face up.
    std::vector<Triangle> triangles() const {
        std::vector<Triangle> all;
        for (std::uint32_t node = 0; node + across_ < nodes.size(); ++node) {
            if (node % across_ + 1 == across_) continue;
            all.push_back({node, node + across_, node + across_ + 1});
            all.push_back({node, node + across_ + 1, node + 1});
        }
        return all;
    }

    /// The edges of the ring, wound as the triangles are.
    std::vector<std::array<std::uint32_t, 2>> rim() const {
        std::vector<std::array<std::uint32_t, 2>> edges;
        const std::uint32_t last_row = (along_ - 1) * across_;
        for (std::uint32_t x = 0; x + 1 < across_; ++x)
            edges.insert(edges.end(), {{x + 1, x}, {last_row + x, last_row + x + 1}});
        for (std::uint32_t row = 0; row < last_row; row += across_)
            edges.insert(edges.end(), {{row, row + across_}, {row + 2 * across_ - 1, row + across_ - 1}});
        return edges;
    }

    std::vector<Node> nodes;

private:
    std::uint32_t across_ = 0, along_ = 0;
};

/// It is lifted, since a level bed may lie in a plane of the scene.
Vec3f staged(const Vec3& point, const Lattice::Node& node, const Framing& framing) {
    return framing.space().point(point + node.shift) + upward * map_height;
}

}  // namespace

Part land_part(const Shallows& shallows, const Framing& framing, std::uint32_t stride) {
    const Lattice lattice(shallows, stride);
    const auto [lowest, highest] = std::ranges::minmax(shallows.bed, {}, &Vec3::y);
    const double rise = max(highest.y - lowest.y, shallows.cell_size);
    const Color low = color_of(theme::land[0]), high = color_of(theme::land[1]);
    PartBuilder builder;
    std::vector<Color> colors;
    std::vector<Vec3f> tops;
    for (const Lattice::Node& node : lattice.nodes) {
        const Vec3& point = shallows.bed[node.cell];
        builder.add_vertex(tops.emplace_back(staged(point, node, framing)));
        colors.push_back(mix(low, high, float((point.y - lowest.y) / rise)));
    }
    for (const Triangle& triangle : lattice.triangles()) builder.add_triangle(triangle);
    // The slab stands on the ground, unless something has fallen far below it.
    constexpr float thickest_slab = 0.05F;
    const float base = max(framing.ground().height, framing.space().point(lowest).y - thickest_slab);
    const auto foot = [&](const Vec3f& top) { return Vec3f{top.x, min(top.y, base), top.z}; };
    for (const auto& [from, to] : lattice.rim()) {
        builder.add_quad({tops[to], tops[from], foot(tops[from]), foot(tops[to])});
        colors.insert(colors.end(), 4, color_of(theme::soil));
    }
    return builder.finish(Finish::smooth, std::move(colors));
}

Part water_part(const Shallows& shallows, std::span<const Color> colors, const Framing& framing,
                std::uint32_t stride) {
    const Lattice lattice(shallows, stride);
    PartBuilder builder;
    std::vector<Color> own_colors;
    const auto add_vertex = [&](const Lattice::Node& node, double y) {
        if (colors.size() > 1 || own_colors.empty())
            own_colors.push_back(colors[shallows.sources[node.cell] % colors.size()]);
        const Vec3& point = shallows.water[node.cell];
        return builder.add_vertex(staged({point.x, min(point.y, y), point.z}, node, framing));
    };
    std::vector<std::optional<std::uint32_t>> tops(lattice.nodes.size());
    const auto top = [&](std::uint32_t node) {
        std::optional<std::uint32_t>& vertex = tops[node];
        if (!vertex) vertex = add_vertex(lattice.nodes[node], infinity);
        return *vertex;
    };
    const auto foot = [&](std::uint32_t node) {
        return add_vertex(lattice.nodes[node], shallows.bed[lattice.nodes[node].cell].y);
    };
    const auto is_wet = [&](std::uint32_t node) { return shallows.is_wet(lattice.nodes[node].cell); };
    for (const auto& [a, b, c] : lattice.triangles()) {
        if (is_wet(a) || is_wet(b) || is_wet(c)) builder.add_triangle({top(a), top(b), top(c)});
    }
    for (const auto& [from, to] : lattice.rim()) {
        if (!is_wet(from) && !is_wet(to)) continue;
        const std::array corners{top(to), top(from), foot(from), foot(to)};
        builder.add_triangle({corners[0], corners[1], corners[2]});
        builder.add_triangle({corners[0], corners[2], corners[3]});
    }
    if (own_colors.empty()) own_colors.push_back(colors.front());
    return builder.finish(Finish::liquid, std::move(own_colors));
}

}  // namespace sim::render
