#include "kernels/coupling/contacts.hpp"

#define HWY_TARGET_INCLUDE "kernels/coupling/contacts_simd.cpp"
#include "kernels/parallel/each_vector_path.hpp"

#include "kernels/coupling/shift_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace sim::coupling::HWY_NAMESPACE {

/// Eight contacts at the shifts of their nodes.
template <int Count>
struct ContactLanes {
    std::array<NodeLanes, Count> nodes;
    Vectors moved;  ///< m against the surfaces
    Floats depth;   ///< m beyond the planes, or zero

    ContactLanes(const ContactBatch& batch, const Floats& substeps, Shift* shifts) {
#pragma GCC unroll 4
        for (int k = 0; k < Count; ++k) {
            nodes[k] = load_nodes(batch.offsets[k], shifts);
            const Vectors part = nodes[k].shift() * load(batch.weights[k]);
            moved = k == 0 ? part : moved + part;
        }
        if (batch.has_moving_surface)
            moved -= (load(batch.surface_stride) + load(batch.surface_bend) * substeps) * substeps;
        const Floats zero(0), separation = load(batch.separation);
        depth = max(min(zero, separation + load(batch.recovery) * substeps) - separation -
                        dot(load(batch.normal), moved),
                    zero);
    }
};

/// Puts each point back on its contact's plane, if it is beyond it. The impulse that this takes is its
/// effective mass times the depth, so Coulomb's law lets friction undo a slip of up to `friction` times the
/// depth. Returns the depths.
template <int Count>
inline Floats solve_batch(ContactBatch& batch, const Floats& substeps, Shift* shifts) {
    const auto [nodes, moved, depth] = ContactLanes<Count>(batch, substeps, shifts);
    const Vectors normal = load(batch.normal);
    if (!any(depth > Floats(0))) {
        store(moved, batch.anchor);
        return depth;
    }

    const Vectors stride = moved - load(batch.anchor), slip = stride - normal * dot(normal, stride);
    const Floats undone =
        min(load(batch.friction) * depth / sqrt(max(squared_length(slip), Floats(1e-36))), Floats(1));
    const Vectors move = normal * depth - slip * undone, impulse = move * load(batch.mass);
    store(moved + move, batch.anchor);
    // The first node is stored last, over its stale copies in the unused places.
#pragma GCC unroll 4
    for (int k = Count - 1; k >= 0; --k)
        store_nodes(nodes[k].pushed(impulse * load(batch.weights[k])), batch.offsets[k], shifts);
    return depth;
}

/// Calls `visit(count)` with at least the batch's count, as a constant.
template <class Visit>
inline void with_count(const ContactBatch& batch, const Visit& visit) {
    if (batch.count == 1) return visit(std::integral_constant<int, 1>());
    batch.count < 4 ? visit(std::integral_constant<int, 3>()) : visit(std::integral_constant<int, 4>());
}

SIM_VECTOR_ENTRY float solve_contacts(std::span<ContactBatch> batches, float substeps, Shift* shifts) {
    Floats deepest(0);
    for (ContactBatch& batch : batches) {
        with_count(batch, [&](auto count) {
            deepest = max(solve_batch<count>(batch, Floats(substeps), shifts), deepest);
        });
    }
    return greatest(deepest);
}

SIM_VECTOR_ENTRY void relent_contacts(std::span<ContactBatch> batches, float substeps, Shift* shifts) {
    for (ContactBatch& batch : batches) {
        const Floats recovery = load(batch.recovery);
        if (!any(recovery > Floats(0))) continue;
        with_count(batch, [&](auto count) {
            only_where(ContactLanes<count>(batch, Floats(substeps), shifts).depth <=
                           recovery * Floats(blocked_substeps),
                       recovery)
                .store(batch.recovery.data());
        });
    }
}

}  // namespace sim::coupling::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sim::coupling {

float solve_contacts(std::span<ContactBatch> batches, float substeps, Shift* shifts) {
    return SIM_ON_VECTOR_PATH(solve_contacts)(batches, substeps, shifts);
}

void relent_contacts(std::span<ContactBatch> batches, float substeps, Shift* shifts) {
    SIM_ON_VECTOR_PATH(relent_contacts)(batches, substeps, shifts);
}

}  // namespace sim::coupling
#endif
