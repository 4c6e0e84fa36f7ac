// Multigrid on the matrix of an elastic cube that is clamped at one face.
#include "kernels/sparse/multigrid.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "../soft/samples.hpp"

namespace sim::sparse {
namespace {

struct ClampedCube {
    explicit ClampedCube(int cells) {
        const soft::Body body = soft::body_of({Box{{1, 1, 1}}}, 1.0 / cells, {.poisson_ratio = 0.3});
        matrix = body.make_matrix();
        body.add_stiffness(body.mesh().rest, 1, matrix);
        places = body.grid_places();
        for (const Vec3& place : places) is_fixed.push_back(place.x == 0 ? 1 : 0);
        for (std::size_t row = 0; row < places.size(); ++row) {
            if (is_fixed[row] == 0) continue;
            for (const std::uint32_t column : matrix.columns(row)) matrix.at(column, row) = {};
            matrix.reset_row(row, 1);
        }
        solver = make_multigrid(matrix, places, is_fixed);
        REQUIRE(solver->prepare());
    }

    std::vector<Vec3> load(int seed) const {
        std::vector<Vec3> forces = soft::noise(places.size(), seed);
        for (std::size_t row = 0; row < forces.size(); ++row)
            forces[row] = is_fixed[row] != 0 ? Vec3{} : forces[row] + Vec3{0, 1, 0};
        return forces;
    }

    std::vector<Vec3> cycle(const std::vector<Vec3>& right) const {
        std::vector<Vec3> solution(right.size());
        solver->solve(right, solution);
        return solution;
    }

    /// The rounds of conjugate gradients that leave a millionth of the residual.
    int rounds() const {
        std::vector<Vec3> residual = load(1), way = cycle(residual), product(way.size());
        const double goal = 1e-6 * soft::norm(residual);
        double size = inner_product(residual, way);
        int count = 0;
        for (; soft::norm(residual) > goal && count < 100; ++count) {
            for (std::size_t row = 0; row < way.size(); ++row) product[row] = matrix.row_times(row, way);
            add_multiple(residual, product, -size / inner_product(way, product));
            const std::vector<Vec3> guess = cycle(residual);
            const double next = inner_product(residual, guess);
            way = soft::moved(guess, way, next / size);
            size = next;
        }
        return count;
    }

    BlockMatrix matrix;
    std::vector<Vec3> places;
    std::vector<std::uint8_t> is_fixed;
    std::unique_ptr<LinearSolver> solver;
};

TEST_CASE("multigrid is exact for a small matrix") { CHECK(ClampedCube(2).rounds() == 1); }

TEST_CASE("multigrid is symmetric and positive, and its rounds hardly grow with the size", "[slow]") {
    const ClampedCube small(10), large(17);
    for (const ClampedCube* cube : {&small, &large}) {
        const std::vector<Vec3> a = cube->load(1), b = cube->load(2), rough = soft::moved(a, b, -1);
        CHECK(inner_product(a, cube->cycle(b)) == Approx(inner_product(b, cube->cycle(a))).epsilon(1e-9));
        CHECK(inner_product(rough, cube->cycle(rough)) > 0);
    }
    const int few = small.rounds(), more = large.rounds();
    CHECK(few > 1);  // or else it was factorized
    CHECK(few <= 20);
    CHECK(more <= few + 5);
}

}  // namespace
}  // namespace sim::sparse
