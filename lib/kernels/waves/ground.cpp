#include "kernels/waves/ground.hpp"

#include <algorithm>
#include <tuple>

#include "kernels/geometry/shapes/extent.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::waves {
namespace {

/// In cells. A narrower gap under a collider is closed, so that one that is set on the bed holds water.
constexpr double widest_closed_gap = 1e-3;
/// In cells.
constexpr double bed_mesh_error = 0.02;

/// Where the line up through a cell's centre passes a surface.
struct Crossing {
    std::uint32_t cell = 0;
    int winding = 0;  ///< 1 into a solid, and −1 out of it
    double y = 0;
};

/// A range of y in which something stands between a cell and the next.
struct Barrier {
    std::uint32_t cell = 0;
    int axis = 0;
    double low = 0, high = 0;
    bool is_in_next = false;
};

/// The parts of a union are taken one by one: overlaps do no harm here, and a town has many houses.
void add_outlines(const Shape& shape, const Bounds& region, double cell_size,
                  std::vector<Outline>& outlines) {
    if (std::holds_alternative<Union>(shape.form)) {
        for (const Shape& part : parts_of(shape))
            add_outlines(placed(part, shape.pose), region, cell_size, outlines);
    } else if (bounds_of(shape).overlaps(region)) {
        outlines.push_back(outline_of(shape, region, cell_size));
    }
}

/// Works in y, and leans the result at the end.
class GroundMaker {
public:
    GroundMaker(const Basin& basin, const Heights& bed)
        : basin_(basin), bed_(bed), gap_(widest_closed_gap * basin.cell_size) {
        ground_.heights.resize(basin.size());
        for_each_cell([&](double& height, const Vec2& center) { height = basin.sample(bed, center); });
    }

    Ground make(std::span<const Outline> outlines) && {
        raise_columns(outlines);
        raise_sills(outlines);
        const auto lean_of = [&](std::uint32_t cell) {
            return basin_.lean(basin_.center(basin_.place(cell)));
        };
        for_each_cell([&](double& height, const Vec2& center) { height += basin_.lean(center); });
        for (Sill& sill : ground_.sills)
            sill.top += lean_of(sill.cell) + basin_.slope[sill.axis] * basin_.cell_size / 2;
        for (Slab& slab : ground_.slabs)
            slab = {slab.cell, slab.low + lean_of(slab.cell), slab.high + lean_of(slab.cell)};
        return std::move(ground_);
    }

private:
    template <class Use>
    void for_each_cell(const Use& use) {
        parallel_for(basin_.counts[1], 64, [&](std::size_t row) {
            for (Place place{0, static_cast<int>(row)}; place[0] < basin_.counts[0]; ++place[0])
                use(ground_.heights[basin_.index(place)], basin_.center(place));
        });
    }

    void raise_columns(std::span<const Outline> outlines) {
        std::vector<Crossing> crossings;
        for (const Outline& outline : outlines) {
            for (std::size_t triangle = 0; triangle < outline.triangles.size(); ++triangle) {
                const Corners corners = outline.corners(triangle);
                const int winding = area_vector(corners).y < 0 ? 1 : -1;
                for_each_column(basin_, corners, [&](std::uint32_t cell, double y) {
                    if (y <= ground_.heights[cell]) return;
                    if (outline.is_sheet(triangle)) {
                        ground_.heights[cell] = y;
                    } else {
                        crossings.push_back({cell, winding, y});
                    }
                });
            }
        }
        std::ranges::sort(crossings, {},
                          [](const Crossing& c) { return std::tuple(c.cell, c.y, -c.winding); });
        for (auto first = crossings.begin(); first != crossings.end();) {
            const auto end = std::find_if(first, crossings.end(),
                                          [&](const Crossing& other) { return other.cell != first->cell; });
            stack({first, end});
            first = end;
        }
    }

    /// Those under the bed were left out, so the count starts from the open air above.
    void stack(std::span<const Crossing> column) {
        const std::uint32_t cell = column.front().cell;
        double& height = ground_.heights[cell];
        int inside = 0;
        for (const Crossing& crossing : column) inside -= crossing.winding;
        double low = -infinity;
        for (const Crossing& crossing : column) {
            inside += crossing.winding;
            if (crossing.winding > 0 && inside == 1) low = crossing.y;
            if (crossing.winding > 0 || inside != 0) continue;
            if (low <= height + gap_) {
                height = max(height, crossing.y);
            } else {
                ground_.slabs.push_back({cell, low, crossing.y});
            }
        }
    }

    std::uint32_t next_of(const Barrier& barrier) const {
        return barrier.cell + static_cast<std::uint32_t>(barrier.axis == 0 ? 1 : basin_.stride);
    }
    double foot_of(const Barrier& barrier) const {
        return max(ground_.heights[barrier.cell], ground_.heights[next_of(barrier)]);
    }

