#include "kernels/deform/bounded_squares.hpp"

#include <optional>

#include "kernels/core/errors.hpp"
#include "kernels/math/dense.hpp"
#include "kernels/math/number.hpp"

namespace sim::deform {
namespace {

struct BoundedProblem {
    std::span<const double> matrix, right;
    double low, high;
    std::vector<double> x;
    std::vector<bool> is_held;

    double downhill(std::size_t row) const {
        double sum = right[row];
        for (std::size_t column = 0; column < x.size(); ++column)
            sum -= matrix[row * x.size() + column] * x[column];
        return sum;
    }

    /// Toward the least over the entries that are free. False if one met a bound, where it is now held.
    bool advance() {
        std::vector<std::size_t> free;
        for (std::size_t index = 0; index < x.size(); ++index) {
            if (!is_held[index]) free.push_back(index);
        }
        std::vector<double> part, change;
        for (const std::size_t row : free) {
            change.push_back(downhill(row));
            for (const std::size_t column : free) part.push_back(matrix[row * x.size() + column]);
        }
        if (!free.empty() && !solve_positive_definite(part, change))
            throw Divergence("the targets are too alike for so small a `regularization`");
        double share = 1;
        std::optional<std::size_t> stopped;
        for (std::size_t k = 0; k < free.size(); ++k) {
            const double room = (change[k] > 0 ? high : low) - x[free[k]];
            if (abs(room) >= abs(change[k]) * share) continue;
            share = room / change[k];
            stopped = k;
        }
        for (std::size_t k = 0; k < free.size(); ++k)
            x[free[k]] = clamp(x[free[k]] + change[k] * share, low, high);
        if (!stopped) return true;
        x[free[*stopped]] = change[*stopped] > 0 ? high : low;
        is_held[free[*stopped]] = true;
        return false;
    }

    /// Frees the entry that pulls hardest away from its bound. False if none does.
    bool release() {
        std::optional<std::size_t> keenest;
        double hardest = 0;
        for (std::size_t index = 0; index < x.size(); ++index) {
            const double pull = !is_held[index] ? 0 : x[index] == low ? downhill(index) : -downhill(index);
            if (pull <= hardest) continue;
            hardest = pull;
            keenest = index;
        }
        if (keenest) is_held[*keenest] = false;
        return keenest.has_value();
    }
};

}  // namespace

std::vector<double> minimize_within(std::span<const double> matrix, std::span<const double> right, double low,
                                    double high) {
    BoundedProblem problem{matrix,
                           right,
                           low,
                           high,
                           std::vector<double>(right.size(), clamp(0.0, low, high)),
                           std::vector<bool>(right.size())};
    // Rounding can free and hold one entry for ever, at no gain.
    for (std::size_t round = 0; round < 10 * (right.size() + 1); ++round) {
        if (problem.advance() && !problem.release()) break;
    }
    return problem.x;
}

}  // namespace sim::deform
