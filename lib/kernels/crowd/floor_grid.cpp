#include "kernels/crowd/floor_grid.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/core/text.hpp"
#include "kernels/geometry/mesh/polygon.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::crowd {
namespace {

/// A person's density is spread this far, in metres: about to the next person in a loose crowd.
constexpr double density_spread = 0.75;
/// Metres left free around everything on the open plane.
constexpr double room_to_detour = 5;
/// Values in all the potentials, which are kept in the state: 400 MB.
constexpr double most_field_values = 1e8;

Bounds bounds_of_everything(const FloorPlan& plan, std::span<const Group> groups) {
    Bounds bounds;
    for (const Wall& wall : plan.walls()) bounds.add(wall.bounds());
    if (plan.is_enclosed()) return bounds;
    for (const Group& group : groups) {
        for (const Person& person : group.settings().people) bounds.add(on_floor(person.position));
        for (std::size_t destination = 0; destination < group.destination_count(); ++destination) {
            for (const Segment& gate : group.routes_to(destination).gates) bounds.add(gate.bounds());
        }
    }
    return bounds.is_empty() ? bounds_around({}, 0) : bounds.grown(room_to_detour);
}

}  // namespace

FloorGrid::FloorGrid(const Continuum& continuum, const FloorPlan& plan, std::span<const Group> groups)
    : cell_size_(continuum.cell_size) {
    if (continuum.max_density <= continuum.min_density) {
        throw InvalidSetting("solver.max_density", "must be above min_density");
    }
    if (continuum.length_weight + continuum.time_weight <= 0) {
        throw InvalidSetting("solver.time_weight", "length_weight and time_weight cannot both be 0");
    }
    for (const Group& group : groups)
        first_potentials_.push_back(potential_count() + group.destination_count());

    const double margin = max(std::ceil(density_spread / cell_size_), 2.0);
    const Bounds bounds = bounds_of_everything(plan, groups).grown(margin * cell_size_);
    const double columns = std::ceil(bounds.size().x / cell_size_),
                 rows = std::ceil(bounds.size().y / cell_size_);
    if (columns * rows * static_cast<double>(max<std::size_t>(potential_count(), 4)) > most_field_values) {
        throw InvalidSetting("solver.cell_size",
                             text_of(columns) + " by " + text_of(rows) + " cells for each of " +
                                 std::to_string(potential_count()) +
                                 " goals take too much memory; use larger cells, or let people share goals");
    }
    origin_ = {bounds.low.x + cell_size_ / 2, bounds.low.y + cell_size_ / 2};
    columns_ = static_cast<std::size_t>(columns);
    rows_ = static_cast<std::size_t>(rows);
    spread_cells_ = static_cast<std::size_t>(margin);

    discomfort_.assign(columns_ * rows_, 0);
    for (std::size_t i = 0; i < continuum.discomfort.size(); ++i) {
        const Polygon area = checked_polygon(continuum.discomfort[i].area,
                                             "solver.discomfort." + std::to_string(i) + ".points");
        Bounds around;
        for (const Vec2& corner : area) around.add(on_floor(corner));
        for_each_cell(around.grown(cell_size_), [&](std::size_t cell, const Vec2& middle) {
            if (contains(area, middle))
                discomfort_[cell] += static_cast<float>(continuum.discomfort[i].level);
        });
    }
    for (const Group& group : groups) openings_.push_back(find_openings(plan, group.largest_radius()));
}

std::vector<std::uint8_t> FloorGrid::find_openings(const FloorPlan& plan, double radius) const {
    std::vector<std::uint8_t> is_free(cell_count()), openings(cell_count());
    parallel_for(cell_count(), 1024, [&](std::size_t cell) {
        const std::size_t column = cell % columns_, row = cell / columns_;
        const std::size_t from_edge = min(min(column, columns_ - 1 - column), min(row, rows_ - 1 - row));
        is_free[cell] = from_edge >= spread_cells_ &&
                        plan.clearance(center(cell), radius) > grazing_share * radius &&
                        plan.is_walkable(center(cell));
    });
    parallel_for(cell_count(), 1024, [&](std::size_t cell) {
        for (std::size_t direction = 0; is_free[cell] && direction < compass.size(); ++direction) {
            const std::size_t other = beside(cell, direction);
            // Both cells test the same path, so that they agree.
            const Segment path{center(min(cell, other)), center(max(cell, other))};
            if (is_free[other] && plan.obstruction(path, radius) == nullptr)
                openings[cell] |= 1U << direction;
        }
    });
    return openings;
}

}  // namespace sim::crowd
