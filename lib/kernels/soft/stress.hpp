// Stress and strain for a user to look at.
#pragma once

#include "kernels/soft/element.hpp"
#include "kernels/soft/settings.hpp"

namespace sim::soft {

/// Von Mises's measures, which are both zero under a pressure alone.
struct VonMises {
    double stress = 0;  ///< Pa, of the true (Cauchy) stress; in a bar that is pulled, force over area
    double strain = 0;  ///< of the stretch S − 1; in such a bar, ⅔ (1 + ν) times its extension
};

/// The deformation gradient jumps between elements. Its mean at each node, interpolated, is smooth and nearer
/// to the truth (Zienkiewicz and Zhu 1987).
class StressField {
public:
    StressField(const ElementMesh& mesh, const Material& material, std::span<const Vec3> position);

    VonMises at_node(std::size_t node) const { return of_deformation(deformations_[node]); }
    VonMises at(const Site& site) const;

private:
    VonMises of_deformation(const Mat3& f) const;

    const ElementMesh& mesh_;
    Material material_;
    std::vector<Mat3> deformations_;  ///< by node
};

}  // namespace sim::soft
