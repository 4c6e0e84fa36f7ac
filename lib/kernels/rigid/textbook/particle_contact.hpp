// Keeps the particles of a shape-matched body out of the colliders, by moving them (Müller et al. 2007).
#pragma once

#include "kernels/geometry/shapes/collider.hpp"

namespace sim::rigid {

/// For one body through one step.
class ParticleContact {
public:
    /// `shares` are those of the mass, for the particles that collide. `pull` is the share of the way to its
    /// goal that matching then moves each particle.
    ParticleContact(const Surface& surface, std::span<const double> shares, double pull)
        : surface_(surface), shares_(shares), pull_(pull), clearance_(shares.size()) {}

    /// Corrects `to`, where the particles went from `from` in `seconds`. The colliders are as they end that
    /// time, and no surface of theirs has moved more than `surface_travel`.
    void correct(std::span<const Vec3> from, std::span<Vec3> to, std::span<const Collider> colliders,
                 double seconds, double surface_travel);

private:
    struct Hit {
        std::size_t particle;
        SurfaceDistance place;
        Vec3 motion;  ///< m, relative to the collider
        Surface surface;
    };

    Surface surface_;
    std::span<const double> shares_;
    double pull_;
    /// m: how far each particle may be from where it was last looked at before it can touch anything.
    std::vector<double> clearance_;
    std::vector<Vec3> seen_at_;
    std::vector<Hit> hits_;
};

/// m: how deep the deepest of the points is in any collider, `seconds` into the step.
double deepest_particle(std::span<const Vec3> points, std::span<const Collider> colliders, double seconds);

}  // namespace sim::rigid
