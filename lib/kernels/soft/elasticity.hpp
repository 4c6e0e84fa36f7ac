// The elastic energy of a mesh, and its first and second derivatives by the positions of the nodes.
#pragma once

#include "kernels/soft/batches.hpp"
#include "kernels/sparse/block_matrix.hpp"

namespace sim::soft {

/// Holds a model and scratch. The mesh must outlive it.
class Elasticity {
public:
    Elasticity(const ElementMesh& mesh, const Material& material);

    struct Totals {
        double energy = 0;  ///< J
        double volume = 0;  ///< m³
    };
    Totals totals(std::span<const Vec3> position) const;

    /// N
    void find_forces(std::span<const Vec3> position, std::span<Vec3> forces);
    /// The stiffness matrix at `position` times `direction`.
    void multiply(std::span<const Vec3> position, std::span<const Vec3> direction, std::span<Vec3> product);

    /// By node: about how many times as stiffly its elements hold it as they do at rest.
    void find_stiffening(std::span<const Vec3> position, std::span<double> factors);
    /// By node, in m: its stiffness at rest for a modulus of 1 Pa.
    std::span<const double> grips() const { return grips_; }

    /// A matrix of zeros with a block for each two nodes that share an element.
    sparse::BlockMatrix make_matrix() const;
    /// Adds `weight` times the stiffness less what stress adds to it, which is never negative.
    void add_material_stiffness(std::span<const Vec3> position, double weight,
                                sparse::BlockMatrix& matrix) const;

private:
    void add_chunk(std::size_t first_element, std::vector<std::uint32_t>& slot_of);
    void sum_over_elements(BatchWork work, std::span<Vec3> sums);
    void add_element_stiffness(const Element& element, std::span<const Vec3> position, double weight,
                               sparse::BlockMatrix& matrix) const;

    const ElementMesh& mesh_;
    Model model_;
    Moduli moduli_;
    std::vector<ElementBatch> batches_;
    std::vector<ByNode<float>> element_grips_;
    std::vector<double> grips_;
    double modulus_at_rest_ = 0;  ///< Pa, as bound_moduli gives it

    // A *chunk* of batches is one thread's task. It sums into *slots* of its own, one for each of its nodes.
    std::vector<std::uint32_t> chunk_starts_{0};  ///< in slots
    std::vector<std::uint32_t> node_of_slot_;
    std::vector<std::uint32_t> slots_by_node_, slot_starts_;
    std::vector<Vec3> slots_;
    std::vector<Lane<double>> element_moduli_;
};

}  // namespace sim::soft
