#include "kernels/sparse/front_tree.hpp"

#include <algorithm>
#include <cassert>
#include <memory>

#include "kernels/parallel/parallel.hpp"

namespace sim::sparse {
namespace {

/// Subtrees are shared among threads down to about this many rows each, and this many levels.
constexpr std::size_t rows_for_a_thread = 500;
constexpr int most_shared_levels = 5;

}  // namespace

FrontTree::FrontTree(Dissection order, Front (*shape_of)(const Separator&), std::size_t vector_count)
    : order_(std::move(order)), stores_(order_.separators.size()) {
    while (shared_levels_ < most_shared_levels &&
           order_.rank.size() >> shared_levels_ > 2 * rows_for_a_thread)
        ++shared_levels_;
    levels_.resize(shared_levels_ + 1);
    std::size_t factor_end = 0, vector_end = 0;
    for (std::size_t index = 0; index < stores_.size(); ++index) {
        const Separator& separator = order_.separators[index];
        const Front front = shape_of(separator);
        assert(front.pivots <= front.size && front.size % 3 == 0 && front.pivots % 3 == 0);
        stores_[index] = {front, 0, factor_end, vector_end};
        factor_end += front.factor_count();
        vector_end += vector_count * front.padded_size();
        if (separator.depth <= shared_levels_) levels_[separator.depth].push_back(index);
    }
    factors_.resize(factor_end);
    vectors_.resize(vector_end);
    fronts_.resize(place_fronts(stores_.size() - 1, 0) + lane_count);
    // A strip's column is as long as a cache line, and is read faster if it is one.
    void* start = fronts_.data();
    std::size_t room = fronts_.size() * sizeof(double);
    std::align(lane_count * sizeof(double), 0, start, room);
    for (Store& store : stores_) store.front.numbers = static_cast<double*>(start) + store.front_offset;
}

const Front& FrontTree::cleared_front(std::size_t index) const {
    const Front& front = front_of(index);
    for (std::size_t row = 0; row < front.size; row += lane_count) {
        // Columns are worked on in threes, so two beyond the diagonal are read.
        std::fill_n(&front.at(row, 0), lane_count * min(front.size, row + lane_count + 2), 0.0);
    }
    return front;
}

/// A front is needed until its parent's is gathered, so those of one thread are stacked. Returns the end of
/// what the subtree uses.
std::size_t FrontTree::place_fronts(std::size_t index, std::size_t offset) {
    const Separator& separator = order_.separators[index];
    stores_[index].front_offset = offset;
    offset += stores_[index].front.number_count();
    std::size_t end = offset;
    for (const std::size_t child : separator.children) {
        end = max(end, place_fronts(child, offset));
        offset = separator.depth < shared_levels_ ? end : offset + stores_[child].front.number_count();
    }
    return end;
}

/// A thread takes one separator of a shared level, and below those a whole subtree.
std::size_t FrontTree::first_of_task(std::size_t index) const {
    const Separator& separator = order_.separators[index];
    return separator.depth == shared_levels_ ? separator.first_descendant : index;
}

void FrontTree::from_the_leaves(FunctionRef<void(std::size_t)> visit) const {
    for (std::size_t level = levels_.size(); level-- > 0;) {
        parallel_for(levels_[level].size(), 1, [&](std::size_t task) {
            const std::size_t last = levels_[level][task];
            for (std::size_t index = first_of_task(last); index <= last; ++index) visit(index);
        });
    }
}

void FrontTree::from_the_root(FunctionRef<void(std::size_t)> visit) const {
    for (const std::vector<std::size_t>& level : levels_) {
        parallel_for(level.size(), 1, [&](std::size_t task) {
            for (std::size_t index = level[task] + 1; index-- > first_of_task(level[task]);) visit(index);
        });
    }
}

}  // namespace sim::sparse
