// The flight of a particle under gravity, drag, wind and attractors, over any number type.
//
// Drag is integrated exactly, so that no drag is too strong for the step. With it, velocity Verlet becomes
// the second-order exponential scheme of Cox and Matthews 2002, "Exponential Time Differencing for Stiff
// Systems".
#pragma once

#include "kernels/core/step.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/particles/settings.hpp"

namespace sim::particles {

template <class T>
struct Kinematics {
    Vector3<T> position;
    Vector3<T> velocity;
};

struct Particle : Kinematics<double> {
    double radius = 0;     ///< m
    double drag_rate = 0;  ///< 1/s: the drag over the mass
};

/// What drag does in a given time.
template <class T>
struct Damping {
    T rate;         ///< 1/s
    T once, twice;  ///< e^(−rate · time · s), integrated once and twice over s from 0 to 1
};

inline Damping<double> damping_over(double seconds, double rate) {
    constexpr double series_limit = 0.1;  // below it the series is within 3e-13, and has no cancellation
    const double z = rate * seconds;
    if (z < series_limit) {
        const double tail = 1.0 / 120 - z * (1.0 / 720 - z * (1.0 / 5040 - z * (1.0 / 40320)));
        const double twice = 0.5 - z * (1.0 / 6 - z * (1.0 / 24 - z * tail));
        return {rate, 1 - z * twice, twice};
    }
    const double once = (1 - math::exp(-z)) / z;
    return {rate, once, (1 - once) / z};
}

/// The forces of one step. What is animated is taken at the middle of the step.
class Flight {
public:
    Flight(const Settings& settings, const Step& step)
        : gravity_(step.gravity), wind_(settings.wind, step.time_at(0.5)), solver_(settings.solver) {
        for (const Attractor& each : settings.attractors) {
            attractors_.push_back({each.position.at(step.time_at(0.5)), each.strength, square(each.radius)});
        }
    }

    /// The motion `seconds` later, if nothing is in its way.
    template <class T>
    SIM_INLINE Kinematics<T> after(const Kinematics<T>& start, const Damping<T>& damping,
                                   const T& seconds) const {
        const Vector3<T> drive = drive_at(start.position, damping.rate);
        const Vector3<T> kick = (drive - start.velocity * damping.rate) * seconds;
        const Vector3<T> velocity = start.velocity + kick * damping.once;
        if (solver_ == Solver::semi_implicit) return {start.position + velocity * seconds, velocity};
        const Vector3<T> position = start.position + (start.velocity + kick * damping.twice) * seconds;
        if (attractors_.empty() && wind_.is_uniform()) return {position, velocity};
        return {position, velocity + (drive_at(position, damping.rate) - drive) * (seconds * damping.twice)};
    }

    Particle after(const Particle& start, double seconds) const {
        return {after(start, damping_over(seconds, start.drag_rate), seconds), start.radius, start.drag_rate};
    }

private:
    struct Pull {
        Vec3 position;
        double strength, squared_radius;
    };

    /// The acceleration of a particle that is at rest.
    template <class T>
    SIM_INLINE Vector3<T> drive_at(const Vector3<T>& position, const T& drag_rate) const {
        Vector3<T> drive = gravity_.as<T>() + wind_.at(position) * drag_rate;
        for (const Pull& pull : attractors_) {
            const Vector3<T> offset = pull.position.as<T>() - position;
            const T squared = squared_length(offset) + T(pull.squared_radius);
            drive += offset * (T(pull.strength) / (squared * sqrt(squared)));
        }
        return drive;
    }

    Vec3 gravity_;
    VelocityField wind_;
    std::vector<Pull> attractors_;
    Solver solver_;
};

}  // namespace sim::particles
