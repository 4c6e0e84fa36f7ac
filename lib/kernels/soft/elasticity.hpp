// The elastic energy of a mesh, and its first and second derivatives by the positions of the nodes.
#pragma once

#include "kernels/core/function_ref.hpp"
#include "kernels/soft/batches.hpp"
#include "kernels/sparse/block_matrix.hpp"

namespace sim::soft {

/// Holds a model and scratch. The mesh must outlive it.
class Elasticity {
public:
    Elasticity(const ElementMesh& mesh, const Material& material);

    const Moduli& moduli() const { return moduli_; }

    struct Totals {
        double energy = 0;  ///< J
        double volume = 0;  ///< m³
    };
    Totals totals(std::span<const Vec3> position) const;

    /// N
    void find_forces(std::span<const Vec3> position, std::span<Vec3> forces);
    /// The same for each block of nodes, with its first, while they are still in the cache.
    using UseBlock = FunctionRef<void(std::size_t, std::span<const Vec3>)>;
    void find_forces(std::span<const Vec3> position, UseBlock use);
    /// The same in single precision, over twice as fast. Strains are then off by some 1e-7.
    void find_rough_forces(std::span<const Vec3> position, UseBlock use);
    /// The stiffness matrix at `position` times `direction`.
    void multiply(std::span<const Vec3> position, std::span<const Vec3> direction, std::span<Vec3> product);

    /// N/m by node: about the most stiffly that its elements hold it.
    void bound_stiffnesses(std::span<const Vec3> position, std::span<double> bounds);

    /// A matrix of zeros with a block for each two nodes that share an element.
    sparse::BlockMatrix make_matrix() const;
    /// Adds `weight` times the stiffness less what stress adds to it, which is never negative.
    void add_material_stiffness(std::span<const Vec3> position, double weight,
                                sparse::BlockMatrix& matrix) const;

private:
    void add_chunk(std::size_t first_element, std::vector<std::uint32_t>& slot_of);
    std::size_t chunk_count() const { return chunk_starts_.size() - 1; }
    template <class T>
    Chunk<T> chunk_of(std::size_t index, const std::vector<ElementBatch<T>>& batches,
                      std::span<const Vec3> position) const;
    template <class InSlot, class Use>
    void sum_slots(const InSlot& in_slot, const Use& use) const;
    void add_element_stiffness(const Element& element, std::span<const Vec3> position, double weight,
                               sparse::BlockMatrix& matrix) const;

    const ElementMesh& mesh_;
    Model model_;
    Moduli moduli_;
    std::vector<ElementBatch<double>> batches_;
    std::vector<ElementBatch<float>> rough_batches_;
    std::vector<ByNode<float>> element_grips_;

    std::vector<std::uint32_t> chunk_starts_{0};  ///< in slots
    std::vector<std::uint32_t> node_of_slot_;
    std::vector<std::uint32_t> first_slot_;  ///< by node
    /// A later slot of a node, and the node. They are in the order of the nodes.
    std::vector<std::array<std::uint32_t, 2>> later_slots_;
    std::vector<Vec3> slots_;
    std::vector<VectorRow> rough_slots_;
};

}  // namespace sim::soft
