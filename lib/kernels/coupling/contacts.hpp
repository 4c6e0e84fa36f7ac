// Contacts with Coulomb friction. Each is a plane that is found once for an interval, and that the shifts are
// kept to in every substep, whichever solver moves them.
#pragma once

#include "kernels/collision/proxies/near_solid.hpp"
#include "kernels/coupling/deformable.hpp"
#include "kernels/parallel/lane_arrays.hpp"

namespace sim::coupling {

using collision::Stencil;

/// m that a stencil's point has moved.
inline Vec3f shift_of(const Stencil& stencil, const Shift* shifts) {
    Vec3f sum;
    for (std::uint32_t k = 0; k < stencil.count; ++k) sum += shifts[stencil.nodes[k]].by * stencil.weights[k];
    return sum;
}

/// 1/kg: one over the effective mass of a stencil's point.
inline float inverse_mass_of(const Stencil& stencil, const Shift* shifts) {
    float sum = 0;
    for (std::uint32_t k = 0; k < stencil.count; ++k)
        sum += shifts[stencil.nodes[k]].inverse_mass * square(stencil.weights[k]);
    return sum;
}

/// `impulse` is in kg·m: an impulse times the substep, as all are that act on shifts.
inline void apply_impulse(const Stencil& stencil, const Vec3f& impulse, Shift* shifts) {
    for (std::uint32_t k = 0; k < stencil.count; ++k) {
        Shift& shift = shifts[stencil.nodes[k]];
        shift.by += impulse * (shift.inverse_mass * stencil.weights[k]);
    }
}

template <class T>
Vector3<T> tangential(const Vector3<T>& vector, const Vector3<T>& normal) {
    return vector - normal * dot(normal, vector);
}

/// m/s at which a deep overlap is undone.
inline constexpr double fastest_recovery = 1;

/// m/s at which an overlap of so many metres is undone, of which the `deep` part must be within `duration`
/// seconds.
double recovery_speed(double overlap, double deep, double duration);

struct Contact {
    Stencil stencil;       ///< of indices into the island's shifts
    Vec3f normal;          ///< the way in which the stencil's point is pushed
    float separation = 0;  ///< m that it may come closer; negative if it is too close already
    float recovery = 0;    ///< m of a negative separation that a substep makes up
    float friction = 0;
    /// m. After s substeps a collider's surface has moved by s × stride + s² × bend, which follows a turning
    /// one's arc.
    Vec3f surface_stride, surface_bend;
    Vec3f anchor;  ///< m that the point had moved against the surface after the last substep; friction holds
                   ///< it there

    /// Sets the separation and its recovery for surfaces that are `distance` apart and should be `wanted`.
    void keep_apart(double distance, double wanted, const Interval& interval);
    /// Sets the surface's motion to that of a collider at `point`.
    void move_with(const Collider& collider, const Vec3& point, const Interval& interval);

    Vec3f surface_shift(float substeps) const {
        return (surface_stride + surface_bend * substeps) * substeps;
    }

    /// m beyond the plane, for a point that has come `way` against the surface in `substeps`.
    float depth(const Vec3f& way, float substeps) const {
        return min(0.0F, separation + recovery * substeps) - separation - dot(normal, way);
    }
};

/// A contact that is left beyond its plane by more than this many substeps of its recovery is *blocked*, as
/// in a gap that is too narrow. It then stops recovering for the rest of the interval. Otherwise it would
/// push ever harder, up to m δ / h² for an overlap δ, and squirt the node out with energy that came from
/// nowhere.
inline constexpr float blocked_substeps = 2;

/// Contacts that share no node, one in each lane. Idle lanes repeat the last, and the unused places of a
/// stencil its first node, with no weight.
struct alignas(32) ContactBatch {
    std::uint32_t count = 0;  ///< of the places that any of the stencils uses
    bool has_moving_surface = false;
    alignas(32) VectorLanes normal, anchor;
    Lane<float> separation, recovery, friction;
    Lane<float> mass;                            ///< kg, effective
    std::array<Lane<std::uint32_t>, 4> offsets;  ///< of the nodes' shifts, in bytes
    std::array<Lane<float>, 4> weights;
    VectorLanes surface_stride, surface_bend;
};

/// Corrects the shifts once `substeps` have been taken. Returns the greatest depth that it has undone, in m.
float solve_contacts(std::span<ContactBatch> batches, float substeps, Shift* shifts);

/// Stops the recovery of those that are blocked.
void relent_contacts(std::span<ContactBatch> batches, float substeps, Shift* shifts);

/// Contacts that push only nodes, solved colour by colour.
class NodeContacts {
public:
    /// Takes the place of the contacts before.
    void assign(std::span<const Contact> contacts, std::span<const Shift> shifts);
    bool is_empty() const { return batches_.empty(); }
    /// Returns the greatest depth that it has undone, in m.
    float solve(int substep, std::span<Shift> shifts);
    /// Once all contacts have been solved in a substep, stops the recovery of those that are blocked.
    void relent(int substep, std::span<Shift> shifts);

private:
    std::vector<ContactBatch> batches_;
    std::vector<std::size_t> color_starts_{0};   ///< in batches
    std::vector<std::uint32_t> nodes_, seated_;  ///< scratch: of each contact, and the contact in each lane
};

}  // namespace sim::coupling
