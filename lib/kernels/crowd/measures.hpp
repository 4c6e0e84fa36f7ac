// What is measured of a crowd.
#pragma once

#include "kernels/crowd/model.hpp"
#include "kernels/crowd/state.hpp"

namespace sim::crowd {

std::size_t count_of(const State& state, Status status);

/// The surface that somebody is on now, which may be part of the way through a stride.
std::uint32_t surface_of(const Model& model, const State& state, std::size_t index);

/// The speed is in m/s, and 0 for an empty floor.
double mean_speed(const State& state);

/// The deepest overlap of two people, in metres.
double max_overlap(const Model& model, const State& state);

struct MeasuredArea {
    std::span<const Vec2> corners;
    std::uint32_t level = 0;
};

struct AreaMeasure {
    double density = 0;                ///< people whose centre is inside, per m²
    std::optional<double> mean_speed;  ///< m/s; none if there is nobody
};

/// One for each area, in one pass over the people.
std::vector<AreaMeasure> measure_areas(const Model& model, const State& state,
                                       std::span<const MeasuredArea> areas);

/// How many people have stood in each square cell of a level, over a series of samples. Cells have their
/// edges at multiples of the size, and only those that were ever occupied are held.
class DensityMap {
public:
    struct Cell {
        using Scalar = double;
        double row = 0, column = 0;
        double total = 0, most = 0;  ///< people, summed over the samples, and in the fullest one
    };

    DensityMap(double cell_size, std::uint32_t level) : cell_size_(cell_size), level_(level) {}

    void add_sample(const Model& model, const State& state);

    /// They are in the order of their rows, and then of their columns.
    std::span<const Cell> cells() const { return cells_; }
    Vec2 center(const Cell& cell) const { return Vec2{cell.column + 0.5, cell.row + 0.5} * cell_size_; }
    /// People/m², as is the next.
    double mean_density(const Cell& cell) const {
        return cell.total / static_cast<double>(samples_) / square(cell_size_);
    }
    double max_density(const Cell& cell) const { return cell.most / square(cell_size_); }

    void list_fields(const StateVisitor& visit) {
        visit("map_cells", cells_);
        visit("map_samples", samples_);
    }

private:
    double cell_size_;
    std::uint32_t level_;
    std::vector<Cell> cells_;
    std::uint64_t samples_ = 0;
};

}  // namespace sim::crowd
