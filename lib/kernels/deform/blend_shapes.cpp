#include "kernels/deform/blend_shapes.hpp"

#include <cassert>
#include <optional>

#include "kernels/core/errors.hpp"
#include "kernels/core/limits.hpp"
#include "kernels/geometry/mesh/topology.hpp"
#include "kernels/geometry/shapes/tessellate.hpp"
#include "kernels/math/dense.hpp"
#include "kernels/math/number.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::deform {
namespace {

struct BoundedProblem {
    std::span<const double> matrix, right;
    double low, high;
    std::vector<double> x;
    std::vector<bool> is_held;

    double downhill(std::size_t row) const {
        double sum = right[row];
        for (std::size_t column = 0; column < x.size(); ++column)
            sum -= matrix[row * x.size() + column] * x[column];
        return sum;
    }

    /// Toward the least over the entries that are free. False if one met a bound, where it is now held.
    bool advance() {
        std::vector<std::size_t> free;
        for (std::size_t index = 0; index < x.size(); ++index) {
            if (!is_held[index]) free.push_back(index);
        }
        std::vector<double> part, change;
        for (const std::size_t row : free) {
            change.push_back(downhill(row));
            for (const std::size_t column : free) part.push_back(matrix[row * x.size() + column]);
        }
        if (!free.empty() && !solve_positive_definite(part, change))
            throw Divergence("the targets are too alike for so small a `regularization`");
        double share = 1;
        std::optional<std::size_t> stopped;
        for (std::size_t k = 0; k < free.size(); ++k) {
            const double room = (change[k] > 0 ? high : low) - x[free[k]];
            if (abs(room) >= abs(change[k]) * share) continue;
            share = room / change[k];
            stopped = k;
        }
        for (std::size_t k = 0; k < free.size(); ++k)
            x[free[k]] = clamp(x[free[k]] + change[k] * share, low, high);
        if (!stopped) return true;
        x[free[*stopped]] = change[*stopped] > 0 ? high : low;
        is_held[free[*stopped]] = true;
        return false;
    }

    /// Frees the entry that pulls hardest away from its bound. False if none does.
    bool release() {
        std::optional<std::size_t> keenest;
        double hardest = 0;
        for (std::size_t index = 0; index < x.size(); ++index) {
            const double pull = !is_held[index] ? 0 : x[index] == low ? downhill(index) : -downhill(index);
            if (pull <= hardest) continue;
            hardest = pull;
            keenest = index;
        }
        if (keenest) is_held[*keenest] = false;
        return keenest.has_value();
    }
};

/// A target that has the vertices of the `coarse` shape is subdivided as the shape was.
std::vector<Vec3> target_vertices(const MeshShape& file, Mesh coarse, const Binding& binding,
                                  const std::string& key) {
    std::vector<Vec3> vertices = binding.placed(file).vertices;
    if (vertices.size() == binding.rest.size()) return vertices;
    if (vertices.size() != coarse.vertices.size()) {
        throw InvalidSetting(key, file.file + " has " + std::to_string(vertices.size()) +
                                      " vertices, but the mesh has " +
                                      std::to_string(coarse.vertices.size()));
    }
    coarse.vertices = std::move(vertices);
    while (coarse.vertices.size() < binding.rest.size()) coarse = subdivided(std::move(coarse));
    return std::move(coarse.vertices);
}

class Blender final : public Deformer {
public:
    Blender(const BlendShapes& settings, const Binding& binding)
        : settings_(settings), weights_(settings.targets.size()) {
        const Mesh coarse = tessellate(binding.shape);
        for (std::size_t index = 0; index < weights_.size(); ++index) {
            std::vector<Vec3>& change = changes_.emplace_back(target_vertices(
                settings.targets[index].mesh, coarse, binding, "targets." + std::to_string(index) + ".file"));
            for (std::size_t vertex = 0; vertex < change.size(); ++vertex)
                change[vertex] -= binding.rest[vertex];
        }
        for (std::size_t index = 0; index < settings.handles.size(); ++index) {
            settings_.handles[index].vertices =
                vertices_of(settings.handles[index], "handles." + std::to_string(index), binding);
        }
        if (!settings.handles.empty()) form_normal_equations();
    }

