#include "kernels/coupling/elastic/preconditioner.hpp"

#include "kernels/coupling/elastic/elastic.hpp"
#include "kernels/math/dense.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/sparse/multigrid.hpp"

namespace sim::coupling {
namespace {

/// A new preconditioner costs about as much as so many solves.
constexpr double solves_in_a_factor = 30;
/// One serves for substeps up to twice and down to half as long as its own, but no further.
constexpr double widest_weight_ratio = 5;
constexpr std::size_t turn_grain = 4096;

Mat3 best_turn(std::span<const Vec3> from, std::span<const Vec3> to, std::span<const double> mass) {
    Vec3 from_sum, to_sum;
    Mat3 products;
    double total = 0;
    for (std::size_t node = 0; node < mass.size(); ++node) {
        const Vec3 before = (from[node] - from[0]) * mass[node], after = to[node] - to[0];
        total += mass[node];
        from_sum += before;
        to_sum += after * mass[node];
        products += outer(after, before);
    }
    return polar_rotation(products - outer(to_sum, from_sum) * (1 / total));
}

}  // namespace

void Preconditioner::prepare(Elastic& solid, std::span<const Vec3> position, double weight) {
    if (age_.wasted_solves > solves_in_a_factor ||
        max(weight, age_.weight) > widest_weight_ratio * min(weight, age_.weight)) {
        made_at_.assign(position.begin(), position.end());
        age_ = {weight};
        is_made_ = false;
    }
    turn_ = best_turn(made_at_, position, solid.nodes().mass);
}

bool Preconditioner::make(Elastic& solid) {
    const Elastic::Nodes& nodes = solid.nodes();
    if (!solver_) {
        matrix_ = solid.make_matrix();
        places_ = solid.grid_places();
        solver_ = sparse::make_multigrid(matrix_, places_, nodes.is_led);
        turned_.resize(places_.size());
    }
    parallel_for(matrix_.size(), turn_grain / 8,
                 [&](std::size_t row) { matrix_.reset_row(row, nodes.mass[row]); });
    solid.add_stiffness(made_at_, age_.weight, matrix_);
    for (std::size_t row = 0; row < matrix_.size(); ++row) {
        if (nodes.is_led[row] == 0) continue;
        for (const std::uint32_t other : matrix_.columns(row)) matrix_.at(other, row) = {};
        matrix_.reset_row(row, nodes.mass[row]);
    }
    return solver_->prepare();
}

bool Preconditioner::solve(Elastic& solid, std::span<const Vec3> right, std::span<Vec3> solution) {
    is_made_ = is_made_ || make(solid);
    if (!is_made_) return false;
    parallel_for(right.size(), turn_grain, [&](std::size_t node) { turned_[node] = right[node] * turn_; });
    solver_->solve(turned_, solution);
    parallel_for(right.size(), turn_grain,
                 [&](std::size_t node) { solution[node] = turn_ * solution[node]; });
    return true;
}

void Preconditioner::count_solves(double count) {
    if (count == 0) return;
    age_.fewest_solves = age_.fewest_solves > 0 ? min(age_.fewest_solves, count) : count;
    age_.wasted_solves += count - age_.fewest_solves;
}

}  // namespace sim::coupling
