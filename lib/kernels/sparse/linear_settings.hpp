// What a user says about how linear systems are solved.
#pragma once

#include <optional>

namespace sim::sparse {

enum class Method { cholesky, lu, conjugate_gradients, jacobi, gauss_seidel, chebyshev };

struct LinearSettings {
    Method method = Method::cholesky;
    int iterations = 1000;                  ///< the most that an iterative method takes for one system
    std::optional<double> spectral_radius;  ///< that Chebyshev assumes; bounded from each matrix if left out

    /// Whether it factorises the matrix, after which another right-hand side costs little.
    bool is_direct() const { return method == Method::cholesky || method == Method::lu; }
};

}  // namespace sim::sparse
