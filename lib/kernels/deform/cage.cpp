#include "kernels/deform/cage.hpp"

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/core/text.hpp"
#include "kernels/geometry/mesh/mesh_surface.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::deform {
namespace {

/// A point within this share of the cage's size is on it, where the coordinates are those in the triangle.
constexpr double on_cage_share = 1e-7;

/// Interpolates values that are given at a cage's vertices; each thread has its own. The value at a point is
/// the mean over all directions of the value where that ray meets the cage, weighted by 1 / distance. The
/// sphere's normal integrates to zero, so the same mean of the cage's own places is the point, and affine
/// maps are reproduced.
class MeanValues {
public:
    MeanValues(const MeshSurface& cage, const MeshEdges& edges, std::span<const Vec3> values)
        : cage_(cage),
          edges_(edges),
          values_(values),
          directions_(values.size()),
          distances_(values.size()),
          arcs_(edges.edges.size()) {}

    Vec3 at(const Vec3& point) {
        if (const auto on = cage_.nearest(point, on_cage_share * length(cage_.bounds().size()))) {
            const auto [a, b, c] = cage_.triangles()[on->triangle];
            return on->weights * Mat3{values_[a], values_[b], values_[c]};
        }
        project_from(point);
        Vec3 sum;
        double total = 0;
        for (std::size_t triangle = 0; triangle < cage_.triangles().size(); ++triangle) {
            const Triangle& corners = cage_.triangles()[triangle];
            const Vec3 weights = weights_of(triangle);
            for (int k = 0; k < 3; ++k) {
                sum += values_[corners[k]] * (weights[k] / distances_[corners[k]]);
                total += weights[k] / distances_[corners[k]];
            }
        }
        return sum / total;
    }

private:
    /// Onto the unit sphere about the point. An edge becomes an arc, kept as its normal times its angle.
    void project_from(const Vec3& point) {
        for (std::size_t vertex = 0; vertex < directions_.size(); ++vertex) {
            distances_[vertex] = distance(cage_.vertices()[vertex], point);
            directions_[vertex] = (cage_.vertices()[vertex] - point) / distances_[vertex];
        }
        for (std::size_t edge = 0; edge < arcs_.size(); ++edge) {
            const Vec3 &from = directions_[edges_.edges[edge].vertices[0]],
                       &to = directions_[edges_.edges[edge].vertices[1]];
            arcs_[edge] = normalized(cross(from, to)) * math::atan2(length(cross(from, to)), dot(from, to));
        }
    }

    /// The integral of the sphere's normal over the triangle's image, as a sum of the ways to its corners.
    Vec3 weights_of(std::size_t triangle) const {
        const Triangle& corners = cage_.triangles()[triangle];
        const Mat3 ways{directions_[corners[0]], directions_[corners[1]], directions_[corners[2]]};
        if (abs(determinant(ways)) < 1e-12) return {};  // it is seen edge on
        Vec3 mean;
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t edge = edges_.of_triangle[triangle][k];
            mean += edges_.edges[edge].vertices[0] == corners[k] ? arcs_[edge] : -arcs_[edge];
        }
        return mean * inverse(ways);
    }

    const MeshSurface& cage_;
    const MeshEdges& edges_;
    std::span<const Vec3> values_;
    std::vector<Vec3> directions_;
    std::vector<double> distances_;
    std::vector<Vec3> arcs_;
};

class CageDeformer final : public Deformer {
public:
    CageDeformer(Track<double> blend, MeshSurface cage, std::span<const Vec3> posed)
        : blend_(std::move(blend)),
          cage_(std::move(cage)),
          edges_(find_edges(cage_.vertices().size(), cage_.triangles())) {
        for (std::size_t vertex = 0; vertex < cage_.vertices().size(); ++vertex)
            moves_.push_back(posed[cage_.sources()[vertex]] - cage_.vertices()[vertex]);
    }

    void apply(double time, std::span<Vec3> vertices) override {
        // The map is linear in the cage, so one displacement for each vertex stands for all its coordinates.
        if (!std::ranges::equal(vertices, bound_)) find_shifts(vertices);
        const double blend = blend_.at(time);
        parallel_for(vertices.size(), 4 * vertex_grain,
                     [&](std::size_t vertex) { vertices[vertex] += shifts_[vertex] * blend; });
    }

private:
    void find_shifts(std::span<const Vec3> vertices) {
        bound_.assign(vertices.begin(), vertices.end());
        shifts_.resize(vertices.size());
        parallel_blocks(vertices.size(), 128, [&](std::size_t begin, std::size_t end) {
            MeanValues moves(cage_, edges_, moves_);
            for (std::size_t vertex = begin; vertex < end; ++vertex)
                shifts_[vertex] = moves.at(vertices[vertex]);
        });
    }

    Track<double> blend_;
    MeshSurface cage_;
    MeshEdges edges_;
    std::vector<Vec3> moves_;  ///< of the cage's vertices
    std::vector<Vec3> bound_;  ///< the vertices that the shifts were found for
    std::vector<Vec3> shifts_;
};

void require_inside(const MeshSurface& cage, std::span<const Vec3> vertices, const std::string& file) {
    const double tolerance = on_cage_share * length(cage.bounds().size());
    const auto is_outside = [&](const Vec3& vertex) {
        return cage.distance_to(vertex, tolerance).distance > tolerance;
    };
    const auto first = std::ranges::find_if(vertices, is_outside);
    if (first == vertices.end()) return;
    throw InvalidSetting("rest", "vertex " + std::to_string(first - vertices.begin()) + " is " +
                                     text_of(cage.distance_to(*first).distance, 3) + " m outside the cage " +
                                     file + "; outside are " +
                                     std::to_string(std::ranges::count_if(vertices, is_outside)) + " of " +
                                     std::to_string(vertices.size()));
}

}  // namespace

std::unique_ptr<Deformer> bind(const Cage& settings, const Binding& binding) {
    const Mesh rest = binding.placed(settings.rest), posed = binding.placed(settings.posed);
    if (posed.vertices.size() != rest.vertices.size()) {
        throw InvalidSetting("posed", settings.posed.file + " has " + std::to_string(posed.vertices.size()) +
                                          " vertices, but " + settings.rest.file + " has " +
                                          std::to_string(rest.vertices.size()));
    }
    if (rest.triangles.size() * binding.mesh.vertices.size() > limits::most_cage_pairs) {
        throw InvalidSetting("rest", "the cage's triangles × the mesh's vertices may be at most " +
                                         std::to_string(limits::most_cage_pairs));
    }
    RepairedMesh closed = repair(rest, OpenMesh::shell, settings.rest.file, binding.notices);
    if (closed.closed_count == 0 || closed.closed_count < closed.triangles.size())
        throw InvalidSetting("rest", "a cage must be closed, and " + settings.rest.file + " is open");
    MeshSurface cage(std::move(closed));
    require_inside(cage, binding.mesh.vertices, settings.rest.file);
    return std::make_unique<CageDeformer>(settings.blend, std::move(cage), posed.vertices);
}

}  // namespace sim::deform
