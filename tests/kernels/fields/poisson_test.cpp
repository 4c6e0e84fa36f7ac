// The multigrid solver, against its equations written out cell by cell.
#include "kernels/fields/poisson.hpp"

#include "kernels/math/random.hpp"
#include "support/one_result.hpp"

namespace sim::test {
namespace {

/// Random couplings in a box whose top layer is anchored, and a random right side.
class RandomPoisson {
public:
    RandomPoisson(const NodeIndex& counts, bool is_periodic, double least_coupling)
        : grid_({}, 1, counts, {is_periodic, false, is_periodic}),
          solver_(grid_),
          given_(grid_),
          solution_(grid_) {
        std::vector<Strip> strips;
        for_each_cell([&](const NodeIndex& cell) {
            if (cell.x % strip_length == 0) strips.push_back({grid_.index(cell), cell});
        });
        PoissonLevel& equations = solver_.begin(strips);
        Random random(7);
        for_each_cell([&](const NodeIndex& cell) {
            const std::int32_t index = grid_.index(cell);
            for (int axis = 0; axis < 3; ++axis) {
                if (cell[axis] > 0 || (grid_.is_periodic(axis) && counts[axis] > 1))
                    equations.coupling[axis][index] = static_cast<float>(random.uniform(least_coupling, 1));
            }
            equations.anchor[index] = cell.y == counts.y - 1 ? static_cast<float>(random.uniform(1, 9)) : 0;
            equations.right_side[index] = given_[index] = static_cast<float>(random.uniform(-1, 1));
        });
        solver_.prepare();
    }

    int solve() {
        return solver_.solve(solution_, 1e-5, [](const Field&, Field&) {});
    }

    std::vector<double> residuals() const {
        const PoissonLevel& equations = solver_.equations();
        std::vector<double> all;
        for_each_cell([&](const NodeIndex& cell) {
            const std::int32_t own = grid_.index(cell);
            double residual = equations.anchor[own] * solution_[own] - given_[own];
            for (int side = 0; side < 6; ++side) {
                const int axis = side / 2, count = grid_.counts()[axis];
                NodeIndex other = cell;
                other[axis] = (cell[axis] + count + (side % 2 == 0 ? -1 : 1)) % count;
                residual += equations.coupling[axis][side % 2 == 0 ? own : grid_.index(other)] *
                            (solution_[own] - solution_[grid_.index(other)]);
            }
            all.push_back(residual);
        });
        return all;
    }

private:
    void for_each_cell(FunctionRef<void(const NodeIndex&)> visit) const {
        for_each_between({}, grid_.counts() - NodeIndex{1, 1, 1}, visit);
    }

    CellGrid grid_;
    Poisson solver_;
    Field given_, solution_;
};

TEST_CASE("multigrid solves Poisson's equation on grids of any shape") {
    const NodeIndex counts = GENERATE(NodeIndex{1, 1, 1}, NodeIndex{16, 8, 2}, NodeIndex{23, 13, 1},
                                      NodeIndex{3, 9, 17}, NodeIndex{1, 20, 5});
    RandomPoisson problem(counts, GENERATE(false, true), 0.05);
    CHECK(problem.solve() < 25);
    for (const double residual : problem.residuals()) REQUIRE(abs(residual) < 2e-3);
}

TEST_CASE("its iterations hardly grow with the grid, and it has one result") {
    const int small = RandomPoisson({12, 12, 12}, false, 1).solve();
    CHECK(RandomPoisson({48, 48, 48}, false, 1).solve() <= small + 2);
    check_one_result([] {
        RandomPoisson problem({37, 30, 21}, true, 0.1);
        problem.solve();
        return problem.residuals();
    });
}

}  // namespace
}  // namespace sim::test
