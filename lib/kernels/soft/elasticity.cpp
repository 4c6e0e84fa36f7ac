#include "kernels/soft/elasticity.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/parallel/coloring.hpp"
#include "kernels/parallel/parallel.hpp"
#include "kernels/soft/masses.hpp"

namespace sim::soft {
namespace {

constexpr std::size_t summed_node_grain = 256;

template <class T>
void put_in_lane(const ElementMesh& mesh, const Element& element, const ByNode<std::uint16_t>& slots,
                 ElementBatch<T>& batch, std::size_t lane) {
    for (int point = 0; point < points_in_element; ++point) {
        for (int corner = 1; corner < 4; ++corner)
            batch.points[point][corner - 1][lane] = static_cast<T>(element.points[point][corner]);
    }
    for (int edge = 0; edge < 3; ++edge)
        batch.edge_scales[edge][lane] =
            static_cast<T>(4 / distance(mesh.rest[element.nodes[edge]], mesh.rest[element.nodes[edge + 1]]));
    if (mesh.tetrahedron(element).signed_volume() < 0) batch.edge_scales[2][lane] *= -1;
    batch.weight[lane] = static_cast<T>(element.volume / points_in_element);
    for (int node = 0; node < nodes_in_element; ++node) batch.slots[node][lane] = slots[node];
}

template <class Value>
auto copier_to(std::span<Value> all) {
    return [all](std::size_t first, std::span<const Value> block) {
        std::ranges::copy(block, all.subspan(first).begin());
    };
}

}  // namespace

Elasticity::Elasticity(const ElementMesh& mesh, const Material& material)
    : mesh_(mesh),
      model_(material.model),
      moduli_(moduli_of(material)),
      batches_(batches_for(mesh.elements.size())),
      rough_batches_(batches_.size()),
      first_slot_(mesh.rest.size()) {
    std::vector<std::uint32_t> slot_of(mesh.rest.size(), no_index);
    for (std::size_t first = 0; first < mesh.elements.size(); first += elements_in_chunk)
        add_chunk(first, slot_of);
    std::ranges::stable_sort(later_slots_, {}, [](const auto& entry) { return entry[1]; });
    slots_.resize(node_of_slot_.size());
    rough_slots_.resize(node_of_slot_.size());

    for (const Element& element : mesh.elements) {
        const ByNode<double> grips = grip_on_nodes(mesh, element);
        ByNode<float>& kept = element_grips_.emplace_back();
        for (int node = 0; node < nodes_in_element; ++node) kept[node] = static_cast<float>(grips[node]);
    }
}

// Neighbours share nodes, and would wait for each other's sums if they were in one batch.
void Elasticity::add_chunk(std::size_t first_element, std::vector<std::uint32_t>& slot_of) {
    const std::size_t end = min(first_element + elements_in_chunk, batches_.size() * lane_count),
                      count = (end - first_element) / lane_count;
    for (std::size_t index = first_element; index < end; ++index) {
        Element element = mesh_.elements[min(index, mesh_.elements.size() - 1)];
        if (index >= mesh_.elements.size()) element.volume = 0;
        ByNode<std::uint16_t> slots{};
        for (int place = 0; place < nodes_in_element; ++place) {
            const std::uint32_t node = element.nodes[place],
                                next = static_cast<std::uint32_t>(node_of_slot_.size());
            if (slot_of[node] == no_index || slot_of[node] < chunk_starts_.back()) {
                slot_of[node] == no_index ? void(first_slot_[node] = next)
                                          : later_slots_.push_back({next, node});
                slot_of[node] = next;
                node_of_slot_.push_back(node);
            }
            slots[place] = static_cast<std::uint16_t>(slot_of[node] - chunk_starts_.back());
        }
        const std::size_t batch = first_element / lane_count + (index - first_element) % count,
                          lane = (index - first_element) / count;
        put_in_lane(mesh_, element, slots, batches_[batch], lane);
        put_in_lane(mesh_, element, slots, rough_batches_[batch], lane);
    }
    chunk_starts_.push_back(static_cast<std::uint32_t>(node_of_slot_.size()));
}

template <class T>
Chunk<T> Elasticity::chunk_of(std::size_t index, const std::vector<ElementBatch<T>>& batches,
                              std::span<const Vec3> position) const {
    const std::size_t first = index * batches_in_chunk;
    return {model_, moduli_, std::span(batches).subspan(first, min(batches_in_chunk, batches.size() - first)),
            std::span(node_of_slot_)
                .subspan(chunk_starts_[index], chunk_starts_[index + 1] - chunk_starts_[index]),
            position.data()};
}

template <class InSlot, class Use>
void Elasticity::sum_slots(const InSlot& in_slot, const Use& use) const {
    parallel_blocks(first_slot_.size(), summed_node_grain, [&](std::size_t begin, std::size_t end) {
        std::array<decltype(in_slot(0)), summed_node_grain> sums;
        for (std::size_t node = begin; node < end; ++node) sums[node - begin] = in_slot(first_slot_[node]);
        auto later =
            std::ranges::lower_bound(later_slots_, begin, {}, [](const auto& entry) { return entry[1]; });
        for (; later != later_slots_.end() && (*later)[1] < end; ++later)
            sums[(*later)[1] - begin] += in_slot((*later)[0]);
        use(begin, std::span(sums).first(end - begin));
    });
}

void Elasticity::find_forces(std::span<const Vec3> position, std::span<Vec3> forces) {
    find_forces(position, UseBlock(copier_to(forces)));
}

void Elasticity::find_forces(std::span<const Vec3> position, UseBlock use) {
    parallel_for(chunk_count(), 1, [&](std::size_t chunk) {
        soft::find_forces(chunk_of(chunk, batches_, position), &slots_[chunk_starts_[chunk]]);
    });
    sum_slots([&](std::uint32_t slot) { return slots_[slot]; }, use);
}

void Elasticity::find_rough_forces(std::span<const Vec3> position, UseBlock use) {
    parallel_for(chunk_count(), 1, [&](std::size_t chunk) {
        soft::find_forces(chunk_of(chunk, rough_batches_, position), &rough_slots_[chunk_starts_[chunk]]);
    });
    sum_slots([&](std::uint32_t slot) { return rough_slots_[slot].value.as<double>(); }, use);
}

void Elasticity::multiply(std::span<const Vec3> position, std::span<const Vec3> direction,
                          std::span<Vec3> product) {
    parallel_for(chunk_count(), 1, [&](std::size_t chunk) {
        soft::multiply(chunk_of(chunk, batches_, position), direction.data(), &slots_[chunk_starts_[chunk]]);
    });
    sum_slots([&](std::uint32_t slot) { return slots_[slot]; }, copier_to(product));
}

void Elasticity::bound_stiffnesses(std::span<const Vec3> position, std::span<double> bounds) {
    parallel_for(chunk_count(), 1, [&](std::size_t index) {
        const Chunk<float> chunk = chunk_of(index, rough_batches_, position);
        std::array<Lane<float>, batches_in_chunk> moduli;
        bound_moduli(chunk, moduli.data());
        const std::span sums = std::span(rough_slots_).subspan(chunk_starts_[index], chunk.nodes.size());
        std::ranges::fill(sums, VectorRow{});
        const std::size_t first = index * elements_in_chunk;
        for (std::size_t element = 0; element < min(elements_in_chunk, element_grips_.size() - first);
             ++element) {
            const std::size_t batch = element % chunk.batches.size(), lane = element / chunk.batches.size();
            for (int node = 0; node < nodes_in_element; ++node)
                sums[chunk.batches[batch].slots[node][lane]].spare +=
                    moduli[batch][lane] * element_grips_[first + element][node];
        }
    });
    sum_slots([&](std::uint32_t slot) { return double{rough_slots_[slot].spare}; }, copier_to(bounds));
}

Elasticity::Totals Elasticity::totals(std::span<const Vec3> position) const {
    const auto of_block = [&](std::size_t begin, std::size_t end) {
        Totals sums;
        for (const Element& element : std::span(mesh_.elements).subspan(begin, end - begin)) {
            const Tetrahedron tetrahedron = mesh_.tetrahedron(element);
            const double weight = element.volume / points_in_element;
            double mean_swelling = 0;
            std::array<Mat3, points_in_element> at;
            for (int point = 0; point < points_in_element; ++point)
                at[point] =
                    deformation_at(element, tetrahedron.shape_gradients(element.points[point]), position);
            sums.energy += element.volume * fold_stiffness * moduli_.shear / 2 *
                           square(Fold(at[0], at[1], at[2], at[3]).size);
            for (const Mat3& f : at) {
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
    const std::size_t chunks = chunk_count(), most_nodes = elements_in_chunk * nodes_in_element;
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
