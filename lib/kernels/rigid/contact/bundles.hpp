// Contacts that share no body, solved side by side with one in each lane.
#pragma once

#include "kernels/parallel/vector_path.hpp"
#include "kernels/rigid/collision/contacts.hpp"
#include "kernels/rigid/contact/patch.hpp"

namespace sim::rigid {

struct Bundle {
    /// A lane that is not used joins the world to itself.
    std::array<std::uint32_t, lane_count> a, b, contact;
    std::uint32_t lanes_used;
    std::uint32_t point_count;  ///< the most of any lane
    bool bounces;               ///< whether any lane has restitution
    bool has_struck;            ///< whether any has bounced in the last such pass
    /// A Patch of eight lanes.
    alignas(32) std::array<std::byte, sizeof(Patch<float>) * lane_count> patch;
};

/// The impulses on a contact's first body over one step, in N·s.
struct ContactImpulses {
    std::array<float, most_points> normal{};
    Vec3f friction;
};

enum class Pass {
    set_up,      ///< reads the contacts
    bounce,      ///< takes the impacts with restitution that fall in the coming substep
    warm_start,  ///< applies the impulses of the step before, in the first substep
    part,        ///< keeps the bodies apart, before they move
    rest,        ///< takes the push out again, and adds friction, after they have moved
    finish,      ///< writes the gaps and forces back to the contacts
};

struct BundleContext {
    SolverBodies& bodies;
    std::span<Contact> contacts;
    std::span<ContactImpulses> impulses;  ///< by contact, or empty if nobody asks
    Substep substep;
};

void run_pass(Pass pass, std::span<Bundle> bundles, const BundleContext& context);

}  // namespace sim::rigid
