#include "kernels/soft/elasticity.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/parallel/coloring.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/soft/masses.hpp"

namespace sim::soft {
namespace {

constexpr std::size_t batches_in_chunk = 16, elements_in_chunk = batches_in_chunk * lane_count;
constexpr std::size_t summed_node_grain = 512;

void put_in_lane(const ElementMesh& mesh, const Element& element, ElementBatch& batch, std::size_t lane) {
    for (int point = 0; point < points_in_element; ++point) {
        for (int corner = 0; corner < 4; ++corner)
            batch.points[point][corner][lane] = element.points[point][corner];
    }
    for (int edge = 0; edge < 3; ++edge)
        batch.inverse_edges[edge][lane] =
            1 / distance(mesh.rest[element.nodes[edge]], mesh.rest[element.nodes[edge + 1]]);
    if (mesh.tetrahedron(element).signed_volume() < 0) batch.inverse_edges[2][lane] *= -1;
    for (int node = 0; node < nodes_in_element; ++node) batch.nodes[node][lane] = element.nodes[node];
}

}  // namespace

Elasticity::Elasticity(const ElementMesh& mesh, const Material& material)
    : mesh_(mesh),
      model_(material.model),
      moduli_(moduli_of(material)),
      batches_(batches_for(mesh.elements.size())),
      grips_(mesh.rest.size()),
      slot_starts_(mesh.rest.size() + 1),
      element_moduli_(batches_.size()) {
    std::vector<std::uint32_t> slot_of(mesh.rest.size(), no_index);
    for (std::size_t first = 0; first < mesh.elements.size(); first += elements_in_chunk)
        add_chunk(first, slot_of);
    slots_.resize(node_of_slot_.size());
    slots_by_node_.resize(node_of_slot_.size());
    for (const std::uint32_t node : node_of_slot_) ++slot_starts_[node];
    std::partial_sum(slot_starts_.begin(), slot_starts_.end(), slot_starts_.begin());
    for (std::uint32_t slot = 0; slot < node_of_slot_.size(); ++slot)
        slots_by_node_[--slot_starts_[node_of_slot_[slot]]] = slot;

    for (const Element& element : mesh.elements) {
        const ByNode<double> grips = grip_on_nodes(mesh, element);
        ByNode<float>& kept = element_grips_.emplace_back();
        for (int node = 0; node < nodes_in_element; ++node)
            grips_[element.nodes[node]] += kept[node] = static_cast<float>(grips[node]);
    }
    bound_moduli(std::span(batches_).first(1), {model_, moduli_, mesh.rest.data()}, element_moduli_.data());
    modulus_at_rest_ = element_moduli_[0][0];
}

void Elasticity::add_chunk(std::size_t first_element, std::vector<std::uint32_t>& slot_of) {
    const std::size_t end = min(first_element + elements_in_chunk, batches_.size() * lane_count);
    for (std::size_t index = first_element; index < end; ++index) {
        const Element& element = mesh_.elements[min(index, mesh_.elements.size() - 1)];
        ElementBatch& batch = batches_[index / lane_count];
        const std::size_t lane = index % lane_count;
        put_in_lane(mesh_, element, batch, lane);
        batch.weight[lane] = index < mesh_.elements.size() ? element.volume / points_in_element : 0;
        for (int node = 0; node < nodes_in_element; ++node) {
            std::uint32_t& slot = slot_of[element.nodes[node]];
            if (slot == no_index || slot < chunk_starts_.back()) {
                slot = static_cast<std::uint32_t>(node_of_slot_.size());
                node_of_slot_.push_back(element.nodes[node]);
            }
            batch.slots[node][lane] = slot;
        }
    }
    chunk_starts_.push_back(static_cast<std::uint32_t>(node_of_slot_.size()));
}

void Elasticity::sum_over_elements(BatchWork work, std::span<Vec3> sums) {
    work.sums = slots_.data();
    parallel_blocks(batches_.size(), batches_in_chunk, [&](std::size_t begin, std::size_t end) {
        const std::size_t chunk = begin / batches_in_chunk;
        std::fill(slots_.begin() + chunk_starts_[chunk], slots_.begin() + chunk_starts_[chunk + 1], Vec3{});
        add_batches(std::span(batches_).subspan(begin, end - begin), work);
    });
    parallel_for(sums.size(), summed_node_grain, [&](std::size_t node) {
        Vec3 sum = slots_[slots_by_node_[slot_starts_[node]]];
        for (std::uint32_t place = slot_starts_[node] + 1; place < slot_starts_[node + 1]; ++place)
            sum += slots_[slots_by_node_[place]];
        sums[node] = sum;
    });
}

void Elasticity::find_forces(std::span<const Vec3> position, std::span<Vec3> forces) {
    sum_over_elements({model_, moduli_, position.data()}, forces);
}

void Elasticity::multiply(std::span<const Vec3> position, std::span<const Vec3> direction,
                          std::span<Vec3> product) {
    sum_over_elements({model_, moduli_, position.data(), direction.data()}, product);
}

void Elasticity::find_stiffening(std::span<const Vec3> position, std::span<double> factors) {
    parallel_blocks(batches_.size(), batches_in_chunk, [&](std::size_t begin, std::size_t end) {
        const std::size_t chunk = begin / batches_in_chunk;
        std::fill(slots_.begin() + chunk_starts_[chunk], slots_.begin() + chunk_starts_[chunk + 1], Vec3{});
        bound_moduli(std::span(batches_).subspan(begin, end - begin), {model_, moduli_, position.data()},
                     &element_moduli_[begin]);
        for (std::size_t index = begin * lane_count; index < min(end * lane_count, element_grips_.size());
             ++index) {
            const std::size_t batch = index / lane_count, lane = index % lane_count;
            for (int node = 0; node < nodes_in_element; ++node)
                slots_[batches_[batch].slots[node][lane]].x +=
                    element_moduli_[batch][lane] * element_grips_[index][node];
        }
    });
    parallel_for(factors.size(), summed_node_grain, [&](std::size_t node) {
        double sum = 0;
        for (std::uint32_t place = slot_starts_[node]; place < slot_starts_[node + 1]; ++place)
            sum += slots_[slots_by_node_[place]].x;
        factors[node] = sum / (modulus_at_rest_ * grips_[node]);
    });
}

Elasticity::Totals Elasticity::totals(std::span<const Vec3> position) const {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Totals sums;
        for (const Element& element : std::span(mesh_.elements).subspan(begin, end - begin)) {
            const Tetrahedron tetrahedron = mesh_.tetrahedron(element);
            const double weight = element.volume / points_in_element;
            double mean_swelling = 0;
            for (const Barycentric& at : element.points) {
                const Mat3 f = deformation_at(element, tetrahedron.shape_gradients(at), position);
                const Response response = response_to(f, model_, moduli_.shear);
                sums.energy +=
                    weight * (response.shear_energy + moduli_.pointwise / 2 * square(response.swelling));
                sums.volume += weight * determinant(f);
                mean_swelling += response.swelling / points_in_element;
            }
            sums.energy += element.volume * moduli_.of_mean / 2 * square(mean_swelling);
        }
        return sums;
    };
    return parallel_reduce(mesh_.elements.size(), elements_in_chunk, Totals{}, of_block,
                           [](const Totals& a, const Totals& b) {
                               return Totals{a.energy + b.energy, a.volume + b.volume};
                           });
}

