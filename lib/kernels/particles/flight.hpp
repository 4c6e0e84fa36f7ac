// The flight of a particle under gravity, drag, wind and attractors.
//
// Drag is integrated exactly, so that no drag is too strong for the step. With it, velocity Verlet becomes
// the second-order exponential scheme of Cox and Matthews 2002, "Exponential Time Differencing for Stiff
// Systems".
#pragma once

#include "kernels/core/step.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/particles/settings.hpp"

namespace sim::particles {

struct Particle {
    Vec3 position;
    Vec3 velocity;
    double radius = 0;     ///< m
    double drag_rate = 0;  ///< 1/s: the drag over the mass
};

/// The forces of one step. What is animated is taken at the middle of the step.
class Flight {
public:
    Flight(const Settings& settings, const Step& step)
        : gravity_(step.gravity), wind_(settings.wind, step.time_at(0.5)), solver_(settings.solver) {
        for (const Attractor& each : settings.attractors) {
            attractors_.push_back({each.position.at(step.time_at(0.5)), each.strength, square(each.radius)});
        }
        is_uniform_ = attractors_.empty() && wind_.is_uniform();
    }

    /// The particle `seconds` later, if nothing is in its way.
    SIM_INLINE Particle after(const Particle& start, double seconds) const {
        const Decay decay = decay_over(start.drag_rate * seconds);
        const Vec3 drive = drive_at(start.position, start.drag_rate);
        const Vec3 kick = (drive - start.velocity * start.drag_rate) * seconds;
        Particle end = start;
        end.velocity += kick * decay.once;
        if (solver_ == Solver::semi_implicit) {
            end.position += end.velocity * seconds;
            return end;
        }
        end.position += (start.velocity + kick * decay.twice) * seconds;
        if (!is_uniform_)
            end.velocity += (drive_at(end.position, start.drag_rate) - drive) * (seconds * decay.twice);
        return end;
    }

private:
    struct Pull {
        Vec3 position;
        double strength, squared_radius;
    };

    /// e^(−z t), integrated once and twice from t = 0 to 1.
    struct Decay {
        double once, twice;
    };

    SIM_INLINE static Decay decay_over(double z) {
        constexpr double series_limit = 0.1;  // below it the series is within 3e-13, and has no cancellation
        if (z == 0) return {1, 0.5};
        if (z < series_limit) {
            const double tail = 1.0 / 120 - z * (1.0 / 720 - z * (1.0 / 5040 - z * (1.0 / 40320)));
            const double twice = 0.5 - z * (1.0 / 6 - z * (1.0 / 24 - z * tail));
            return {1 - z * twice, twice};
        }
        const double once = (1 - math::exp(-z)) / z;
        return {once, (1 - once) / z};
    }

    /// The acceleration of a particle that is at rest.
    SIM_INLINE Vec3 drive_at(const Vec3& position, double drag_rate) const {
        Vec3 drive = gravity_ + wind_.at(position) * drag_rate;
        for (const Pull& pull : attractors_) {
            const Vec3 offset = pull.position - position;
            const double squared = squared_length(offset) + pull.squared_radius;
            drive += offset * (pull.strength / (squared * sqrt(squared)));
        }
        return drive;
    }

    Vec3 gravity_;
    VelocityField wind_;
    std::vector<Pull> attractors_;
    Solver solver_;
    bool is_uniform_;
};

}  // namespace sim::particles
