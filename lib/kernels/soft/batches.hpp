// Elements as vector code reads them, one in each lane.
#pragma once

#include "kernels/parallel/lane_arrays.hpp"
#include "kernels/soft/element.hpp"
#include "kernels/soft/material.hpp"

namespace sim::soft {

/// Idle lanes repeat the last element, with no volume. The materials are the same in all directions, so each
/// element takes its three edges along the lattice for its axes.
struct alignas(64) ElementBatch {
    std::array<std::array<Lane<double>, 4>, points_in_element> points;
    std::array<Lane<double>, 3> inverse_edges;  ///< 1/m; the last is negative if the axes are left-handed
    Lane<double> weight;                        ///< m³ at each point
    ByNode<Lane<std::uint32_t>> nodes;
    ByNode<Lane<std::uint32_t>> slots;  ///< where the nodes' sums are
};

/// What is added up for the nodes.
struct BatchWork {
    Model model = Model::neo_hookean;
    Moduli moduli;
    const Vec3* position = nullptr;
    const Vec3* direction =
        nullptr;           ///< if there is one, the sums are the stiffness times it, and else the forces
    Vec3* sums = nullptr;  ///< by slot
};

void add_batches(std::span<const ElementBatch> batches, const BatchWork& work);

/// Gives each element a bound on its stiffness, in Pa.
void bound_moduli(std::span<const ElementBatch> batches, const BatchWork& work, Lane<double>* moduli);

}  // namespace sim::soft
