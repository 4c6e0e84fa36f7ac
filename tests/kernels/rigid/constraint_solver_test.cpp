// The direct solver's algebra, against the conditions that define its result.
#include "kernels/rigid/direct/constraint_solver.hpp"

#include "kernels/math/functions.hpp"
#include "kernels/math/random.hpp"
#include "support/catch.hpp"

namespace sim::rigid {
namespace {

Vector6 random_six(Random& random, double scale = 1) {
    Vector6 vector;
    for (double& entry : vector) entry = random.normal() * scale;
    return vector;
}

/// A tree, and then pairs that close loops, repeat others or hold on to the world.
std::vector<BodyPair> random_pairs(Random& random, std::uint32_t bodies, std::uint32_t further) {
    const auto below = [&](std::uint32_t end) { return static_cast<std::uint32_t>(random.bits() % end); };
    std::vector<BodyPair> pairs;
    for (std::uint32_t body = 1; body < bodies; ++body) pairs.push_back({body, below(body)});
    for (std::uint32_t count = 0; count < further; ++count) {
        const std::uint32_t a = below(bodies), b = below(bodies);
        pairs.push_back({a, a == b ? no_body : b});
    }
    return pairs;
}

void push(const Jacobian& row, const BodyPair& pair, double impulse, std::vector<Vector6>& velocities) {
    add_multiple(velocities[pair[0]], row[0], impulse);
    if (pair[1] != no_body) add_multiple(velocities[pair[1]], row[1], impulse);
}

double largest_difference(std::vector<Vector6> a, const std::vector<Vector6>& b) {
    double largest = 0;
    for (std::size_t body = 0; body < a.size(); ++body) {
        add_multiple(a[body], b[body], -1);
        largest = max(largest, sqrt(dot(a[body], a[body])));
    }
    return largest;
}

}  // namespace

TEST_CASE("the block factorization undoes a product with its matrix") {
    Random random(GENERATE(range(0U, 20U)));
    const auto count = static_cast<std::uint32_t>(1 + random.bits() % 30);
    const std::vector<BodyPair> pairs = random_pairs(random, count, count);
    std::vector<Vector6> solution(count);
    for (Vector6& entry : solution) entry = random_six(random);

    BlockCholesky matrix;
    matrix.analyze(count, pairs);
    matrix.set_identity();
    std::vector<Vector6> product = solution;
    for (std::size_t index = 0; index < 3 * pairs.size(); ++index) {
        const Jacobian row{random_six(random), random_six(random)};
        const double weight = random.uniform(0, 100);
        matrix.add(index / 3, row, weight);
        push(row, pairs[index / 3], weight * speed_of(row, pairs[index / 3], solution), product);
    }
    matrix.factorize();
    matrix.solve(product);
    CHECK(largest_difference(product, solution) < 1e-9);
}

TEST_CASE("solved impulses push only, leave no approach, and obey Coulomb's law") {
    constexpr double tolerance = 1e-8, coefficient = 0.1;
    Random random(GENERATE(range(0U, 100U)));
    const auto count = static_cast<std::uint32_t>(1 + random.bits() % 8);
    const std::vector<BodyPair> pairs = random_pairs(random, count, 2);
    std::vector<double> roots;  // of the inverse masses, which differ by up to 1,000 to 1
    std::vector<Vector6> free;
    for (std::uint32_t body = 0; body < count; ++body) {
        roots.push_back(math::pow(1000, random.uniform(0, 0.5)));
        free.push_back(random_six(random, 1 / roots.back()));
    }
    ConstraintSolver solver;
    for (const auto& [a, b] : pairs) {
        const double other = b == no_body ? 0 : roots[b];
        solver.add_constraint({a, b}, 1 / square(max(roots[a], other)) / count);
        const auto any_row = [&, own = roots[a]] {
            return Jacobian{random_six(random, own), random_six(random, other)};
        };
        const Jacobian repeated = any_row();
        for (const Jacobian& row : {repeated, repeated, any_row()})
            solver.add_row({.jacobian = row, .low = 0});
        for (int row = 0; row < 2; ++row) solver.add_row({any_row()});
        solver.make_friction(2, coefficient);
    }
    std::vector<Vector6> velocities = free;
    REQUIRE(solver.solve(velocities, tolerance));

    for (std::size_t index = 0; index < pairs.size(); ++index) {
        const auto rows = solver.rows().subspan(5 * index, 5);
        const auto speed = [&](const ConstraintRow& row) {
            return speed_of(row.jacobian, pairs[index], velocities);
        };
        double load = 0;
        for (const ConstraintRow& row : rows.first(3)) {
            load += row.impulse;
            CHECK(row.impulse >= 0);
            CHECK(speed(row) > -10 * tolerance);
            CHECK(row.impulse * speed(row) < 10 * tolerance);
        }
        const Vec2 friction{rows[3].impulse, rows[4].impulse}, slip{speed(rows[3]), speed(rows[4])};
        CHECK(length(friction) <= 1.01 * coefficient * load + tolerance);
        CHECK(dot(friction, slip) <= -0.99 * coefficient * load * length(slip) + tolerance);
        for (const ConstraintRow& row : rows) push(row.jacobian, pairs[index], row.impulse, free);
    }
    CHECK(largest_difference(free, velocities) < 1e-6);
}

TEST_CASE("rows that contradict each other are reported, and meet halfway") {
    ConstraintSolver solver;
    solver.add_constraint({0, no_body}, 1);
    solver.add_row({.jacobian = {Vector6{1}}, .target = 3, .low = 0});
    solver.add_row({.jacobian = {Vector6{-1}}, .target = -1, .low = 0});
    std::vector<Vector6> velocities(1);
    CHECK(!solver.solve(velocities, 1e-8));
    CHECK(velocities[0][0] == test::near(2, 1e-3));
}

}  // namespace sim::rigid