sparse::BlockMatrix Elasticity::make_matrix() const {
    std::vector<std::vector<std::uint32_t>> neighbors(mesh_.rest.size());
    for (const Element& element : mesh_.elements) {
        for (const std::uint32_t node : element.nodes)
            neighbors[node].insert(neighbors[node].end(), element.nodes.begin(), element.nodes.end());
    }
    return sparse::BlockMatrix(std::move(neighbors));
}

// Shear is that of a linear material that has turned with each point. The stiff terms of the volume are
// exact.
void Elasticity::add_element_stiffness(const Element& element, std::span<const Vec3> position, double weight,
                                       sparse::BlockMatrix& matrix) const {
    const Tetrahedron tetrahedron = mesh_.tetrahedron(element);
    std::array<ByNode<Vec3>, points_in_element> turned, swelling;
    ByNode<Vec3> mean_swelling{};
    for (int point = 0; point < points_in_element; ++point) {
        const ByNode<Vec3> gradients = tetrahedron.shape_gradients(element.points[point]);
        const Mat3 f = deformation_at(element, gradients, position), rotation = rotation_of(f);
        const Mat3 rate = model_ == Model::neo_hookean ? cofactor(f) : model_ == Model::stvk ? f : rotation;
        for (int node = 0; node < nodes_in_element; ++node) {
            turned[point][node] = rotation * gradients[node];
            swelling[point][node] = rate * gradients[node];
            mean_swelling[node] += swelling[point][node] / points_in_element;
        }
    }
    for (int a = 0; a < nodes_in_element; ++a) {
        for (int b = 0; b <= a; ++b) {
            Mat3 shear, pointwise;
            for (int point = 0; point < points_in_element; ++point) {
                shear += outer(turned[point][b], turned[point][a]);
                pointwise += outer(swelling[point][a], swelling[point][b]);
            }
            const Mat3 block =
                ((shear + Mat3::identity() * trace(shear)) * (moduli_.shear / points_in_element) +
                 pointwise * (moduli_.pointwise / points_in_element) +
                 outer(mean_swelling[a], mean_swelling[b]) * moduli_.of_mean) *
                (weight * element.volume);
            matrix.at(element.nodes[a], element.nodes[b]) += block;
            if (a != b) matrix.at(element.nodes[b], element.nodes[a]) += transpose(block);
        }
    }
}

// Chunks of one colour share no node.
void Elasticity::add_material_stiffness(std::span<const Vec3> position, double weight,
                                        sparse::BlockMatrix& matrix) const {
    const std::size_t chunks = chunk_starts_.size() - 1, most_nodes = elements_in_chunk * nodes_in_element;
    std::vector<std::uint32_t> nodes(chunks * most_nodes, no_node);
    for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
        std::copy(node_of_slot_.begin() + chunk_starts_[chunk],
                  node_of_slot_.begin() + chunk_starts_[chunk + 1],
                  nodes.begin() + static_cast<std::ptrdiff_t>(chunk * most_nodes));
    }
    const Coloring coloring = color_constraints(nodes, most_nodes, mesh_.rest.size());
    for (std::size_t color = 0; color < coloring.color_count(); ++color) {
        parallel_for(coloring.color(color).size(), 1, [&](std::size_t place) {
            const std::size_t first = coloring.color(color)[place] * elements_in_chunk;
            for (std::size_t index = first; index < min(first + elements_in_chunk, mesh_.elements.size());
                 ++index)
                add_element_stiffness(mesh_.elements[index], position, weight, matrix);
        });
    }
}

}  // namespace sim::soft
