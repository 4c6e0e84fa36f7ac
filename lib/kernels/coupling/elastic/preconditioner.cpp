#include "kernels/coupling/elastic/preconditioner.hpp"

#include "kernels/coupling/elastic/elastic.hpp"
#include "kernels/math/dense.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/sparse/multigrid.hpp"

namespace sim::coupling {
namespace {

/// A new preconditioner costs about one solve for so many nodes, but no more than so many in all.
constexpr double nodes_for_a_solve = 150, most_solves_in_a_factor = 60;
/// One serves down to the first share of its weight, below which it would hide errors, and up to the second.
constexpr double least_weight_share = 0.2, most_weight_share = 100;
constexpr std::size_t turn_grain = 4096;

}  // namespace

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

double tie_stiffness(double inverse_mass, double weight, double frequency) {
    constexpr double ratio =
        100;  // to the stiffness of a node; much more would slow the smoother of multigrid
    return ratio * (1 + weight * square(frequency) / 4) / inverse_mass;
}

void Preconditioner::prepare(std::span<const Vec3> position, double inertia, double weight) {
    scale_ = 1 / inertia;
    weight *= scale_;
    const double cost =
        min(static_cast<double>(position.size()) / nodes_for_a_solve, most_solves_in_a_factor);
    if (age_.wasted_solves > cost || weight < least_weight_share * age_.weight ||
        weight > most_weight_share * age_.weight) {
        made_at_.assign(position.begin(), position.end());
        age_ = {weight};
        is_made_ = false;
    }
}

void Preconditioner::turn_to(std::span<const Vec3> position, std::span<const double> mass) {
    turn_ = best_turn(made_at_, position, mass);
}

void Preconditioner::add_ties(Elastic& solid) {
    const Elastic::Nodes& nodes = solid.nodes();
    const double frequency = solid.highest_frequency(made_at_);
    for (const Tether& tether : solid.tethers()) {
        const std::span<const Term> terms = solid.embedding().terms_of(tether.point);
        double inverse_mass = 0;
        for (const auto& [node, weight] : terms)
            inverse_mass += nodes.is_led[node] != 0 ? 0 : square(weight) / nodes.mass[node];
        if (!tether.pulls_on_nothing() || inverse_mass == 0) continue;
        const Mat3 spring = Mat3::identity() * tie_stiffness(inverse_mass, age_.weight, frequency);
        for (const Term& row : terms) {
            for (const Term& column : terms)
                matrix_.at(row.node, column.node) += spring * (row.weight * column.weight);
        }
    }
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
    add_ties(solid);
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
    parallel_for(right.size(), turn_grain,
                 [&](std::size_t node) { turned_[node] = right[node] * turn_ * scale_; });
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
