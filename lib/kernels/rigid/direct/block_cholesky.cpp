#include "kernels/rigid/direct/block_cholesky.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <queue>

namespace sim::rigid {
namespace {

using Block = BlockCholesky::Block;

/// block += weight · left rightᵀ
void add_outer(Block& block, const Vector6& left, const Vector6& right, double weight) {
    for (std::size_t column = 0; column < 6; ++column)
        add_multiple(block[column], left, right[column] * weight);
}

/// block −= left rightᵀ
void subtract_product(Block& block, const Block& left, const Block& right) {
    for (std::size_t column = 0; column < 6; ++column) {
        Vector6 sum = block[column];
        for (std::size_t inner = 0; inner < 6; ++inner) add_multiple(sum, left[inner], -right[inner][column]);
        block[column] = sum;
    }
}

/// Leaves L below the diagonal, zeros above, and the inverses of the pivots on it.
void factorize_block(Block& block) {
    for (std::size_t column = 0; column < 6; ++column) {
        for (std::size_t earlier = 0; earlier < column; ++earlier)
            add_multiple(block[column], block[earlier], -block[earlier][column]);
        // The matrix is at least the identity, and so are its pivots but for rounding.
        const double inverse_pivot = 1 / std::sqrt(std::max(block[column][column], 1.0));
        for (std::size_t row = 0; row < 6; ++row) block[column][row] *= row > column ? inverse_pivot : 0;
        block[column][column] = inverse_pivot;
    }
}

/// block = block L⁻ᵀ
void divide_by_pivot(Block& block, const Block& pivot) {
    for (std::size_t column = 0; column < 6; ++column) {
        for (std::size_t earlier = 0; earlier < column; ++earlier)
            add_multiple(block[column], block[earlier], -pivot[earlier][column]);
        for (double& entry : block[column]) entry *= pivot[column][column];
    }
}

}  // namespace

void BlockCholesky::analyze(std::size_t body_count, std::span<const BodyPair> pairs) {
    if (body_count == order_.size() && std::ranges::equal(pairs, pairs_)) return;
    pairs_.assign(pairs.begin(), pairs.end());
    neighbors_.resize(std::max(neighbors_.size(), body_count));
    for (std::size_t body = 0; body < body_count; ++body) neighbors_[body].clear();
    for (const auto& [a, b] : pairs) {
        if (b == no_body) continue;
        assert(a != b);
        neighbors_[a].push_back(b);
        neighbors_[b].push_back(a);
    }
    column_of_.assign(body_count, no_body);
    eliminate_by_degree();

    starts_.assign(1, 0);
    rows_.clear();
    for (const std::uint32_t body : order_) {
        for (const std::uint32_t neighbor : neighbors_[body]) rows_.push_back(column_of_[neighbor]);
        std::sort(rows_.begin() + static_cast<std::ptrdiff_t>(starts_.back()), rows_.end());
        starts_.push_back(rows_.size());
    }
    pair_places_.clear();
    for (const auto& [a, b] : pairs) {
        const std::uint32_t first = column_of_[a], second = b == no_body ? first : column_of_[b];
        pair_places_.push_back(first == second ? 0
                                               : place_of(std::max(first, second), std::min(first, second)));
    }
    diagonal_.resize(body_count);
    below_.resize(rows_.size());
}

/// Leaves with each body the neighbours that it had as it was eliminated, which are the rows of its column.
void BlockCholesky::eliminate_by_degree() {
    using Entry = std::pair<std::size_t, std::uint32_t>;  // a degree, and the body that had it
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    for (std::uint32_t body = 0; body < column_of_.size(); ++body) {
        std::vector<std::uint32_t>& neighbors = neighbors_[body];
        std::ranges::sort(neighbors);
        neighbors.erase(std::unique(neighbors.begin(), neighbors.end()), neighbors.end());
        queue.emplace(neighbors.size(), body);
    }
    for (order_.clear(); !queue.empty();) {
        const auto [degree, body] = queue.top();
        queue.pop();
        if (column_of_[body] != no_body || degree != neighbors_[body].size()) continue;
        column_of_[body] = static_cast<std::uint32_t>(order_.size());
        order_.push_back(body);
        for (const std::uint32_t neighbor : neighbors_[body]) {
            std::vector<std::uint32_t>& theirs = neighbors_[neighbor];
            theirs.erase(std::ranges::lower_bound(theirs, body));
            if (degree > 1) {
                merged_.clear();
                std::ranges::set_union(theirs, neighbors_[body], std::back_inserter(merged_));
                merged_.erase(std::ranges::lower_bound(merged_, neighbor));
                theirs = merged_;
            }
            queue.emplace(theirs.size(), neighbor);
        }
    }
}

std::size_t BlockCholesky::place_of(std::uint32_t row, std::uint32_t column) const {
    const std::uint32_t* found =
        std::lower_bound(rows_.data() + starts_[column], rows_.data() + starts_[column + 1], row);
    assert(found != rows_.data() + starts_[column + 1] && *found == row);
    return static_cast<std::size_t>(found - rows_.data());
}

void BlockCholesky::set_identity() {
    Block identity{};
    for (std::size_t index = 0; index < 6; ++index) identity[index][index] = 1;
    std::ranges::fill(diagonal_, identity);
    std::ranges::fill(below_, Block{});
}

void BlockCholesky::add(std::size_t pair, const Jacobian& row, double weight) {
    const auto [a, b] = pairs_[pair];
    add_outer(diagonal_[column_of_[a]], row[0], row[0], weight);
    if (b == no_body) return;
    add_outer(diagonal_[column_of_[b]], row[1], row[1], weight);
    const std::size_t later = column_of_[b] > column_of_[a] ? 1 : 0;
    add_outer(below_[pair_places_[pair]], row[later], row[1 - later], weight);
}

void BlockCholesky::factorize() {
    for (std::size_t column = 0; column < order_.size(); ++column) {
        factorize_block(diagonal_[column]);
        for (std::size_t place = starts_[column]; place < starts_[column + 1]; ++place)
            divide_by_pivot(below_[place], diagonal_[column]);
        update_later_columns(starts_[column], starts_[column + 1]);
    }
}

void BlockCholesky::update_later_columns(std::size_t first, std::size_t end) {
    for (std::size_t upper = first; upper < end; ++upper) {
        subtract_product(diagonal_[rows_[upper]], below_[upper], below_[upper]);
        std::size_t place = starts_[rows_[upper]];
        for (std::size_t lower = upper + 1; lower < end; ++lower) {
            while (rows_[place] != rows_[lower]) ++place;
            subtract_product(below_[place], below_[lower], below_[upper]);
        }
    }
}

void BlockCholesky::solve(std::span<Vector6> vector) const {
    assert(vector.size() == order_.size());
    for (std::size_t column = 0; column < order_.size(); ++column) {
        Vector6& own = vector[order_[column]];
        for (std::size_t index = 0; index < 6; ++index) {
            const double solved = own[index] * diagonal_[column][index][index];
            add_multiple(own, diagonal_[column][index], -solved);
            own[index] = solved;
        }
        for (std::size_t place = starts_[column]; place < starts_[column + 1]; ++place) {
            Vector6& later = vector[order_[rows_[place]]];
            for (std::size_t index = 0; index < 6; ++index)
                add_multiple(later, below_[place][index], -own[index]);
        }
    }
    for (std::size_t column = order_.size(); column-- > 0;) {
        Vector6& own = vector[order_[column]];
        for (std::size_t place = starts_[column]; place < starts_[column + 1]; ++place) {
            const Vector6& later = vector[order_[rows_[place]]];
            for (std::size_t index = 0; index < 6; ++index) own[index] -= dot(below_[place][index], later);
        }
        for (std::size_t index = 6; index-- > 0;) {
            const Vector6& entries = diagonal_[column][index];
            for (std::size_t row = index + 1; row < 6; ++row) own[index] -= entries[row] * own[row];
            own[index] *= entries[index];
        }
    }
}

}  // namespace sim::rigid
