// Elements as vector code reads them, one in each lane, in single or double precision.
#pragma once

#include "kernels/parallel/lane_arrays.hpp"
#include "kernels/soft/element.hpp"
#include "kernels/soft/material.hpp"

namespace sim::soft {

/// Idle lanes repeat the last element, with no volume. The materials are the same in all directions, so each
/// element takes its three edges along the lattice for its axes.
template <class T>
struct alignas(32) ElementBatch {
    std::array<std::array<Lane<T>, 3>, points_in_element> points;  ///< the shares of corners 1 to 3
    std::array<Lane<T>, 3>
        edge_scales;  ///< 4 over their lengths; the last is negative if the axes are left-handed
    Lane<T> weight;   ///< m³ at each point
    ByNode<Lane<std::uint16_t>> slots;  ///< the places of the nodes in the chunk
};

inline constexpr std::size_t batches_in_chunk = 24, elements_in_chunk = batches_in_chunk * lane_count;

template <class T>
using SlotValue = std::conditional_t<std::is_same_v<T, float>, VectorRow, Vec3>;

/// One thread's task: a few batches, with a *slot* for each of their nodes.
template <class T>
struct Chunk {
    Model model = Model::neo_hookean;
    Moduli moduli;
    std::span<const ElementBatch<T>> batches;
    std::span<const std::uint32_t> nodes;  ///< by slot
    const Vec3* position = nullptr;        ///< by node
};

// All results are by slot, but for the last.
void find_forces(const Chunk<float>& chunk, VectorRow* forces);
void find_forces(const Chunk<double>& chunk, Vec3* forces);
/// The stiffness matrix times `direction`, which is by node.
void multiply(const Chunk<double>& chunk, const Vec3* direction, Vec3* product);
/// Gives each element a bound on its stiffness, in Pa.
void bound_moduli(const Chunk<float>& chunk, Lane<float>* moduli);

}  // namespace sim::soft
