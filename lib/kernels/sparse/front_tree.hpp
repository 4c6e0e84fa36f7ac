// The frame of a multifrontal Cholesky factorisation (Duff and Reid 1983; Liu 1992, "The multifrontal method
// for sparse matrix solution"). Each separator gathers its rows and what its children left into a dense
// front, eliminates its own rows, and leaves the rest to its parent. Separate subtrees go to separate
// threads.
#pragma once

#include "kernels/sparse/dissection.hpp"
#include "kernels/sparse/front.hpp"

namespace sim::sparse {

/// Keeps a front, a factor and some vectors for each separator, which is known by its index.
class FrontTree {
public:
    /// `shape_of` gives the size and the pivots of a separator's front.
    FrontTree(Dissection order, Front (*shape_of)(const Separator&), std::size_t vector_count);
    FrontTree(const FrontTree&) = delete;
    FrontTree& operator=(const FrontTree&) = delete;

    const Dissection& order() const { return order_; }
    const Front& front_of(std::size_t index) const { return stores_[index].front; }
    const Front& cleared_front(std::size_t index) const;
    double* factor_of(std::size_t index) { return factors_.data() + stores_[index].factor_offset; }
    /// Each has the front's padded size.
    double* vector_of(std::size_t index, std::size_t which = 0) {
        return vectors_.data() + stores_[index].vector_offset + which * front_of(index).padded_size();
    }

    /// Frees the numbers of the fronts, if the matrix will not be factorised again.
    void release_fronts() { fronts_ = std::vector<double>(); }

    void from_the_leaves(FunctionRef<void(std::size_t)> visit) const;
    void from_the_root(FunctionRef<void(std::size_t)> visit) const;

private:
    struct Store {
        Front front;
        std::size_t front_offset = 0, factor_offset = 0, vector_offset = 0;
    };

    std::size_t place_fronts(std::size_t index, std::size_t offset);
    std::size_t first_of_task(std::size_t index) const;

    Dissection order_;
    std::vector<Store> stores_;
    int shared_levels_ = 0;
    std::vector<std::vector<std::size_t>> levels_;  ///< the separators at each depth, down to the subtrees
    std::vector<double> fronts_, factors_, vectors_;
};

}  // namespace sim::sparse
