#include "kernels/waves/outline.hpp"

#include <algorithm>

#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"

namespace sim::waves {
namespace {

/// A sphere then has 180 triangles or more, and is true to a thirtieth of a cell.
constexpr double least_detail = 3, most_detail = 64;
/// Cuts of one curved shape by another take time with the square of this.
constexpr int combined_detail = 6;

/// Where a cell is sampled, in cells. It is a little off the centre, where the edges of shapes with round
/// sizes would lie.
constexpr Vec2 sampled{0.5 + 1.4142e-7, 0.5 + 2.7183e-7};

/// The whole numbers from `low` to `high` that lie below `count`.
std::pair<int, int> whole_range(double low, double high, int count) {
    return {static_cast<int>(clamp(std::ceil(low), 0.0, 1.0 * count)),
            static_cast<int>(clamp(floor(high), -1.0, count - 1.0))};
}

/// Counts in cells, and the y. Two triangles that share an edge get the same bits from it.
struct Slice {
    std::array<Vec2, 2> ends;  ///< the first is the least along the axis
};

/// Of a triangle that is given in cells, by the upright plane along `axis` at `across`.
std::optional<Slice> slice(const std::array<Vec2, 3>& flat, const Corners& triangle, int axis,
                           double across) {
    Slice found;
    int count = 0;
    for (int corner = 0; corner < 3; ++corner) {
        int from = corner, to = (corner + 1) % 3;
        if (flat[from][1 - axis] > flat[to][1 - axis]) std::swap(from, to);
        if (!(flat[from][1 - axis] <= across && across < flat[to][1 - axis])) continue;
        const double share = (across - flat[from][1 - axis]) / (flat[to][1 - axis] - flat[from][1 - axis]);
        found.ends[count++] =
            mix(Vec2{flat[from][axis], triangle[from].y}, Vec2{flat[to][axis], triangle[to].y}, share);
    }
    if (count < 2) return std::nullopt;
    if (found.ends[0].x > found.ends[1].x) std::swap(found.ends[0], found.ends[1]);
    return found;
}

/// Calls `use(line, slice)` for each line of centres along `axis`. Centres are at whole numbers in a slice.
template <class Use>
void for_each_slice(const Basin& basin, const Corners& triangle, int axis, const Use& use) {
    std::array<Vec2, 3> flat;
    for (int corner = 0; corner < 3; ++corner)
        flat[corner] = basin.in_cells(on_ground(triangle[corner])) - sampled;
    const auto [low, high] = std::minmax({flat[0][1 - axis], flat[1][1 - axis], flat[2][1 - axis]});
    const auto [first, last] = whole_range(low, high, basin.counts[1 - axis]);
    for (int line = first; line <= last; ++line) {
        if (const std::optional<Slice> found = slice(flat, triangle, axis, line)) use(line, *found);
    }
}

double y_along(const Slice& slice, double along) {
    const auto& [from, to] = slice.ends;
    return mix(from.y, to.y, (along - from.x) / (to.x - from.x));
}

/// Calls `use(position, part)` for the part in each strip of cells across `axis`.
template <class Use>
void for_each_strip(const Basin& basin, const Polygon& polygon, int axis, const Use& use) {
    const auto along = [&](const Vec3& point) {
        return (point[2 * axis] - basin.origin[axis]) / basin.cell_size;
    };
    double low = infinity, high = -infinity;
    for (int corner = 0; corner < polygon.count; ++corner) {
        low = min(low, along(polygon.corners[corner]));
        high = max(high, along(polygon.corners[corner]));
    }
    const auto [first, last] = whole_range(floor(low), floor(high), basin.counts[axis]);
    for (int strip = first; strip <= last; ++strip) {
        Polygon part = polygon;
        if (low < strip) part = part.where_negative([&](const Vec3& point) { return strip - along(point); });
        if (high > strip + 1)
            part = part.where_negative([&](const Vec3& point) { return along(point) - (strip + 1); });
        if (part.count >= 3) use(strip, part);
    }
}

bool has_mesh(const Shape& shape) {
    return std::holds_alternative<MeshShape>(shape.form) || std::holds_alternative<Grid>(shape.form);
}

}  // namespace

double Outline::volume() const {
    double sum = 0;
    for (std::size_t triangle = 0; triangle < closed_count; ++triangle)
        sum += dot(area_vector(corners(triangle)), corners(triangle)[0] - vertices[0]) / 3;
    return sum;
}

double Outline::area() const {
    double sum = 0;
    for (std::size_t triangle = 0; triangle < closed_count; ++triangle)
        sum += length(area_vector(corners(triangle)));
    return sum;
}

Outline outline_of(const Shape& shape, const Bounds& region, double cell_size) {
    const Bounds bounds = bounds_of(shape);
    std::vector<std::string> notices;  // whoever uses the shape as a solid gets the same ones
    if (has_mesh(shape)) {
        RepairedMesh mesh = repair(tessellate(shape), OpenMesh::shell, name_of(shape), notices);
        return {std::move(mesh.vertices), std::move(mesh.triangles), mesh.closed_count};
    }
    Mesh mesh;
    if (!bounds.is_finite()) {
        const Shape cut_off{Intersection{{shape, {Box{region.size()}, {region.center(), {}}}}}};
        mesh = csg_mesh(cut_off, combined_detail, OpenMesh::capped, notices);
    } else if (!parts_of(shape).empty()) {
        mesh = csg_mesh(shape, combined_detail, OpenMesh::capped, notices);
    } else {
        const double cells = length(bounds.size()) / cell_size;
        mesh = tessellate(shape, static_cast<int>(clamp(1.5 * sqrt(cells), least_detail, most_detail)));
    }
    const std::size_t count = mesh.triangles.size();
    return {std::move(mesh.vertices), std::move(mesh.triangles), count};
}

Outline outline_of_mesh(const Collider& collider) {
    const MeshSurface& surface = *collider.solid->surface();
    Outline outline{{surface.vertices().begin(), surface.vertices().end()},
                    {surface.triangles().begin(), surface.triangles().end()},
                    surface.closed_count()};
    for (std::uint32_t index = 0; collider.deformation && index < outline.vertices.size(); ++index)
        outline.vertices[index] = collider.deformation->vertex(index, collider.elapsed);
    move(outline, collider.pose);
    return outline;
}

void move(Outline& outline, const Pose& pose) {
    for (Vec3& vertex : outline.vertices) vertex = pose.to_world(vertex);
}

void for_each_column(const Basin& basin, const Corners& triangle,
                     FunctionRef<void(std::uint32_t, double)> use) {
    for_each_slice(basin, triangle, 0, [&](int row, const Slice& found) {
        const auto [first, last] = whole_range(found.ends[0].x, found.ends[1].x, basin.counts[0]);
        for (int column = first; column <= last && column < found.ends[1].x; ++column)
            use(static_cast<std::uint32_t>(basin.index({column, row})), y_along(found, column));
    });
}

void for_each_part(const Basin& basin, const Corners& triangle,
                   FunctionRef<void(std::uint32_t, const Corners&)> use) {
    for_each_strip(basin, Polygon(triangle), 1, [&](int row, const Polygon& strip) {
        for_each_strip(basin, strip, 0, [&](int column, const Polygon& part) {
            const auto cell = static_cast<std::uint32_t>(basin.index({column, row}));
            part.for_each_triangle([&](const Corners& corners) { use(cell, corners); });
        });
    });
}

void for_each_cut(const Basin& basin, const Corners& triangle, FunctionRef<void(const Cut&)> use) {
    for (int axis = 0; axis < 2; ++axis) {
        for_each_slice(basin, triangle, axis, [&](int line, const Slice& found) {
            const Vec2 from = found.ends[0], to = found.ends[1];
            if (from.y == to.y) return;
            const auto point = [&](const Vec2& end) {
                Vec2 cells{1.0 * line, 1.0 * line};
                cells[axis] = end.x;
                const Vec2 place = basin.origin + (cells + sampled) * basin.cell_size;
                return Vec3{place.x, end.y, place.y};
            };
            const auto [first, last] =
                whole_range(floor(2 * from.x), floor(2 * to.x), 2 * basin.counts[axis] - 2);
            for (int half = first; half <= last; ++half) {
                const double begin = half / 2.0, end = begin + 0.5;
                Vec3 low = point(from.x < begin ? Vec2{begin, y_along(found, begin)} : from);
                Vec3 high = point(to.x > end ? Vec2{end, y_along(found, end)} : to);
                if (low.y > high.y) std::swap(low, high);
                Place place{line, line};
                place[axis] = half / 2;
                use({static_cast<std::uint32_t>(basin.index(place)), axis, half % 2 == 1, low, high});
            }
        });
    }
}

}  // namespace sim::waves
