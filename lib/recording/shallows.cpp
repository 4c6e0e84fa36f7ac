#include "recording/shallows.hpp"

#include <algorithm>
#include <numeric>

namespace sim::recording {
namespace {

/// A share of a cell's size and of the greatest depth. Water that has run off a slope leaves a thinner film,
/// which would draw the surface up the shore.
constexpr double thinnest_water = 1e-3;
/// Such a share too. The front of a flood is thinner, so a dry cell beside deeper water is in a solid.
constexpr double shallowest_at_a_wall = 0.2;
/// In cells. Other programs would else draw the water of dry land through the bed.
constexpr double hiding_depth = 0.1;

}  // namespace

Shallows::Shallows(const Recording& recording, const RecordedObject& object, int frame,
                   const formats::Table& table)
    : cells(object.presentation.basin), water(world_vectors(table, "", false)), sources(water.size()) {
    const auto damaged = [&](const std::string& cause) {
        return InputError(recording.folder().frames_folder(object.name).string() + ": frame " +
                          std::to_string(frame) + ' ' + cause);
    };
    const formats::Table::Column* depths = find_column(table, "depth");
    if (depths == nullptr || water.size() != std::size_t{cells[0]} * cells[1])
        throw damaged("does not have a place and a depth for each cell");
    // A hull takes the place of some water, so the depth alone would raise the bed under it.
    const formats::Table::Column* beds = find_column(table, "bed");
    bed = water;
    for (std::size_t cell = 0; cell < bed.size(); ++cell) {
        bed[cell].y = beds != nullptr ? beds->values[cell] : water[cell].y - depths->values[cell];
        if (!is_in_range(bed[cell]) || !is_in_range(water[cell]))
            throw damaged("has a position out of range");
    }
    const double deepest = std::ranges::max(depths->values);
    if (bed.size() > 1) cell_size = max(abs(bed[1].x - bed[0].x), abs(bed[1].z - bed[0].z));

    std::vector<bool> wet(bed.size());
    for (std::size_t cell = 0; cell < wet.size(); ++cell)
        wet[cell] = depths->values[cell] > thinnest_water * min(cell_size, deepest);
    std::iota(sources.begin(), sources.end(), 0);
    // At frame 0 it may be a dam that is about to go.
    continue_into_banks(wet, frame > 0 ? shallowest_at_a_wall * min(cell_size, deepest) : infinity);
}

void Shallows::continue_into_banks(const std::vector<bool>& wet, double held_depth) {
    const auto [across, along] = cells;
    for (std::uint32_t cell = 0; cell < wet.size(); ++cell) {
        if (wet[cell]) continue;
        const std::uint32_t x = cell % across, z = cell / across;
        // Of several levels the lowest counts, so that a pool on a ledge does not lift the lake below it.
        double level = infinity;
        for (std::uint32_t near_z = max(z, 1U) - 1; near_z < min(z + 2, along); ++near_z) {
            for (std::uint32_t near_x = max(x, 1U) - 1; near_x < min(x + 2, across); ++near_x) {
                const std::uint32_t near = near_z * across + near_x;
                if (!wet[near] || water[near].y >= level) continue;
                level = water[near].y;
                sources[cell] = near;
            }
        }
        if (level == infinity) {
            water[cell].y = bed[cell].y - hiding_depth * cell_size;
            continue;
        }
        const bool is_held_back = level - max(bed[cell].y, bed[sources[cell]].y) > held_depth;
        water[cell].y = is_held_back ? level : min(level, bed[cell].y);
    }
}

double Shallows::mean_depth() const {
    double sum = 0, count = 0;
    for (std::size_t cell = 0; cell < bed.size(); ++cell) {
        if (!is_wet(cell)) continue;
        sum += water[cell].y - bed[cell].y;
        count += 1;
    }
    return sum / max(count, 1.0);
}

}  // namespace sim::recording
