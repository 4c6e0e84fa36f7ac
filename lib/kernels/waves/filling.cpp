#include "kernels/waves/filling.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/geometry/shapes/extent.hpp"

namespace sim::waves {
namespace {

/// A fill without end is cut off this many times the basin's reach above it, and has no top if it gets there.
constexpr double highest_fill = 30;

void for_each_column_of(const Outline& outline, const Basin& basin,
                        FunctionRef<void(std::uint32_t, double)> use) {
    for (std::size_t triangle = 0; triangle < outline.triangles.size(); ++triangle)
        for_each_column(basin, outline.corners(triangle), use);
}

void raise_to_top(const Shape& shape, const Basin& basin, const Bounds& region, const std::string& key,
                  std::span<double> levels) {
    const bool has_end = bounds_of(shape).is_finite();
    bool covers_a_cell = false;
    for_each_column_of(outline_of(shape, region, basin.cell_size), basin, [&](std::uint32_t cell, double y) {
        if (!has_end && y > region.high.y - basin.cell_size)
            throw InvalidSetting(key, "has no top to raise the level to");
        levels[cell] = max(levels[cell], y);
        covers_a_cell = true;
    });
    if (!covers_a_cell)
        throw InvalidSetting(key, "is outside the domain, or too small to cover the centre of a cell");
}

}  // namespace

Bounds reach_of(const Settings& settings, const Basin& basin, std::span<const double> levels) {
    auto [low, high] = std::ranges::minmax(settings.bed.heights);
    high = max(high, std::ranges::max(levels));
    if (settings.outside_level) {
        for (const auto& key : settings.outside_level->current().keys) high = max(high, key.value);
    }
    const Vec2 end = basin.origin + basin.extent();
    const double margin = length(basin.extent()) + (high - low), rim = basin.cell_size;
    return {{basin.origin.x - rim, low - margin, basin.origin.y - rim},
            {end.x + rim, high + margin, end.y + rim}};
}

std::vector<double> starting_levels(const Settings& settings, const Basin& basin) {
    std::vector<double> levels(basin.size());
    for (std::size_t cell = 0; cell < levels.size(); ++cell)
        levels[cell] = basin.sample(settings.level, basin.center(basin.place(cell)));
    Bounds region = reach_of(settings, basin, levels);
    region.high.y += highest_fill * region.size().y;
    for (std::size_t index = 0; index < settings.fill.size(); ++index)
        raise_to_top(settings.fill[index], basin, region, "fill." + std::to_string(index), levels);
    for (std::size_t cell = 0; cell < levels.size(); ++cell)
        levels[cell] += basin.lean(basin.center(basin.place(cell)));
    return levels;
}

Tap::Tap(const LiquidSource& source, const Basin& basin, const Bounds& region, std::string key)
    : source_(&source), basin_(&basin), key_(std::move(key)) {
    for_each_column_of(outline_of(source.shape, region, basin.cell_size), basin,
                       [&](std::uint32_t cell, double /*y*/) { cells_.push_back(cell); });
    std::ranges::sort(cells_);
    cells_.erase(std::unique(cells_.begin(), cells_.end()), cells_.end());
    if (!cells_.empty()) return;

    const Vec2 end = basin.origin + basin.extent();
    const Bounds within =
        bounds_of(source.shape)
            .shared_with({{basin.origin.x, -infinity, basin.origin.y}, {end.x, infinity, end.y}});
    if (within.is_empty() || !within.is_finite())
        throw InvalidSetting(key_ + ".shape", "is outside the domain");
    cells_.push_back(static_cast<std::uint32_t>(basin.index(basin.place_of(on_ground(within.center())))));
}

void Tap::keep_out_of(const Ground& ground, const Heights& bed) {
    const double top = bounds_of(source_->shape).high.y;
    std::erase_if(cells_, [&](std::uint32_t cell) {
        const Vec2 center = basin_->center(basin_->place(cell));
        return ground.heights[cell] - basin_->lean(center) >
               max(top, basin_->sample(bed, center)) + basin_->dry_depth;
    });
    if (cells_.empty()) throw InvalidSetting(key_ + ".shape", "is buried in a collider");
}

double Tap::rise(double start, double end) const {
    const double mean = mean_between(source_->rate, start, end);
    // A spline may swing below zero between keys that are not.
    return max(mean, 0.0) / (static_cast<double>(cells_.size()) * basin_->cell_area());
}

void Tap::pour(double depth, FunctionRef<bool(std::uint32_t)> is_covered, Water& water) const {
    const auto open = std::ssize(cells_) - std::ranges::count_if(cells_, is_covered);
    if (open > 0) depth *= static_cast<double>(cells_.size()) / static_cast<double>(open);
    for (const std::uint32_t cell : cells_) {
        if (open > 0 && is_covered(cell)) continue;
        water.depth[cell] += depth;
        if (water.depth[cell] <= basin_->dry_depth) continue;
        for (int axis = 0; axis < 2; ++axis) water.discharge[axis][cell] += depth * velocity()[axis];
    }
}

}  // namespace sim::waves