    /// Those that overlap are joined.
    std::vector<Barrier> find_barriers(std::span<const Outline> outlines) const {
        std::vector<Barrier> pieces, joined;
        for (const Outline& outline : outlines) {
            for (std::size_t triangle = 0; triangle < outline.triangles.size(); ++triangle) {
                for_each_cut(basin_, outline.corners(triangle), [&](const Cut& cut) {
                    Barrier piece{cut.cell, cut.axis, cut.low.y, cut.high.y, cut.is_in_next};
                    if (piece.high <= foot_of(piece) + gap_) return;
                    // On a ridge between two centres, a wall stands higher than either.
                    if (piece.low <= basin_.sample(bed_, on_ground(cut.low)) + gap_) piece.low = -infinity;
                    pieces.push_back(piece);
                });
            }
        }
        std::ranges::sort(pieces, {}, [](const Barrier& piece) {
            return std::tuple(piece.cell, piece.axis, piece.low, piece.high, piece.is_in_next);
        });
        for (const Barrier& piece : pieces) {
            Barrier* const last = joined.empty() ? nullptr : &joined.back();
            if (last != nullptr && last->cell == piece.cell && last->axis == piece.axis &&
                piece.low <= last->high + gap_) {
                last->high = max(last->high, piece.high);
            } else {
                joined.push_back(piece);
            }
        }
        return joined;
    }

    bool has_slab(std::uint32_t cell, const Barrier& barrier) const {
        auto slab = std::ranges::lower_bound(ground_.slabs, cell, {}, &Slab::cell);
        for (; slab != ground_.slabs.end() && slab->cell == cell; ++slab) {
            if (slab->low <= barrier.high + gap_ && barrier.low <= slab->high + gap_) return true;
        }
        return false;
    }

    /// A thin wall that hangs over the ground is thickened to a cell, so that water is pressed under it.
    void raise_sills(std::span<const Outline> outlines) {
        std::vector<Slab> hanging;
        for (const Barrier& barrier : find_barriers(outlines)) {
            const bool is_of_slab = has_slab(barrier.cell, barrier) || has_slab(next_of(barrier), barrier);
            if (barrier.low <= foot_of(barrier) + gap_) {
                ground_.sills.push_back({barrier.cell, barrier.axis, barrier.high});
            } else if (!is_of_slab) {
                hanging.push_back(
                    {barrier.is_in_next ? next_of(barrier) : barrier.cell, barrier.low, barrier.high});
            }
        }
        hanging.insert(hanging.end(), ground_.slabs.begin(), ground_.slabs.end());
        std::ranges::sort(hanging, {},
                          [](const Slab& slab) { return std::tuple(slab.cell, slab.low, slab.high); });
        ground_.slabs.clear();
        for (const Slab& slab : hanging) {
            Slab* const last = ground_.slabs.empty() ? nullptr : &ground_.slabs.back();
            if (last != nullptr && last->cell == slab.cell && slab.low <= last->high) {
                last->high = max(last->high, slab.high);
            } else {
                ground_.slabs.push_back(slab);
            }
        }
    }

    const Basin& basin_;
    const Heights& bed_;
    double gap_;
    Ground ground_;
};

}  // namespace

Mesh mesh_of_bed(const Basin& basin, const Heights& bed) {
    const std::size_t columns = bed.resolution[0];
    double twist = 0;  // two triangles miss a bilinear patch by a quarter of this
    for (std::size_t node = columns; node < bed.heights.size(); ++node) {
        const auto step = [&](std::size_t to) { return bed.heights[to] - bed.heights[to - 1]; };
        if (node % columns > 0) twist = max(twist, abs(step(node) - step(node - columns)));
    }
    const double pieces = std::ceil(sqrt(twist / (4 * bed_mesh_error * basin.cell_size)));
    Grid grid{basin.domain_size};
    for (int axis = 0; axis < 2; ++axis) {
        const int patches = max(bed.resolution[axis] - 1, 1);
        grid.resolution[axis] =
            1 + patches * static_cast<int>(clamp(pieces, 1.0, std::ceil(1.0 * basin.counts[axis] / patches)));
    }
    const Vec2 middle = basin.origin + basin.domain_size / 2.0;
    Mesh mesh = tessellate({grid, {{middle.x, 0, middle.y}, {}}});
    for (Vec3& vertex : mesh.vertices) vertex.y = basin.sample(bed, on_ground(vertex));
    return mesh;
}

Ground make_ground(const Basin& basin, const Heights& bed, std::span<const Collider> colliders,
                   const Bounds& region) {
    std::vector<Outline> outlines;
    for (const Collider& collider : colliders) {
        if (collider.solid->surface() != nullptr) {
            outlines.push_back(outline_of_mesh(collider));
        } else {
            add_outlines(placed(collider.solid->shape(), collider.pose), region, basin.cell_size, outlines);
        }
    }
    return GroundMaker(basin, bed).make(outlines);
}

}  // namespace sim::waves
