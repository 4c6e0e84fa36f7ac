// The faces of solids that are near each particle.
#pragma once

#include "kernels/liquid/sph/points.hpp"

namespace sim::liquid::sph {

/// A face that is farther from a particle than this does nothing to it.
inline constexpr float solid_reach = 1.9F;

struct Contact {
    std::uint32_t particle = 0, solid = 0;
    float distance = 0;
    Vec3f normal;  ///< out of the solid
    /// What the images in it add to the particle's density, and how that falls as the liquid draws away.
    float density = 0, slope = 0;
    coupling::Site site;  ///< at the particle

    Vec3f gradient() const { return normal * -slope; }
};

class Contacts {
public:
    void find(const Points& points, const Sides& sides, const coupling::Boundary& boundary,
              const Units& units);

    /// By particle.
    std::span<const Contact> all() const { return all_; }
    std::span<const Contact> of(std::size_t particle) const {
        return std::span(all_).subspan(starts_[particle], starts_[particle + 1] - starts_[particle]);
    }
    std::span<Contact> of(std::size_t particle) {
        return std::span(all_).subspan(starts_[particle], starts_[particle + 1] - starts_[particle]);
    }
    /// Whether any is with something that yields.
    bool has_carriers() const { return has_carriers_; }

private:
    std::vector<Contact> all_;
    std::vector<std::uint32_t> starts_;
    bool has_carriers_ = false;

    std::vector<std::vector<Contact>> contact_blocks_;
};

/// m/s that a site gains along a unit vector, for each N·s along it.
double mobility_along(const coupling::Site& site, const Vec3& direction, const coupling::Boundary& boundary);

/// Stops the particles that would enter a solid, which gets their momentum. `moves` are then their
/// velocities, and what more it takes to keep them clear.
void stop_at_solids(const Contacts& contacts, const Points& points, const Sides& sides, const Units& units,
                    coupling::Boundary& boundary, Rows& velocities, Rows& moves);

}  // namespace sim::liquid::sph
