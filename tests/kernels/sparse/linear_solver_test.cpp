// Every method recovers a known solution from its product with a random matrix.
#include "kernels/sparse/linear_solver.hpp"

#include "kernels/math/random.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/parallel/vector_path.hpp"
#include "support/catch.hpp"

namespace sim::sparse {
namespace {

/// Random points, with a random term of rank one over each and its next two neighbours, if it has two.
struct Problem {
    std::vector<Vec3> places, exact, right;
    std::vector<double> diagonal;
    BlockMatrix matrix;

    Problem(std::uint32_t size, double stiffness) {
        Random random(size);
        for (std::uint32_t row = 0; row < size; ++row) {
            places.push_back(random.in_box({}, {1, 0.05, 1}) * sqrt(size));
            exact.push_back(random.direction());
            diagonal.push_back(random.uniform(0.5, 2));
        }
        std::vector<std::vector<std::uint32_t>> terms(size), neighbors(size);
        for (std::uint32_t row = 0; row < size; ++row) {
            for (std::uint32_t other = row; other < size && terms[row].size() < 3; ++other) {
                if (distance(places[row], places[other]) < 2) terms[row].push_back(other);
            }
            for (const std::uint32_t i : terms[row])
                neighbors[i].insert(neighbors[i].end(), terms[row].begin(), terms[row].end());
        }
        matrix = BlockMatrix(neighbors);
        for (std::uint32_t row = 0; row < size; ++row) matrix.reset_row(row, diagonal[row]);
        for (const auto& term : terms) {
            const Mat3 slopes{random.direction(), random.direction(), random.direction()};
            for (int i = 0; i < std::ssize(term); ++i) {
                for (int j = 0; j < std::ssize(term); ++j)
                    matrix.at(term[i], term[j]) += outer(slopes[i], slopes[j]) * stiffness;
            }
        }
        for (std::uint32_t row = 0; row < size; ++row) right.push_back(matrix.row_times(row, exact));
    }

    struct Outcome {
        std::vector<Vec3> solution;
        double bound = 0, error = 0;  ///< eᵀ A e
    };

    Outcome solve(const LinearSettings& settings) const {
        const auto solver = make_linear_solver(settings, {matrix, diagonal, 3, places});
        Outcome outcome{std::vector<Vec3>(exact.size())};
        REQUIRE(solver->prepare());
        outcome.bound = solver->solve(right, outcome.solution);
        std::vector<Vec3> error = outcome.solution;
        add_multiple(error, exact, -1);
        for (std::size_t row = 0; row < error.size(); ++row)
            outcome.error += dot(error[row], matrix.row_times(row, error));
        return outcome;
    }
};

}  // namespace

TEST_CASE("the direct methods are exact, for any size and for loose pieces") {
    const Problem problem(GENERATE(1, 2, 7, 8, 30, 150), 1e6);
    const auto outcome = problem.solve({GENERATE(Method::cholesky, Method::lu)});
    CHECK(outcome.error < 1e-20 * inner_product(problem.right, problem.exact));
}

TEST_CASE("the iterative methods reach their accuracy, and bound their error even when cut short") {
    const Problem problem(80, 20);
    const Method method =
        GENERATE(Method::conjugate_gradients, Method::jacobi, Method::gauss_seidel, Method::chebyshev);
    const auto whole = problem.solve({method}), cut_short = problem.solve({method, 2});
    CHECK(whole.error <= whole.bound);
    CHECK(whole.bound < 1e-3 * inner_product(problem.right, problem.exact));
    CHECK(cut_short.error > whole.error);
    CHECK(cut_short.error <= cut_short.bound);
}

TEST_CASE("Chebyshev's acceleration beats Jacobi's method, which it is at a radius of zero") {
    const Problem problem(80, 200);
    const auto plain = problem.solve({Method::jacobi, 60});
    CHECK(problem.solve({Method::chebyshev, 60}).error < plain.error / 2);
    CHECK(problem.solve({Method::chebyshev, 60, 0.0}).solution == plain.solution);
}

TEST_CASE("Cholesky refuses a matrix that is not positive definite") {
    const Problem problem(30, -10);
    CHECK_FALSE(make_linear_solver({}, {problem.matrix, problem.diagonal, 3, problem.places})->prepare());
}

TEST_CASE("a solution has the same bits on any threads and vector path", "[slow]") {
    const Problem problem(2500, 20);
    const LinearSettings settings{GENERATE(Method::cholesky, Method::conjugate_gradients, Method::chebyshev)};
    Problem::Outcome narrow, wide;
    use_vector_path(VectorPath::baseline);
    with_threads(1, [&] { narrow = problem.solve(settings); });
    use_vector_path(widest_vector_path());
    with_threads(3, [&] { wide = problem.solve(settings); });
    CHECK(narrow.solution == wide.solution);
    CHECK(wide.error < 1e-3 * inner_product(problem.right, problem.exact));
}

}  // namespace sim::sparse
