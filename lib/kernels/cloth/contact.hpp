// Contacts with Coulomb friction. Each is a plane that is found once for an interval, and that the shifts are
// kept to in every substep, whichever solver moves them.
#pragma once

#include "kernels/cloth/obstacle.hpp"
#include "kernels/cloth/solver.hpp"
#include "kernels/parallel/coloring.hpp"

namespace sim::cloth {

/// A weighted sum of up to four particles: a point of the cloth, or the difference of two such points.
struct Stencil {
    std::array<std::uint32_t, 4> particles{no_node, no_node, no_node, no_node};  ///< indices of shifts
    std::array<float, 4> weights{};
    std::uint32_t count = 0;
};

/// A point whose free particles have less weight than this is as good as pinned: it would take a wild lever
/// to move it.
inline constexpr double least_free_weight = 0.2;

struct Contact {
    Stencil stencil;
    Vec3f normal;        ///< the way in which the stencil's point is pushed
    float gap = 0;       ///< m that it may come closer; negative if it is too close already
    float recovery = 0;  ///< m of a negative gap that a substep makes up
    float friction = 0;
    Vec3f surface_stride;  ///< m that the obstacle's surface moves in a substep
    Vec3f moved;           ///< m that the point had moved against the surface after the last substep

    /// Sets the gap and its recovery for surfaces that are `distance` apart and should be `wanted`.
    void keep_apart(double distance, double wanted, const Interval& interval);
};

/// A contact with an obstacle that it pushes.
struct BodyContact : Contact {
    std::uint32_t obstacle = 0;
    Vec3 arm;  ///< m from the centre of mass
};

/// Contacts that push only particles, solved colour by colour.
class ContactSet {
public:
    /// Takes the place of the contacts before.
    void assign(std::span<const Contact> contacts, std::size_t shift_count);
    void project(int substep, std::span<Shift> shifts);

private:
    std::vector<Contact> contacts_;
    std::vector<std::uint32_t> color_starts_{0};
    std::vector<std::uint32_t> nodes_;
};

/// Contacts with bodies, solved in order because they share them.
class BodyContactSet {
public:
    void assign(std::span<const BodyContact> contacts, std::size_t obstacle_count);
    void project(int substep, std::span<Shift> shifts, std::span<const Obstacle> obstacles);
    /// Moves every obstacle to the end of the interval, and adds to its reaction.
    void finish(const Interval& interval, std::span<Obstacle> obstacles) const;

private:
    /// What the contacts of this interval have done to a body.
    struct Push {
        Vec3 impulse, angular_impulse;  ///< times the substep
        Vec3 shift, turn;
    };

    std::vector<BodyContact> contacts_;
    std::vector<Push> pushes_;
};

}  // namespace sim::cloth
