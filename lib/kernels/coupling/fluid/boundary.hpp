// The colliders, bodies, cloth and soft bodies as a fluid sees them: distance, normal, velocity and owner.
// The fluid hands impulses back.
//
//     boundary.begin_step(surroundings, step);
//     for each substep:
//         boundary.begin_substep(seconds);
//         ...                                  // solve with `velocity_at` and `respond`, and then `apply`
//         boundary.end_substep();
//     boundary.end_step();
//
// What can yield is a *carrier*: a body, or a point of a deformable's surface. A fluid solves for the
// carriers' velocities together with its pressure, so that light ones are stable.
//
// Fluids take the step first. They take it on a copy of the bodies, with their joints and contacts, and then
// lay the load on the real ones that gives them the same motion. So a body may be in two fluids and hang from
// a rope as well.
//
// A deformable is too light, and too stiff, for either solver to take the other's motion as given. Each sees
// the other through a dashpot, which is a Robin condition on both sides (Burman, Durst, Fernández and Guzmán
// 2022). That exchange makes no energy, whatever the masses, and passes a steady force on exactly. Its price
// is that a wet surface drags about half a cell of fluid along.
#pragma once

#include "kernels/coupling/fluid/immersed_bodies.hpp"
#include "kernels/coupling/fluid/immersed_surface.hpp"
#include "kernels/geometry/search/nearby_items.hpp"

namespace sim::coupling {

struct Surroundings {
    std::span<const Collider> colliders;
    BodySolver* bodies = nullptr;  ///< null if there are none
    std::span<Deformable* const> deformables;
};

struct ImmersedSolid {
    enum class Kind { collider, body, deformable };

    Kind kind = Kind::collider;
    std::uint32_t id = 0;  ///< lasts from step to step, and rises through the list
    Collider collider;     ///< as the substep begins, with about the motion that it has through it
    /// A body's own carrier, or that of a deformable's first point.
    std::uint32_t carrier = 0;
    double volume = 0;  ///< m³ of a body
    bool is_jointed = false;

    bool is_still() const { return kind == Kind::collider && !collider.is_moving(); }
};

/// A place that moves with a solid.
struct Site {
    std::uint32_t count = 0;  ///< of carriers: none on a collider, one on a body, and three on a surface
    Triangle carriers{};
    Vec3 weights;
    Vec3 arm;       ///< m from a body's centre of mass
    Vec3 velocity;  ///< m/s of a collider

    Vec3 sheet_normal;  ///< of unit length on a cloth, and zero elsewhere

    bool yields() const { return count > 0; }

    /// Adds an impulse here to the carriers' own.
    void add(const Vec3& impulse, std::span<Wrench> impulses) const {
        for (int k = 0; k < static_cast<int>(count); ++k)
            impulses[carriers[k]] += {impulse * weights[k], cross(arm, impulse)};
    }
    /// What the carriers' motions make here.
    Vec3 of(std::span<const Twist> motions) const {
        Vec3 sum;
        for (int k = 0; k < static_cast<int>(count); ++k) sum += motions[carriers[k]].at(arm) * weights[k];
        return sum;
    }
};

struct NearestSolid : SurfaceDistance {
    std::uint32_t solid = no_index;  ///< index into the list; `no_index` if none is within reach
};

/// Threads may share its constant functions.
class Boundary {
public:
    /// `name` is the fluid's, which bodies may ignore. Only solids near `region` are listed.
    Boundary(std::string name, const Bounds& region, double cell_size, double density);

    /// Lists the solids as they are between two steps, for queries alone. None of them yields.
    void look_at(const Surroundings& surroundings);

    /// The surroundings last until `end_step`, and their colliders are as they move through this step.
    void begin_step(const Surroundings& surroundings, const Step& step);
    /// The substeps must add up to the step. This and `end_substep` may throw Divergence.
    void begin_substep(double seconds);
    void end_substep();
    void end_step();

    std::span<const ImmersedSolid> solids() const { return solids_; }
    /// The indices of those that may overlap `region`, rising.
    std::vector<std::uint32_t> solids_near(const Bounds& region) const {
        return nearby_.in_order_near(region);
    }
    /// Of overlapping solids, the one in which the point is deepest.
    NearestSolid nearest(const Vec3& point, double reach) const;
    /// m/s that no solid exceeds within `region`, at present.
    double top_speed(const Bounds& region) const;

    /// `point` is in or near the solid.
    Site site_at(std::uint32_t solid, const Vec3& point) const;
    /// m/s at the end of the substep, with the impulses that have been applied so far.
    Vec3 velocity_at(const Site& site) const { return site.velocity + site.of(velocities_); }
    const Twist& velocity_of(std::size_t carrier) const { return velocities_[carrier]; }

    /// m/s by which a deformable's surface outruns that velocity, as its dashpots give. Positions should make
    /// up for it.
    Vec3 drift_at(const Site& site) const {
        return site.count == 3 ? site.of(shown_velocities_) - site.of(velocities_) : Vec3{};
    }

    std::size_t carrier_count() const { return velocities_.size(); }
    /// The velocity that a carrier gains by an impulse, and the inverse of that.
    Twist response_of(std::size_t carrier, const Wrench& impulse) const;
    Wrench momentum_of(std::size_t carrier, const Twist& velocity) const;
    /// Both have an element for each carrier.
    void respond(std::span<const Wrench> impulses, std::span<Twist> velocities) const;
    /// N·s and N·m·s by carrier. It may be called many times in a substep.
    void apply(std::span<const Wrench> impulses);

    void list_fields(const StateVisitor& visit);

private:
    void list_colliders(std::span<const Collider> colliders, double duration);
    void place_solids();
    void index_solids();

    std::string name_;
    Bounds region_;
    double cell_size_, density_;

    std::vector<Wrench> body_loads_;
    SurfaceMemory surface_memory_;

    Surroundings surroundings_;
    Step step_;
    double elapsed_ = 0, seconds_ = 0;
    std::optional<ImmersedBodies> bodies_;
    std::vector<ImmersedSurface> surfaces_;  ///< by deformable
    std::vector<ImmersedSolid> solids_;
    NearbyItems nearby_;
    std::vector<Twist> velocities_;         ///< by carrier: the bodies, and then the points
    std::vector<Twist> shown_velocities_;   ///< likewise, of the surfaces themselves
    std::vector<Wrench> impulses_;          ///< likewise, in this substep
    std::vector<double> point_mobilities_;  ///< 1/kg, by carrier
};

}  // namespace sim::coupling
