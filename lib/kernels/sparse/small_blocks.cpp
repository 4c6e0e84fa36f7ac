#include "kernels/sparse/small_blocks.hpp"

#include <algorithm>
#include <cassert>
#include <queue>

#include "kernels/math/number.hpp"

namespace sim::sparse {
namespace {

using SmallRow = SmallBlockSolver::Vector;
using SmallBlock = SmallBlockSolver::Block;

void subtract_multiple(SmallRow& from, const SmallRow& row, double factor) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k) from[k] -= row[k] * factor;
}

/// Leaves Lᵀ above the diagonal and 1 / D on it, for the block L D Lᵀ. Its inverse would lose the digits of a
/// body's inertia beside a stiff tie.
void factorize_block(SmallBlock& block) {
    for (std::size_t pivot = 0; pivot < 4; ++pivot) {
        const double over = block[pivot][pivot] = 1 / block[pivot][pivot];
        for (std::size_t row = pivot + 1; row < 4; ++row) {
            const double factor = block[pivot][row] * over;
            for (std::size_t column = row; column < 4; ++column)
                block[row][column] -= factor * block[pivot][column];
            block[pivot][row] = factor;
        }
    }
}

/// from −= aᵀ b
SIM_INLINE void subtract_product(SmallBlock& from, const SmallBlock& a, const SmallBlock b) {
#pragma GCC unroll 4
    for (std::size_t row = 0; row < 4; ++row) {
        SmallRow sum = from[row];
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) subtract_multiple(sum, b[k], a[k][row]);
        from[row] = sum;
    }
}

double row_product(const SmallRow& a, const SmallRow& b) {
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]);
}

}  // namespace

void SmallBlockSolver::order(std::size_t size, std::span<const Pair> pairs) {
    neighbors_.resize(size);
    for (std::vector<std::uint32_t>& list : neighbors_) list.clear();
    for (const auto& [one, other] : pairs) {
        if (one == other) continue;
        neighbors_[one].push_back(other);
        neighbors_[other].push_back(one);
    }
    // A row is queued anew whenever its degree changes, and its older entries are passed over.
    const auto entry_of = [&](std::uint32_t row) {
        return std::uint64_t{neighbors_[row].size()} << 32 | row;
    };
    std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> queue;
    for (std::uint32_t row = 0; row < size; ++row) {
        std::vector<std::uint32_t>& list = neighbors_[row];
        std::ranges::sort(list);
        list.erase(std::unique(list.begin(), list.end()), list.end());
        queue.push(entry_of(row));
    }
    place_of_.assign(size, UINT32_MAX);
    starts_.assign(1, 0);
    later_.clear();
    for (std::vector<std::uint32_t> merged; !queue.empty();) {
        const std::uint64_t entry = queue.top();
        const auto row = static_cast<std::uint32_t>(entry);
        queue.pop();
        if (place_of_[row] != UINT32_MAX || entry != entry_of(row)) continue;
        place_of_[row] = static_cast<std::uint32_t>(starts_.size() - 1);
        for (const std::uint32_t other : neighbors_[row]) {
            merged.clear();
            std::ranges::set_union(neighbors_[other], neighbors_[row], std::back_inserter(merged));
            std::erase_if(merged, [&](std::uint32_t each) { return each == row || each == other; });
            std::swap(neighbors_[other], merged);
            if (neighbors_[other].size() != merged.size()) queue.push(entry_of(other));
        }
        later_.insert(later_.end(), neighbors_[row].begin(), neighbors_[row].end());
        starts_.push_back(static_cast<std::uint32_t>(later_.size()));
    }
    for (std::uint32_t& other : later_) other = place_of_[other];
    for (std::size_t place = 0; place < size; ++place)
        std::sort(later_.begin() + starts_[place], later_.begin() + starts_[place + 1]);
}

