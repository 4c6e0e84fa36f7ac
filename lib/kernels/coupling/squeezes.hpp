// Where a proxy cannot give way to a body: it is held, or lies between the body and another solid.
//
// A node is thousands of times lighter than the bodies that may squeeze it, so sweeps would pass almost none
// of their force through it. But a squeezed layer is only a spacer: the two solids touch each other, a
// layer's thickness apart. Their own solver is given that contact, and resolves it with its joints, motors
// and stacks. It tells how hard they press, and that is the load with which friction grips the layer.
#pragma once

#include <set>

#include "kernels/coupling/body_contacts.hpp"

namespace sim::coupling {

struct Squeeze {
    /// The island's solids are its bodies and then its colliders. The first is a body, and the second comes
    /// after it or is `no_index`, for a point that follows a given path.
    std::array<std::uint32_t, 2> solids{};
    Vec3 point;          ///< m, of the proxy
    Vec3 contact_point;  ///< m, on the surface of the smaller solid, so that a wheel rolls on its own radius
    Vec3 normal;         ///< from the second solid to the first
    double separation = 0;             ///< m that the solids may come closer
    double thickness = 0;              ///< m that the proxy keeps from each
    double padding = 0;                ///< m that further layers have taken from the separation
    std::array<Vec3, 2> column{};      ///< m, the points of the solids that are nearest to the proxy's
    std::array<double, 2> friction{};  ///< of the proxy on each
    Vec3 velocity;                     ///< m/s of the proxy's point
    Stencil stencil;       ///< of the island's shifts; empty for a held point, which needs no grip
    bool can_bear = true;  ///< false if its plane would only be a bump in the way of the solids
};

class Squeezes {
public:
    /// Predicts the bodies' paths with the contacts that stand for the squeezes, and adds the grips. It sorts
    /// the squeezes, which last until `find_sliding`.
    void resolve(std::span<Squeeze> squeezes, const Interval& interval, std::span<const Collider> solids,
                 BodyPaths& bodies, std::span<const Shift> shifts, BodyContacts& contacts);

    /// Where the grips have not held the layer to the stronger side, the solids feel friction only through
    /// the layer. Returns whether there is any such pair that is new, in which case the interval must be
    /// taken again.
    bool find_sliding(const BodyContacts& contacts);
    void forget_sliding() { sliding_.clear(); }

private:
    /// The squeezes of two solids.
    struct Manifold {
        std::span<const Squeeze> pressed;  ///< those that touch, if any do
        int strong_side = 0;               ///< 0 or 1
        std::size_t first_contact = 0, end_contact = 0, grip_count = 0;
    };

    void add_manifold(std::span<Squeeze> squeezes, const Interval& interval, std::span<const Collider> solids,
                      const BodyPaths& bodies);

    std::set<std::array<std::uint32_t, 2>> sliding_;
    std::vector<Manifold> manifolds_;
    std::vector<GivenContact> contacts_;
    std::vector<Vec3> impulses_;
};

}  // namespace sim::coupling
