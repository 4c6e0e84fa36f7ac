#include "kernels/deform/barr.hpp"

#include "kernels/core/errors.hpp"
#include "kernels/deform/surface.hpp"
#include "kernels/math/functions.hpp"
#include "kernels/parallel/parallel.hpp"

namespace sim::deform {
namespace {

/// One of Barr's maps at one time, in the shape's axes.
class BarrMap {
public:
    BarrMap(const Barr& settings, double time)
        : settings_(settings),
          rate_(settings.kind == Barr::Kind::taper ? settings.rate.at(time)
                                                   : radians(settings.rate.at(time))),
          axes_(to_matrix(settings.axes.rotation)),
          base_(within_range(0)) {}

    Vec3 point(const Vec3& place) const {
        const Vec3 local = (place - settings_.axes.position) * axes_;
        const double height = within_range(local.y);
        return settings_.axes.position +
               axes_ * (spine(height) + section(height) * (local - Vec3{0, height, 0}));
    }

    /// What becomes of a tangent that lies at `place`.
    Vec3 tangent(const Vec3& place, const Vec3& way) const {
        return axes_ * (section(within_range(((place - settings_.axes.position) * axes_).y)) * (way * axes_));
    }

private:
    double within_range(double height) const {
        return clamp(height, settings_.from.value_or(-infinity), settings_.to.value_or(infinity));
    }

    /// Where the axis goes.
    Vec3 spine(double height) const {
        const double half = rate_ * (height - base_) / 2;
        if (settings_.kind != Barr::Kind::bend || half == 0) return {0, height, 0};
        const double sine = math::sin(half), chord = (height - base_) * sine / half;
        return {chord * sine, base_ + chord * math::cos(half), 0};
    }

    Mat3 section(double height) const {
        const double amount = rate_ * (height - base_);
        if (settings_.kind == Barr::Kind::taper) return Mat3::diagonal({1 + amount, 1, 1 + amount});
        return to_matrix(
            from_axis_angle(settings_.kind == Barr::Kind::twist ? Vec3{0, 1, 0} : Vec3{0, 0, -1}, amount));
    }

    const Barr& settings_;
    double rate_;
    Mat3 axes_;
    double base_;  ///< the height of the section that stays as it is
};

class GlobalBarr final : public Deformer {
public:
    explicit GlobalBarr(Barr settings) : settings_(std::move(settings)) {}

    void apply(double time, std::span<Vec3> vertices) override {
        const BarrMap map(settings_, time);
        parallel_for(vertices.size(), vertex_grain,
                     [&](std::size_t vertex) { vertices[vertex] = map.point(vertices[vertex]); });
    }

private:
    Barr settings_;
};

/// Barr integrates the tangents along a path. On a mesh the paths disagree, so all are taken at once, by
/// least squares: a Poisson equation (Yu et al. 2004).
class LocalBarr final : public Deformer {
public:
    LocalBarr(Barr settings, const WeldedSurface& surface)
        : settings_(std::move(settings)),
          nodes_(surface.nodes),
          laplacian_(surface.cotangent_laplacian()),
          is_anchor_(anchors(surface)),
          system_(laplacian_, is_anchor_, surface.places),
          solution_(surface.size()) {}

    void apply(double time, std::span<Vec3> vertices) override {
        const BarrMap map(settings_, time);
        parallel_for(solution_.size(), vertex_grain / 4, [&](std::size_t node) {
            const Vec3& own = vertices[nodes_.first_of[node]];
            const auto& [neighbors, weights] = laplacian_[node];
            Vec3 sum;
            for (std::size_t k = 0; k < neighbors.size(); ++k) {
                const Vec3& other = vertices[nodes_.first_of[neighbors[k]]];
                sum += map.tangent((own + other) / 2, other - own) * weights[k];
            }
            solution_[node] = is_anchor_[node] ? map.point(own) : sum;
        });
        system_.solve(solution_);
        for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex)
            vertices[vertex] = solution_[nodes_.group_of[vertex]];
    }

private:
    /// Tangents say nothing of where a piece is, so its node nearest the origin goes as in the global form.
    std::vector<bool> anchors(const WeldedSurface& surface) const {
        std::vector<std::uint32_t> nearest = surface.pieces.first_of;
        const auto gap = [&](std::uint32_t node) {
            return squared_length(surface.places[node] - settings_.axes.position);
        };
        for (std::uint32_t node = 0; node < surface.size(); ++node) {
            std::uint32_t& best = nearest[surface.pieces.group_of[node]];
            if (gap(node) < gap(best)) best = node;
        }
        std::vector<bool> is_anchor(surface.size());
        for (const std::uint32_t node : nearest) is_anchor[node] = true;
        return is_anchor;
    }

    Barr settings_;
    Grouping nodes_;
    std::vector<sparse::Row> laplacian_;
    std::vector<bool> is_anchor_;
    AnchoredSystem system_;
    std::vector<Vec3> solution_;
};

class Squasher final : public Deformer {
public:
    explicit Squasher(Squash settings) : settings_(std::move(settings)) {}

    void apply(double time, std::span<Vec3> vertices) override {
        const double factor = settings_.factor.at(time);
        if (!(factor > 0)) throw Divergence("the spline of a squash factor swings down to zero");
        const Mat3 axes = to_matrix(settings_.axes.rotation);
        const Mat3 map =
            axes * Mat3::diagonal({1 / sqrt(factor), factor, 1 / sqrt(factor)}) * transpose(axes);
        const Vec3& pivot = settings_.axes.position;
        parallel_for(vertices.size(), 4 * vertex_grain, [&](std::size_t vertex) {
            vertices[vertex] = pivot + map * (vertices[vertex] - pivot);
        });
    }

private:
    Squash settings_;
};

}  // namespace

std::unique_ptr<Deformer> bind(const Barr& settings, const Binding& binding) {
    if (settings.from && settings.to && *settings.from >= *settings.to)
        throw InvalidSetting("to", "must be above `from`");
    if (settings.form == Barr::Form::global) return std::make_unique<GlobalBarr>(settings);
    return std::make_unique<LocalBarr>(settings, WeldedSurface(binding.mesh));
}

std::unique_ptr<Deformer> bind(const Squash& settings, const Binding& /*binding*/) {
    return std::make_unique<Squasher>(settings);
}

}  // namespace sim::deform
