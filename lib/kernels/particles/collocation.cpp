#include "kernels/particles/collocation.hpp"

#include <array>

#include "kernels/core/errors.hpp"

namespace sim::particles {
namespace {

constexpr double root_five = 2.23606797749979;
/// The Lobatto points after the first, as fractions of the leg.
constexpr std::array<double, 3> lobatto{(5 - root_five) / 10, (5 + root_five) / 10, 1};
constexpr double rounding = std::numeric_limits<double>::epsilon();

/// φ₁ to φ₅ of −z, where φₙ(x) = Σ xʲ / (j + n)!
std::array<double, 5> phi_functions(double z) {
    std::array<double, 5> phi{1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120};
    if (z == 0) return phi;
    if (z < 1) {  // the recurrence cancels upward for a small z, and downward for a large one
        double series = 1;
        for (int term = 18; term > 5; --term) series = 1 - z * series * (1.0 / term);
        phi[4] *= series;
        for (int n = 3; n >= 0; --n) phi[n] -= z * phi[n + 1];
        return phi;
    }
    std::array<double, 5> upward{(1 - math::exp(-z)) / z};
    for (int n = 1; n < 5; ++n) upward[n] = (phi[n - 1] - upward[n - 1]) / z;
    return upward;
}

/// The coefficients of s, s² and s³ in the cubic that is 0 at s = 0 and has these values at `lobatto`.
std::array<Vec3, 3> cubic_through(const std::array<Vec3, 3>& values) {
    const auto [a, b, c] = lobatto;
    const Vec3 first = values[0] * (1 / a), second = values[1] * (1 / b);
    const Vec3 slope = (second - first) * (1 / (b - a));
    const Vec3 bend = ((values[2] - second) * (1 / (c - b)) - slope) * (1 / (c - a));
    return {first - slope * a + bend * (a * b), slope - bend * (a + b), bend};
}

/// The displacement at one point of a leg, as a function of the cubic.
struct Response {
    Vec3 steady;   ///< under the force at the start
    Vec3 weights;  ///< s², of the cubic's coefficients

    Vec3 to(const std::array<Vec3, 3>& cubic) const {
        return steady + cubic[0] * weights.x + cubic[1] * weights.y + cubic[2] * weights.z;
    }
};

Response response_at(double s, const Particle& start, const Vec3& drive, double seconds) {
    const double time = s * seconds;
    const std::array<double, 5> phi = phi_functions(start.drag_rate * time);
    return {(start.velocity * phi[0] + drive * (time * phi[1])) * time,
            Vec3{phi[2], 2 * s * phi[3], 6 * s * s * phi[4]} * (s * square(time))};
}

/// Deep in a well, the energy of an eccentric orbit is a small difference of large terms. Returns its share
/// of them, by which the errors have to be smaller.
double energy_share(const Flight& flight, const Particle& start, double time, double squared_scale) {
    constexpr double least_share = 1e-9;  // bounds the cost of a parabolic orbit, which has no energy
    constexpr double most_energy_error = 1e-3;
    const double depth = flight.well_depth(start.position, time);
    if (depth == 0) return 1;
    const double share = clamp(2 * abs(squared_length(start.velocity) / (2 * depth) - 1), least_share, 1.0);
    if (rounding * length(start.position) > most_energy_error * share * sqrt(squared_scale)) {
        throw Divergence(
            "a particle passes so near to an attractor that rounding would change its energy; "
            "raise the attractor's radius");
    }
    return share;
}

}  // namespace

Collocated collocate(const Flight& flight, const Particle& start, double time, double seconds) {
    // What the cubic term may add to the leg's length, which makes about 30 legs to a circular orbit.
    constexpr double tolerance = 2e-4;
    // What the last iteration may change. Unlike the method's own error, this one adds up from orbit to
    // orbit.
    constexpr double iteration_tolerance = 1e-8;
    constexpr int most_iterations = 12;
    constexpr double least_travel = 1e-9;  // m; lets a particle at rest get past a jump in a track

    const Field<double> first = flight.field_at(start.position, start.drag_rate, time);
    const double share = energy_share(flight, start, time, first.squared_scale);
    std::array<Response, 3> responses;
    for (int n = 0; n < 3; ++n) responses[n] = response_at(lobatto[n], start, first.drive, seconds);
    const std::array<double, 5> phi = phi_functions(start.drag_rate * seconds);
    const double compliance = square(seconds) * phi[1],
                 noise = 4 * rounding * (length(start.position) + least_travel);
    const double travel = length(responses[2].steady) + length(responses[1].steady - responses[0].steady);

    std::array<Vec3, 3> cubic{};
    Vec3 moved = responses[2].steady;
    double squared_scale = first.squared_scale;
    bool has_settled = false;
    for (int iteration = 0; iteration < most_iterations && !has_settled; ++iteration) {
        std::array<Vec3, 3> changes;
        for (int n = 0; n < 3; ++n) {
            const Field<double> field = flight.field_at(start.position + responses[n].to(cubic),
                                                        start.drag_rate, time + lobatto[n] * seconds);
            changes[n] = field.drive - first.drive;
            squared_scale = min(squared_scale, field.squared_scale);
        }
        // A longer leg could leap over an attractor or a vortex between two of its points.
        if (square(length(moved) + flight.drift() * seconds) > squared_scale) return {{}, seconds / 2};
        cubic = cubic_through(changes);
        const Vec3 next = responses[2].to(cubic);
        has_settled = distance(next, moved) <= iteration_tolerance * share * travel + noise;
        moved = next;
    }
    if (!has_settled) return {{}, seconds / 2};

    const double allowed = tolerance * sqrt(share) * (travel + least_travel) + 16 * noise;
    const double error = length(cubic[2]) * compliance / allowed;  // goes as the fourth power of the leg
    const double next_seconds = seconds * clamp(0.85 / sqrt(sqrt(error)), 0.2, 2.0);
    if (!(error <= 1)) return {{}, next_seconds};
    const Vec3 push = (first.drive - start.velocity * start.drag_rate) * phi[0] + cubic[0] * phi[1] +
                      cubic[1] * (2 * phi[2]) + cubic[2] * (6 * phi[3]);
    return {Kinematics<double>{start.position + moved, start.velocity + push * seconds}, next_seconds};
}

}  // namespace sim::particles