std::size_t SmallBlockSolver::find(std::uint32_t early, std::uint32_t late) const {
    const auto end = later_.begin() + starts_[early + 1],
               found = std::lower_bound(later_.begin() + starts_[early], end, late);
    return found != end && *found == late ? static_cast<std::size_t>(found - later_.begin()) : later_.size();
}

void SmallBlockSolver::reset(std::size_t size, std::span<const Pair> pairs) {
    const auto is_known = [&](const Pair& pair) {
        const auto [early, late] = std::minmax(place_of_[pair[0]], place_of_[pair[1]]);
        return early == late || find(early, late) < later_.size();
    };
    if (size != place_of_.size() || !std::ranges::all_of(pairs, is_known)) order(size, pairs);
    diagonal_.assign(size, {});
    blocks_.assign(later_.size(), {});
}

void SmallBlockSolver::add(std::uint32_t row, std::uint32_t column, const Block& block) {
    const auto [early, late] = std::minmax(place_of_[row], place_of_[column]);
    assert(row == column || find(early, late) < later_.size());
    Block& sum = row == column ? diagonal_[early] : blocks_[find(early, late)];
    const bool is_turned = early != place_of_[row];
    for (std::size_t i = 0; i < 4; ++i) {
        for (std::size_t j = 0; j < 4; ++j) sum[i][j] += is_turned ? block[j][i] : block[i][j];
    }
}

/// Leaves the diagonal block factorized, and each of the others multiplied by D⁻¹ L⁻¹.
void SmallBlockSolver::eliminate(std::uint32_t place) {
    const std::uint32_t first = starts_[place], end = starts_[place + 1];
    Block& factor = diagonal_[place];
    factorize_block(factor);
    reduced_.resize(end - first);
    for (std::uint32_t k = first; k < end; ++k) {
        Block& reduced = reduced_[k - first] = blocks_[k];
#pragma GCC unroll 4
        for (std::size_t row = 0; row < 4; ++row) {
            for (std::size_t before = 0; before < row; ++before)
                subtract_multiple(reduced[row], reduced[before], factor[before][row]);
            for (std::size_t column = 0; column < 4; ++column)
                blocks_[k][row][column] = reduced[row][column] * factor[row][row];
        }
    }
    for (std::uint32_t k = first; k < end; ++k) {
        const Block own = blocks_[k];
        subtract_product(diagonal_[later_[k]], own, reduced_[k - first]);
        for (std::uint32_t other = k + 1, at = starts_[later_[k]]; other < end; ++other) {
            while (later_[at] != later_[other]) ++at;
            subtract_product(blocks_[at], own, reduced_[other - first]);
        }
    }
}

void SmallBlockSolver::solve(std::span<Vector> right) {
    assert(right.size() == place_of_.size());
    values_.resize(right.size());
    for (std::size_t row = 0; row < right.size(); ++row) values_[place_of_[row]] = right[row];
    for (std::uint32_t place = 0; place < right.size(); ++place) {
        eliminate(place);
        Vector& own = values_[place];
        for (std::size_t row = 0; row < 4; ++row) {
            for (std::size_t before = 0; before < row; ++before)
                own[row] -= own[before] * diagonal_[place][before][row];
            for (std::uint32_t k = starts_[place]; k < starts_[place + 1]; ++k)
                subtract_multiple(values_[later_[k]], blocks_[k][row], own[row]);
        }
    }
    for (std::size_t place = right.size(); place-- > 0;) {
        Vector& own = values_[place];
        for (std::size_t row = 4; row-- > 0;) {
            own[row] *= diagonal_[place][row][row];
            for (std::uint32_t k = starts_[place]; k < starts_[place + 1]; ++k)
                own[row] -= row_product(blocks_[k][row], values_[later_[k]]);
            for (std::size_t after = row + 1; after < 4; ++after)
                own[row] -= diagonal_[place][row][after] * own[after];
        }
    }
    for (std::size_t row = 0; row < right.size(); ++row) right[row] = values_[place_of_[row]];
}

}  // namespace sim::sparse
