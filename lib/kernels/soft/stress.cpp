#include "kernels/soft/stress.hpp"

#include "kernels/soft/material.hpp"

namespace sim::soft {
namespace {

double deviation_of(const Mat3& tensor) {
    const Mat3 deviator = (tensor + transpose(tensor)) * 0.5 - Mat3::identity() * (trace(tensor) / 3);
    return sqrt(contract(deviator, deviator));
}

}  // namespace

StressField::StressField(const ElementMesh& mesh, const Material& material, std::span<const Vec3> position)
    : mesh_(mesh), material_(material), deformations_(mesh.rest.size()) {
    std::vector<double> weights(mesh.rest.size());
    for (const Element& element : mesh.elements) {
        const Tetrahedron tetrahedron = mesh.tetrahedron(element);
        std::array<Mat3, 4> at_corners;
        for (int corner = 0; corner < 4; ++corner)
            at_corners[corner] =
                deformation_at(element, tetrahedron.shape_gradients(place_of_node(corner)), position);
        for (int node = 0; node < nodes_in_element; ++node) {
            const auto [a, b] = corners_of_node[node];
            deformations_[element.nodes[node]] += (at_corners[a] + at_corners[b]) * (element.volume / 2);
            weights[element.nodes[node]] += element.volume;
        }
    }
    for (std::size_t node = 0; node < weights.size(); ++node)
        deformations_[node] = deformations_[node] * (1 / weights[node]);
}

VonMises StressField::at(const Site& site) const {
    const ByNode<double> shapes = shape_functions(site.at);
    Mat3 f;
    for (int node = 0; node < nodes_in_element; ++node)
        f += deformations_[mesh_.elements[site.element].nodes[node]] * shapes[node];
    return of_deformation(f);
}

// Where the solid is crushed flat its true stress has no bound, so the volume is taken to be at least a
// little.
VonMises StressField::of_deformation(const Mat3& f) const {
    const Moduli moduli = moduli_of(material_);
    const Response response = response_to(f, material_.model, moduli.shear);
    const Mat3 stress =
        response.shear_stress + response.swelling_rate * (moduli.pointwise * response.swelling);
    return {
        sqrt(1.5) * deviation_of(stress * transpose(f)) / max(abs(determinant(f)), least_logarithmic_volume),
        sqrt(2.0 / 3) * deviation_of(transpose(rotation_of(f)) * f)};
}

}  // namespace sim::soft
