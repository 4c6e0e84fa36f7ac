#include "kernels/rods/stepping/equations.hpp"

#include <cassert>

namespace sim::rods {

template <std::size_t Size, class EntryAt>
void Equations::add_entries(std::uint32_t row, std::uint32_t column, const EntryAt& entry_at) {
    assert(row >= column);
    const std::size_t apart = 4 * std::size_t{row - column}, lanes = chain_.lanes();
    if (apart + Size > Chain::band_width) {
        assert(lanes == 1);
        pairs_.push_back({row, column});
        Block& block = blocks_.emplace_back();
        for (std::size_t i = 0; i < Size; ++i) {
            for (std::size_t j = 0; j < Size; ++j) block[i][j] = entry_at(i, j);
        }
        return;
    }
    double* rows = chain_.rows_of(row);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < Size; ++i) {
#pragma GCC unroll 4
        for (std::size_t j = 0; j < Size; ++j) {
            if (j <= apart + i) rows[(i * Chain::band_width + apart + i - j) * lanes] += entry_at(i, j);
        }
    }
}

void Equations::add_stiffness(std::uint32_t row, std::uint32_t column, const Mat3& block) {
    const Mat3 lower = row < column ? transpose(block) : block;
    add_entries<3>(max(row, column), min(row, column), [&](std::size_t i, std::size_t j) {
        return lower[static_cast<int>(i)][static_cast<int>(j)];
    });
}

void Equations::add_force(std::uint32_t block, const Vec3& force) {
    double* right = chain_.right_of(block);
    right[0] += force.x;
    right[chain_.lanes()] += force.y;
    right[2 * chain_.lanes()] += force.z;
}

void Equations::linearize() {
    chain_.linearize(outers_.size());
    pairs_.clear();
    blocks_.clear();
    std::uint32_t block = chain_.node_count();
    for (const Outer& outer : outers_) {
        const Mat3 weight = outer.mass * (1 / square(chain_.seconds()));
        add_stiffness(block, block, weight);
        add_force(block, weight * (outer.free - outer.shift));
        chain_.rows_of(block++)[3 * Chain::band_width] = 1;
    }
}

void Equations::add_spring(const Carried& point, const Vec3& force, const Mat3& stiffness) {
    for (std::size_t i = 0; i < point.terms.size(); ++i) {
        const auto [block, weight] = point.terms[i];
        add_force(block, force * weight);
        for (const Term& other : point.terms.first(i + 1))
            add_stiffness(block, other.node, stiffness * (weight * other.weight));
    }
    if (point.turn == no_index) return;
    const Mat3 lever = cross_matrix(point.arm), by_turn = stiffness * lever;
    add_force(point.turn, cross(force, point.arm));
    add_stiffness(point.turn, point.turn, transpose(lever) * by_turn);
    for (const auto& [block, weight] : point.terms) add_stiffness(block, point.turn, by_turn * weight);
}

void Equations::add_square(std::span<const Coefficient> row, double strain) {
    const auto part = [](const Coefficient& of, std::size_t index) {
        return index < 3 ? of.by.linear[static_cast<int>(index)] : of.by.angular;
    };
    for (const Coefficient& one : row) {
        for (std::size_t i = 0; i < 4; ++i)
            chain_.right_of(one.block)[i * chain_.lanes()] -= part(one, i) * strain;
        for (const Coefficient& other : row) {
            if (other.block > one.block) continue;
            add_entries<4>(one.block, other.block,
                           [&](std::size_t i, std::size_t j) { return part(one, i) * part(other, j); });
        }
    }
}

void Equations::gather_band() {
    for (std::uint32_t row = 0; row < chain_.block_count(); ++row) {
        const double* rows = chain_.rows_of(row);
        for (std::uint32_t apart = 0; apart <= min(row, 2U); ++apart) {
            Block block{};
            for (std::size_t i = 0; i < 4; ++i) {
                for (std::size_t j = 0; j < 4; ++j) {
                    const bool is_upper = apart == 0 && j > i;
                    const std::size_t back = is_upper ? j - i : 4 * std::size_t{apart} + i - j;
                    if (back < Chain::band_width)
                        block[i][j] = rows[(is_upper ? j : i) * Chain::band_width + back];
                }
            }
            if (block == Block{}) continue;
            pairs_.push_back({row, row - apart});
            blocks_.push_back(block);
        }
    }
}

void Equations::solve() {
    if (pairs_.empty()) return chain_.solve_band();
    gather_band();
    solver_.reset(chain_.block_count(), pairs_);
    for (std::size_t index = 0; index < pairs_.size(); ++index)
        solver_.add(pairs_[index][0], pairs_[index][1], blocks_[index]);
    solver_.solve({chain_.right<sparse::SmallBlockSolver::Vector>(), chain_.block_count()});
}

void Equations::take_step(double share) {
    chain_.take_step(share);
    std::uint32_t block = chain_.node_count();
    for (Outer& outer : outers_) outer.shift += step_of(block++) * share;
}

}  // namespace sim::rods
