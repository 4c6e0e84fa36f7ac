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
        if (outer.mixed != Mat3{}) {
            const Mat3 mixed = outer.mixed * (1 / square(chain_.seconds()));
            const Outer& center = this->outer(block - 1);
            add_stiffness(block - 1, block, mixed);
            add_force(block - 1, mixed * (outer.free - outer.shift));
            add_force(block, (center.free - center.shift) * mixed);
        }
        chain_.rows_of(block++)[3 * Chain::band_width] = 1;
    }
}

void Equations::add_spring_between_skins(const Carried& point, const Vec3& force, const Mat3& stiffness) {
    assert(point.terms.size() == 4);
    std::array<Mat3, 4> resisted;
    for (std::size_t i = 0; i < 4; ++i) {
        const Mat3 jacobian = Mat3::identity() * point.terms[i].weight +
                              sim::outer(point.skins->lever_of(i), point.skins->normal);
        resisted[i] = stiffness * jacobian;
        add_force(point.terms[i].node, force * jacobian);
        for (std::size_t j = 0; j <= i; ++j)
            add_stiffness(point.terms[i].node, point.terms[j].node, transpose(jacobian) * resisted[j]);
    }
}

void Equations::add_spring(const Carried& point, const Vec3& force, const Mat3& stiffness) {
    if (point.skins != nullptr) return add_spring_between_skins(point, force, stiffness);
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

void Equations::add_force(std::uint32_t block, const Unknowns<double>& force) {
    add_force(block, force.linear);
    chain_.right_of(block)[3 * chain_.lanes()] += force.angular;
}

void Equations::add_squares(const std::array<std::span<const Coefficient>, 3>& rows) {
    const auto columns_of = [&](std::size_t place) {
        const Mat3 linear =
            transpose(Mat3{rows[0][place].by.linear, rows[1][place].by.linear, rows[2][place].by.linear});
        return std::array{
            linear.x, linear.y, linear.z,
            Vec3{rows[0][place].by.angular, rows[1][place].by.angular, rows[2][place].by.angular}};
    };
    for (std::size_t one = 0; one < rows[0].size(); ++one) {
        const std::array<Vec3, 4> own = columns_of(one);
        for (std::size_t other = 0; other < rows[0].size(); ++other) {
            if (rows[0][other].block > rows[0][one].block) continue;
            const std::array<Vec3, 4> theirs = columns_of(other);
            add_entries<4>(rows[0][one].block, rows[0][other].block,
                           [&](std::size_t i, std::size_t j) { return dot(own[i], theirs[j]); });
        }
    }
}

template <std::size_t Apart>
void Equations::gather_block(std::uint32_t row) {
    if (row < Apart) return;
    const double* rows = chain_.rows_of(row);
    Block block;
    double size = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
#pragma GCC unroll 4
        for (std::size_t j = 0; j < 4; ++j) {
            const bool is_upper = Apart == 0 && j > i;
            const std::size_t back = is_upper ? j - i : 4 * Apart + i - j;
            block[i][j] = back < Chain::band_width ? rows[(is_upper ? j : i) * Chain::band_width + back] : 0;
        }
        size += abs(block[i][0]) + abs(block[i][1]) + abs(block[i][2]) + abs(block[i][3]);
    }
    if (size == 0) return;
    pairs_.push_back({row, row - static_cast<std::uint32_t>(Apart)});
    blocks_.push_back(block);
}

void Equations::solve() {
    if (pairs_.empty()) return chain_.solve_band();
    for (std::uint32_t row = 0; row < chain_.block_count(); ++row) {
        gather_block<0>(row);
        gather_block<1>(row);
        gather_block<2>(row);
    }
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
