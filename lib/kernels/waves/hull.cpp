#include "kernels/waves/hull.hpp"

#include <algorithm>

#include "kernels/waves/sweep.hpp"

namespace sim::waves {
namespace {

/// In cells: a corner that is nearer than this to a face was made by the cut along it.
constexpr double on_face = 1e-7;

/// The mean of a linear function along a line, with what is under zero taken as zero.
double mean_above_zero(double from, double to) {
    const double low = min(from, to), high = max(from, to);
    return high <= 0 ? 0 : low >= 0 ? (low + high) / 2 : square(high) / (2 * (high - low));
}

/// What a hull has in the water of a cell.
struct Draught {
    double share = 0;                 ///< of the column from the ground to the level
    std::array<double, 2> section{};  ///< likewise in the face after the cell, by axis
    Vec3 moment;                      ///< of `area`
    double area = 0;                  ///< m² of its facets

    void add(const Facet& facet, const Moorings& moorings) {
        const Basin& basin = moorings.basin;
        const double level = moorings.level(facet.cell), ground = moorings.ground[facet.cell];
        const Plate plate = Plate::of(facet, basin);
        if (facet.is_sheet || plate.heights[0] >= level || level - ground <= basin.dry_depth) return;
        share += (plate.under(level).thickness - plate.under(ground).thickness) / (level - ground);

        const Vec2 end = basin.center(basin.place(facet.cell)) + Vec2{0.5, 0.5} * basin.cell_size;
        const double third = length(area_vector(facet.corners)) / 3;
        for (int corner = 0; corner < 3; ++corner) {
            const Vec3 &from = facet.corners[corner], &to = facet.corners[(corner + 1) % 3];
            const double height = basin.height(from), next = basin.height(to);
            area += third;
            moment += (from + Vec3{0, clamp(height, ground, level) - height, 0}) * third;
            for (int axis = 0; axis < 2; ++axis) {
                if (end[axis] - min(from[2 * axis], to[2 * axis]) > on_face * basin.cell_size) continue;
                section[axis] += (axis == 0 ? to.z - from.z : from.x - to.x) /
                                 (basin.cell_size * (level - ground)) *
                                 (mean_above_zero(level - height, level - next) -
                                  mean_above_zero(ground - height, ground - next));
            }
        }
    }
};

/// Over the cells around a hull.
class Draughts {
public:
    Draughts(const Hull& hull, const Moorings& moorings) : basin_(moorings.basin), low_(basin_.counts) {
        for (const Facet& facet : hull.facets) {
            const Place place = basin_.place(facet.cell);
            for (int axis = 0; axis < 2; ++axis) {
                low_[axis] = min(low_[axis], max(place[axis] - 2, 0));
                high_[axis] = max(high_[axis], min(place[axis] + 2, basin_.counts[axis] - 1));
            }
        }
        cells_.resize(index(high_) + 1);
        for (const Facet& facet : hull.facets) cells_[index(basin_.place(facet.cell))].add(facet, moorings);
    }

    const Place& low() const { return low_; }
    const Place& high() const { return high_; }
    /// Some cells along an axis from a place, or the last that there is.
    const Draught& at(Place place, int axis, int shift) const {
        place[axis] = clamp(place[axis] + shift, low_[axis], high_[axis]);
        return cells_[index(place)];
    }

private:
    std::size_t index(const Place& place) const {
        return static_cast<std::size_t>(place[1] - low_[1]) * (high_[0] - low_[0] + 1) + place[0] - low_[0];
    }

    const Basin& basin_;
    Place low_, high_{};
    std::vector<Draught> cells_;
};

// It works with shares of the cells' columns, since the level in a hull may be far from that beside it. A
// hull feels the mean of two cells' shares, which sums to its volume, and more only as it shuts the face.
std::optional<Fringe> fringe_after(const Place& place, int axis, const Draughts& draughts,
                                   const Moorings& moorings) {
    const Draught &before = draughts.at(place, axis, 0), &after = draughts.at(place, axis, 1);
    const bool is_more_before = before.share >= after.share;
    const Draught& more = is_more_before ? before : after;
    if (!(more.share > 0)) return std::nullopt;
    const double step = after.share - before.share;
    const double closed =
        max(before.share + limited_half_slope(before.share - draughts.at(place, axis, -1).share, step),
            after.share - limited_half_slope(step, draughts.at(place, axis, 2).share - after.share));
    const double felt = mix(before.share + step / 2, closed, min(closed, 1.0));
    if (abs(felt - before.section[axis]) + abs(closed - felt) < on_face * more.share) return std::nullopt;

    const Basin& basin = moorings.basin;
    const std::size_t cell = basin.index(place), next = cell + (axis == 0 ? 1 : basin.stride);
    const double foot = max(moorings.ground[cell], moorings.ground[next]);
    const double open = moorings.level(is_more_before ? next : cell) - foot;
    const double shut = moorings.level(is_more_before ? cell : next) - foot;
    if (open <= 0 || shut <= 0) return std::nullopt;
    return Fringe{static_cast<std::uint32_t>(cell),
                  axis,
                  more.moment / more.area,
                  (felt - before.section[axis]) * open * basin.cell_size,
                  (closed - felt) * open * basin.cell_size,
                  min((open + shut) / (2 * open), 1.0)};
}

}  // namespace

Plate Plate::of(const Facet& facet, const Basin& basin) {
    const auto& [a, b, c] = facet.corners;
    const double first = basin.height(a), second = basin.height(b), third = basin.height(c);
    const double low = min(first, second), high = max(first, second);
    return {facet.is_sheet ? 0 : -area_vector(facet.corners).y / basin.cell_area(),
            {min(low, third), clamp(third, low, high), max(high, third)}};
}

// The mean over a triangle of (level − height), where that is positive, is a cubic spline.
Displacement Plate::under(double level) const {
    const auto [low, middle, high] = heights;
    if (level <= low) return {};
    const double whole = level - (low + middle + high) / 3;
    if (level >= high) return {share * whole, share};
    if (level <= middle) {
        const double wet = square(level - low) / ((middle - low) * (high - low));
        return {share * wet * (level - low) / 3, share * wet};
    }
    const double dry = square(high - level) / ((high - middle) * (high - low));
    return {share * (whole + dry * (high - level) / 3), share * (1 - dry)};
}

void add_fringes(const Moorings& moorings, Hull& hull) {
    if (hull.facets.empty()) return;
    const Draughts draughts(hull, moorings);
    const auto has_sill = [&](const Fringe& fringe) {
        return std::ranges::binary_search(hull.sills, std::pair(fringe.cell, fringe.axis), {},
                                          [](const Sill& sill) { return std::pair(sill.cell, sill.axis); });
    };
    for (int row = draughts.low()[1]; row <= draughts.high()[1]; ++row) {
        for (Place place{draughts.low()[0], row}; place[0] <= draughts.high()[0]; ++place[0]) {
            for (int axis = 0; axis < 2; ++axis) {
                if (place[axis] == draughts.high()[axis]) continue;
                const std::optional<Fringe> fringe = fringe_after(place, axis, draughts, moorings);
                if (fringe && !has_sill(*fringe)) hull.fringes.push_back(*fringe);
            }
        }
    }
}

}  // namespace sim::waves