    void apply(double time, std::span<Vec3> vertices) override {
        for (std::size_t index = 0; index < weights_.size(); ++index)
            weights_[index] = settings_.targets[index].weight.at(time);
        if (!settings_.handles.empty()) solve_weights(time);
        parallel_blocks(vertices.size(), vertex_grain, [&](std::size_t begin, std::size_t end) {
            for (std::size_t index = 0; index < weights_.size(); ++index) {
                const double weight = weights_[index];
                if (weight == 0) continue;
                for (std::size_t vertex = begin; vertex < end; ++vertex)
                    vertices[vertex] += changes_[index][vertex] * weight;
            }
        });
    }

    std::vector<Reading> readings() const override {
        std::vector<Reading> all;
        for (std::size_t index = 0; index < weights_.size(); ++index)
            all.push_back({"weight_" + settings_.targets[index].name, weights_[index]});
        if (!settings_.handles.empty()) all.push_back({"handle_miss", miss_});
        return all;
    }

private:
    /// With D the targets' changes at the handles' vertices and o the offsets, the weights make ‖D w − o‖² +
    /// μ‖w − w₀‖² least: (DᵀD + μI) w = Dᵀo + μw₀. The pull μ toward the keyed weights w₀ settles what the
    /// handles leave free.
    void form_normal_equations() {
        const std::size_t count = weights_.size();
        matrix_.resize(count * count);
        double diagonal = 0;
        for (std::size_t entry = 0; entry < matrix_.size(); ++entry) {
            for (const Handle& handle : settings_.handles) {
                for (const std::uint32_t vertex : handle.vertices)
                    matrix_[entry] += dot(changes_[entry / count][vertex], changes_[entry % count][vertex]);
            }
            if (entry / count == entry % count) diagonal += matrix_[entry];
        }
        if (diagonal == 0) throw InvalidSetting("handles", "no target moves any of these vertices");
        pull_ = settings_.regularization * diagonal / static_cast<double>(count);
        for (std::size_t index = 0; index < count; ++index) matrix_[index * count + index] += pull_;
    }

    void solve_weights(double time) {
        std::vector<double> right = weights_;
        for (double& each : right) each *= pull_;
        for (const Handle& handle : settings_.handles) {
            const Vec3 offset = handle.offset.at(time);
            for (std::size_t index = 0; index < right.size(); ++index) {
                for (const std::uint32_t vertex : handle.vertices)
                    right[index] += dot(changes_[index][vertex], offset);
            }
        }
        weights_ = minimize_within(matrix_, right, settings_.min_weight.value_or(-infinity),
                                   settings_.max_weight.value_or(infinity));
        miss_ = 0;
        for (const Handle& handle : settings_.handles) {
            for (const std::uint32_t vertex : handle.vertices) {
                Vec3 error = handle.offset.at(time);
                for (std::size_t index = 0; index < right.size(); ++index)
                    error -= changes_[index][vertex] * weights_[index];
                miss_ = max(miss_, length(error));
            }
        }
    }

    BlendShapes settings_;
    std::vector<std::vector<Vec3>> changes_;  ///< by target and vertex
    std::vector<double> matrix_;
    double pull_ = 0;
    std::vector<double> weights_;
    double miss_ = 0;
};

}  // namespace

std::vector<double> minimize_within(std::span<const double> matrix, std::span<const double> right, double low,
                                    double high) {
    assert(matrix.size() == square(right.size()) && low <= high);
    BoundedProblem problem{matrix,
                           right,
                           low,
                           high,
                           std::vector<double>(right.size(), clamp(0.0, low, high)),
                           std::vector<bool>(right.size())};
    // Rounding can free and hold one entry for ever, at no gain.
    for (std::size_t round = 0; round < 10 * (right.size() + 1); ++round) {
        if (problem.advance() && !problem.release()) break;
    }
    return problem.x;
}

std::unique_ptr<Deformer> bind(const BlendShapes& settings, const Binding& binding) {
    if (settings.targets.size() * binding.rest.size() > limits::most_blend_vertices)
        throw InvalidSetting(
            "targets", "targets × vertices may be at most " + std::to_string(limits::most_blend_vertices));
    if ((settings.min_weight || settings.max_weight) && settings.handles.empty())
        throw InvalidSetting(settings.min_weight ? "min_weight" : "max_weight",
                             "bounds solved weights, so it needs `handles`");
    if (settings.min_weight.value_or(-infinity) >= settings.max_weight.value_or(infinity))
        throw InvalidSetting("max_weight", "must be above `min_weight`");
    return std::make_unique<Blender>(settings, binding);
}

}  // namespace sim::deform
