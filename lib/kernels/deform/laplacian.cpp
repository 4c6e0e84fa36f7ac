// With the coordinates δ = L x of the mesh that comes in, |L x′ − δ|² is |L u|² for the displacement u. So
// the normal equations are the same at every frame, whatever the deformers before this one do.
#include "kernels/deform/laplacian.hpp"

#include <algorithm>
#include <optional>

#include "kernels/deform/surface.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::deform {
namespace {

/// L W L, where W weighs each node's coordinate: by its area if L is over the area, else all alike.
std::vector<sparse::Row> normal_equations(const WeldedSurface& surface, Laplacian::Weights kind) {
    const bool is_uniform = kind == Laplacian::Weights::uniform;
    const std::vector<sparse::Row> laplacian =
        is_uniform ? surface.uniform_laplacian() : surface.cotangent_laplacian();
    std::vector<double> divisors = surface.areas();
    for (std::size_t node = 0; is_uniform && node < surface.size(); ++node)
        divisors[node] = square(static_cast<double>(laplacian[node].columns.size()) - 1);

    std::vector<sparse::Row> rows(surface.size());
    parallel_for(rows.size(), vertex_grain, [&](std::size_t node) {
        const auto& [neighbors, weights] = laplacian[node];
        for (std::size_t k = 0; k < neighbors.size(); ++k) {
            const auto& [columns, values] = laplacian[neighbors[k]];
            for (std::size_t n = 0; n < columns.size(); ++n)
                rows[node].add(columns[n], weights[k] * values[n] / divisors[neighbors[k]]);
        }
    });
    return rows;
}

class LaplacianEditor final : public Deformer {
public:
    LaplacianEditor(const Laplacian& settings, const Binding& binding) : handles_(settings.handles) {
        const WeldedSurface surface(binding.mesh);
        nodes_ = surface.nodes;
        std::vector<bool> is_given(surface.size()), is_held(surface.pieces.count());
        for (std::size_t index = 0; index < handles_.size(); ++index) {
            handles_[index].vertices =
                vertices_of(handles_[index], "handles." + std::to_string(index), binding);
            for (const std::uint32_t vertex : handles_[index].vertices) {
                is_given[nodes_.group_of[vertex]] = true;
                is_held[surface.pieces.group_of[nodes_.group_of[vertex]]] = true;
            }
        }
        for (std::size_t node = 0; node < surface.size(); ++node) {
            if (!is_held[surface.pieces.group_of[node]]) is_given[node] = true;
        }
        if (const auto loose = std::count(is_held.begin(), is_held.end(), false); loose > 0) {
            binding.notices.push_back("pieces of the mesh that have no handle stay where they are: " +
                                      std::to_string(loose));
        }
        system_.emplace(normal_equations(surface, settings.weights), is_given, surface.places);
    }

    void apply(double time, std::span<Vec3> vertices) override {
        given_.assign(nodes_.count(), {});
        for (const Laplacian::Grip& handle : handles_) drag(handle, time, vertices);
        if (given_ != solved_for_) {
            solved_for_ = shifts_ = given_;
            system_->solve(shifts_);
        }
        parallel_for(vertices.size(), 4 * vertex_grain,
                     [&](std::size_t vertex) { vertices[vertex] += shifts_[nodes_.group_of[vertex]]; });
    }

private:
    void drag(const Laplacian::Grip& handle, double time, std::span<const Vec3> vertices) {
        Vec3 middle;
        for (const std::uint32_t vertex : handle.vertices) middle += vertices[vertex];
        middle = middle / static_cast<double>(handle.vertices.size());
        Pose motion = Pose{middle, handle.rotation.at(time)} * Pose{-middle};
        if (handle.carrier) motion = handle.carrier() * motion;
        const Vec3 offset = handle.offset.at(time);
        for (const std::uint32_t vertex : handle.vertices)
            given_[nodes_.group_of[vertex]] = motion.to_world(vertices[vertex]) - vertices[vertex] + offset;
    }

    std::vector<Laplacian::Grip> handles_;
    Grouping nodes_;
    std::optional<AnchoredSystem> system_;
    std::vector<Vec3> given_, solved_for_, shifts_;  ///< for each node
};

}  // namespace

std::unique_ptr<Deformer> bind(const Laplacian& settings, const Binding& binding) {
    return std::make_unique<LaplacianEditor>(settings, binding);
}

}  // namespace sim::deform
