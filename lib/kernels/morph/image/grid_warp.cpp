#include "kernels/morph/image/grid_warp.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/math/cubics.hpp"

namespace sim::morph {
namespace {

constexpr double fine_edge = 6;               ///< pixels; over so short a way the surface is as good as flat
constexpr std::size_t most_fine_edges = 600;  ///< along one side of the grid

/// Catmull and Rom's, but no steeper than twice the shorter of the two edges at the point. Otherwise the
/// curve would double back where a narrow cell lies beside a wide one (Fritsch and Carlson 1980).
Vec2 tangent_at(std::span<const Vec2> points, std::size_t i) {
    if (i == 0) return points[1] - points[0];
    if (i + 1 == points.size()) return points[i] - points[i - 1];
    const Vec2 central = (points[i + 1] - points[i - 1]) / 2;
    const double steepest = 2 * min(distance(points[i], points[i - 1]), distance(points[i], points[i + 1]));
    return length(central) > steepest ? normalized(central) * steepest : central;
}

/// Cuts each edge of each row into `parts`, and returns the rows as columns.
ControlGrid refined_and_transposed(const ControlGrid& grid, std::size_t parts,
                                   GridInterpolation interpolation) {
    ControlGrid result((grid.front().size() - 1) * parts + 1);
    for (const std::vector<Vec2>& row : grid) {
        for (std::size_t i = 0; i + 1 < row.size(); ++i) {
            const Vec2 edge = row[i + 1] - row[i];
            const bool bends = interpolation == GridInterpolation::spline;
            const Vec2 leaving = bends ? tangent_at(row, i) - edge : Vec2{};
            const Vec2 arriving = bends ? tangent_at(row, i + 1) - edge : Vec2{};
            for (std::size_t part = 0; part < parts; ++part) {
                const double t = double(part) / double(parts);
                result[i * parts + part].push_back(row[i] + edge * t + hermite_bulge(leaving, arriving, t));
            }
        }
        result.back().push_back(row.back());
    }
    return result;
}

std::size_t parts_of_a_cell(const GridSettings& settings) {
    double longest = 0;
    for (const ControlGrid* grid : {&settings.from, &settings.to}) {
        for (std::size_t j = 1; j < grid->size(); ++j) {
            const std::vector<Vec2>&above = (*grid)[j - 1], &row = (*grid)[j];
            for (std::size_t i = 1; i < row.size(); ++i)
                longest = max(longest, max(distance(row[i], row[i - 1]), distance(row[i], above[i])));
        }
    }
    const std::size_t cells = max(settings.from.size(), settings.from.front().size()) - 1;
    return min(std::size_t(longest / fine_edge), most_fine_edges / cells) + 1;
}

/// Calls `draw(row, begin, end)` for the pixels whose middles are in the triangle or on its border, so that
/// rounding leaves no gap.
template <class Draw>
void for_each_span(const Vec2& a, const Vec2& b, const Vec2& c, const WarpBand& band, const Draw& draw) {
    constexpr double overlap = 1e-6;  // pixels
    if (abs(cross(b - a, c - a)) < 1e-9) return;
    const auto first_at = [](double place, int count) {
        return int(clamp(std::ceil(place - 0.5), 0.0, 1.0 * count));
    };
    const double top = min(a.y, min(b.y, c.y)) - band.first_row;
    const double bottom = max(a.y, max(b.y, c.y)) - band.first_row;
    for (int row = first_at(top - overlap, band.rows); row < first_at(bottom + overlap, band.rows); ++row) {
        const double y = band.first_row + row + 0.5;
        double left = infinity, right = -infinity;
        for (const auto& [from, to] : {std::pair(a, b), {b, c}, {c, a}}) {
            if (from.y == to.y || y < min(from.y, to.y) - overlap || y > max(from.y, to.y) + overlap)
                continue;
            const double x = mix(from.x, to.x, clamp((y - from.y) / (to.y - from.y), 0.0, 1.0));
            left = min(left, x);
            right = max(right, x);
        }
        const int begin = first_at(left - overlap, band.stride), end = first_at(right + overlap, band.stride);
        if (begin < end) draw(row, begin, end);
    }
}

void draw_triangle(const GridWarp::Vertex& a, const GridWarp::Vertex& b, const GridWarp::Vertex& c,
                   WarpBand& band) {
    const Vec2 ab = b.place - a.place, ac = c.place - a.place;
    const double area = cross(ab, ac);
    for_each_span(a.place, b.place, c.place, band, [&](int row, int begin, int end) {
        const Vec2 start = Vec2{begin + 0.5, band.first_row + row + 0.5} - a.place;
        for (int k = 0; k < 4; ++k) {
            const double to_b = (b.offsets[k] - a.offsets[k]) / area,
                         to_c = (c.offsets[k] - a.offsets[k]) / area;
            const double first = a.offsets[k] + to_b * cross(start, ac) + to_c * cross(ab, start);
            const double slope = to_b * ac.y - to_c * ab.y;
            float* line = band.line(row, k);
            for (int x = begin; x < end; ++x) line[x] = float(first + slope * (x - begin));
        }
    });
}

/// What lies behind the border's edge from `a` to `b`, as seen from `middle`. A pixel gets the offsets of the
/// point where its ray crosses the edge. They are not linear in the place, so triangles would draw them in
/// steps.
void draw_behind(const GridWarp::Vertex& a, const GridWarp::Vertex& b, const Vec2& middle, WarpBand& band) {
    constexpr double beyond_any_picture = 10.0 * limits::farthest_pixel;
    const Vec2 to_a = a.place - middle, to_b = b.place - middle;
    const auto draw = [&](int row, int begin, int end) {
        for (int x = begin; x < end; ++x) {
            const Vec2 ray = Vec2{x + 0.5, band.first_row + row + 0.5} - middle;
            const double past_a = abs(cross(to_a, ray)), whole = past_a + abs(cross(ray, to_b));
            const double share = whole > 0 ? past_a / whole : 0;
            for (int k = 0; k < 4; ++k) band.line(row, k)[x] = float(mix(a.offsets[k], b.offsets[k], share));
        }
    };
    const Vec2 far_a = a.place + normalized(to_a) * beyond_any_picture,
               far_b = b.place + normalized(to_b) * beyond_any_picture;
    for_each_span(a.place, far_a, far_b, band, draw);
    for_each_span(a.place, far_b, b.place, band, draw);
}

/// The corners of a cell, in order around it.
using Quadrangle = std::array<Vec2, 4>;

Quadrangle cell_of(const ControlGrid& grid, std::size_t j, std::size_t i) {
    return {grid[j][i], grid[j][i + 1], grid[j + 1][i + 1], grid[j + 1][i]};
}

/// The mixed area of a cell with itself is twice its signed area.
double mixed_area(const Quadrangle& a, const Quadrangle& b) {
    return (cross(a[2] - a[0], b[3] - b[1]) + cross(b[2] - b[0], a[3] - a[1])) / 2;
}

/// One corner may point inwards; with two, the sides cross.
bool is_folded(const Quadrangle& cell, double winding) {
    int inward = 0;
    for (int k = 0; k < 4; ++k) {
        if (winding * cross(cell[(k + 1) % 4] - cell[k], cell[(k + 3) % 4] - cell[k]) < 0) ++inward;
    }
    return inward > 1 || winding * mixed_area(cell, cell) <= 0;
}

/// The area is quadratic in the blend, and this asks whether it has a root between 0 and 1.
bool collapses_on_the_way(const Quadrangle& from, const Quadrangle& to) {
    const double first = mixed_area(from, from), last = mixed_area(to, to), mixed = mixed_area(from, to);
    return first * last <= 0 || (first * mixed < 0 && square(mixed) >= (1 - 1e-9) * first * last);
}

/// Throws at the first cell for which `is_wrong(row, column)` holds.
template <class Predicate>
void refuse_cells(const ControlGrid& grid, const std::string& key, const char* cause,
                  const Predicate& is_wrong) {
    for (std::size_t j = 0; j + 1 < grid.size(); ++j) {
        for (std::size_t i = 0; i + 1 < grid[j].size(); ++i) {
            if (is_wrong(j, i))
                throw InvalidSetting(key + "." + std::to_string(j) + "." + std::to_string(i), cause);
        }
    }
}

void check_grid(const ControlGrid& grid, const ControlGrid& model, const std::string& key) {
    if (grid.size() != model.size())
        throw InvalidSetting(key, "needs " + std::to_string(model.size()) + " rows, as `from` has");
    for (std::size_t j = 0; j < grid.size(); ++j) {
        if (grid[j].size() == model.front().size()) continue;
        throw InvalidSetting(key + "." + std::to_string(j), "needs " + std::to_string(model.front().size()) +
                                                                " points, as the first row of `from` has");
    }
    const double winding = mixed_area(cell_of(grid, 0, 0), cell_of(grid, 0, 0));
    refuse_cells(grid, key, "the grid folds over in the cell that starts at this point",
                 [&](std::size_t j, std::size_t i) { return is_folded(cell_of(grid, j, i), winding); });
}

}  // namespace

void check(const GridSettings& settings) {
    check_grid(settings.from, settings.from, "method.from");
    check_grid(settings.to, settings.from, "method.to");
    refuse_cells(settings.to, "method.to",
                 "the cell that starts at this point would collapse on the way from `from`; list the rows "
                 "and the points of both grids in the same order",
                 [&](std::size_t j, std::size_t i) {
                     return collapses_on_the_way(cell_of(settings.from, j, i), cell_of(settings.to, j, i));
                 });
}

GridWarp::GridWarp(const GridSettings& settings, double blend) {
    const std::size_t parts = parts_of_a_cell(settings);
    const auto refined = [&](const ControlGrid& grid) {
        return refined_and_transposed(refined_and_transposed(grid, parts, settings.interpolation), parts,
                                      settings.interpolation);
    };
    const ControlGrid from = refined(settings.from), to = refined(settings.to);
    const auto rows = std::uint32_t(from.size()), columns = std::uint32_t(from.front().size());
    for (std::uint32_t j = 0; j < rows; ++j) {
        for (std::uint32_t i = 0; i < columns; ++i) {
            const Vec2 place = mix(from[j][i], to[j][i], blend), back = from[j][i] - place,
                       on = to[j][i] - place;
            vertices_.push_back({place, {back.x, back.y, on.x, on.y}});
        }
    }
    trace_border(rows, columns);
    for (std::uint32_t j = 1; j < rows; ++j) {
        for (std::uint32_t here = j * columns + 1; here < (j + 1) * columns; ++here)
            add_cell({here - columns - 1, here - columns, here, here - 1});
    }
}

void GridWarp::add_cell(const std::array<std::uint32_t, 4>& corners) {
    const auto [top, bottom] =
        std::ranges::minmax(corners, {}, [&](std::uint32_t corner) { return vertices_[corner].place.y; });
    cells_.push_back({corners, float(vertices_[top].place.y), float(vertices_[bottom].place.y)});
}

void GridWarp::trace_border(std::uint32_t rows, std::uint32_t columns) {
    for (std::uint32_t i = 0; i + 1 < columns; ++i) border_.push_back(i);
    for (std::uint32_t j = 1; j < rows; ++j) border_.push_back(j * columns - 1);
    for (std::uint32_t i = 1; i < columns; ++i) border_.push_back(rows * columns - i);
    for (std::uint32_t j = rows - 1; j > 0; --j) border_.push_back(j * columns);
    for (const std::uint32_t vertex : border_) middle_ += vertices_[vertex].place / double(border_.size());
}

void GridWarp::fill(WarpBand& band) const {
    for (std::size_t k = 0; k < border_.size(); ++k)
        draw_behind(vertices_[border_[k]], vertices_[border_[(k + 1) % border_.size()]], middle_, band);
    for (const Cell& cell : cells_) {
        if (cell.bottom < float(band.first_row) || cell.top > float(band.first_row + band.rows)) continue;
        const auto& [a, b, c, d] = cell.corners;
        draw_triangle(vertices_[a], vertices_[b], vertices_[c], band);
        draw_triangle(vertices_[a], vertices_[c], vertices_[d], band);
    }
}

}  // namespace sim::morph
