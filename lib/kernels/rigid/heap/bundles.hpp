// Contacts that share no body, solved side by side with one in each lane.
#pragma once

#include "kernels/parallel/vector_path.hpp"
#include "kernels/rigid/collision_shapes.hpp"
#include "kernels/rigid/heap/contact_constraint.hpp"

namespace sim::rigid {

struct alignas(64) Bundle {
    /// The slots of the bodies, and the index of the contact. A lane that is not used joins the world to
    /// itself.
    std::array<std::uint32_t, lane_count> a, b, contact;
    std::uint32_t lanes_used;
    std::uint32_t given_lanes;  ///< a bit for each lane that holds a given contact
    std::uint32_t point_count;  ///< the most of any lane
    bool bounces;               ///< whether any lane has restitution
    bool holds;                 ///< whether any lane has none
    bool has_impact;            ///< whether any has bounced in the last Pass::bounce
    bool resists_rolling;       ///< whether any lane does
    bool is_carried;            ///< whether the surface under any lane turns
    bool is_unsettled;          ///< whether the last hold changed any impact much
    /// A ContactConstraint of eight lanes.
    alignas(64) std::array<std::byte, sizeof(ContactConstraint<float>) * lane_count> constraint;
};

/// Contacts packed into bundles by colour, to be solved in that order.
class BundleList {
public:
    /// `contacts` are indices into `keys`. `slot_of` is by body, and those of these contacts lie in `slots`.
    void fill(std::span<const std::uint32_t> contacts, std::span<const ContactKey> keys,
              std::span<const std::uint32_t> slot_of, const Slots& slots);

    std::span<Bundle> bundles() { return std::span(bundles_).first(count_); }

private:
    std::vector<Bundle> bundles_;
    std::size_t count_ = 0;
    std::vector<std::uint32_t> nodes_;
};

/// The impulses on a contact's first body over one step, in N·s.
struct ContactImpulses {
    std::array<float, most_points> normal{};
    Vec3f friction;
};

enum class Pass {
    prepare,       ///< reads the contacts
    bounce,        ///< takes the impacts with restitution that fall in the coming substep
    brace,         ///< makes ready to hold
    hold,          ///< passes the impacts on to what holds the bodies, and gives them back their rebound
    release,       ///< ends the holding
    warm_start,    ///< applies the impulses of the step before, in the first substep
    solve_biased,  ///< keeps the bodies apart, before they move
    relax,         ///< takes the push out again, and adds friction, after they have moved
    finish,        ///< writes the separations and forces back to the contacts
};

struct BundleContext {
    SolverBodies& bodies;
    std::span<PersistentManifold> contacts;
    std::span<ContactImpulses> impulses;  ///< by contact, or empty if nobody asks
    Substep substep;
};

void run_pass(Pass pass, std::span<Bundle> bundles, const BundleContext& context);

}  // namespace sim::rigid
