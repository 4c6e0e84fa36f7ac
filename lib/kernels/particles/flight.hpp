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

/// Lets one number stand where lanes of them do.
inline bool any(bool condition) { return condition; }

/// The forces at one place.
template <class T>
struct Field {
    Vector3<T> drive;  ///< m/s²: the acceleration of a particle that is at rest
    T squared_scale;   ///< m²: of the distance over which the nearest attractor, vortex or grid cell varies
};

/// The forces of one step. The solvers take what is animated at the middle of the step.
class Flight {
public:
    Flight(const Settings& settings, const FlowShear& shear, const Step& step);

    /// False if the solver can take the whole step wherever a particle is.
    bool can_be_stiff() const { return can_be_stiff_; }

    /// The motion `seconds` later, if nothing is in its way.
    template <class T>
    SIM_INLINE Kinematics<T> after(const Kinematics<T>& start, const Damping<T>& damping,
                                   const T& seconds) const {
        const Vector3<T> drive = field_at(start.position, damping.rate).drive;
        Kinematics<T> end = under_constant(drive, start, damping, seconds);
        if (is_corrected_)
            end.velocity += (field_at(end.position, damping.rate).drive - drive) * (seconds * damping.twice);
        return end;
    }

    /// Sets `end` to the same as `after`, and returns whether the forces varied little enough to trust it.
    template <class T>
    SIM_INLINE auto try_after(const Kinematics<T>& start, const Damping<T>& damping, const T& seconds,
                              Kinematics<T>& end) const {
        const Field<T> field = field_at(start.position, damping.rate);
        end = under_constant(field.drive, start, damping, seconds);

        // A path that is short beside the scale cannot leap over anything, so its ends tell the stiffness.
        const T squared_scale = with_vortices(field.squared_scale, start.position);
        const T squared_travel = squared_length(end.position - start.position);
        T squared_reach = squared_travel;
        if (drift_ > 0) squared_reach += square(T(drift_) * seconds);
        const auto is_short = squared_reach * T(square(legs_per_scale)) <= squared_scale;
        const auto is_near = squared_scale < T(squared_gentle_scale_);
        const bool are_all_far = !any(is_near);
        if (are_all_far && !is_corrected_) return is_short;
        const Vector3<T> change = field_at(end.position, damping.rate).drive - field.drive;
        if (is_corrected_) end.velocity += change * (seconds * damping.twice);
        if (are_all_far) return is_short;

        // A stiffness K and a drag rate k give motion at a rate λ, with λ² + k λ = K.
        const T stiffest = T(most_phase) * (T(most_phase) + damping.rate * seconds);
        return is_short && (!is_near || squared_length(change) * square(square(seconds)) <=
                                            square(stiffest) * squared_travel);
    }

    /// The forces `seconds` into the step, with the attractors and vortices where they are then.
    Field<double> field_at(const Vec3& position, double drag_rate, double seconds) const;
    /// m²/s²: the sum of the sizes of the attractors' potentials.
    double well_depth(const Vec3& position, double seconds) const;
    /// m/s of the fastest attractor or vortex.
    double drift() const { return drift_; }
    /// Whether the forces at each place are the same all through the step.
    bool is_steady() const { return drift_ == 0 && moving_vortices_.empty(); }

private:
    /// The radians of an orbit or an eddy that a solver may take at once. Verlet's energy is then within
    /// about 2e-4 of the potential.
    static constexpr double most_phase = 0.05;
    /// The trapezoid rule gets the impulse of a flyby to a millionth with this many steps to its distance.
    static constexpr double legs_per_scale = 3;

    struct Pull {
        Vec3 position;
        double strength, squared_radius;
        const Track<Vec3>* track;
    };
    struct VortexCore {
        Vec3 center, axis;
        double squared_radius;
    };
    struct MovingVortex {
        VelocityField flow;  ///< of it alone, about the origin
        const VortexFlow* vortex;
        Vec3 center;
    };

    /// Finds whether and where the forces can be stiff, and returns whether the wind alone can be.
    bool gauge_stiffness(const Settings& settings, const FlowShear& shear);
    void add_vortex(const VortexFlow& vortex, bool is_stiff);
    void note_drift(const Track<Vec3>& track);
    Vec3 place_of(const Pull& pull, double seconds) const;

    template <class T>
    SIM_INLINE Kinematics<T> under_constant(const Vector3<T>& drive, const Kinematics<T>& start,
                                            const Damping<T>& damping, const T& seconds) const {
        const Vector3<T> kick = (drive - start.velocity * damping.rate) * seconds;
        const Vector3<T> velocity = start.velocity + kick * damping.once;
        if (solver_ == Solver::semi_implicit) return {start.position + velocity * seconds, velocity};
        return {start.position + (start.velocity + kick * damping.twice) * seconds, velocity};
    }

    template <class T>
    SIM_INLINE static void add_pull(const Pull& pull, const Vector3<T>& offset, Field<T>& field) {
        const T squared = squared_length(offset) + T(pull.squared_radius);
        field.drive += offset * (T(pull.strength) / (squared * sqrt(squared)));
        field.squared_scale = min(field.squared_scale, squared);
    }

    /// Its scale leaves out the vortices.
    template <class T>
    SIM_INLINE Field<T> field_at(const Vector3<T>& position, const T& drag_rate) const {
        Field<T> field{step_.gravity.as<T>() + wind_.at(position) * drag_rate, T(squared_grid_scale_)};
        for (const Pull& pull : attractors_) add_pull(pull, pull.position.as<T>() - position, field);
        return field;
    }

    template <class T>
    SIM_INLINE T with_vortices(const T& squared_scale, const Vector3<T>& position) const {
        T least = squared_scale;
        for (const VortexCore& core : cores_) {
            const Vector3<T> around = cross(core.axis.as<T>(), position - core.center.as<T>());
            least = min(least, squared_length(around) + T(core.squared_radius));
        }
        return least;
    }

    Step step_;
    VelocityField wind_;
    std::vector<Pull> attractors_;
    std::vector<VortexCore> cores_;  ///< none if the wind is too gentle to be stiff
    std::vector<MovingVortex> moving_vortices_;
    double squared_grid_scale_ = infinity;
    double squared_gentle_scale_ = 0;  ///< m²: no force is stiff where the scale is greater
    double drift_ = 0;
    Solver solver_;
    bool is_corrected_;  ///< whether the velocity takes the force at the end of the step into account
    bool can_be_stiff_ = false;
};

}  // namespace sim::particles
